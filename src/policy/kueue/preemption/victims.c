/* victims.c - choose the admitted jobs to preempt for a job that does not fit
 *
 * Candidates are removed until the job fits.  They are then put back in reverse order wherever the job still
 * fits.  A queue preempts in other queues only while those are borrowing.  Unless borrowWithinCohort allows
 * more, it does so only if it then stays within its own nominal quota.  The search commits nothing. */
#include "policy/kueue/controller.h"

/* Queues can be configured so that they evict one another's jobs for ever.  This limit lets the run end. */
enum { MOST_PREEMPTIONS_WITHOUT_PROGRESS = 8 };

struct victim_search {
    struct kueue *kueue;
    const struct job *job;
    uint32_t queue;
    const charges *request;
    index_vec candidates;
};

static bool is_lacking(const struct victim_search *search, uint32_t quota)
{
    const struct quota *quotas = search->kueue->setup->quotas.at;
    EACH (charge, *search->request)
        if (charge->lacking && quotas[charge->quota].pool == quotas[quota].pool)
            return true;
    return false;
}

static bool borrows_what_is_lacking(const struct victim_search *search, uint32_t queue)
{
    EACH (group, search->kueue->setup->queues.at[queue].groups)
        for (uint32_t quota = group->first_quota; quota < group_quota(group, group->flavors.len, 0); quota++)
            if (quota_usage_would_borrow(&search->kueue->quota_usage, quota, 0) && is_lacking(search, quota))
                return true;
    return false;
}

static bool may_evict(const struct victim_search *search, enum victim_rule rule, const struct job *other)
{
    bool is_newer_equal = other->priority == search->job->priority && other->queued > search->job->queued;
    if (rule != VICTIMS_ANY && other->priority >= search->job->priority &&
        !(rule == VICTIMS_LOWER_OR_NEWER && is_newer_equal))
        return false;
    EACH (charge, other->usage)
        if (is_lacking(search, charge->quota))
            return true;
    return false;
}

static bool is_own(const struct victim_search *search, uint32_t job)
{
    return plan_of(search->kueue, job)->queue == search->queue;
}

static int by_eviction_order(const void *left, const void *right, void *context)
{
    const struct victim_search *search = context;
    uint32_t first = *(const uint32_t *)left;
    uint32_t second = *(const uint32_t *)right;
    const struct job *a = &search->kueue->jobs[first];
    const struct job *b = &search->kueue->jobs[second];
    int order = COMPARE(b->phase == JOB_EVICTED, a->phase == JOB_EVICTED);
    order = order ? order : COMPARE(is_own(search, first), is_own(search, second));
    order = order ? order : COMPARE(a->priority, b->priority);
    order = order ? order : COMPARE(b->admitted, a->admitted);
    return order ? order : COMPARE(second, first);
}

/* Returns true if some candidates belong to other queues. */
static bool list_candidates(struct victim_search *search)
{
    const struct kueue_setup *setup = search->kueue->setup;
    const struct cluster_queue *own = &setup->queues.at[search->queue];
    bool has_other_queues = false;
    for (uint32_t queue = 0; queue < setup->queues.len; queue++) {
        enum victim_rule rule = queue == search->queue ? own->within_queue : own->within_cohort;
        if (rule == VICTIMS_NEVER || setup->queues.at[queue].cohort != own->cohort ||
            (queue != search->queue && !borrows_what_is_lacking(search, queue)))
            continue;
        EACH (job, search->kueue->queues[queue].admitted) {
            if (!may_evict(search, rule, &search->kueue->jobs[*job]))
                continue;
            vec_push(search->candidates, *job);
            has_other_queues |= queue != search->queue;
        }
    }
    vec_sort_with(search->candidates, by_eviction_order, search);
    return has_other_queues;
}

static void apply_usage(const struct victim_search *search, uint32_t job, int sign)
{
    quota_usage_apply(&search->kueue->quota_usage, &search->kueue->jobs[job].usage, sign);
}

static void drop_unneeded_victims(const struct victim_search *search, bool may_borrow, index_vec *victims)
{
    for (size_t i = victims->len - 1; i-- > 0;) {
        apply_usage(search, victims->at[i], 1);
        if (quota_usage_fits(&search->kueue->quota_usage, search->request, may_borrow))
            vec_swap_out(*victims, i);
        else
            apply_usage(search, victims->at[i], -1);
    }
}

/* Limits on the priorities of victims from other queues. */
struct bounds {
    int64_t taken_below;     /* a victim's priority must be below this */
    int64_t borrowing_below; /* after a victim at or above this, the preemptor may not borrow */
};

static void take_fewest(const struct victim_search *search, bool may_borrow, struct bounds bounds,
                        index_vec *victims)
{
    bool fits = false;
    for (size_t i = 0; i < search->candidates.len && !fits; i++) {
        uint32_t job = search->candidates.at[i];
        int32_t priority = search->kueue->jobs[job].priority;
        if (!is_own(search, job) && (priority >= bounds.taken_below ||
                                     !borrows_what_is_lacking(search, plan_of(search->kueue, job)->queue)))
            continue;
        may_borrow &= is_own(search, job) || priority < bounds.borrowing_below;
        apply_usage(search, job, -1);
        vec_push(*victims, job);
        fits = quota_usage_fits(&search->kueue->quota_usage, search->request, may_borrow);
    }
    if (fits)
        drop_unneeded_victims(search, may_borrow, victims);
    EACH (victim, *victims)
        apply_usage(search, *victim, 1);
    victims->len = fits ? victims->len : 0;
}

static bool is_below_nominal(const struct victim_search *search)
{
    EACH (charge, *search->request)
        if (charge->lacking && search->kueue->quota_usage.used[charge->quota] >=
                                   search->kueue->setup->quotas.at[charge->quota].nominal)
            return false;
    return true;
}

void find_kueue_victims(struct kueue *kueue, uint32_t job, const charges *request, index_vec *victims)
{
    const struct cluster_queue *queue = queue_of(kueue, job);
    struct victim_search search = {
        kueue, job_with_recent_counts(kueue, job), plan_of(kueue, job)->queue, request, { 0 }
    };
    victims->len = 0;
    if ((queue->within_queue == VICTIMS_NEVER && queue->within_cohort == VICTIMS_NEVER) ||
        search.job->recent_preemptions >= MOST_PREEMPTIONS_WITHOUT_PROGRESS)
        return;
    bool has_other_queues = list_candidates(&search);
    if (has_other_queues && queue->preempts_to_borrow) {
        int64_t threshold = MIN(search.job->priority, queue->highest_victim_to_borrow + (int64_t)1);
        take_fewest(&search, true,
                    (struct bounds){ is_below_nominal(&search) ? INT64_MAX : threshold, threshold }, victims);
    } else {
        if (has_other_queues && is_below_nominal(&search))
            take_fewest(&search, false, (struct bounds){ INT64_MAX, INT64_MIN }, victims);
        if (victims->len == 0)
            take_fewest(&search, true, (struct bounds){ INT64_MIN, INT64_MIN }, victims);
    }
    vec_release(search.candidates);
}
