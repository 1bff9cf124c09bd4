#include "analysis/capacity/fit.h"

#include "base/hash.h"
#include "model/devices/omissions.h"
#include "model/storage/binder.h"
#include "model/storage/omissions.h"
#include "policy/kube/framework/preemption.h"
#include "policy/recorded/timeline.h"
#include "run/gated_fields.h"

/* Pods that are identical as far as the scheduler is concerned. */
struct batch {
    size_t item, order;
    sym name;
    const struct shape *shape, *copy_shape;
    const struct forbidden_spec *forbidden;
    uint32_t only_node;
    int64_t count, placed;
    uint32_t pod; /* the next pod to place, if it has been created; otherwise NONE */
    bool daemon;
};

typedef VEC(struct batch) batches;

struct fitting {
    const struct fit_request *request;
    struct fit_result *out;
    struct rebuilt_cluster rebuilt;
    struct run *run; /* gives pod names to extenders and plugins, and collects their notes */
    uint32_t scan_start;
    bool is_first_copy;               /* of the manifests, which is being placed */
    struct admission_refusal refusal; /* the latest */
    struct map replaced;              /* by replacement_key */
};

static uint64_t replacement_key(const char *kind, sym namespace, sym name)
{
    return hash_mix(hash_bytes(kind, strcspn(kind, ".")), key_pair(namespace, name));
}

static const char *kind_of(const struct trace *trace, uint32_t workload)
{
    return workload == NONE ? "Pod"
                            : catalog_text(&trace->catalog, trace->demand.workloads.at[workload].kind_name);
}

/* Applying a manifest replaces the object of the same name.  If the input lacks a Deployment's body, its pods
 * are recognised by their ReplicaSet's name, which is the Deployment's name plus a hash. */
static bool is_replaced(const struct fitting *fitting, uint32_t workload, sym namespace, sym name)
{
    const struct trace *trace = fitting->request->cluster;
    const char *kind = kind_of(trace, workload);
    name = workload == NONE ? name : trace->demand.workloads.at[workload].name;
    if (map_get(&fitting->replaced, replacement_key(kind, namespace, name)))
        return true;
    struct full_name stem = catalog_full_name(&trace->catalog, 0, name);
    char *hash = strrchr(stem.text, '-');
    if (!same(kind, "ReplicaSet") || !hash)
        return false;
    *hash = '\0';
    name = symbols_find(&trace->catalog.symbols, stem.text);
    return map_get(&fitting->replaced, replacement_key("Deployment", namespace, name)) ||
           map_get(&fitting->replaced, replacement_key("Rollout", namespace, name));
}

static struct question question_for(const struct fitting *fitting, uint32_t pod,
                                    const struct profile_ref *profile_ref)
{
    return (struct question){ .pod = pod,
                              .profile = profile_ref->profile_index,
                              .scan_start = fitting->scan_start,
                              .sample_percent =
                                  setting_or(&fitting->run->settings, SET_PERCENTAGE_OF_NODES, -1),
                              .seed = fitting->request->seed };
}

/* Return the shape of one more pod of the batch, or NULL if admission refuses that pod. */
static const struct shape *admit_next(struct fitting *fitting, const struct batch *batch)
{
    const struct shape *shape =
        fit_admission_admit(fitting->request->admission, batch->shape, &fitting->run->settings,
                            batch->forbidden, &fitting->refusal);
    return shape ? drop_gated_fields(fitting->run, shape) : NULL;
}

static bool place_next(struct fitting *fitting, struct batch *batch)
{
    if (batch->pod == NONE) {
        struct run *run = fitting->run;
        const struct shape *shape = admit_next(fitting, batch);
        if (!shape)
            return false;
        batch->pod = run_add_pod(run, batch->shape->namespace, batch->name, (uint32_t)run->pods.len + 1, 0);
        run->pods.at[batch->pod].shape = shape;
        rebuilt_cluster_apply(&fitting->rebuilt,
                              &(struct change){ .type = CHANGE_POD_CREATED,
                                                .id = batch->pod,
                                                .node = batch->only_node,
                                                .shape = shape,
                                                .identity = run->pods.at[batch->pod].identity });
    }
    for (struct change binding; binder_next_immediate(fitting->rebuilt.cluster, &binding);)
        rebuilt_cluster_apply(&fitting->rebuilt, &binding);
    struct profile_ref profile_ref = rebuilt_cluster_profile(&fitting->rebuilt, batch->shape);
    struct question question = question_for(fitting, batch->pod, &profile_ref);
    struct decision decision;
    decide(profile_ref.framework, &question, false, &decision);
    if (decision.node == NONE || fitting->run->failed)
        return false;
    fitting->scan_start = decision.next_start;
    if (fitting->is_first_copy)
        storage_note_omissions(fitting->rebuilt.cluster, batch->shape, decision.node, &fitting->run->notes);
    rebuilt_cluster_apply(&fitting->rebuilt, &(struct change){ .type = CHANGE_POD_BOUND,
                                                               .id = batch->pod,
                                                               .node = decision.node,
                                                               .gpu = decision.gpu });
    batch->pod = NONE;
    batch->placed++;
    return true;
}

