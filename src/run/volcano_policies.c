#include "run/volcano_policies.h"

#include <jansson.h>

#include "base/hash.h"
#include "base/text.h"

#define LOSSES "* PodEvicted PodFailed TaskFailed Unknown"

static bool is_among(const json_t *word, const char *words)
{
    return json_is_string(word) && is_one_of(json_string_value(word), words);
}

/* `owner` is the Job's spec, or one of its tasks. */
static bool acts_on_loss(const json_t *owner, const char *actions)
{
    const json_t *policies = json_object_get(owner, "policies");
    for (size_t i = 0; i < json_array_size(policies); i++) {
        const json_t *policy = json_array_get(policies, i);
        const json_t *events = json_object_get(policy, "events");
        bool is_of_loss = is_among(json_object_get(policy, "event"), LOSSES);
        for (size_t event = 0; event < json_array_size(events); event++)
            is_of_loss |= is_among(json_array_get(events, event), LOSSES);
        if (is_of_loss && is_among(json_object_get(policy, "action"), actions))
            return true;
    }
    return false;
}

static bool job_acts_on_loss(const json_t *spec, const char *actions)
{
    const json_t *tasks = json_object_get(spec, "tasks");
    for (size_t i = 0; i < json_array_size(tasks); i++)
        if (acts_on_loss(json_array_get(tasks, i), actions))
            return true;
    return acts_on_loss(spec, actions);
}

static void note_job(struct run *run, const struct workload *workload, const json_t *spec)
{
    struct full_name name = catalog_full_name(run->catalog, workload->namespace, workload->name);
    if (job_acts_on_loss(spec, "AbortJob TerminateJob CompleteJob"))
        notes_count_unmodelled(&run->notes, "policies", name.text,
                               "Volcano Jobs lost a pod, and have a policy that may then end the whole Job, "
                               "whereas podsim replaces the pod; use the action RestartJob");
    else if (!workload->modelled && job_acts_on_loss(spec, "RestartJob RestartTask RestartPartition"))
        notes_count(&run->notes, NOTE_WARNING, name.text,
                    "Volcano Jobs that had started before the input lost a pod, and have a policy that may "
                    "then restart their other pods; podsim replaces only the lost pod");
}

void run_note_volcano_policies(struct run *run)
{
    const struct trace *trace = run->trace;
    struct map hit = { 0 }; /* workloads, by namespace and name */
    EACH (pod, run->pods) {
        if (pod->workload == NONE || !removal_is_eviction(pod->removal))
            continue;
        const struct workload *workload = &trace->demand.workloads.at[pod->workload];
        if (workload->kind == KIND_VOLCANO_JOB)
            map_set_index(&hit, key_pair(workload->namespace, workload->name), pod->workload);
    }
    if (hit.count == 0)
        return;
    EACH (version, trace->history.versions) {
        const struct write *write = version->write;
        uint64_t key = key_pair(write->namespace, write->name);
        if (write->kind != KIND_VOLCANO_JOB || !write->body || map_index(&hit, key) == NONE)
            continue;
        json_t *body = json_loads(catalog_text(&trace->catalog, write->body), 0, NULL);
        note_job(run, &trace->demand.workloads.at[map_index(&hit, key)], json_object_get(body, "spec"));
        json_decref(body);
        map_set_index(&hit, key, NONE);
    }
    map_release(&hit);
}
