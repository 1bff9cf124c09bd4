/* completion_specs.c - gives objects from metrics the specs and labels that other input has for them
 *
 * Metrics stay the authority on what they show over time: requests, replicas, taints and labels' values. */
#include "base/hash.h"
#include "input/history/history_builder.h"
#include "input/objects/cron_jobs.h"
#include "input/prometheus/completion_internal.h"
#include "input/prometheus/names.h"

enum { DEEPEST_OWNERS = 3 };

struct supplier {
    struct trace *trace;
    struct decoder *decoder;
    /* These three are by write_identity. */
    struct map supplements; /* the object in the other input */
    struct map siblings;    /* a pod in the other input that the object owns, directly or not */
    struct map owners;      /* the write_identity of the object's owner */
    struct map priorities;  /* by the name of a PriorityClass: the spec of a pod that has its value */
    struct map merged;      /* a cache of merged labels and specs */
};

static json_t *load(const struct supplier *supplier, sym text)
{
    json_t *tree = json_loads(catalog_text(&supplier->trace->catalog, text), 0, NULL);
    return tree ? tree : json_object();
}

/* A ReplicaSet's name shows its Deployment, even if no input shows the ReplicaSet. */
static void learn_owners(struct supplier *supplier, const struct write *write)
{
    struct catalog *catalog = &supplier->trace->catalog;
    uint64_t owner = owner_identity(catalog, write);
    const char *name = catalog_text(catalog, write->owner_name);
    const char *dash = strrchr(name, '-');
    if (write->kind != KIND_POD && owner)
        map_set(&supplier->owners, write_identity(write), (int64_t)owner);
    if (!dash || !same(catalog_text(catalog, write->owner_kind), "ReplicaSet") ||
        map_get(&supplier->owners, owner))
        return;
    struct write deployment = { .kind = KIND_DEPLOYMENT,
                                .namespace = write->namespace,
                                .name =
                                    symbols_intern_bytes(&catalog->symbols, name, (size_t)(dash - name)) };
    map_set(&supplier->owners, owner, (int64_t)write_identity(&deployment));
}

/* Of several candidates the newest is taken, so that the order of the input does not matter. */
static void offer(const struct catalog *catalog, struct map *map, uint64_t key, const struct write *write)
{
    const struct write *known = map_pointer(map, key);
    int order = known ? COMPARE(write->time, known->time) : 1;
    order = order ? order : strcmp(catalog_text(catalog, write->name), catalog_text(catalog, known->name));
    if (order > 0 || (order == 0 && write->id > known->id))
        map_set_pointer(map, key, write);
}

static void learn_supplement(struct supplier *supplier, const struct write *write)
{
    const struct catalog *catalog = &supplier->trace->catalog;
    offer(catalog, &supplier->supplements, write_identity(write), write);
    if (write->kind != KIND_POD)
        return;
    uint64_t owner =
        same(catalog_text(catalog, write->owner_kind), "Node") ? 0 : owner_identity(catalog, write);
    for (int depth = 0; owner && depth < DEEPEST_OWNERS;
         depth++, owner = (uint64_t)map_get(&supplier->owners, owner))
        offer(catalog, &supplier->siblings, owner, write);
    const struct pod_spec *spec = decode_pod_spec(supplier->decoder, write->pod_spec);
    if (spec->has_priority && spec->priority_class)
        map_set_pointer(&supplier->priorities, spec->priority_class, spec);
}

/* The write that has the spec for the pod or the template; its kind is KIND_OTHER if there is none.  Pods of
 * a StatefulSet, or of a kind that podsim does not know, may differ, so they do not stand for one another. */
