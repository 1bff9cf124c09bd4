/* cycle.c - one admission cycle: try the head of each queue, starting with the heads that need not borrow
 *
 * A head reserves quota against the heads after it if it waits for victims, or if it is in a StrictFIFO queue
 * and waits for its own nominal quota.  These reservations count as usage only until the cycle ends. */
#include "policy/kueue/controller.h"

struct round {
    struct kueue *kueue;
    size_t count; /* of entries */
    charges reserved;
    index_vec victims; /* of all entries handled so far */
    index_vec passed_over;
    bool admitted;
};

/* Fill in `entry` with the queue's head.  Returns false if the queue has no head that can be admitted,
 * preempt or reserve quota in this cycle. */
static bool nominate_head(struct kueue *kueue, uint32_t queue, struct cycle_entry *entry)
{
    uint32_t strict_class = kueue->queues[queue].strict_class;
    for (;;) {
        entry->job = strict_class != NONE ? pending_class_head(kueue, strict_class)
                                          : pending_classes_head(kueue, queue);
        if (entry->job == NONE)
            return false;
        cycle_entry_assign(kueue, entry, NULL);
        if (entry->fit == FIT_NOW)
            return true;
        explain_class_short(kueue, entry->job);
        if (entry->fit == FIT_BY_PREEMPTION)
            return true;
        pending_classes_close(kueue, entry->job);
        if (strict_class != NONE)
            return entry->fit == FIT_AFTER_WAITING;
    }
}

static int by_precedence(const void *left, const void *right, void *context)
{
    const struct kueue *kueue = context;
    const struct cycle_entry *a = left;
    const struct cycle_entry *b = right;
    int order = COMPARE(a->borrows, b->borrows);
    order = order ? order : COMPARE(kueue->jobs[b->job].priority, kueue->jobs[a->job].priority);
    order = order ? order : COMPARE(kueue->jobs[a->job].queued, kueue->jobs[b->job].queued);
    return order ? order : COMPARE(a->job, b->job);
}

static void reserve(struct round *round, const charges *list)
{
    quota_usage_apply(&round->kueue->quota_usage, list, 1);
    EACH (charge, *list)
        charges_entry(&round->reserved, charge->quota)->amount += charge->amount;
}

static void reserve_own_quota(struct round *round, struct cycle_entry *entry)
{
    const struct quota_usage *quota_usage = &round->kueue->quota_usage;
    EACH (charge, entry->request) {
        const struct quota *quota = &round->kueue->setup->quotas.at[charge->quota];
        double limit = quota->nominal + (entry->borrows ? quota->borrowing_limit : 0);
        charge->amount = MAX(0, MIN(charge->amount, limit - quota_usage->used[charge->quota]));
    }
    reserve(round, &entry->request);
}

/* Subtract from the entry's request what its victims will free.  Returns false if an earlier entry already
 * counts on one of those victims. */
static bool deduct_victims(const struct round *round, struct cycle_entry *entry)
{
    const struct quota *quotas = round->kueue->setup->quotas.at;
    EACH (victim, entry->victims) {
        if (index_vec_has(&round->victims, *victim))
            return false;
        EACH (freed, round->kueue->jobs[*victim].usage)
            EACH (charge, entry->request)
                if (quotas[charge->quota].pool == quotas[freed->quota].pool)
                    charge->amount = MAX(0, charge->amount - freed->amount);
    }
    return true;
}

static void evict_victims(struct round *round, const struct cycle_entry *entry)
{
    struct kueue *kueue = round->kueue;
    bool evicts = false;
    reserve(round, &entry->request);
    EACH (victim, entry->victims) {
        bool is_own = queue_of(kueue, *victim) == queue_of(kueue, entry->job);
        vec_push(round->victims, *victim);
        if (kueue->jobs[*victim].phase == JOB_EVICTED)
            continue;
        job_evict(kueue, *victim, is_own ? REMOVAL_PREEMPTION : REMOVAL_RECLAIM);
        evicts = true;
    }
    job_with_recent_counts(kueue, entry->job)->recent_preemptions += evicts;
}

static void handle(struct round *round, struct cycle_entry *entry)
{
    struct kueue *kueue = round->kueue;
    if (entry->fit == FIT_AFTER_WAITING) {
        reserve_own_quota(round, entry);
    } else if (!deduct_victims(round, entry) ||
               !quota_usage_fits(&kueue->quota_usage, &entry->request, true)) {
        vec_push(round->passed_over, entry->job);
    } else if (entry->fit == FIT_BY_PREEMPTION) {
        evict_victims(round, entry);
    } else if (kueue->setup->readiness.blocks_admission && kueue->unready.len) {
        reserve(round, &entry->request);
        explain_class_blocked(kueue, entry->job);
    } else {
        job_admit(kueue, entry->job, request_done_at(kueue));
        readiness_await(kueue, entry->job);
        round->admitted = true;
    }
}

/* As in Kueue, a head that is skipped stays the head.  It is tried again when anything changes. */
void admission_cycle(struct kueue *kueue)
{
    struct round round = { .kueue = kueue };
    kueue->wants_cycle = false;
    for (uint32_t queue = 0; queue < kueue->setup->queues.len; queue++)
        round.count += nominate_head(kueue, queue, &kueue->entries[round.count]);
    qsort_r(kueue->entries, round.count, sizeof *kueue->entries, by_precedence, kueue);
    for (size_t i = 0; i < round.count; i++)
        handle(&round, &kueue->entries[i]);
    quota_usage_apply(&kueue->quota_usage, &round.reserved, -1);
    for (size_t i = 0; i < round.passed_over.len && !round.admitted; i++)
        explain_class_passed_over(kueue, round.passed_over.at[i]);
    vec_release(round.reserved);
    vec_release(round.victims);
    vec_release(round.passed_over);
}
