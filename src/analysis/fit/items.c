#include "analysis/fit/items.h"

#include "base/hash.h"
#include "decode/kinds/workloads/horizontal_pod_autoscaler.h"

struct listing {
    const struct trace *trace;
    fit_items items;
    struct map workloads; /* the last of each kind, namespace and name in writes, by workload_key */
    struct map listed;    /* indices of items, by write_identity */
    struct map autoscalers;
};

static uint64_t workload_key(const char *kind, sym namespace, sym name)
{
    return hash_mix(hash_text(kind), key_pair(namespace, name));
}

/* The name in the writes of an operator's object has its kind in it. */
static uint64_t key_of_workload(const struct trace *trace, const struct workload *workload)
{
    return workload_key(workload->operated ? "" : catalog_text(&trace->catalog, workload->kind_name),
                        workload->namespace, workload->write_name);
}

static uint64_t key_of_write(const struct write *write)
{
    bool is_operators = write->kind == KIND_OPERATOR_DEPLOYMENT || write->kind == KIND_OPERATOR_WORKLOAD;
    return workload_key(is_operators ? "" : kind_qualified(write->kind).text, write->namespace, write->name);
}

struct map final_autoscalers(const struct trace *trace)
{
    struct map autoscalers = { 0 };
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_HPA)
            map_set_pointer(&autoscalers, hpa_target_key(&trace->catalog, version->object),
                            version->gone ? NULL : version);
    return autoscalers;
}

static struct fit_item *add_item(struct listing *listing, const struct applied_manifest *applied,
                                 enum item_type type)
{
    const struct write *write = applied->write;
    map_set_index(&listing->listed, write_identity(write), listing->items.len);
    vec_push(listing->items, (struct fit_item){ .type = type,
                                                .kind = kind_name(write->kind),
                                                .name = catalog_full_name(&listing->trace->catalog,
                                                                          write->namespace, write->name),
                                                .applied = applied,
                                                .effect = applied->effect,
                                                .from = write->time,
                                                .finished = NEVER });
    return &vec_last(listing->items);
}

static void describe_workload(const struct listing *listing, struct fit_item *item, uint32_t index)
{
    const struct catalog *catalog = &listing->trace->catalog;
    const struct workload *workload = &listing->trace->demand.workloads.at[index];
    const struct version *autoscaler =
        map_pointer(&listing->autoscalers, hpa_workload_key(catalog, workload));
    item->type = kind_is_workload(workload->kind) && workload->kind != KIND_JOB ? ITEM_SERVICE : ITEM_JOB;
    item->kind = catalog_text(catalog, workload->kind_name);
    item->name = catalog_full_name(catalog, workload->namespace, workload->name);
    item->autoscaler = autoscaler ? autoscaler->object : NULL;
    vec_push(item->workloads, index);
}

/* An operator's object with groups has a workload for each, and they are one item. */
static void add_workload(struct listing *listing, const struct applied_manifest *applied)
{
    const struct demand *demand = &listing->trace->demand;
    uint32_t last = map_index(&listing->workloads, key_of_write(applied->write));
    if (last == NONE) /* such as a Deployment's ReplicaSet */
        return;
    struct fit_item *item = add_item(listing, applied, ITEM_JOB);
    describe_workload(listing, item, last);
    if (!demand->workloads.at[last].operated || !demand->workloads.at[last].operated->is_grouped)
        return;
    const char *name = catalog_text(&listing->trace->catalog, applied->write->name);
    item->name = catalog_full_name(&listing->trace->catalog, applied->write->namespace, 0);
    snprintf(item->name.text + strlen(item->name.text), sizeof item->name.text - strlen(item->name.text),
             "%s", strchr(name, '/') + 1);
    for (uint32_t index = 0; index < last; index++)
        if (demand->workloads.at[index].write_name == applied->write->name &&
            demand->workloads.at[index].namespace == applied->write->namespace)
            vec_push(item->workloads, index);
}

static void add_pod(struct listing *listing, const struct applied_manifest *applied)
{
    const struct write *pod = applied->write;
    struct fit_item *last = listing->items.len ? &vec_last(listing->items) : NULL;
    const struct write *before = last && last->type == ITEM_PODS ? last->applied->write : NULL;
    if (!before || before->pod_spec != pod->pod_spec || before->pod_labels != pod->pod_labels ||
        before->namespace != pod->namespace || before->time != pod->time || last->effect != applied->effect)
        last = add_item(listing, applied, ITEM_PODS);
    map_set_index(&listing->listed, write_identity(pod), listing->items.len - 1);
    last->pods++;
}

static void add_manifest(struct listing *listing, const struct applied_manifest *applied)
{
    enum kind kind = applied->write->kind;
    uint32_t earlier = map_index(&listing->listed, write_identity(applied->write));
    if (applied->effect == APPLY_REFUSED) {
        add_item(listing, applied, ITEM_OBJECT)->outcome = ITEM_REFUSED;
        map_set(&listing->listed, write_identity(applied->write), 0);
    } else if (earlier != NONE) {
        struct fit_item *item = vec_address(listing->items, earlier);
        item->applied = applied;
        item->effect = item->effect == APPLY_CREATED ? APPLY_CREATED : MAX(item->effect, applied->effect);
    } else if (kind == KIND_POD) {
        if (is_pod_of_change(applied))
            add_pod(listing, applied);
    } else if (kind == KIND_CRON_JOB) {
        add_item(listing, applied, ITEM_CRON_JOB);
    } else if (kind_makes_pods(kind)) {
        add_workload(listing, applied);
    }
}

