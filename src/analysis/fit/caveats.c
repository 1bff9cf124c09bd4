#include "analysis/fit/caveats.h"

#include "analysis/fit/references.h"
#include "model/quota.h"

static void note_outcome(struct notes *notes, const struct fit_item *item)
{
    if (item->outcome == ITEM_HELD_BACK)
        notes_count_unmodelled(
            notes, item->step->workload.spec->paused ? "paused" : "OnDelete", item->name.text,
            "workloads give no pod their new template, so it is not tried; try it with a rolling "
            "update that is not paused");
    else if (item->outcome == ITEM_ALREADY_UNREADY)
        notes_count_unmodelled(
            notes, "unready", item->name.text,
            "workloads have pods that were already not ready, which the manifests do not replace; "
            "mend those");
    else if (item->type != ITEM_PODS && item->applied && item->applied->write->node && item->pods)
        notes_count_unmodelled(
            notes, "nodeName", item->name.text,
            "workloads set spec.nodeName in their template, which podsim does not follow; use a "
            "nodeSelector");
    else if (item->outcome == ITEM_NOT_TRIED)
        notes_count_unmodelled(
            notes, "untried", item->name.text,
            "workloads did not create all their pods in the replay; add their live pods to the "
            "snapshot, set podsim/duration on the pods that others wait for");
}

static bool has_broken_template(const struct workload *workload)
{
    EACH (revision, workload->revisions)
        if (revision->delays &&
            (revision->delays->of[DELAY_START] == NEVER || revision->delays->of[DELAY_READY] == NEVER))
            return true;
    return false;
}

static bool states_replicas(const struct catalog *catalog, const struct write *write)
{
    json_t *body = json_loads(catalog_text(catalog, write->body), 0, NULL);
    bool stated = json_object_get(json_object_get(body, "spec"), "replicas");
    json_decref(body);
    return stated;
}

static void note_service(struct notes *notes, const struct trace *trace, const struct fit_item *item)
{
    notes_add(notes, NOTE_WARNING, item->pods == 0 && same(item->kind, kind_name(KIND_DAEMON_SET)),
              item->name.text,
              "DaemonSets get no pod, because no node suits them; check their node selector and tolerations");
    notes_add(notes, NOTE_GUESS, item->effect == APPLY_CREATED && item->pods && item->took < SECOND,
              item->name.text,
              "new workloads have no live pods to show their pace, so their time allows nothing for pulling "
              "images and starting; set podsim/ready-delay");
    notes_add(
        notes, NOTE_GUESS,
        item->effect == APPLY_NEW_TEMPLATE && item->outcome == ITEM_COMPLETES &&
            has_broken_template(&trace->demand.workloads.at[item->workloads.at[0]]),
        item->name.text,
        "workloads have pods that never become ready, and podsim assumes that the new template mends that");
    notes_add(
        notes, NOTE_WARNING,
        item->autoscaler && item->applied && item->had && item->step->workload.replicas != item->had &&
            states_replicas(&trace->catalog, item->applied->write),
        item->name.text,
        "manifests reset the replicas that a HorizontalPodAutoscaler has chosen; leave spec.replicas out");
}

static void note_unknown_queue(struct notes *notes, const struct change_replay *replay,
                               const struct fit_item *item)
{
    const struct trace *trace = replay->trace;
    const struct gang *gang = item->gangs.len ? &trace->demand.gangs.at[item->gangs.at[0]] : NULL;
    if (gang && gang->local_queue && !replay->policy->has_queues)
        notes_count_unmodelled(
            notes, "ClusterQueue", item->name.text,
            "workloads name a Kueue queue, and the input has no ClusterQueue; add `kubectl get "
            "clusterqueues,localqueues,resourceflavors -A -o yaml`");
}

