/* fair.c - choose victims by fair shares
 *
 * Each victim comes from the queue that is reached by following the highest share down from the root.  Shares
 * are compared just below the lowest Cohort that holds both queues.  Throughout, the waiting job counts as
 * usage of its own queue. */
#include "policy/kueue/preemption/victim_search.h"

struct fair_search {
    const struct victim_search *search;
    const struct kueue_setup *setup;
    struct quota_usage *usage;
    index_vec *candidates; /* by queue, with the next one last */
    bool *is_spent;        /* by holder: it has no more to give */
    index_vec passed_over; /* candidates that the first rule spared */
};

static int last_to_go_first(const void *left, const void *right, void *search)
{
    return eviction_order(search, *(const uint32_t *)right, *(const uint32_t *)left);
}

static void offer(struct fair_search *fair, index_vec *jobs)
{
    memset(fair->is_spent, 0, fair->setup->holders.len * sizeof *fair->is_spent);
    vec_sort_with(*jobs, last_to_go_first, fair->search);
    EACH (job, *jobs)
        vec_push(fair->candidates[plan_of(fair->search->kueue, *job)->queue], *job);
}

/* The child of `cohort` that the queue is, or is below; NONE if there is none. */
static uint32_t side_of(const struct fair_search *fair, uint32_t queue, uint32_t cohort)
{
    while (queue != NONE && fair->setup->holders.at[queue].parent != cohort)
        queue = fair->setup->holders.at[queue].parent;
    return queue;
}

/* Of two children with equal shares: whether `child` goes before `best`, which has a lower index. */
static bool wins_tie(const struct fair_search *fair, uint32_t child, uint32_t best)
{
    return child >= fair->setup->queues.len || eviction_order(fair->search, vec_last(fair->candidates[child]),
                                                              vec_last(fair->candidates[best])) < 0;
}

static uint32_t highest_child(struct fair_search *fair, uint32_t cohort)
{
    uint32_t own_side = side_of(fair, fair->search->queue, cohort);
    uint32_t best = NONE;
    struct share highest = { 0 };
    EACH (child, fair->setup->holders.at[cohort].children) {
        if (fair->is_spent[*child] || (*child < fair->setup->queues.len && fair->candidates[*child].len == 0))
            continue;
        struct share share = quota_usage_share(fair->usage, *child);
        fair->is_spent[*child] = !share.borrows && *child != own_side;
        int order = best == NONE ? 1 : share_compare(share, highest);
        if (!fair->is_spent[*child] && (order > 0 || (order == 0 && wins_tie(fair, *child, best)))) {
            best = *child;
            highest = share;
        }
    }
    return best;
}

/* The queue to take from next, or NONE. */
static uint32_t next_queue(struct fair_search *fair)
{
    uint32_t root = fair->setup->holders.at[fair->search->queue].root;
    uint32_t holder = root;
    while (holder >= fair->setup->queues.len && !fair->is_spent[root]) {
        uint32_t child = highest_child(fair, holder);
        fair->is_spent[holder] = child == NONE;
        holder = child == NONE ? root : child;
    }
    return fair->is_spent[root] || fair->candidates[holder].len == 0 ? NONE : holder;
}

static bool rule_allows(const struct fair_search *fair, enum share_rule rule, uint32_t victim)
{
    uint32_t other_side = plan_of(fair->search->kueue, victim)->queue;
    while (side_of(fair, fair->search->queue, fair->setup->holders.at[other_side].parent) == NONE)
        other_side = fair->setup->holders.at[other_side].parent;
    struct share own = quota_usage_share(
        fair->usage, side_of(fair, fair->search->queue, fair->setup->holders.at[other_side].parent));
    if (rule == SHARE_BELOW_INITIAL)
        return share_compare(own, quota_usage_share(fair->usage, other_side)) < 0;
    const charges *freed = &fair->search->kueue->jobs.at[victim].usage;
    quota_usage_apply(fair->usage, freed, -1);
    struct share final = quota_usage_share(fair->usage, other_side);
    quota_usage_apply(fair->usage, freed, 1);
    return share_compare(own, final) <= 0;
}

static bool fits_without(const struct fair_search *fair, uint32_t victim)
{
    take_victim(fair->search, victim);
    quota_usage_apply(fair->usage, fair->search->request, -1);
    bool fits = search_fits(fair->search, true);
    quota_usage_apply(fair->usage, fair->search->request, 1);
    return fits;
}

static uint32_t pop_candidate(const struct fair_search *fair, uint32_t queue)
{
    index_vec *candidates = &fair->candidates[queue];
    uint32_t job = *vec_address(*candidates, candidates->len - 1);
    candidates->len--;
    return job;
}

/* A job that stays within its nominal quota takes from borrowers whatever the shares are. */
static bool take_by_first_rule(struct fair_search *fair)
{
    bool is_within_nominal = !borrows_what_is_lacking(fair->search, fair->search->queue);
    for (uint32_t queue = next_queue(fair); queue != NONE; queue = next_queue(fair)) {
        while (fair->candidates[queue].len) {
            uint32_t job = pop_candidate(fair, queue);
            if (queue == fair->search->queue || is_within_nominal ||
                rule_allows(fair, fair->setup->fair_sharing.first_rule, job)) {
                if (fits_without(fair, job))
                    return true;
                break;
            }
            vec_push(fair->passed_over, job);
        }
    }
    return false;
}

/* At most one more job is taken from each queue. */
static bool take_by_second_rule(struct fair_search *fair)
{
    for (size_t queue = 0; queue < fair->setup->queues.len; queue++)
        fair->candidates[queue].len = 0;
    offer(fair, &fair->passed_over);
    for (uint32_t queue = next_queue(fair); queue != NONE; queue = next_queue(fair)) {
        uint32_t job = pop_candidate(fair, queue);
        if (rule_allows(fair, SHARE_BELOW_INITIAL, job) && fits_without(fair, job))
            return true;
        fair->is_spent[queue] = true;
    }
    return false;
}

static index_vec list_candidates(const struct victim_search *search)
{
    const struct kueue_setup *setup = search->kueue->setup;
    index_vec jobs = { 0 };
    for (uint32_t queue = 0; queue < setup->queues.len; queue++)
        if (setup->holders.at[queue].root == setup->holders.at[search->queue].root &&
            (queue == search->queue || borrows_what_is_lacking(search, queue)))
            EACH (job, search->kueue->queues[queue].admitted)
                if (may_evict(search, *job))
                    vec_push(jobs, *job);
    return jobs;
}

void find_fair_victims(const struct victim_search *search)
{
    const struct kueue_setup *setup = search->kueue->setup;
    index_vec jobs = list_candidates(search);
    if (jobs.len == 0)
        return;
    struct fair_search fair = { search,
                                setup,
                                &search->kueue->quota_usage,
                                NEW(index_vec, setup->queues.len),
                                NEW(bool, setup->holders.len),
                                { 0 } };
    offer(&fair, &jobs);
    quota_usage_apply(fair.usage, search->request, 1);
    bool fits =
        take_by_first_rule(&fair) || (setup->fair_sharing.has_second_rule && take_by_second_rule(&fair));
    quota_usage_apply(fair.usage, search->request, -1);
    settle_victims(search, fits, true);
    for (size_t queue = 0; queue < setup->queues.len; queue++)
        vec_release(fair.candidates[queue]);
    free(fair.candidates);
    free(fair.is_spent);
    vec_release(fair.passed_over);
    vec_release(jobs);
}