static int by_urgency(const void *left, const void *right)
{
    const struct batch *a = left;
    const struct batch *b = right;
    int order = COMPARE(b->daemon, a->daemon);
    order = order ? order : COMPARE(b->shape->priority, a->shape->priority);
    return order ? order : COMPARE(a->order, b->order);
}

/* A refused pod is retried for as long as other pods get placed, because it may have affinity to one of them.
 * Return the number of pods placed. */
static int64_t place_all(struct fitting *fitting, batches *list)
{
    int64_t total = 0;
    for (int64_t before = -1; total > before;) {
        before = total;
        EACH (batch, *list)
            while (batch->placed < batch->count && place_next(fitting, batch))
                total++;
    }
    return total;
}

static bool hosts(const struct fitting *fitting, uint32_t node, uint32_t workload)
{
    const struct history *history = &fitting->request->cluster->history;
    EACH (pod, fitting->rebuilt.cluster->pods_on_node[node])
        if (*pod < history->pods.len && history->pods.at[*pod].workload == workload)
            return true;
    return false;
}

/* `own` is true for a workload that is already in the cluster, so that some of its pods may already be on
 * nodes. */
static void add_batches(const struct fitting *fitting, const struct desired_pods *wanted, bool own,
                        size_t item, batches *list)
{
    const struct cluster *cluster = fitting->rebuilt.cluster;
    const struct node_rules *rules = wanted->shape->spec->node_rules;
    struct batch batch = { .item = item,
                           .order = list->len,
                           .name = wanted->name,
                           .shape = wanted->shape,
                           .copy_shape = wanted->copy_shape,
                           .forbidden = wanted->forbidden,
                           .pod = NONE };
    if (!wanted->on_every_node) {
        batch.only_node = wanted->node ? catalog_find(cluster->catalog, KIND_NODE, 0, wanted->node) : NONE;
        batch.count = wanted->count;
        vec_push(*list, batch);
        return;
    }
    batch.daemon = true;
    batch.count = 1;
    for (batch.only_node = 0; batch.only_node < cluster->node_slots;
         batch.only_node++, batch.order = list->len) {
        const struct object *node = cluster->nodes[batch.only_node];
        if (node && node_rules_select(rules, node) && node_rules_tolerate_node(rules, node) &&
            !(own && hosts(fitting, batch.only_node, wanted->workload)))
            vec_push(*list, batch);
    }
}

/* Terminating pods are treated as already deleted. */
static void rebuild_cluster(struct fitting *fitting)
{
    const struct trace *trace = fitting->request->cluster;
    const struct cluster *cluster = fitting->rebuilt.cluster;
    timeline moments = timeline_of(trace);
    EACH (entry, moments)
        if (entry->time <= fitting->request->time && entry->change.type != CHANGE_POD_NOMINATED)
            rebuilt_cluster_apply(&fitting->rebuilt, &entry->change);
    vec_release(moments);
    /* The manifests' classes and templates replace those of the cluster. */
    EACH (change, trace->demand.implied_storage)
        if (change->object->kind == KIND_DEVICE_CLASS || change->object->kind == KIND_RESOURCE_CLAIM_TEMPLATE)
            rebuilt_cluster_apply(&fitting->rebuilt, change);
    for (uint32_t id = 0; id < cluster->pods.len; id++) {
        const struct pod *pod = &cluster->pods.at[id];
        const struct recorded_pod *record = &trace->history.pods.at[id];
        if (!pod->shape)
            continue;
        bool replaced =
            !pod->terminating && is_replaced(fitting, record->workload, record->namespace, record->name);
        fitting->out->pods += !pod->terminating && pod->node != NONE;
        fitting->out->replaced += replaced;
        if (replaced || pod->terminating)
            rebuilt_cluster_apply(&fitting->rebuilt, &(struct change){ .type = CHANGE_POD_GONE, .id = id });
    }
    fitting->out->nodes = cluster->node_count;
    EACH (pod, trace->history.pods) {
        run_add_pod(fitting->run, pod->namespace, pod->name, 0, pod->created);
        vec_last(fitting->run->pods).shape = pod->shape;
    }
}

