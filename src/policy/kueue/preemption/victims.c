/* victims.c - which admitted jobs a waiting job may preempt, and in which order */
#include "policy/kueue/preemption/victim_search.h"

/* Queues can be configured so that they evict one another's jobs for ever.  This limit lets the run end. */
enum { MOST_PREEMPTIONS_WITHOUT_PROGRESS = 8 };

static bool is_lacking(const struct victim_search *search, uint32_t quota)
{
    const struct quota *quotas = search->kueue->setup->quotas.at;
    EACH (charge, *search->request)
        if (charge->lacking && quotas[charge->quota].pool == quotas[quota].pool)
            return true;
    return false;
}

bool borrows_what_is_lacking(const struct victim_search *search, uint32_t holder)
{
    EACH (quota, search->kueue->setup->holders.at[holder].quotas)
        if (quota_usage_would_borrow(&search->kueue->quota_usage, *quota, 0) && is_lacking(search, *quota))
            return true;
    return false;
}

bool may_evict(const struct victim_search *search, uint32_t other)
{
    const struct job *job = &search->kueue->jobs.at[search->job];
    const struct job *victim = &search->kueue->jobs.at[other];
    const struct cluster_queue *queue = queue_of(search->kueue, search->job);
    enum victim_rule rule = victim->plan.queue == search->queue ? queue->within_queue : queue->within_cohort;
    bool is_newer_equal = victim->priority == job->priority && victim->queued > job->queued;
    if (rule == VICTIMS_NEVER || (rule != VICTIMS_ANY && victim->priority >= job->priority &&
                                  !(rule == VICTIMS_LOWER_OR_NEWER && is_newer_equal)))
        return false;
    EACH (charge, victim->usage)
        if (is_lacking(search, charge->quota))
            return true;
    return false;
}

int eviction_order(const struct victim_search *search, uint32_t a, uint32_t b)
{
    const struct job *first = &search->kueue->jobs.at[a];
    const struct job *second = &search->kueue->jobs.at[b];
    int order = COMPARE(second->phase == JOB_EVICTED, first->phase == JOB_EVICTED);
    order = order ? order : COMPARE(first->plan.queue == search->queue, second->plan.queue == search->queue);
    if (order == 0 && first->plan.queue == search->queue)
        order = COMPARE(local_usage_of(search->kueue, b), local_usage_of(search->kueue, a));
    order = order ? order : COMPARE(first->priority, second->priority);
    order = order ? order : COMPARE(second->admitted, first->admitted);
    return order ? order : COMPARE(b, a);
}

bool search_fits(const struct victim_search *search, bool may_borrow)
{
    placements found = { 0 };
    bool fits =
        quota_usage_fits(&search->kueue->quota_usage, search->request, may_borrow) &&
        (!search->needs_topology || place_in_topology(search->kueue, search->job, false, &found, NULL));
    vec_release(found);
    return fits;
}

void take_victim(const struct victim_search *search, uint32_t job)
{
    job_apply_usage(search->kueue, job, -1);
    vec_push(*search->victims, job);
}

void settle_victims(const struct victim_search *search, bool fits, bool may_borrow)
{
    index_vec *victims = search->victims;
    for (size_t i = fits ? victims->len - 1 : 0; i-- > 0;) {
        job_apply_usage(search->kueue, victims->at[i], 1);
        if (search_fits(search, may_borrow))
            vec_swap_out(*victims, i);
        else
            job_apply_usage(search->kueue, victims->at[i], -1);
    }
    jobs_apply_usage(search->kueue, victims, 1);
    victims->len = fits ? victims->len : 0;
}

void find_kueue_victims(struct kueue *kueue, uint32_t job, const charges *request, bool needs_topology,
                        index_vec *victims)
{
    const struct cluster_queue *queue = queue_of(kueue, job);
    struct victim_search search = {
        kueue, job, plan_of(kueue, job)->queue, request, needs_topology, victims
    };
    victims->len = 0;
    if ((queue->within_queue == VICTIMS_NEVER && queue->within_cohort == VICTIMS_NEVER) ||
        recent_counts(kueue, job)->preemptions >=
            MOST_PREEMPTIONS_WITHOUT_PROGRESS * recent_scale(kueue, job))
        return;
    (kueue->setup->fair_sharing.enabled ? find_fair_victims : find_classical_victims)(&search);
}
