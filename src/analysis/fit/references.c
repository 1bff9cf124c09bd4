#include "analysis/fit/references.h"

#include "base/hash.h"

struct inventory {
    const struct change_replay *replay;
    struct catalog *catalog;
    struct decoder decoder;
    struct notes *notes;
    struct map shown; /* by reference_key: the objects that exist, or that a live pod shows to exist */
    bool has_live[KINDS];
    bool had_before[KINDS]; /* in the snapshot, or in manifests that describe the cluster */
    bool is_described;      /* the pods come from `kubectl describe nodes` */
};

static uint64_t reference_key(enum kind kind, sym namespace, sym name)
{
    return hash_mix(kind, key_pair(namespace, name));
}

static bool is_missing(const struct inventory *inventory, enum kind kind, sym namespace, sym name)
{
    return inventory->has_live[kind] && !map_get(&inventory->shown, reference_key(kind, namespace, name));
}

/* A scheduler has no object of its own, so it is listed under the kind of the pods that it has placed. */
static void add_references_of_pod(struct inventory *inventory, const struct write *pod)
{
    const struct pod_spec *spec = decode_pod_spec(&inventory->decoder, pod->pod_spec);
    EACH (claim, spec->pvc_names)
        map_set(&inventory->shown, reference_key(KIND_PVC, pod->namespace, *claim), 1);
    map_set(&inventory->shown, reference_key(KIND_POD, 0, spec->scheduler), 1);
}

static void take_inventory(struct inventory *inventory)
{
    const struct trace *trace = inventory->replay->trace;
    static const char *const built_in[] = { "default", "kube-system" };
    for (size_t i = 0; i < ARRAY_LEN(built_in); i++)
        map_set(&inventory->shown,
                reference_key(KIND_NAMESPACE, 0, symbols_find(&inventory->catalog->symbols, built_in[i])), 1);
    EACH (write, trace->writes) {
        inventory->has_live[write->kind] |= write->source == SOURCE_SNAPSHOT;
        inventory->had_before[write->kind] |= !write_is_applied(write);
        if (!write_is_applied(write))
            map_set(&inventory->shown, reference_key(KIND_NAMESPACE, 0, write->namespace), 1);
        if (write->kind == KIND_NAMESPACE || write->kind == KIND_PVC)
            map_set(&inventory->shown, reference_key(write->kind, write->namespace, write->name), 1);
        if (write->kind == KIND_POD && write->source == SOURCE_SNAPSHOT && write->node && write->pod_spec)
            add_references_of_pod(inventory, write);
    }
    EACH (note, trace->reading_notes)
        inventory->is_described |= note->id == NOTE_DESCRIBED_PODS;
}

static void check_claims(struct inventory *inventory, const struct fit_item *item)
{
    const struct write *write = item->applied->write;
    if (!write->pod_spec)
        return;
    EACH (claim, decode_pod_spec(&inventory->decoder, write->pod_spec)->pvc_names)
        if (is_missing(inventory, KIND_PVC, write->namespace, *claim))
            notes_count_unmodelled(
                inventory->notes, "PersistentVolumeClaim",
                catalog_full_name(inventory->catalog, write->namespace, *claim).text,
                "pods mount a claim that is not among the input's, so they may stay Pending; add the "
                "claim");
}

static void check_class(const struct inventory *inventory, const struct fit_item *item,
                        const struct shape *shape)
{
    const struct pod_spec *spec = shape->spec;
    if (spec->priority_class && !spec->has_priority && shape->priority == 0 &&
        catalog_count(inventory->catalog, KIND_PRIORITY_CLASS) &&
        catalog_find(inventory->catalog, KIND_PRIORITY_CLASS, 0, spec->priority_class) == NONE)
        notes_count_unmodelled(
            inventory->notes, "PriorityClass", item->name.text,
            "workloads name a PriorityClass that is not among the input's, so the API server may "
            "refuse their pods; add the class");
}

/* Whoever chooses a policy says which schedulers the cluster has. */
static bool has_chosen_policy(const struct inventory *inventory)
{
    return !is_one_of(inventory->replay->requested_policy, "default autoscale karpenter");
}

static bool shows_volcano(const struct inventory *inventory)
{
    return inventory->had_before[KIND_VOLCANO_QUEUE] || inventory->had_before[KIND_VOLCANO_POD_GROUP] ||
           inventory->had_before[KIND_VOLCANO_JOB] ||
           !is_missing(inventory, KIND_POD, 0, symbols_find(&inventory->catalog->symbols, "volcano"));
}