/* Place the cluster's existing demand before the manifests: its Pending pods, and the pods of workloads that
 * have no pods yet. */
static void place_backlog(struct fitting *fitting)
{
    const struct trace *trace = fitting->request->cluster;
    const struct cluster *cluster = fitting->rebuilt.cluster;
    desired_pods_list wanted = desired_pods_of_workloads(trace, fitting->request->time);
    struct map has_pods = { 0 };
    batches list = { 0 };
    EACH (pod, trace->history.pods)
        map_set(&has_pods, pod->workload, 1);
    for (uint32_t id = 0; id < cluster->pods.len; id++) {
        const struct pod *pod = &cluster->pods.at[id];
        if (pod->shape && pod->node == NONE && !pod->shape->spec->gated)
            vec_push(list, (struct batch){ .order = list.len, .shape = pod->shape, .count = 1, .pod = id });
    }
    EACH (each, wanted)
        if (!each->suspended && (each->on_every_node || !map_get(&has_pods, each->workload)) &&
            !is_replaced(fitting, each->workload, each->namespace, each->name))
            add_batches(fitting, each, true, 0, &list);
    EACH (batch, list)
        fitting->out->waiting += batch->count;
    vec_sort(list, by_urgency);
    fitting->out->ahead = place_all(fitting, &list);
    /* The pods that found no node exist all the same, and use their quotas. */
    EACH (batch, list)
        for (int64_t made = batch->placed + (batch->pod != NONE);
             made < batch->count && admit_next(fitting, batch);)
            made++;
    map_release(&has_pods);
    vec_release(wanted);
    vec_release(list);
}

static struct unplaced_workload *diagnose_unplaced(struct fitting *fitting, const struct batch *batch)
{
    const struct trace *trace = fitting->request->cluster;
    struct unplaced_workload *unplaced = NEW(struct unplaced_workload, 1);
    if (batch->pod == NONE && !admit_next(fitting, batch)) {
        unplaced->refused_by = fitting->refusal.by;
        unplaced->reason =
            (struct reason){ .cause = fitting->refusal.cause, .detail = unplaced->refused_by.text };
        text_format(&unplaced->node_diagnosis.amounts, "%s", text_string(&fitting->refusal.why));
        return unplaced;
    }
    struct profile_ref profile_ref = rebuilt_cluster_profile(&fitting->rebuilt, batch->shape);
    struct question question = question_for(fitting, batch->pod, &profile_ref);
    struct decision decision;
    struct preemption preemption = { 0 };
    usec now = trace->origin + MIN(fitting->request->time, trace->end);
    decide(profile_ref.framework, &question, false, &decision);
    /* An extender may answer differently when it is asked again. */
    unplaced->reason = decision.refusal ? framework_cause(profile_ref.framework, decision.refusal)
                                        : because(CAUSE_UNOBSERVED);
    if (decision.refusal)
        preempt(profile_ref.framework, &question, &(struct preemption_options){ .now = now }, &preemption);
    unplaced->victims = preemption.result == PREEMPTION_FOUND ? preemption.chosen->victim_count : 0;
    preemption_release(&preemption);
    struct node_diagnosis_request request = { .pod = batch->pod,
                                              .winner = "",
                                              .runner_up = "",
                                              .detail =
                                                  unplaced->reason.detail ? unplaced->reason.detail : "" };
    diagnose_in_cluster(&fitting->rebuilt, fitting->run, &fitting->run->settings, now, &request,
                        &unplaced->node_diagnosis);
    return unplaced;
}

/* Claims that the cluster's own pods use are already counted in its notes. */
static void note_volume_guesses(const struct fitting *fitting)
{
    const struct cluster *cluster = fitting->rebuilt.cluster;
    const struct catalog *catalog = cluster->catalog;
    struct map counted = { 0 };
    EACH (pod, fitting->request->cluster->history.pods)
        for (size_t i = 0; pod->shape && i < pod->shape->pvcs.len; i++)
            map_set(&counted, pod->shape->pvcs.at[i], 1);
    EACH (wanted, *fitting->request->wanted) {
        for (size_t index = 0; index < shape_claim_count(wanted->shape); index++) {
            struct claim claim = shape_claim(cluster, wanted->shape, index);
            sym name = claim.id == NONE ? wanted->name : catalog->names[KIND_PVC].at[claim.id].name;
            if (claim.id == NONE || map_add(&counted, claim.id, 1) == 1)
                claim_note_guesses(cluster, &claim, catalog_full_name(catalog, wanted->namespace, name).text,
                                   &fitting->out->notes);
        }
    }
    map_release(&counted);
}

