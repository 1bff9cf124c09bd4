#include "analysis/advise/scheduler/goal.h"

#include "base/text.h"

enum { PODS_IN_BATCH = 100, SLICES_OF_COST = 120 };

int trace_place_compare(const struct trace_place *a, const struct trace_place *b)
{
    return a->time != b->time   ? COMPARE(a->time, b->time)
           : a->gang != b->gang ? COMPARE(a->gang, b->gang)
                                : COMPARE(a->batch, b->batch);
}

/* One pod that is stuck for the whole run would hide every gain of the others. */
usec avoidable_wait(const struct run *run, const struct run_pod *pod)
{
    usec wait = pod->already_on_node ? 0 : pod->held + run_wait_end(run, pod) - pod->created;
    for (uint32_t index = pod->first_wait; index != NONE; index = run->waits.at[index].next) {
        enum cause cause = run->waits.at[index].reason.cause;
        if (cause_is_unavoidable(cause) || (cause == CAUSE_CONSTRAINT && pod->scheduled == NEVER))
            wait -= run->waits.at[index].duration;
    }
    return MAX(wait, 0);
}

/* A job's pods have the place of its submission, which no policy changes.  Work that is lost to an eviction
 * delays a pod just as a wait does. */
static void add_waits(const struct run *run, goal_amounts *list)
{
    const struct demand *demand = &run->trace->demand;
    uint32_t *members = NEW(uint32_t, demand->gangs.len);
    EACH (pod, run->pods) {
        struct trace_place place = { pod->created - pod->held, pod->member.gang, 0 };
        if (place.gang < demand->gangs.len) {
            place.time =
                demand->gangs.at[place.gang].batch ? demand->gangs.at[place.gang].submitted : place.time;
            place.batch = run->gangs[place.gang].minimum > 1 ? 0 : members[place.gang]++ / PODS_IN_BATCH;
        }
        vec_push(*list, (struct goal_amount){ place, seconds(avoidable_wait(run, pod) + pod->lost) });
    }
    for (uint32_t index = 0; index < demand->gangs.len; index++) {
        const struct gang *gang = &demand->gangs.at[index];
        if (run->gangs[index].unserved)
            vec_push(*list, (struct goal_amount){ { gang->submitted, index, 0 },
                                                  seconds(run->gangs[index].unserved) * gang->size });
    }
    free(members);
}

static bool has_every_price(const struct run *run)
{
    return run->node_costs.priced && run->node_costs.unpriced == 0;
}

/* Without prices, every node counts alike. */
static void add_cost(const struct run *run, goal_amounts *list)
{
    for (usec slice = 0; slice < SLICES_OF_COST; slice++) {
        usec from = run->end / SLICES_OF_COST * slice;
        usec to = slice + 1 < SLICES_OF_COST ? from + run->end / SLICES_OF_COST : run->end;
        double cost = 0;
        EACH (lifetime, run->node_costs.lifetimes)
            cost += (double)MAX(0, MIN(lifetime->to, to) - MAX(lifetime->from, from)) / (double)HOUR *
                    (has_every_price(run) ? lifetime->per_hour : 1);
        vec_push(*list, (struct goal_amount){ { .time = from }, cost });
    }
}

static void add_evictions(const struct run *run, goal_amounts *list)
{
    EACH (pod, run->pods)
        if (removal_is_eviction(pod->removal))
            vec_push(*list, (struct goal_amount){ { .time = MIN(pod->stopping, pod->ended) }, 1 });
}

static const struct goal goals[] = {
    { GOAL_WAITS, "waits", 0.1, add_waits },
    { GOAL_COST, "cost", 0.05, add_cost },
    { GOAL_EVICTIONS, "evictions", 0.1, add_evictions },
};

const struct goal *goal_named(const char *name, struct error *err)
{
    for (size_t i = 0; i < ARRAY_LEN(goals); i++)
        if (!name || same(name, goals[i].name))
            return &goals[i];
    error_format(err, "--goal %s is not a goal; write waits, cost or evictions", name);
    return NULL;
}

const char *goal_metric(const struct goal *goal, const struct run *baseline)
{
    if (goal->kind == GOAL_COST)
        return has_every_price(baseline) ? "cost" : "node_hours";
    return goal->kind == GOAL_WAITS ? "wait.mean" : "evictions";
}
