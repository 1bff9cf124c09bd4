#include "policy/hpa/behavior.h"

#include <math.h>

/* Without `behavior`, a step at most doubles the replicas, or takes them to this many. */
enum { SMALLEST_STEP_LIMIT = 4 };

void hpa_history_recommend(struct hpa_history *history, usec now, int32_t replicas)
{
    timed_list *list = &history->recommendations;
    if (list->len && vec_last(*list).replicas == replicas)
        list->len--;
    while (list->len && list->at[0].time < now - MAX(HOUR, history->default_window))
        vec_remove(*list, 0);
    vec_push(*list, (struct timed_replicas){ now, replicas });
}

/* A scaling takes the place of one that its own direction's policies no longer count, even though those of
 * the other direction might. */
void hpa_history_scale(struct hpa_history *history, const struct hpa_spec *spec, usec now, int32_t change)
{
    timed_list *list = change > 0 ? &history->added : &history->removed;
    const struct hpa_rules *rules = change > 0 ? &spec->up : &spec->down;
    struct timed_replicas scaling = { now, abs(change) };
    usec longest = 0;
    if (!spec->has_behavior)
        return;
    EACH (policy, rules->policies)
        longest = MAX(longest, policy->period);
    for (size_t i = list->len; i-- > 0;) {
        if (list->at[i].time <= now - longest) {
            list->at[i] = scaling;
            return;
        }
    }
    vec_push(*list, scaling);
}

void hpa_history_release(struct hpa_history *history)
{
    vec_release(history->recommendations);
    vec_release(history->added);
    vec_release(history->removed);
}

static int32_t stabilized(const struct hpa_history *history, const struct hpa_spec *spec, usec now,
                          int32_t current, int32_t recommended)
{
    usec down_window = spec->down.window == NEVER ? history->default_window : spec->down.window;
    int32_t lowest = recommended;
    int32_t highest = recommended;
    EACH (earlier, history->recommendations) {
        if (earlier->time > now - spec->up.window)
            lowest = MIN(lowest, earlier->replicas);
        if (earlier->time > now - down_window)
            highest = MAX(highest, earlier->replicas);
    }
    return spec->has_behavior ? MIN(MAX(current, lowest), highest) : highest;
}

static double sum_after(const timed_list *scalings, usec time)
{
    double sum = 0;
    EACH (scaling, *scalings)
        sum += scaling->time > time ? scaling->replicas : 0;
    return sum;
}

/* The most pods that may be added now if `sign` is 1, or removed if it is -1. */
static double allowed_change(const struct hpa_history *history, const struct hpa_rules *rules, usec now,
                             int32_t current, double sign)
{
    double allowed = rules->select == HPA_SELECT_MIN ? INFINITY : 0;
    if (rules->select == HPA_SELECT_DISABLED)
        return 0;
    EACH (policy, rules->policies) {
        double before = current - sum_after(&history->added, now - policy->period) +
                        sum_after(&history->removed, now - policy->period);
        double limit =
            policy->is_percent ? before * (1 + sign * policy->value / 100) : before + sign * policy->value;
        double change = sign * ((sign > 0 ? ceil(limit) : floor(limit)) - current);
        allowed = rules->select == HPA_SELECT_MIN ? fmin(allowed, change) : fmax(allowed, change);
    }
    return fmax(allowed, 0);
}

int32_t hpa_next_replicas(const struct hpa_history *history, const struct hpa_spec *spec, usec now,
                          int32_t current, int32_t recommended)
{
    double wanted = stabilized(history, spec, now, current, recommended);
    if (!spec->has_behavior)
        wanted = fmin(wanted, fmax(2.0 * current, SMALLEST_STEP_LIMIT));
    else if (wanted > current)
        wanted = fmin(wanted, current + allowed_change(history, &spec->up, now, current, 1));
    else
        wanted = fmax(wanted, current - allowed_change(history, &spec->down, now, current, -1));
    return (int32_t)fmin(fmax(wanted, spec->least), spec->most);
}