/* A policy with one scheduler takes every pod, whatever scheduler the pod names. */
static void check_scheduler(const struct inventory *inventory, const struct fit_item *item,
                            const struct shape *shape)
{
    const char *name = catalog_text(inventory->catalog, shape->spec->scheduler);
    bool is_absent = same(name, "volcano") ? !shows_volcano(inventory)
                                           : is_missing(inventory, KIND_POD, 0, shape->spec->scheduler);
    if (*name && !same(name, "default-scheduler") && is_absent && !has_chosen_policy(inventory))
        notes_count_unmodelled(
            inventory->notes, "schedulerName", item->name.text,
            "workloads name a scheduler that has placed no pod of the cluster, so it may not exist; "
            "give its configuration with -p");
}

/* A cluster without the add-on, or without the feature gate GenericWorkload, refuses the gang's objects. */
static void check_gang_api(const struct inventory *inventory, const struct fit_item *item)
{
    if (item->gangs.len == 0 || !inventory->has_live[KIND_POD] || has_chosen_policy(inventory))
        return;
    enum gang_source source = inventory->replay->trace->demand.gangs.at[item->gangs.at[0]].source;
    const char *policy = NULL;
    if (source == GANG_COSCHEDULING && !inventory->had_before[KIND_COSCHEDULING_POD_GROUP])
        policy = "coscheduling";
    else if (source == GANG_NATIVE && !inventory->had_before[KIND_NATIVE_POD_GROUP] &&
             !inventory->had_before[KIND_NATIVE_WORKLOAD])
        policy = "native-gang";
    else if ((source == GANG_VOLCANO_JOB || source == GANG_VOLCANO_GROUP) && !shows_volcano(inventory))
        policy = "default,gang";
    if (!policy)
        return;
    struct text text = { 0 };
    text_format(&text,
                "gangs are of a kind that the snapshot does not show, so the cluster may not serve it; if "
                "it does, give -p %s",
                policy);
    notes_count_unmodelled(inventory->notes, "gangs", item->name.text, text_string(&text));
    text_release(&text);
}

static bool has_pods_named_after(const struct inventory *inventory, const struct write *workload)
{
    const char *name = catalog_text(inventory->catalog, workload->name);
    EACH (write, inventory->replay->trace->writes) {
        const char *pod = catalog_text(inventory->catalog, write->name);
        if (write->kind == KIND_POD && !write_is_applied(write) && write->namespace == workload->namespace &&
            starts_with(pod, name) && pod[strlen(name)] == '-')
            return true;
    }
    return false;
}

static void check_described_pods(const struct inventory *inventory, const struct fit_item *item,
                                 const struct shape *shape)
{
    bool depends_on_pods = shape->spec->ports.len || has_pods_named_after(inventory, item->applied->write);
    EACH (term, shape->terms)
        depends_on_pods |= term->kind != TERM_PREFERRED;
    if (depends_on_pods)
        notes_count_unmodelled(
            inventory->notes, "describe", item->name.text,
            "workloads depend on the owners, labels or host ports of live pods, which `kubectl "
            "describe nodes` does not show; give `kubectl get nodes,all -A -o yaml`");
}

static void check_item(struct inventory *inventory, const struct fit_item *item)
{
    const struct write *write = item->applied->write;
    if (is_missing(inventory, KIND_NAMESPACE, 0, write->namespace))
        notes_count_unmodelled(
            inventory->notes, "Namespace", catalog_text(inventory->catalog, write->namespace),
            "workloads are in a namespace that is not among the input's, so the API server may refuse "
            "them; correct -n, or add the Namespace to the manifests");
    check_gang_api(inventory, item);
    if (item->run_pods.len == 0)
        return;
    const struct shape *shape = inventory->replay->run->pods.at[vec_last(item->run_pods)].shape;
    check_claims(inventory, item);
    check_class(inventory, item, shape);
    check_scheduler(inventory, item, shape);
    if (inventory->is_described)
        check_described_pods(inventory, item, shape);
}

void note_missing_references(struct notes *notes, const struct change_replay *replay, const fit_items *items)
{
    struct error unused; /* every text has been decoded before */
    struct inventory inventory = { .replay = replay, .catalog = &replay->trace->catalog, .notes = notes };
    decoder_init(&inventory.decoder, inventory.catalog, &unused);
    take_inventory(&inventory);
    EACH (item, *items)
        if (item->applied && item->type != ITEM_OBJECT)
            check_item(&inventory, item);
    decoder_release(&inventory.decoder);
    map_release(&inventory.shown);
}