static struct write find_spec(struct supplier *supplier, const struct write *write)
{
    const struct catalog *catalog = &supplier->trace->catalog;
    const struct write *itself = map_pointer(&supplier->supplements, write_identity(write));
    if (write->kind == KIND_POD && itself)
        return *itself;
    bool are_alike = write->kind != KIND_POD || is_one_of(catalog_text(catalog, write->owner_kind),
                                                          "ReplicaSet DaemonSet Job ReplicationController");
    uint64_t key = write->kind == KIND_POD ? owner_identity(catalog, write) : write_identity(write);
    for (int depth = 0; key && depth < DEEPEST_OWNERS;
         depth++, key = (uint64_t)map_get(&supplier->owners, key)) {
        const struct write *owner = map_pointer(&supplier->supplements, key);
        const struct write *sibling = are_alike ? map_pointer(&supplier->siblings, key) : NULL;
        if (owner && owner->kind == KIND_CRON_JOB)
            return cron_job_make_job(supplier->decoder, owner, write->name, 0);
        if (owner && owner->pod_spec)
            return *owner;
        if (sibling)
            return *sibling;
    }
    return write_of_kind(KIND_OTHER, SOURCE_MANIFEST);
}

/* The supplied labels have the true keys.  A value that metrics show holds for its time, so it stays. */
static sym merge_labels(struct supplier *supplier, sym shown, sym supplied)
{
    struct catalog *catalog = &supplier->trace->catalog;
    uint64_t key = hash_mix(MEMO_LABELS, key_pair(shown, supplied));
    if (map_index(&supplier->merged, key) != NONE)
        return map_index(&supplier->merged, key);
    const struct labels *own = catalog_labels(catalog, shown);
    const struct labels *others = catalog_labels(catalog, supplied);
    sym merged = shown;
    EACH (label, *others) {
        struct key_text guess = original_key(sanitised_key(catalog_text(catalog, label->key)).text);
        sym value = label->key == catalog->hostname_key
                        ? NONE
                        : labels_get(own, symbols_find(&catalog->symbols, guess.text));
        merged = catalog_labels_with(catalog, merged, catalog_text(catalog, label->key),
                                     catalog_text(catalog, value == NONE ? label->value : value));
    }
    map_set_index(&supplier->merged, key, merged);
    return merged;
}

static json_t *find_named(const json_t *list, const json_t *name)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_object_get(json_array_get(list, i), "name"), name))
            return json_array_get(list, i);
    return NULL;
}

static void copy_member(json_t *to, const json_t *from, const char *key)
{
    if (json_object_get(from, key))
        json_object_set(to, key, json_object_get(from, key));
    else
        json_object_del(to, key);
}

/* Metrics show the requests that the pod really had, and the containers that admission added. */
static void merge_containers(json_t *spec, const json_t *shown, const char *list)
{
    const json_t *own = json_object_get(shown, list);
    if (!json_object_get(json_array_get(own, 0), "resources"))
        return;
    json_t *containers = member_or_create(spec, list, json_array);
    for (size_t i = 0; i < json_array_size(containers); i++)
        json_object_del(json_array_get(containers, i), "resources");
    for (size_t i = 0; i < json_array_size(own); i++) {
        json_t *container = json_array_get(own, i);
        json_t *known = find_named(containers, json_object_get(container, "name"));
        if (known)
            copy_member(known, container, "resources");
        else
            json_array_append(containers, container);
    }
}

