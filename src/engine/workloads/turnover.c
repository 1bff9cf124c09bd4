/* turnover.c - keeps a workload that replaces its pods without end from making a run endless */
#include "engine/workloads/workload_state.h"

/* After the trace's end, a workload replaces removed pods at most this many times per replica. */
enum { MOST_LATE_RESTARTS = 100 };

/* Stop replacing pods after the trace's end if the run would otherwise never finish.  That happens with a
 * service whose pods run to completion, and with a pod that is evicted from every node that it is placed on.
 * A controller that evicts pods must set its own limit. */
static void guard_against_loops(struct workload_state *owner, const struct run_pod *pod)
{
    struct engine *engine = owner->engine;
    if (owner->frozen || engine->options.until != NEVER || engine->now <= engine->trace->end ||
        pod->removal == REMOVAL_CONTROLLER || pod->removal == REMOVAL_EVICTION)
        return;
    bool finished = pod->removal == REMOVAL_NONE && pod->started != NEVER;
    if (finished)
        owner->frozen = owner->spec && !owner->workload->batch;
    else
        owner->frozen = ++owner->late_restarts > MOST_LATE_RESTARTS * (int64_t)MAX(owner->most_pods, 1);
    if (owner->frozen)
        notes_add(
            &engine->run->notes, NOTE_WARNING, 1,
            catalog_full_name(engine->run->catalog, owner->workload->namespace, owner->workload->name).text,
            "workloads would replace their pods for ever, so podsim stopped replacing them after the trace's "
            "end; use --until to simulate for longer");
}

/* The time at which the workload next changes, or else at which it would stop replacing its pods. */
static usec steady_until(const struct workload_state *owner)
{
    const struct engine *engine = owner->engine;
    usec end = engine->options.until != NEVER ? engine->options.until : engine->trace->end;
    EACH (step, engine->trace->demand.steps)
        if ((step->type == STEP_WORKLOAD || step->type == STEP_WORKLOAD_GONE) && step->subject == owner->id &&
            step->time > engine->now)
            return MIN(end, step->time);
    return end;
}

/* Fail the run early if a workload replaces its pods so fast that the run would reach the limit on pods.  A
 * service whose pods keep finishing does so at a steady rate, which is measured over ten generations of pods.
 * Evictions come and go, so they count only if no time passes between them. */
static void refuse_endless_turnover(struct workload_state *owner, const struct run_pod *pod, bool is_recorded)
{
    enum { GENERATIONS = 10, FEWEST = 200 };
    struct engine *engine = owner->engine;
    bool finished = pod->removal == REMOVAL_NONE && pod->started != NEVER;
    if (finished ? owner->workload->batch || is_recorded
                 : pod->removal == REMOVAL_CONTROLLER || pod->removal == REMOVAL_USER)
        return;
    if (owner->turnover == 0 || (!finished && engine->now > owner->turnover_since)) {
        owner->turnover = 0;
        owner->turnover_since = engine->now;
    }
    if (++owner->turnover < FEWEST + GENERATIONS * owner->most_pods)
        return;
    /* The time in which this rate would reach the limit. */
    double lasts = (double)(engine->now - owner->turnover_since) / (double)owner->turnover * MOST_REPLICAS;
    usec latest_end = engine->options.until != NEVER ? engine->options.until : engine->trace->end;
    owner->turnover = 0;
    if (lasts == 0 ||
        (lasts < (double)(latest_end - engine->now) && lasts < (double)(steady_until(owner) - engine->now)))
        run_fail(
            engine->run, "%s replaces its pods so fast that the run would make over %d pods; %s",
            catalog_full_name(engine->run->catalog, owner->workload->namespace, owner->workload->name).text,
            MOST_REPLICAS,
            finished ? "give its pods a longer podsim/duration, or none"
                     : "find what removes them as soon as they are placed, or give scheduling some time with "
                       "--set scheduler.cycle=3ms");
}

void workload_limit_turnover(struct workload_state *owner, uint32_t pod)
{
    struct engine *engine = owner->engine;
    guard_against_loops(owner, pod_row(engine, pod));
    refuse_endless_turnover(owner, pod_row(engine, pod), pod_origin(engine, pod)->task != NONE);
}
