#include "policy/hpa/targets.h"

static struct hpa_target *target_at(const struct hpa_targets *targets, uint32_t index)
{
    return index == NONE ? NULL : vec_address(targets->all, index);
}

void hpa_targets_init(struct hpa_targets *targets, struct engine *engine)
{
    struct run *run = engine_run(engine);
    const struct trace *trace = run->trace;
    *targets = (struct hpa_targets){ .engine = engine,
                                     .run = run,
                                     .figures = run_state(run, &hpa_declaration),
                                     .of_workload = NEW(uint32_t, trace->demand.workloads.len) };
    vec_extend(*targets->figures, catalog_count(&trace->catalog, KIND_HPA));
    EACH (version, trace->history.versions) {
        uint64_t key =
            version->object->kind == KIND_HPA ? hpa_target_key(&trace->catalog, version->object) : 0;
        if (key && map_index(&targets->by_key, key) == NONE) {
            map_set_index(&targets->by_key, key, targets->all.len);
            vec_push(targets->all, (struct hpa_target){ .workload = NONE });
        }
    }
    for (uint32_t id = 0; id < trace->demand.workloads.len; id++) {
        const struct workload *workload = &trace->demand.workloads.at[id];
        targets->of_workload[id] = map_index(&targets->by_key, hpa_workload_key(&trace->catalog, workload));
        struct hpa_target *target = hpa_target_of(targets, id);
        if (target)
            target->series = usage_series_of(&trace->usage, workload);
    }
}

void hpa_targets_release(struct hpa_targets *targets)
{
    EACH (target, targets->all) {
        vec_release(target->autoscalers);
        vec_release(target->pods);
    }
    vec_release(targets->all);
    map_release(&targets->by_key);
    map_release(&targets->ready_pods);
    free(targets->of_workload);
}

struct hpa_target *hpa_target_named_by(const struct hpa_targets *targets, const struct object *autoscaler)
{
    return target_at(targets, map_index(&targets->by_key, hpa_target_key(targets->run->catalog, autoscaler)));
}

struct hpa_target *hpa_target_of(const struct hpa_targets *targets, uint32_t workload)
{
    return workload == NONE ? NULL : target_at(targets, targets->of_workload[workload]);
}

static void account_until(struct hpa_targets *targets, struct hpa_target *target, usec time)
{
    usec duration = time - target->accounted_to;
    int32_t missing = MAX(0, target->desired - target->ready);
    target->accounted_to = time;
    if (target->workload == NONE)
        return;
    EACH (id, target->autoscalers) {
        struct hpa_figures *figures = vec_address(*targets->figures, *id);
        const struct hpa_spec *spec = figures->object->decoded;
        figures->fewest = figures->had_target ? MIN(figures->fewest, target->desired) : target->desired;
        figures->most = MAX(figures->most, target->desired);
        figures->had_target = true;
        figures->time_short += missing ? duration : 0;
        figures->missing_seconds += missing * seconds(duration);
        figures->time_at_maximum += target->desired >= spec->most ? duration : 0;
    }
}

void hpa_targets_follow_scalings(struct hpa_targets *targets)
{
    while (targets->scalings_seen < targets->run->scalings.len) {
        const struct run_scaling *scaling = &targets->run->scalings.at[targets->scalings_seen++];
        struct hpa_target *target = hpa_target_of(targets, scaling->workload);
        if (!target)
            continue;
        account_until(targets, target, scaling->time);
        target->workload = scaling->workload;
        target->desired = scaling->replicas;
    }
}

void hpa_target_account(struct hpa_targets *targets, struct hpa_target *target)
{
    hpa_targets_follow_scalings(targets);
    account_until(targets, target, engine_now(targets->engine));
}

void hpa_target_set_ready(struct hpa_targets *targets, struct hpa_target *target, uint32_t pod, bool ready)
{
    if (ready == (bool)map_get(&targets->ready_pods, pod))
        return;
    hpa_target_account(targets, target);
    target->ready += ready ? 1 : -1;
    map_set(&targets->ready_pods, pod, ready);
}

static enum pod_standing standing_of(const struct hpa_targets *targets, uint32_t id)
{
    const struct run_pod *pod = &targets->run->pods.at[id];
    if (map_get(&targets->ready_pods, id))
        return POD_IS_READY;
    if (pod->ready != NEVER)
        return POD_IS_SILENT;
    return pod->started == NEVER ? POD_IS_PENDING : POD_IS_STARTING;
}

void hpa_target_measure(const struct hpa_targets *targets, struct hpa_target *target,
                        struct replica_calculator *calculator)
{
    const struct cluster *cluster = engine_truth(targets->engine);
    size_t kept = 0;
    calculator->current = target->desired;
    calculator->pods.len = 0;
    EACH (id, target->pods) {
        const struct pod *pod = cluster_pod(cluster, *id);
        if (!pod->shape || pod->terminating)
            continue;
        vec_push(calculator->pods, (struct measured_pod){ pod->shape, standing_of(targets, *id) });
        target->pods.at[kept++] = *id;
    }
    target->pods.len = kept;
}