/* A new autoscaler can scale a workload that is not among the manifests. */
static void add_autoscaled(struct listing *listing)
{
    const struct trace *trace = listing->trace;
    struct map known = { 0 };
    EACH (item, listing->items)
        map_set(&known, (uintptr_t)item->autoscaler, 1);
    for (uint32_t index = 0; listing->autoscalers.count && index < trace->demand.workloads.len; index++) {
        const struct workload *workload = &trace->demand.workloads.at[index];
        const struct version *autoscaler =
            map_pointer(&listing->autoscalers, hpa_workload_key(&trace->catalog, workload));
        if (!autoscaler || !write_is_applied(autoscaler->write) ||
            map_get(&known, (uintptr_t)autoscaler->object) ||
            map_index(&listing->workloads, key_of_workload(trace, workload)) != index)
            continue;
        vec_push(listing->items, (struct fit_item){ .effect = APPLY_CONFIGURED,
                                                    .from = MAX(autoscaler->time, 1),
                                                    .finished = NEVER });
        describe_workload(listing, &vec_last(listing->items), index);
    }
    map_release(&known);
}

static void add_cron_runs(struct listing *listing)
{
    const struct trace *trace = listing->trace;
    EACH (workload, trace->demand.workloads) {
        if (!workload->cron_run.is_foreseen)
            continue;
        struct object_name name = trace->catalog.names[KIND_CRON_JOB].at[workload->cron_run.cron_job - 1];
        struct write cron_job = { .kind = KIND_CRON_JOB, .namespace = name.namespace, .name = name.name };
        uint32_t index = map_index(&listing->listed, write_identity(&cron_job));
        if (index != NONE && workload->submitted >= vec_address(listing->items, index)->from)
            vec_push(listing->items.at[index].workloads, (uint32_t)(workload - trace->demand.workloads.at));
    }
}

/* Indices of items, by workload. */
static struct map items_by_workload(const fit_items *items)
{
    struct map owners = { 0 };
    EACH (item, *items)
        EACH (workload, item->workloads)
            map_set_index(&owners, *workload, (size_t)(item - items->at));
    return owners;
}

fit_items items_of_change(const struct change_replay *replay)
{
    const struct trace *trace = replay->trace;
    struct listing listing = { .trace = trace, .autoscalers = final_autoscalers(trace) };
    EACH (workload, trace->demand.workloads)
        map_set_index(&listing.workloads, key_of_workload(trace, workload),
                      (size_t)(workload - trace->demand.workloads.at));
    EACH (applied, replay->applied)
        add_manifest(&listing, applied);
    add_autoscaled(&listing);
    add_cron_runs(&listing);

    struct map owners = items_by_workload(&listing.items);
    EACH (step, trace->demand.steps)
        if (step->type == STEP_WORKLOAD && map_index(&owners, step->subject) != NONE)
            vec_address(listing.items, map_index(&owners, step->subject))->step = step;
    map_release(&owners);
    map_release(&listing.workloads);
    map_release(&listing.listed);
    map_release(&listing.autoscalers);
    return listing.items;
}

/* Indices of items, by the namespace and name of each pod in the manifests. */
static struct map items_by_pod_name(const fit_items *items, const struct change_replay *replay)
{
    struct map owners = { 0 };
    EACH (item, *items) {
        const struct applied_manifest *applied = item->applied;
        const struct applied_manifest *end = replay->applied.at + replay->applied.len;
        for (int64_t left = item->type == ITEM_PODS ? item->pods : 0; left && applied < end; applied++) {
            uint64_t name = key_pair(applied->write->namespace, applied->write->name);
            if (!is_pod_of_change(applied))
                continue;
            map_set_index(&owners, name, (size_t)(item - items->at));
            left--;
        }
    }
    return owners;
}

void items_find_pods(fit_items *items, const struct change_replay *replay)
{
    const struct demand *demand = &replay->trace->demand;
    struct map by_workload = items_by_workload(items);
    struct map by_name = items_by_pod_name(items, replay);
    EACH (item, *items)
        EACH (workload, item->workloads)
            if (demand->workloads.at[*workload].gang != NONE)
                vec_push(item->gangs, demand->workloads.at[*workload].gang);
    for (size_t i = 0; by_name.count && i < demand->tasks.len; i++) {
        const struct task *task = &demand->tasks.at[i];
        uint32_t index = map_index(&by_name, key_pair(task->shape->namespace, task->name));
        if (index != NONE)
            vec_push(vec_address(*items, index)->gangs, task->member.gang);
    }
    EACH (pod, replay->run->pods) {
        const uint32_t owners[] = { pod->serial ? NONE
                                                : map_index(&by_name, key_pair(pod->namespace, pod->name)),
                                    map_index(&by_workload, pod->workload) };
        for (size_t i = 0; i < ARRAY_LEN(owners); i++)
            if (owners[i] != NONE)
                vec_push(vec_address(*items, owners[i])->run_pods, (uint32_t)(pod - replay->run->pods.at));
    }
    map_release(&by_workload);
    map_release(&by_name);
}

void items_release(fit_items *items)
{
    EACH (item, *items) {
        vec_release(item->workloads);
        vec_release(item->gangs);
        vec_release(item->run_pods);
        obstacle_destroy(item->obstacle);
    }
    vec_release(*items);
}