/* `keeps_affinity` is for a DaemonSet, which ties each pod to its node. */
static sym merge_specs(struct supplier *supplier, sym shown_text, sym supplied, bool keeps_affinity)
{
    static const char *const shown_keys[] = { "overhead", "priorityClassName", "schedulerName" };
    uint64_t key = hash_mix(keeps_affinity, key_pair(shown_text, supplied));
    if (map_get(&supplier->merged, key))
        return (sym)map_get(&supplier->merged, key);
    json_t *shown = load(supplier, shown_text);
    json_t *spec = load(supplier, supplied);
    merge_containers(spec, shown, "containers");
    merge_containers(spec, shown, "initContainers");
    for (size_t i = 0; i < ARRAY_LEN(shown_keys); i++)
        if (json_object_get(shown, shown_keys[i]) && !json_object_get(spec, shown_keys[i]))
            copy_member(spec, shown, shown_keys[i]);
    if (keeps_affinity)
        copy_member(spec, shown, "affinity");
    const json_t *claims = json_object_get(shown, "volumes");
    for (size_t i = 0; i < json_array_size(claims); i++)
        if (!find_named(json_object_get(spec, "volumes"), json_object_get(json_array_get(claims, i), "name")))
            json_array_append(member_or_create(spec, "volumes", json_array), json_array_get(claims, i));
    json_object_del(spec, "schedulingGates"); /* nothing in the metrics would remove them */
    json_decref(shown);
    sym merged = decode_intern(supplier->decoder, spec);
    map_set(&supplier->merged, key, merged);
    return merged;
}

static bool supply_pod_spec(struct supplier *supplier, struct write *write)
{
    struct write source = find_spec(supplier, write);
    if (source.kind == KIND_OTHER)
        return false;
    bool is_daemon_pod = write->kind == KIND_POD &&
                         same(catalog_text(&supplier->trace->catalog, write->owner_kind), "DaemonSet");
    bool keeps_affinity = is_daemon_pod ? source.kind != KIND_POD || source.name != write->name
                                        : write->kind == KIND_DAEMON_SET && source.kind == KIND_POD;
    write->pod_spec = merge_specs(supplier, write->pod_spec, source.pod_spec, keeps_affinity);
    write->pod_labels = merge_labels(supplier, write->pod_labels, source.pod_labels);
    write->pod_annotations = source.pod_annotations;
    write->duration = source.duration;
    return true;
}

/* The fields of an object's spec whose history metrics show. */
#define SHOWN_FIELDS "replicas paused parallelism completions suspend minReplicas maxReplicas hard"

static sym merge_bodies(struct supplier *supplier, const struct write *write, sym supplied)
{
    static const char *const absent_when_false[] = { "paused", "suspend" };
    json_t *shown = load(supplier, write->body);
    json_t *body = load(supplier, supplied);
    json_t *spec = json_object_get(shown, "spec");
    for (size_t i = 0; i < ARRAY_LEN(absent_when_false); i++)
        json_object_del(json_object_get(body, "spec"), absent_when_false[i]);
    for (void *at = json_object_iter(spec); at; at = json_object_iter_next(spec, at))
        if (is_one_of(json_object_iter_key(at), SHOWN_FIELDS))
            copy_member(member_or_create(body, "spec", json_object), spec, json_object_iter_key(at));
    copy_member(body, shown, "status");
    json_decref(shown);
    return decode_intern(supplier->decoder, body);
}

static sym merge_node_bodies(struct supplier *supplier, sym shown, sym supplied)
{
    json_t *body = load(supplier, shown);
    json_t *other = load(supplier, supplied);
    json_t *status = member_or_create(body, "status", json_object);
    json_object_update_missing(member_or_create(status, "allocatable", json_object),
                               json_object_get(json_object_get(other, "status"), "allocatable"));
    json_object_update_missing(status, json_object_get(other, "status"));
    json_decref(other);
    return decode_intern(supplier->decoder, body);
}

static bool supply_priority(struct supplier *supplier, struct write *class)
{
    const struct pod_spec *spec = map_pointer(&supplier->priorities, class->name);
    if (spec)
        class->body = decode_intern(supplier->decoder,
                                    json_pack("{siss}", "value", spec->priority, "preemptionPolicy",
                                              spec->never_preempts ? "Never" : "PreemptLowerPriority"));
    return spec;
}

