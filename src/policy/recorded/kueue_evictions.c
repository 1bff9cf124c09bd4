/* kueue_evictions.c - count the pods that a recorded Kueue evicted, and their jobs' waits to be admitted
 * again
 *
 * Kueue evicts a job by suspending it.  The job's own controller then deletes the pods, so only the Workload
 * shows that these were evictions. */
#include "base/hash.h"
#include "policy/recorded/recorded.h"

struct job_eviction {
    usec time;
    enum removal removal;
    uint32_t earlier; /* of the same Workload, or NONE */
};

struct job_evictions {
    VEC(struct job_eviction) all;
    struct map latest; /* by namespace, and the name of a Workload or of its owner */
};

/* The hold that followed a gang's latest eviction. */
struct readmission {
    const struct job_eviction *eviction; /* NULL once the gang has been admitted again */
    uint32_t first_hold, hold;           /* in the run's gang_waits, or NONE */
};

static enum removal removal_for(const char *reason)
{
    if (same(reason, "InClusterQueue"))
        return REMOVAL_PREEMPTION;
    if (starts_with(reason, "InCohort"))
        return REMOVAL_RECLAIM;
    if (same(reason, "PodsReadyTimeout"))
        return REMOVAL_NOT_READY;
    if (same(reason, "NodeFailures"))
        return REMOVAL_NODE_LOST;
    bool is_stopped =
        starts_with(reason, "Deactivated") || is_one_of(reason, "ClusterQueueStopped LocalQueueStopped");
    return is_stopped ? REMOVAL_DEACTIVATED : REMOVAL_EVICTION;
}

static struct job_evictions list_evictions(const struct trace *trace)
{
    struct job_evictions evictions = { 0 };
    struct map is_evicted = { 0 }; /* by Workload */
    EACH (version, trace->history.versions) {
        const struct write *write = version->write;
        if (write->kind != KIND_KUEUE_WORKLOAD)
            continue;
        if (write->reason && !version->found && !map_get(&is_evicted, version->object->id)) {
            uint64_t key = key_pair(write->namespace, write->name);
            vec_push(evictions.all,
                     (struct job_eviction){ version->received,
                                            removal_for(catalog_text(&trace->catalog, write->reason)),
                                            map_index(&evictions.latest, key) });
            map_set_index(&evictions.latest, key, evictions.all.len - 1);
            map_set_index(&evictions.latest, key_pair(write->namespace, write->owner_name),
                          evictions.all.len - 1);
        }
        map_set(&is_evicted, version->object->id, write->reason != 0);
    }
    map_release(&is_evicted);
    return evictions;
}

/* The eviction for which the pod was deleted, or NULL.  A controller may create pods for a moment after it.
 */
static const struct job_eviction *eviction_of(const struct job_evictions *evictions, const struct run *run,
                                              const struct run_pod *pod)
{
    const struct gang *gang = &run->trace->demand.gangs.at[pod->member.gang];
    if (!gang->local_queue || (pod->removal != REMOVAL_CONTROLLER && pod->removal != REMOVAL_USER))
        return NULL;
    uint32_t index = map_index(&evictions->latest, key_pair(pod->namespace, pod->name));
    if (index == NONE)
        index = map_index(&evictions->latest, key_pair(gang->namespace, gang->name));
    while (index != NONE && evictions->all.at[index].time > pod->stopping)
        index = evictions->all.at[index].earlier;
    const struct job_eviction *eviction = index == NONE ? NULL : &evictions->all.at[index];
    return eviction && pod->created <= eviction->time + SECOND && pod->stopping <= eviction->time + MINUTE
               ? eviction
               : NULL;
}

/* The first pod after an eviction ends the hold, which has delayed as many pods as the gang runs at once. */
static void charge_hold(struct run *run, struct readmission *state, struct run_pod *pod)
{
    if (state->eviction && pod->created > state->eviction->time) {
        state->hold =
            run_add_gang_wait(run, pod->member.gang, because(CAUSE_ADMISSION), state->eviction->time);
        struct run_gang_wait *begun = &run->gang_waits.at[state->hold];
        begun->ended = pod->created;
        begun->duration = begun->ended - begun->began;
        begun->held = true;
        state->eviction = NULL;
    }
    struct run_gang_wait *hold = state->hold == NONE ? NULL : &run->gang_waits.at[state->hold];
    if (!hold || hold->pods == run->trace->demand.gangs.at[pod->member.gang].size)
        return;
    if (pod->extras->held && state->first_hold != NONE)
        run->gang_waits.at[state->first_hold].pods--;
    run_edit_extras(run, pod)->held = hold->duration;
    hold->pods++;
}

void add_kueue_evictions(struct run *run)
{
    const struct demand *demand = &run->trace->demand;
    struct job_evictions evictions = list_evictions(run->trace);
    if (evictions.all.len == 0)
        return;
    struct readmission *states = NEW(struct readmission, demand->gangs.len);
    for (size_t gang = 0; gang < demand->gangs.len; gang++)
        states[gang] = (struct readmission){ NULL, run->gangs[gang].last_wait, NONE };
    EACH (pod, run->pods) {
        if (pod->member.gang == NONE)
            continue;
        struct readmission *state = &states[pod->member.gang];
        const struct job_eviction *eviction = eviction_of(&evictions, run, pod);
        if (!eviction || eviction != state->eviction)
            charge_hold(run, state, pod);
        if (!eviction)
            continue;
        pod->removal = eviction->removal;
        pod->outcome = pod->outcome == OUTCOME_DELETED ? OUTCOME_EVICTED : pod->outcome;
        /* Other pods are created at once, and wait at a gate. */
        if (pod->workload != NONE && demand->workloads.at[pod->workload].batch &&
            !demand->workloads.at[pod->workload].bare)
            state->eviction = eviction;
    }
    free(states);
    vec_release(evictions.all);
    map_release(&evictions.latest);
}
