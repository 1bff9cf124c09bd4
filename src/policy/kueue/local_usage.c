/* local_usage.c - admission fair sharing: each LocalQueue's past usage, as an exponential moving average
 *
 * Kueue samples at fixed intervals.  Usage is constant between two changes, so the samples in between are
 * taken all at once.  An admission counts at once as one sample's worth, so that a burst cannot slip in. */
#include <math.h>

#include "policy/kueue/controller.h"

void local_usage_sample(struct kueue *kueue, usec now)
{
    const struct admission_fair_sharing *rules = &kueue->setup->admission_fair_sharing;
    if (rules->interval == 0 || now / rules->interval == kueue->samples)
        return;
    int64_t samples = now / rules->interval;
    double kept = pow(rules->decay, (double)(samples - kueue->samples));
    kueue->samples = samples;
    for (size_t queue = 0; queue < kueue->setup->local_queues.len; queue++) {
        struct local_usage *usage = &kueue->local_usage[queue];
        usage->past = usage->past * kept + usage->present * (1 - kept);
    }
}

static bool is_counted(const struct kueue *kueue, uint32_t job)
{
    return queue_of(kueue, job)->orders_by_usage && plan_of(kueue, job)->local_queue != NONE;
}

static double weighted_usage(const struct kueue *kueue, uint32_t job)
{
    const double *weights = kueue->setup->admission_fair_sharing.unit_weights;
    double sum = 0;
    EACH (charge, kueue->jobs.at[job].usage)
        sum += charge->amount * weights[kueue->setup->quotas.at[charge->quota].resource];
    return sum;
}

void local_usage_apply(struct kueue *kueue, uint32_t job, int sign)
{
    if (is_counted(kueue, job))
        kueue->local_usage[plan_of(kueue, job)->local_queue].present += sign * weighted_usage(kueue, job);
}

void local_usage_add_entry_penalty(struct kueue *kueue, uint32_t job)
{
    if (is_counted(kueue, job))
        kueue->local_usage[plan_of(kueue, job)->local_queue].past +=
            weighted_usage(kueue, job) * (1 - kueue->setup->admission_fair_sharing.decay);
}

double local_usage_of(const struct kueue *kueue, uint32_t job)
{
    if (!is_counted(kueue, job))
        return 0;
    uint32_t queue = plan_of(kueue, job)->local_queue;
    double weight = kueue->setup->local_queues.at[queue].weight;
    return weight > 0 ? kueue->local_usage[queue].past / weight : INFINITY;
}
