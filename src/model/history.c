#include "model/history.h"

const char *outcome_name(enum outcome outcome)
{
    static const char *const names[OUTCOMES] = { "pending", "running", "succeeded",
                                                 "failed",  "deleted", "evicted" };
    return names[outcome];
}

const char *removal_name(enum removal removal)
{
    static const char *const names[REMOVALS] = { "",         "user",       "controller", "preemption",
                                                 "reclaim",  "not-ready",  "drain",      "node-lost",
                                                 "eviction", "deactivated" };
    return names[removal];
}

int32_t deletion_cost_in(const char *annotations)
{
    static const char key[] = "\"controller.kubernetes.io/pod-deletion-cost\":\"";
    const char *found = strstr(annotations, key);
    long long cost = found ? strtoll(found + strlen(key), NULL, 10) : 0;
    return cost < INT32_MIN || cost > INT32_MAX ? 0 : (int32_t)cost;
}

void history_release(struct history *history)
{
    vec_release(history->versions);
    vec_release(history->pods);
    vec_release(history->events);
    vec_release(history->drains);
    vec_release(history->earlier_pods);
}
