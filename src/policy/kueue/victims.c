/* victims.c - which admitted jobs should give up their quota for one that does not fit?
 *
 * Candidates are taken away until it fits, and then, last first, put back if it still does.  A queue takes
 * from others only what they have borrowed, and unless borrowWithinCohort says so, only to stay within its
 * own nominal quota.  Nothing is committed. */
#include "policy/kueue/controller.h"

/* Queues can be set up to evict one another's jobs for ever. */
enum { MOST_PREEMPTIONS_WITHOUT_PROGRESS = 8 };

struct hunt {
    struct kueue *kueue;
    const struct job *job;
    uint32_t queue;
    const charges *request;
    index_vec candidates;
};

static bool is_lacking(const struct hunt *hunt, uint32_t quota)
{
    const struct quota *quotas = hunt->kueue->setup->quotas.at;
    EACH (charge, *hunt->request)
        if (charge->lacking && quotas[charge->quota].pool == quotas[quota].pool)
            return true;
    return false;
}

static bool borrows_what_is_lacking(const struct hunt *hunt, uint32_t queue)
{
    EACH (group, hunt->kueue->setup->queues.at[queue].groups)
        for (uint32_t quota = group->first_quota; quota < group_quota(group, group->flavors.len, 0); quota++)
            if (quota_usage_would_borrow(&hunt->kueue->quota_usage, quota, 0) && is_lacking(hunt, quota))
                return true;
    return false;
}

static bool may_evict(const struct hunt *hunt, enum victim_rule rule, const struct job *other)
{
    bool is_newer_equal = other->priority == hunt->job->priority && other->queued > hunt->job->queued;
    if (rule != VICTIMS_ANY && other->priority >= hunt->job->priority &&
        !(rule == VICTIMS_LOWER_OR_NEWER && is_newer_equal))
        return false;
    EACH (charge, other->usage)
        if (is_lacking(hunt, charge->quota))
            return true;
    return false;
}

static bool is_own(const struct hunt *hunt, uint32_t job)
{
    return plan_of(hunt->kueue, job)->queue == hunt->queue;
}

static int by_expendability(const void *left, const void *right, void *context)
{
    const struct hunt *hunt = context;
    uint32_t first = *(const uint32_t *)left;
    uint32_t second = *(const uint32_t *)right;
    const struct job *a = &hunt->kueue->jobs[first];
    const struct job *b = &hunt->kueue->jobs[second];
    int order = COMPARE(b->phase == JOB_EVICTED, a->phase == JOB_EVICTED);
    order = order ? order : COMPARE(is_own(hunt, first), is_own(hunt, second));
    order = order ? order : COMPARE(a->priority, b->priority);
    order = order ? order : COMPARE(b->admitted, a->admitted);
    return order ? order : COMPARE(second, first);
}

/* True if some are of other queues. */
static bool list_candidates(struct hunt *hunt)
{
    const struct kueue_setup *setup = hunt->kueue->setup;
    const struct cluster_queue *own = &setup->queues.at[hunt->queue];
    bool has_foreign = false;
    for (uint32_t queue = 0; queue < setup->queues.len; queue++) {
        enum victim_rule rule = queue == hunt->queue ? own->within_queue : own->within_cohort;
        if (rule == VICTIMS_NEVER || setup->queues.at[queue].cohort != own->cohort ||
            (queue != hunt->queue && !borrows_what_is_lacking(hunt, queue)))
            continue;
        EACH (job, hunt->kueue->queues[queue].admitted) {
            if (!may_evict(hunt, rule, &hunt->kueue->jobs[*job]))
                continue;
            vec_push(hunt->candidates, *job);
            has_foreign |= queue != hunt->queue;
        }
    }
    vec_sort_with(hunt->candidates, by_expendability, hunt);
    return has_foreign;
}

static void post(const struct hunt *hunt, uint32_t job, int sign)
{
    quota_usage_post(&hunt->kueue->quota_usage, &hunt->kueue->jobs[job].usage, sign);
}

static void spare_the_needless(const struct hunt *hunt, bool may_borrow, index_vec *victims)
{
    for (size_t i = victims->len - 1; i-- > 0;) {
        post(hunt, victims->at[i], 1);
        if (quota_usage_fits(&hunt->kueue->quota_usage, hunt->request, may_borrow))
            vec_swap_out(*victims, i);
        else
            post(hunt, victims->at[i], -1);
    }
}

/* Priorities that bound the victims from other queues. */
struct bounds {
    int64_t taken_below;     /* only these are taken at all */
    int64_t borrowing_below; /* taking any other forbids the preemptor to borrow */
};

static void take_fewest(const struct hunt *hunt, bool may_borrow, struct bounds bounds, index_vec *victims)
{
    bool fits = false;
    for (size_t i = 0; i < hunt->candidates.len && !fits; i++) {
        uint32_t job = hunt->candidates.at[i];
        int32_t priority = hunt->kueue->jobs[job].priority;
        if (!is_own(hunt, job) && (priority >= bounds.taken_below ||
                                   !borrows_what_is_lacking(hunt, plan_of(hunt->kueue, job)->queue)))
            continue;
        may_borrow &= is_own(hunt, job) || priority < bounds.borrowing_below;
        post(hunt, job, -1);
        vec_push(*victims, job);
        fits = quota_usage_fits(&hunt->kueue->quota_usage, hunt->request, may_borrow);
    }
    if (fits)
        spare_the_needless(hunt, may_borrow, victims);
    EACH (victim, *victims)
        post(hunt, *victim, 1);
    victims->len = fits ? victims->len : 0;
}

static bool is_below_nominal(const struct hunt *hunt)
{
    EACH (charge, *hunt->request)
        if (charge->lacking && hunt->kueue->quota_usage.used[charge->quota] >=
                                   hunt->kueue->setup->quotas.at[charge->quota].nominal)
            return false;
    return true;
}

void find_kueue_victims(struct kueue *kueue, uint32_t job, const charges *request, index_vec *victims)
{
    const struct cluster_queue *queue = queue_of(kueue, job);
    struct hunt hunt = {
        kueue, job_with_recent_counts(kueue, job), plan_of(kueue, job)->queue, request, { 0 }
    };
    victims->len = 0;
    if ((queue->within_queue == VICTIMS_NEVER && queue->within_cohort == VICTIMS_NEVER) ||
        hunt.job->recent_preemptions >= MOST_PREEMPTIONS_WITHOUT_PROGRESS)
        return;
    bool has_foreign = list_candidates(&hunt);
    if (has_foreign && queue->preempts_to_borrow) {
        int64_t threshold = MIN(hunt.job->priority, queue->highest_victim_to_borrow + (int64_t)1);
        take_fewest(&hunt, true,
                    (struct bounds){ is_below_nominal(&hunt) ? INT64_MAX : threshold, threshold }, victims);
    } else {
        if (has_foreign && is_below_nominal(&hunt))
            take_fewest(&hunt, false, (struct bounds){ INT64_MAX, INT64_MIN }, victims);
        if (victims->len == 0)
            take_fewest(&hunt, true, (struct bounds){ INT64_MIN, INT64_MIN }, victims);
    }
    vec_release(hunt.candidates);
}