/* A policy that knows nothing of gangs places such pods, and the gang's own scheduler never would. */
static void note_short_gangs(struct notes *notes, const struct trace *trace, const struct fit_item *item)
{
    EACH (id, item->gangs) {
        const struct gang *gang = &trace->demand.gangs.at[*id];
        if (item->applied && item->outcome == ITEM_COMPLETES && gang->minimum > gang->size)
            notes_count_unmodelled(notes, "minimum", item->name.text,
                                   "gangs get nodes only because the policy ignores their minimum; name "
                                   "their scheduler with -p");
    }
}

static bool makes_claims(const struct change_replay *replay, const struct fit_item *item)
{
    EACH (id, item->run_pods) {
        const struct run_pod *pod = &replay->run->pods.at[*id];
        if (pod->created >= item->from && pod->shape->spec->volumes && item->pods > item->had)
            return true;
    }
    return false;
}

/* The engine enforces only a quota's limits on pods. */
static void note_unchecked_quotas(struct notes *notes, const struct change_replay *replay,
                                  const fit_items *items)
{
    const struct trace *trace = replay->trace;
    struct map with_claims = { 0 }; /* namespaces */
    struct map with_workloads = { 0 };
    struct map quotas = { 0 };
    EACH (item, *items) {
        sym namespace = item->applied ? item->applied->write->namespace : 0;
        map_add(&with_claims, namespace, makes_claims(replay, item));
        map_add(&with_workloads, namespace,
                item->type != ITEM_PODS &&
                    (item->effect == APPLY_CREATED || item->effect == APPLY_NEW_TEMPLATE));
    }
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_RESOURCE_QUOTA)
            map_set_pointer(&quotas, version->object->id, version->gone ? NULL : version->object);
    EACH (slot, quotas) {
        const struct object *quota = slot->value ? map_pointer(&quotas, slot->key) : NULL;
        bool of_claims =
            quota && quota_spec_of(quota)->limits_claims && map_get(&with_claims, quota->namespace);
        if (of_claims ||
            (quota && quota_spec_of(quota)->limits_workloads && map_get(&with_workloads, quota->namespace)))
            notes_count(
                notes, NOTE_INCOMPLETE_INPUT,
                catalog_full_name(&trace->catalog, quota->namespace, quota->name).text,
                "ResourceQuotas limit %s, which podsim does not check; check that with `kubectl describe "
                "quota`, then remove those limits from the input",
                of_claims ? "the storage of the manifests' claims" : "the number of workloads");
    }
    map_release(&with_claims);
    map_release(&with_workloads);
    map_release(&quotas);
}

/* Manifests without a namespace, and no -n, are the usual way to get a second app in `default`. */
static void note_namesakes(struct notes *notes, const struct trace *trace, const fit_items *items)
{
    struct map created = { 0 };
    sym default_namespace = symbols_find(&trace->catalog.symbols, "default");
    EACH (item, *items)
        if (item->type == ITEM_SERVICE && item->effect == APPLY_CREATED &&
            item->applied->write->namespace == default_namespace)
            map_set(&created, item->applied->write->name, item->applied->write->kind + 1);
    EACH (version, trace->history.versions)
        if (version->found && map_get(&created, version->object->name) == version->object->kind + 1)
            notes_add(
                notes, NOTE_WARNING, 1,
                catalog_full_name(&trace->catalog, version->object->namespace, version->object->name).text,
                "workloads are created in the namespace default, although another namespace has one of "
                "that name; give -n to update it");
    map_release(&created);
}

void note_caveats(struct notes *notes, const struct change_replay *replay, const fit_items *items)
{
    EACH (item, *items) {
        note_outcome(notes, item);
        note_unknown_queue(notes, replay, item);
        note_short_gangs(notes, replay->trace, item);
        if (item->type == ITEM_SERVICE && item->step)
            note_service(notes, replay->trace, item);
    }
    note_missing_references(notes, replay, items);
    note_unchecked_quotas(notes, replay, items);
    note_namesakes(notes, replay->trace, items);
}
