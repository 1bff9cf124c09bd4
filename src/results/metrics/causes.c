/* causes.c - the total time that pods waited for each cause */
#include "run/metric_set.h"

static void add_to_cause(struct metrics *metrics, struct reason reason, usec duration)
{
    if (duration == 0)
        return;
    EACH (total, metrics->causes) {
        if (total->reason.cause == reason.cause && total->reason.detail == reason.detail) {
            total->seconds += seconds(duration);
            total->pods++;
            return;
        }
    }
    vec_push(metrics->causes, (struct cause_total){ reason, seconds(duration), 1 });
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
    EACH (pod, run->pods)
        for (enum cause cause = 0; cause < QUEUE_CAUSES; cause++)
            add_to_cause(metrics, because(cause), pod->waits[cause]);
    EACH (wait, run->waits)
        add_to_cause(metrics, wait->reason, wait->duration);
    vec_sort(metrics->causes, longest_first);
}

static const struct metric_info infos[] = {
    { 0 },
};

const struct metric_set cause_metrics = { infos, measure };
