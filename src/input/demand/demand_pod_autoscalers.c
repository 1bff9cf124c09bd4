/* demand_pod_autoscalers.c - tells the scalings that are demand from those that a pod autoscaler decides
 *
 * Where podsim models an autoscaler, only a change of the replicas by a user is demand.  Every other version
 * of the workload, such as one with a new image, leaves the replicas to the model. */
#include "base/hash.h"
#include "decode/kinds/workloads/horizontal_pod_autoscaler.h"
#include "input/demand/demand_builder.h"
#include "model/clients.h"

/* Each ordinal of a StatefulSet needs a shape, and maxReplicas is often far more than is ever used. */
enum { MOST_AUTOSCALED_ORDINALS = 2000 };

void demand_find_pod_autoscalers(struct demand_builder *builder)
{
    const struct trace *trace = builder->trace;
    EACH (version, trace->history.versions) {
        if (version->object->kind != KIND_HPA)
            continue;
        const struct hpa_spec *spec = version->object->decoded;
        struct workload target = { .namespace = version->object->namespace, .name = spec->target_name };
        uint64_t key = hpa_target_key(&trace->catalog, version->object);
        int32_t most = usage_series_of(&trace->usage, &target) ? spec->most : spec->least;
        map_set(&builder->autoscaled_sizes, key, MAX(most, map_get(&builder->autoscaled_sizes, key)));
    }
}

int32_t demand_autoscaled_size(const struct demand_builder *builder, const struct workload *workload)
{
    int64_t most = map_get(&builder->autoscaled_sizes, hpa_workload_key(&builder->trace->catalog, workload));
    return (int32_t)MIN(most, MOST_AUTOSCALED_ORDINALS);
}

struct evidence {
    struct demand_builder *builder;
    struct map user_requests; /* by request_key */
    struct map
        scaled_by_controller; /* by namespace and name: the log shows an autoscaler's writes to /scale */
    /* By workload and time: a user set the replicas, or something else changed them. */
    struct map set_by_user, changed_by_controller;
    struct map targets; /* by autoscaler: the key of its target */
    struct map specs;   /* by the key of a target: the spec of its current autoscaler */
};

static uint64_t request_key(const struct write *write, usec received)
{
    return hash_mix(key_pair(write->namespace, write->name), (uint64_t)received);
}

static void gather_requests(struct evidence *evidence)
{
    const struct trace *trace = evidence->builder->trace;
    EACH (write, trace->writes) {
        if (write->source != SOURCE_LOG || !kind_is_workload(write->kind) || write->kind == KIND_JOB)
            continue;
        if (!client_is_controller(catalog_text(&trace->catalog, write->client)))
            map_set(&evidence->user_requests, request_key(write, trace_time(trace, write, write->received)),
                    1);
        else if (write->verb == VERB_SCALE)
            map_set(&evidence->scaled_by_controller, key_pair(write->namespace, write->name), 1);
    }
}

/* Applying a manifest that states the replicas resets them, even to the number that it stated before. */
static void gather_versions(struct evidence *evidence, uint32_t workload)
{
    struct demand_builder *builder = evidence->builder;
    const struct workload_history *history = &builder->workload_histories.at[workload];
    for (size_t i = 1; i < history->versions.len; i++) {
        const struct version *version = history->versions.at[i];
        uint64_t key = hash_mix(workload, (uint64_t)version->time);
        if (version->write->source == SOURCE_MANIFEST)
            map_add(&evidence->set_by_user, key,
                    value_exists(value_at(decode_json(builder->admission->decoder, version->write->body),
                                          "spec.replicas")));
        else if (version->replicas != history->versions.at[i - 1]->replicas)
            map_add(map_get(&evidence->user_requests, request_key(version->write, version->received))
                        ? &evidence->set_by_user
                        : &evidence->changed_by_controller,
                    key, 1);
    }
}

static void follow_autoscaler(struct evidence *evidence, const struct step *step)
{
    uint64_t key = hpa_target_key(&evidence->builder->trace->catalog, step->object);
    map_set(&evidence->specs, (uint64_t)map_get(&evidence->targets, step->object->id), 0);
    map_set(&evidence->targets, step->object->id, (int64_t)key);
    map_set_pointer(&evidence->specs, key, step->type == STEP_PUT ? step->object->decoded : NULL);
}

static void mark_step(struct evidence *evidence, struct step *step)
{
    struct trace *trace = evidence->builder->trace;
    const struct workload *workload = &trace->demand.workloads.at[step->subject];
    uint64_t target = hpa_workload_key(&trace->catalog, workload);
    const struct hpa_spec *spec = target ? map_pointer(&evidence->specs, target) : NULL;
    uint64_t key = hash_mix(step->subject, (uint64_t)step->time);
    struct usage_sample sample = usage_at(usage_series_of(&trace->usage, workload), step->time);
    if (spec && hpa_is_modelled(spec, &sample, trace->log_events))
        step->keeps_replicas = !map_get(&evidence->set_by_user, key);
    else if (map_get(&evidence->changed_by_controller, key) &&
             (spec ||
              map_get(&evidence->scaled_by_controller, key_pair(workload->namespace, workload->name))))
        notes_count(
            &trace->demand_notes, NOTE_GUESS,
            catalog_full_name(&trace->catalog, workload->namespace, workload->name).text,
            "scalings by pod autoscalers are replayed as recorded, whatever the policy; to have them decided "
            "afresh, add %sa table of usage",
            spec ? "" : "the HorizontalPodAutoscalers and ");
}

static void warn_of_unused_usage(struct trace *trace)
{
    struct map used = { 0 };
    EACH (workload, trace->demand.workloads)
        map_set(&used, (uintptr_t)usage_series_of(&trace->usage, workload), 1);
    EACH (series, trace->usage.series)
        if (!map_get(&used, (uintptr_t)series))
            notes_add(
                &trace->demand_notes, NOTE_MISSING_OBJECT, 1,
                catalog_full_name(&trace->catalog, series->namespace, series->workload).text,
                "workloads in the table of usage are not in the input, so their usage is left out; name "
                "the Deployment or StatefulSet, not its pods");
    map_release(&used);
}

void demand_build_pod_autoscalers(struct demand_builder *builder)
{
    struct trace *trace = builder->trace;
    struct evidence evidence = { .builder = builder };
    warn_of_unused_usage(trace);
    gather_requests(&evidence);
    bool has_autoscalers = catalog_count(&trace->catalog, KIND_HPA) || evidence.scaled_by_controller.count;
    for (uint32_t index = 0; has_autoscalers && index < builder->workload_histories.len; index++)
        if (hpa_workload_key(&trace->catalog, &trace->demand.workloads.at[index]))
            gather_versions(&evidence, index);
    for (size_t index = 0; has_autoscalers && index < trace->demand.steps.len; index++) {
        struct step *step = &trace->demand.steps.at[index];
        if (step->type == STEP_WORKLOAD)
            mark_step(&evidence, step);
        else if ((step->type == STEP_PUT || step->type == STEP_DROP) && step->object->kind == KIND_HPA)
            follow_autoscaler(&evidence, step);
    }
    map_release(&evidence.user_requests);
    map_release(&evidence.scaled_by_controller);
    map_release(&evidence.set_by_user);
    map_release(&evidence.changed_by_controller);
    map_release(&evidence.targets);
    map_release(&evidence.specs);
}