/* The claims of the cluster's own pods matter only if the manifests compete for their devices. */
static void note_device_omissions(const struct fitting *fitting)
{
    const struct cluster *cluster = fitting->rebuilt.cluster;
    struct device_audit audit = { .cluster = cluster,
                                  .release = settings_release(&fitting->run->settings),
                                  .notes = &fitting->run->notes };
    EACH (wanted, *fitting->request->wanted)
        device_audit_shape(&audit, wanted->shape);
    for (uint32_t id = 0; id < cluster->pods.len; id++) {
        const struct pod *pod = &cluster->pods.at[id];
        const struct recorded_pod *record = &fitting->request->cluster->history.pods.at[id];
        if (pod->shape && (audit.found_claims || pod->node == NONE))
            device_audit_shape(&audit, pod->shape);
        if (pod->shape && audit.found_claims && pod->node != NONE && pod->shape->spec->resource_claims.len &&
            !record->devices && record->source != SOURCE_MANIFEST)
            note_device_omission(audit.notes, catalog_text(cluster->catalog, record->name),
                                 UNKNOWN_DEVICES_NOTE);
    }
    device_audit_finish(&audit);
}

static batches list_items(struct fitting *fitting)
{
    const struct fit_request *request = fitting->request;
    const struct desired_pods *previous = NULL;
    batches list = { 0 };
    EACH (wanted, *request->wanted) {
        const struct workload *owner =
            wanted->workload == NONE ? NULL : &request->manifests->demand.workloads.at[wanted->workload];
        if (!previous || previous->workload != wanted->workload ||
            (!owner && previous->shape != wanted->shape))
            vec_push(
                fitting->out->items,
                (struct fit_item){
                    .kind = owner ? catalog_text(&request->manifests->catalog, owner->kind_name) : "Pod",
                    .name = catalog_full_name(&request->cluster->catalog, wanted->namespace, wanted->name) });
        add_batches(fitting, wanted, false, fitting->out->items.len - 1, &list);
        notes_add(&fitting->out->notes, NOTE_WARNING,
                  !rebuilt_cluster_profile(&fitting->rebuilt, wanted->shape).is_named,
                  vec_last(fitting->out->items).name.text,
                  "pods or templates name a scheduler that the policy lacks, so the policy's first profile "
                  "places them; give that scheduler's configuration with -p");
        previous = wanted;
    }
    vec_sort(list, by_urgency);
    return list;
}

static void place_first_copy(struct fitting *fitting, batches *list)
{
    struct fit_result *out = fitting->out;
    fitting->is_first_copy = true;
    out->placed = place_all(fitting, list);
    fitting->is_first_copy = false;
    EACH (batch, *list) {
        struct fit_item *item = vec_address(out->items, batch->item);
        item->pods += batch->count;
        item->placed += batch->placed;
        out->wanted += batch->count;
        out->copy_size += batch->daemon ? 0 : batch->count;
        if (batch->placed < batch->count && !item->unplaced_pod)
            item->unplaced_pod = diagnose_unplaced(fitting, batch);
    }
    out->copies = out->placed == out->wanted;
}

static void place_further_copies(struct fitting *fitting, batches *list)
{
    struct fit_result *out = fitting->out;
    EACH (batch, *list)
        batch->shape = batch->copy_shape;
    for (; out->copy_size && out->copies * out->copy_size < MOST_FITTED_PODS; out->copies++) {
        EACH (batch, *list)
            batch->placed = batch->daemon ? batch->count : 0;
        out->further = place_all(fitting, list);
        EACH (batch, *list) {
            if (batch->placed < batch->count) {
                out->limit = *vec_address(out->items, batch->item);
                out->limit.unplaced_pod = diagnose_unplaced(fitting, batch);
                return;
            }
        }
    }
    out->further = 0;
    out->unbounded = out->copy_size > 0;
}

/* The manifests were read separately, so an object that they seem to lack may be in the cluster; those notes
 * are dropped.  No time passes, so guesses about run times and controllers are dropped too. */
