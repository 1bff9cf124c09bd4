/* classical.c - choose victims by nominal quota and priority, as Kueue does without fair sharing
 *
 * A job preempts in another queue only while that queue borrows, and so does each Cohort between the two.  If
 * the job's own side of the tree has the nominal quota for it, that is all.  Otherwise the job must not
 * borrow afterwards, unless borrowWithinCohort allows it. */
#include "policy/kueue/preemption/victim_search.h"

/* In the order of eviction. */
enum claim { CLAIM_BY_QUOTA, CLAIM_BY_PRIORITY, CLAIM_IN_QUEUE, CLAIMS };

struct candidate {
    uint32_t job;
    enum claim claim;
    uint32_t ancestor; /* the lowest holder above both jobs */
    bool forbids_borrowing;
};

struct candidates {
    const struct victim_search *search;
    VEC(struct candidate) list;
    bool has_claim[CLAIMS];
};

static void add_queue(struct candidates *found, uint32_t queue, uint32_t ancestor, enum claim claim)
{
    const struct kueue *kueue = found->search->kueue;
    const struct cluster_queue *own = queue_of(kueue, found->search->job);
    EACH (job, kueue->queues[queue].admitted) {
        if (!may_evict(found->search, *job))
            continue;
        int32_t priority = kueue->jobs.at[*job].priority;
        bool allows_borrowing = own->preempts_to_borrow && priority <= own->highest_victim_to_borrow &&
                                priority < kueue->jobs.at[found->search->job].priority;
        vec_push(found->list, (struct candidate){ *job, claim, ancestor,
                                                  claim == CLAIM_BY_PRIORITY && !allows_borrowing });
        found->has_claim[claim] = true;
    }
}

/* Add the borrowers below `ancestor`, apart from those below its child `own_side`. */
static void add_subtree(struct candidates *found, uint32_t ancestor, uint32_t own_side, enum claim claim)
{
    const struct kueue_setup *setup = found->search->kueue->setup;
    index_vec cohorts = { 0 };
    vec_push(cohorts, ancestor);
    for (size_t i = 0; i < cohorts.len; i++) {
        const struct quota_holder *cohort = &setup->holders.at[cohorts.at[i]];
        EACH (child, cohort->children) {
            if (*child == own_side || !borrows_what_is_lacking(found->search, *child))
                continue;
            if (*child < setup->queues.len)
                add_queue(found, *child, ancestor, claim);
            else
                vec_push(cohorts, *child);
        }
    }
    vec_release(cohorts);
}

static void add_other_queues(struct candidates *found)
{
    const struct kueue *kueue = found->search->kueue;
    const struct quota_holder *holders = kueue->setup->holders.at;
    charges rest = *found->search->request;
    bool has_quota = false;
    vec_unshare(rest);
    for (uint32_t side = found->search->queue; holders[side].parent != NONE; side = holders[side].parent) {
        bool fits = true;
        EACH (charge, rest) {
            fits &= !quota_usage_would_borrow(&kueue->quota_usage, charge->quota, charge->amount);
            charge->amount = quota_usage_drawn(&kueue->quota_usage, charge->quota, charge->amount);
            charge->quota = kueue->setup->quotas.at[charge->quota].parent;
        }
        has_quota |= fits;
        add_subtree(found, holders[side].parent, side, has_quota ? CLAIM_BY_QUOTA : CLAIM_BY_PRIORITY);
    }
    vec_release(rest);
}

static int by_claim(const void *left, const void *right, void *context)
{
    const struct victim_search *search = context;
    const struct candidate *a = left;
    const struct candidate *b = right;
    const struct job *jobs = search->kueue->jobs.at;
    int order = COMPARE(jobs[b->job].phase == JOB_EVICTED, jobs[a->job].phase == JOB_EVICTED);
    order = order ? order : COMPARE(a->claim, b->claim);
    return order ? order : eviction_order(search, a->job, b->job);
}

static bool is_still_borrowing(const struct victim_search *search, const struct candidate *candidate)
{
    for (uint32_t holder = plan_of(search->kueue, candidate->job)->queue; holder != candidate->ancestor;
         holder = search->kueue->setup->holders.at[holder].parent)
        if (!borrows_what_is_lacking(search, holder))
            return false;
    return true;
}

static bool take_fewest(const struct candidates *found, bool may_borrow)
{
    bool fits = false;
    for (size_t i = 0; i < found->list.len && !fits; i++) {
        const struct candidate *candidate = &found->list.at[i];
        if ((may_borrow && candidate->forbids_borrowing) || !is_still_borrowing(found->search, candidate))
            continue;
        take_victim(found->search, candidate->job);
        fits = search_fits(found->search, may_borrow);
    }
    settle_victims(found->search, fits, may_borrow);
    return fits;
}

static bool is_below_nominal(const struct victim_search *search)
{
    EACH (charge, *search->request)
        if (charge->lacking && search->kueue->quota_usage.used[charge->quota] >=
                                   search->kueue->setup->quotas.at[charge->quota].nominal)
            return false;
    return true;
}

void find_classical_victims(const struct victim_search *search)
{
    const struct cluster_queue *queue = queue_of(search->kueue, search->job);
    struct candidates found = { .search = search };
    if (queue->within_queue != VICTIMS_NEVER)
        add_queue(&found, search->queue, search->queue, CLAIM_IN_QUEUE);
    if (queue->within_cohort != VICTIMS_NEVER)
        add_other_queues(&found);
    vec_sort_with(found.list, by_claim, search);
    bool has_one_attempt = !(found.has_claim[CLAIM_BY_QUOTA] || found.has_claim[CLAIM_BY_PRIORITY]) ||
                           (!queue->preempts_to_borrow && !is_below_nominal(search));
    bool borrows_first = has_one_attempt || queue->preempts_to_borrow || found.has_claim[CLAIM_BY_QUOTA];
    if (!take_fewest(&found, borrows_first) && !has_one_attempt)
        take_fewest(&found, !borrows_first);
    vec_release(found.list);
}
