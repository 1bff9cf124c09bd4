#include "policy/recorded/recorded.h"

#include "run/cause_tables.h"
#include "run/device_table.h"
#include "run/shared_room.h"

/* A time before the trace's start becomes 0, and a time after the run's end becomes NEVER. */
static usec clip(const struct run *run, usec time)
{
    return time > run->end ? NEVER : MAX(time, 0);
}

static void add_pod(struct run *run, const struct recorded_pod *pod)
{
    bool placed_earlier = pod->bound <= 0 && pod->created < 0;
    uint32_t id = run_add_pod(run, pod->namespace, pod->name, 0, placed_earlier ? 0 : pod->created);
    struct run_pod *row = &run->pods.at[id];
    row->shape = pod->shape;
    row->workload = pod->workload;
    if (pod->replaces != NONE)
        run_edit_extras(run, row)->replaces = pod->replaces;
    if (pod->task != NONE)
        row->member = run->trace->demand.tasks.at[pod->task].member;
    row->already_on_node = pod->already_on_node;
    row->scheduled = clip(run, pod->bound);
    row->started = clip(run, pod->started);
    row->ready = clip(run, pod->ready);
    row->stopping = clip(run, pod->deleted);
    row->ended = clip(run, pod->ended);
    row->node = row->scheduled == NEVER ? NONE : pod->node;
    row->removal = row->stopping == NEVER ? REMOVAL_NONE : pod->removal;
    if (row->ended != NEVER)
        row->outcome = pod->outcome;
    else
        row->outcome = row->scheduled == NEVER ? OUTCOME_PENDING : OUTCOME_RUNNING;
}

/* A log does not say why a gang was held. */
static void add_hold(struct run *run, uint32_t id, int32_t pods)
{
    const struct gang *gang = &run->trace->demand.gangs.at[id];
    usec ended = MIN(run->gangs[id].admitted, run->end);
    if (ended <= gang->submitted)
        return;
    uint32_t index = run_add_gang_wait(run, id, because(CAUSE_ADMISSION), gang->submitted);
    struct run_gang_wait *hold = &run->gang_waits.at[index];
    hold->ended = ended;
    hold->duration = ended - gang->submitted;
    hold->pods = pods ? MIN(pods, gang->size) : gang->size;
    hold->held = true;
    hold->at_end = pods == 0;
}

/* In a log, a gang counts as admitted when its first pod is created. */
static void add_admissions(struct run *run)
{
    const struct demand *demand = &run->trace->demand;
    int32_t *pods = NEW(int32_t, demand->gangs.len);
    EACH (pod, run->pods) {
        if (pod->member.gang == NONE)
            continue;
        const struct gang *gang = &demand->gangs.at[pod->member.gang];
        usec *admitted = &run->gangs[pod->member.gang].admitted;
        *admitted = MIN(*admitted,
                        gang_awaits_admission(gang) ? MAX(pod->created, gang->submitted) : gang->submitted);
        if (pods[pod->member.gang]++ < gang->size && *admitted != gang->submitted)
            run_edit_extras(run, pod)->held = *admitted - gang->submitted;
    }
    for (uint32_t gang = 0; gang < demand->gangs.len; gang++) {
        if (!gang_awaits_admission(&demand->gangs.at[gang]))
            continue;
        if (pods[gang] == 0)
            run->gangs[gang].unserved = MAX(0, run->end - demand->gangs.at[gang].submitted);
        add_hold(run, gang, pods[gang]);
    }
    free(pods);
}

static void add_details(struct run *run, const timeline *entries)
{
    struct map nominated_pods = { 0 }; /* by node: the last pod that was nominated to it */
    struct map nominated = { 0 };      /* by pod: its nominated node */
    EACH (entry, *entries) {
        const struct change *change = &entry->change;
        bool renominates =
            change->type == CHANGE_POD_NOMINATED && map_index(&nominated, change->id) != change->node;
        if (entry->time > run->end || (entry->event && change->id >= run->pods.len))
            continue;
        struct run_pod *pod = entry->event ? &run->pods.at[change->id] : NULL;
        if (!pod || renominates || change->type == CHANGE_POD_UPDATED)
            vec_push(run->changes, (struct run_change){ MAX(0, entry->received), *change });
        if (renominates) {
            map_set_index(&nominated, change->id, change->node);
            map_set_index(&nominated_pods, change->node, change->id);
        }
        if (!pod)
            continue;
        pod->attempts += timeline_entry_is_decision(entry);
        if (change->type == CHANGE_POD_BOUND && !pod->already_on_node)
            pod->choice.decided = entry->received;
        if (change->type == CHANGE_POD_GONE) {
            run_edit_extras(run, pod)->freed = entry->received;
            run_edit_extras(run, pod)->evictor =
                (pod->removal == REMOVAL_PREEMPTION || pod->removal == REMOVAL_RECLAIM) && pod->node != NONE
                    ? map_index(&nominated_pods, pod->node)
                    : NONE;
        }
    }
    map_release(&nominated_pods);
    map_release(&nominated);
}

static void add_services(struct run *run)
{
    const struct trace *trace = run->trace;
    EACH (step, trace->demand.steps)
        if ((step->type == STEP_WORKLOAD || step->type == STEP_WORKLOAD_GONE) && step->time <= run->end &&
            !trace->demand.workloads.at[step->subject].batch)
            vec_push(run->scalings,
                     (struct run_scaling){ step->time, step->subject,
                                           step->type == STEP_WORKLOAD ? step->workload.replicas : 0 });
    EACH (event, trace->history.events)
        if (event->type == POD_READINESS && event->time <= run->end && event->pod < run->pods.len)
            vec_push(
                run->readiness_changes,
                (struct run_readiness){ event->time, event->pod, event->write->readiness == READINESS_TRUE });
}

struct run *recorded_run(const struct policy *policy, const struct trace *trace, usec until,
                         avoidable_waits *avoidable)
{
    struct settings settings = policy_settings(policy, trace);
    struct run *run = run_create(trace, &settings);
    run->recorded = true;
    run->keeps_wait_periods = policy->keeps_wait_periods;
    run->end = until != NEVER ? until : trace->end;
    EACH (pod, trace->history.pods)
        if (pod->created <= run->end)
            add_pod(run, pod);
    add_admissions(run);
    add_services(run);
    timeline entries = timeline_of(trace);
    add_details(run, &entries);
    add_kueue_evictions(run);
    struct joint_waits joint = { 0 };
    account_recorded_waits(policy, run, &entries, &joint, avoidable);
    vec_release(entries);
    share_free_room(run, &joint);
    joint_waits_release(&joint);
    run_state(run, &cause_tables_declaration);
    run_state(run, &device_table_declaration);
    run_add_jobs(run, NULL);
    if (until != NEVER && until > trace->end)
        notes_add(&run->notes, NOTE_WARNING, 1, "",
                  "runs last beyond the end of the recording, so podsim assumed that nothing changed after "
                  "it; shorten --until");
    return run;
}