/* Metrics leave out the owner's API group, and Volcano's Job has the name of Kubernetes' own. */
static void qualify_owner(struct supplier *supplier, struct write *pod)
{
    struct catalog *catalog = &supplier->trace->catalog;
    struct write job = { .kind = KIND_VOLCANO_JOB, .namespace = pod->namespace, .name = pod->owner_name };
    if (same(catalog_text(catalog, pod->owner_kind), kind_name(KIND_VOLCANO_JOB)) &&
        (map_get(&supplier->supplements, write_identity(&job)) ||
         map_get(&supplier->siblings, write_identity(&job))))
        pod->owner_kind = catalog_intern(catalog, kind_qualified(KIND_VOLCANO_JOB).text);
}

static void supply(struct supplier *supplier, struct write *write)
{
    const struct write *itself =
        write->kind == KIND_POD ? NULL : map_pointer(&supplier->supplements, write_identity(write));
    bool is_complete = itself;
    qualify_owner(supplier, write);
    if (write->pod_spec && supply_pod_spec(supplier, write))
        is_complete |= write->kind == KIND_POD;
    if (itself) {
        write->labels = merge_labels(supplier, write->labels, itself->labels);
        write->body = write->kind == KIND_NODE ? merge_node_bodies(supplier, write->body, itself->body)
                                               : merge_bodies(supplier, write, itself->body);
        write->revision = write->kind == KIND_JOB ? itself->revision : write->revision;
        write->release = write->release ? write->release : itself->release;
    } else if (write->kind == KIND_PRIORITY_CLASS) {
        is_complete = supply_priority(supplier, write);
    }
    if (is_complete)
        write->annotations = annotations_with_mark(supplier->decoder, itself ? itself->annotations : 0,
                                                   FROM_METRICS_COMPLETED);
}

static sym with_selected_labels(struct supplier *supplier, sym labels, sym spec)
{
    struct catalog *catalog = &supplier->trace->catalog;
    EACH_CHILD (label, value_at(decode_json(supplier->decoder, spec), "nodeSelector"))
        labels = catalog_labels_with(catalog, labels, label.key, value_text(label.value));
    return labels;
}

/* A node had the labels by which its pods selected it. */
static void infer_node_labels(struct supplier *supplier)
{
    struct trace *trace = supplier->trace;
    struct map specs = { 0 };    /* by a pod's UID */
    struct map selected = { 0 }; /* by a node's name */
    struct map done = { 0 };
    EACH (write, trace->writes)
        if (write->kind == KIND_POD && write->pod_spec && metrics_mark_of(&trace->catalog, write))
            map_set(&specs, write->uid, write->pod_spec);
    EACH (write, trace->writes) {
        sym spec = write->kind == KIND_POD && write->node ? (sym)map_get(&specs, write->uid) : 0;
        if (spec && map_add(&done, key_pair(write->node, spec), 1) == 1)
            map_set(&selected, write->node,
                    with_selected_labels(supplier, (sym)map_get(&selected, write->node), spec));
    }
    EACH (write, trace->writes)
        if (write->kind == KIND_NODE && metrics_mark_of(&trace->catalog, write))
            write->labels = merge_labels(supplier, write->labels, (sym)map_get(&selected, write->name));
    map_release(&specs);
    map_release(&selected);
    map_release(&done);
}

void supply_specs(struct reader *reader)
{
    struct trace *trace = reader->trace;
    struct supplier supplier = { .trace = trace, .decoder = &reader->decoder };
    EACH (write, trace->writes)
        if (write->flags & WRITE_WHOLE)
            learn_owners(&supplier, write);
    EACH (write, trace->writes)
        if (is_supplement(&trace->catalog, write))
            learn_supplement(&supplier, write);
    EACH (write, trace->writes)
        if (supplier.supplements.count && (write->flags & WRITE_WHOLE) &&
            metrics_mark_of(&trace->catalog, write))
            supply(&supplier, write);
    infer_node_labels(&supplier);
    map_release(&supplier.supplements);
    map_release(&supplier.siblings);
    map_release(&supplier.owners);
    map_release(&supplier.priorities);
    map_release(&supplier.merged);
}