static void gather_notes(const struct fit_request *request, struct notes *notes)
{
    const struct trace *manifests = request->manifests;
    const struct notes *const theirs[] = { &manifests->reading_notes, &manifests->history_notes,
                                           &manifests->demand_notes };
    notes_merge(notes, &request->cluster->reading_notes);
    notes_merge(notes, &request->cluster->history_notes);
    EACH (note, request->cluster->demand_notes)
        if (note->kind != NOTE_GUESS || note->id == NOTE_GUESSED_VOLUME)
            notes_copy(notes, note);
    notes_merge(notes, &request->policy->notes);
    for (size_t i = 0; i < ARRAY_LEN(theirs); i++)
        EACH (note, *theirs[i])
            if (note->kind == NOTE_WARNING && note->id != NOTE_MISSING_OBJECT)
                notes_copy(notes, note);
    EACH (gang, manifests->demand.gangs)
        notes_add(notes, NOTE_INCOMPLETE_INPUT, gang->local_queue,
                  catalog_full_name(&manifests->catalog, gang->namespace, gang->name).text,
                  "jobs name a Kueue queue, and fit does not check its quota; use `podsim replay -p kueue`");
    notes_add(notes, NOTE_WARNING, (int64_t)trace_node_count(manifests), "",
              "nodes are among the manifests, and are not added to the cluster; give them with the cluster's "
              "files instead");
    for (size_t kind = 0; component_types[kind]; kind++)
        notes_add(notes, NOTE_WARNING,
                  request->policy->components[kind] && !component_types[kind]->read_scheduler,
                  component_types[kind]->name,
                  "components of the policy are ignored, because fit asks only kube-scheduler; use replay to "
                  "include them");
}

static bool manifests_have_omission(const struct trace *manifests)
{
    return notes_have_omission(&manifests->reading_notes) || notes_have_omission(&manifests->history_notes);
}

int fit_manifests(const struct fit_request *request, struct fit_result *out, struct error *err)
{
    const struct trace *trace = request->cluster;
    struct fitting fitting = { .request = request,
                               .out = out,
                               .run = run_create(trace, &request->policy->settings) };
    *out = (struct fit_result){ .settings = &request->policy->settings };
    EACH (wanted, *request->wanted)
        map_set(
            &fitting.replaced,
            replacement_key(kind_of(request->manifests, wanted->workload), wanted->namespace, wanted->name),
            1);
    rebuilt_cluster_init(&fitting.rebuilt, request->policy, &trace->catalog, trace->demand.pvcs.at,
                         DECIDE_FAST);
    rebuilt_cluster_report_to(&fitting.rebuilt, fitting.run);
    rebuild_cluster(&fitting);
    note_volume_guesses(&fitting);
    note_device_omissions(&fitting);
    fit_admission_start(request->admission, fitting.rebuilt.cluster);
    fit_admission_note_unchecked(request->admission, request->wanted, &out->notes);
    place_backlog(&fitting);
    batches list = list_items(&fitting);
    place_first_copy(&fitting, &list);
    if (out->copies)
        place_further_copies(&fitting, &list);
    gather_notes(request, &out->notes);
    vec_release(list);
    map_release(&fitting.replaced);
    text_release(&fitting.refusal.why);
    rebuilt_cluster_release(&fitting.rebuilt);
    ignore_omissions(&fitting.run->notes, request->policy->ignored, (word_list){ 0 });
    notes_merge(&out->notes, &fitting.run->notes);
    int status = fitting.run->failed ? error_set(err, "%s", fitting.run->failure.message) : 0;
    run_destroy(fitting.run);
    if (out->nodes == 0)
        return error_set(err,
                         "the cluster has no nodes; give `kubectl get nodes,pods -A -o yaml` first, and the "
                         "manifests last");
    if (out->wanted == 0 && !manifests_have_omission(request->manifests))
        return error_set(err,
                         "the manifests make no pods; give Pods, or Deployments, StatefulSets, DaemonSets or "
                         "Jobs with replicas, after the cluster");
    return status;
}

static void release_item(struct fit_item *item)
{
    if (item->unplaced_pod)
        node_diagnosis_release(&item->unplaced_pod->node_diagnosis);
    free(item->unplaced_pod);
}

void fit_release(struct fit_result *fit)
{
    EACH (item, fit->items)
        release_item(item);
    release_item(&fit->limit);
    vec_release(fit->items);
    notes_release(&fit->notes);
}
