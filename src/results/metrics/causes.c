/* causes.c - the total time that pods waited for each cause, from their submission
 *
 * The time that a gang was held counts once for each pod that it kept from being created. */
#include "base/hash.h"
#include "run/metric_set.h"

static void add_to_cause(struct metrics *metrics, struct reason reason, double time, int64_t pods)
{
    EACH (total, metrics->causes) {
        if (reasons_equal(total->reason, reason)) {
            total->seconds += time;
            total->pods += pods;
            return;
        }
    }
    vec_push(metrics->causes, (struct cause_total){ reason, time, pods });
}

static uint64_t key_of(uint32_t gang, struct reason reason)
{
    return hash_mix(key_pair(gang, reason.cause), (uintptr_t)reason.detail);
}

/* Return, by key_of, how many of a gang's pods were counted for each cause. */
static struct map add_holds(struct metrics *metrics, const struct run *run)
{
    struct map counted = { 0 };
    EACH (period, run->gang_waits) {
        if (period->pods == 0 || !gang_wait_counts(period))
            continue;
        int64_t more = MAX(0, period->pods - map_get(&counted, key_of(period->gang, period->reason)));
        map_add(&counted, key_of(period->gang, period->reason), more);
        add_to_cause(metrics, period->reason, seconds(period->duration) * period->pods, more);
    }
    return counted;
}

static int longest_first(const void *left, const void *right)
{
    const struct cause_total *a = left;
    const struct cause_total *b = right;
    return a->seconds != b->seconds ? COMPARE(b->seconds, a->seconds)
                                    : COMPARE(a->reason.cause, b->reason.cause);
}

static void measure(struct metrics *metrics, const struct run *run)
{
    struct map counted = add_holds(metrics, run);
    EACH (pod, run->pods) {
        for (enum cause cause = 0; cause < QUEUE_CAUSES; cause++)
            if (run_queue_wait(pod, cause))
                add_to_cause(metrics, because(cause), seconds(run_queue_wait(pod, cause)), 1);
        for (uint32_t index = pod->first_wait; index != NONE; index = run->waits.at[index].next) {
            const struct run_wait *wait = &run->waits.at[index];
            add_to_cause(metrics, wait->reason, seconds(wait->duration),
                         !(pod->extras->held && map_get(&counted, key_of(pod->member.gang, wait->reason))));
        }
    }
    map_release(&counted);
    vec_sort(metrics->causes, longest_first);
}

static const struct metric_info infos[] = {
    { 0 },
};

const struct metric_set cause_metrics = { infos, measure };
