/* throughput.c - pods created, scheduled, started, Pending and running in each interval */
#include "results/metrics/round_durations.h"
#include "run/metric_set.h"

enum { MOST_INTERVALS = 20000 };

static void measure(struct metrics *metrics, const struct run *run)
{
    usec step = SECOND;
    while (run->end / step > MOST_INTERVALS)
        step = next_round_duration(step);
    size_t count = (size_t)((run->end + step - 1) / step) + 1;
    /* The extra interval at the end collects the times that are NEVER. */
    struct interval *intervals = NEW(struct interval, count + 1);
#define AT(time) intervals[(time) == NEVER ? count : (size_t)((MAX(0, time) + step - 1) / step)]
    EACH (pod, run->pods) {
        AT(pod->created).created++;
        AT(pod->created).pending++;
        AT(MIN(pod->scheduled, pod->ended)).pending--;
        AT(pod->scheduled).scheduled++;
        AT(pod->started).started++;
        AT(pod->started).running++;
        AT(MAX(pod->started, pod->ended)).running--;
    }
#undef AT
    int64_t peak = 0;
    for (size_t i = 0; i < count; i++) {
        intervals[i].time = MIN((usec)i * step, run->end);
        intervals[i].pending += i ? intervals[i - 1].pending : 0;
        intervals[i].running += i ? intervals[i - 1].running : 0;
        peak = MAX(peak, intervals[i].pending);
    }
    metrics->throughput.at = intervals;
    metrics->throughput.len = metrics->throughput.cap = count;
    metrics_add(metrics, (double)peak, "queue.peak");
}

static const struct metric_info infos[] = {
    { "queue.peak", "most pods Pending at once", "", .direction = LESS_IS_BETTER },
    { 0 },
};

const struct metric_set throughput_metrics = { infos, measure };
