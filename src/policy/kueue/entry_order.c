/* entry_order.c - the order in which a cycle handles the heads of the queues
 *
 * Without fair sharing, heads that borrow less go first.  With it, the children of each Cohort hold a
 * contest, which the one with the lowest share after the admission wins.  Priority and then age break ties.
 */
#include "policy/kueue/controller.h"

static int by_priority_and_age(const struct kueue *kueue, uint32_t first_queue, uint32_t second_queue)
{
    const struct job *a = &kueue->jobs.at[kueue->entries[first_queue].job];
    const struct job *b = &kueue->jobs.at[kueue->entries[second_queue].job];
    int order = COMPARE(b->priority, a->priority);
    order = order ? order : COMPARE(a->queued, b->queued);
    return order ? order : COMPARE(a, b);
}

static int last_first(const void *left, const void *right, void *context)
{
    const struct kueue *kueue = context;
    uint32_t a = *(const uint32_t *)right;
    uint32_t b = *(const uint32_t *)left;
    int order = COMPARE(kueue->entries[a].borrowing, kueue->entries[b].borrowing);
    return order ? order : by_priority_and_age(kueue, a, b);
}

void sort_entries(struct kueue *kueue, index_vec *queues)
{
    vec_sort_with(*queues, last_first, kueue);
}

/* A queue's head, as seen from `holder`, which is the queue or a Cohort above it. */
struct contender {
    uint32_t queue, holder;
    bool borrows; /* something that the head asks for */
    struct share share;
};

static struct contender measure(struct kueue *kueue, uint32_t queue, uint32_t holder)
{
    const charges *request = &kueue->entries[queue].request;
    const struct quota *quotas = kueue->setup->quotas.at;
    quota_usage_apply(&kueue->quota_usage, request, 1);
    struct contender contender = { queue, holder, false, quota_usage_share(&kueue->quota_usage, holder) };
    EACH (charge, *request) {
        uint32_t quota = charge->quota;
        while (quotas[quota].holder != holder)
            quota = quotas[quota].parent;
        contender.borrows |= quota_usage_would_borrow(&kueue->quota_usage, quota, 0);
    }
    quota_usage_apply(&kueue->quota_usage, request, -1);
    return contender;
}

static bool wins(const struct kueue *kueue, const struct contender *a, const struct contender *b)
{
    int order = COMPARE(a->borrows, b->borrows);
    order = order ? order : share_compare(a->share, b->share);
    return (order ? order : by_priority_and_age(kueue, a->queue, b->queue)) < 0;
}

/* Replace the contenders whose Cohorts have this height with the winner in each. */
static void play_level(struct kueue *kueue, struct contender *contenders, size_t *count, int32_t height)
{
    const struct quota_holder *holders = kueue->setup->holders.at;
    struct map winner_in = { 0 };
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        struct contender contender = contenders[i];
        uint32_t cohort = holders[contender.holder].parent;
        if (holders[cohort].height != height) {
            contenders[kept++] = contender;
            continue;
        }
        contender = measure(kueue, contender.queue, contender.holder);
        contender.holder = cohort;
        uint32_t rival = map_index(&winner_in, cohort);
        if (rival == NONE) {
            map_set_index(&winner_in, cohort, kept);
            contenders[kept++] = contender;
        } else if (wins(kueue, &contender, &contenders[rival])) {
            contenders[rival] = contender;
        }
    }
    *count = kept;
    map_release(&winner_in);
}

uint32_t take_next_entry(struct kueue *kueue, index_vec *queues)
{
    const struct quota_holder *holders = kueue->setup->holders.at;
    uint32_t next = vec_last(*queues);
    if (!kueue->setup->fair_sharing.enabled || queues->len == 1) {
        queues->len--;
        return next;
    }
    struct contender *contenders = NEW(struct contender, queues->len);
    size_t count = 0;
    EACH (queue, *queues)
        if (holders[*queue].root == holders[next].root)
            contenders[count++] = (struct contender){ .queue = *queue, .holder = *queue };
    for (int32_t height = 1; count > 1; height++)
        play_level(kueue, contenders, &count, height);
    next = contenders[0].queue;
    free(contenders);
    index_vec_remove(queues, next);
    return next;
}
