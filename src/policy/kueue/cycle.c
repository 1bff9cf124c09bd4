/* cycle.c - one admission cycle: a head from each queue, those that need not borrow first
 *
 * A head that waits for victims or, in a StrictFIFO queue, for its own nominal quota, keeps that quota from
 * the heads after it.  Such reservations are in the ledger only until the cycle ends. */
#include "policy/kueue/controller.h"

struct round {
    struct kueue *kueue;
    size_t count; /* of nominees */
    charges reserved;
    index_vec victims; /* of all nominees so far */
    index_vec passed_over;
    bool admitted;
};

/* False if the queue has no head that has anything to do in this cycle. */
static bool nominate_head(struct kueue *kueue, uint32_t queue, struct nominee *nominee)
{
    uint32_t strict_lane = kueue->queues[queue].strict_lane;
    for (;;) {
        nominee->job = strict_lane != NONE ? lane_head(kueue, strict_lane) : lanes_head(kueue, queue);
        if (nominee->job == NONE)
            return false;
        nominee_assign(kueue, nominee, NULL);
        if (nominee->fit == FIT_NOW)
            return true;
        judge_lane_short(kueue, nominee->job);
        if (nominee->fit == FIT_BY_PREEMPTION)
            return true;
        lanes_close(kueue, nominee->job);
        if (strict_lane != NONE)
            return nominee->fit == FIT_AFTER_WAITING;
    }
}

static int by_precedence(const void *left, const void *right, void *context)
{
    const struct kueue *kueue = context;
    const struct nominee *a = left;
    const struct nominee *b = right;
    int order = COMPARE(a->borrows, b->borrows);
    order = order ? order : COMPARE(kueue->jobs[b->job].priority, kueue->jobs[a->job].priority);
    order = order ? order : COMPARE(kueue->jobs[a->job].queued, kueue->jobs[b->job].queued);
    return order ? order : COMPARE(a->job, b->job);
}

static void reserve(struct round *round, const charges *list)
{
    ledger_post(&round->kueue->ledger, list, 1);
    EACH (charge, *list)
        charges_entry(&round->reserved, charge->quota)->amount += charge->amount;
}

static void reserve_own_quota(struct round *round, struct nominee *nominee)
{
    const struct ledger *ledger = &round->kueue->ledger;
    EACH (charge, nominee->request) {
        const struct quota *quota = &round->kueue->setup->quotas.at[charge->quota];
        double limit = quota->nominal + (nominee->borrows ? quota->borrowing_limit : 0);
        charge->amount = MAX(0, MIN(charge->amount, limit - ledger->used[charge->quota]));
    }
    reserve(round, &nominee->request);
}

/* Leave in the request what the victims will not free.  False if an earlier nominee counts on one of them. */
static bool deduct_victims(const struct round *round, struct nominee *nominee)
{
    const struct quota *quotas = round->kueue->setup->quotas.at;
    EACH (victim, nominee->victims) {
        if (index_vec_has(&round->victims, *victim))
            return false;
        EACH (freed, round->kueue->jobs[*victim].usage)
            EACH (charge, nominee->request)
                if (quotas[charge->quota].pool == quotas[freed->quota].pool)
                    charge->amount = MAX(0, charge->amount - freed->amount);
    }
    return true;
}

static void evict_victims(struct round *round, const struct nominee *nominee)
{
    struct kueue *kueue = round->kueue;
    bool evicts = false;
    reserve(round, &nominee->request);
    EACH (victim, nominee->victims) {
        bool is_own = queue_of(kueue, *victim) == queue_of(kueue, nominee->job);
        vec_push(round->victims, *victim);
        if (kueue->jobs[*victim].phase == JOB_EVICTED)
            continue;
        job_evict(kueue, *victim, is_own ? REMOVAL_PREEMPTION : REMOVAL_RECLAIM);
        evicts = true;
    }
    job_with_recent_counts(kueue, nominee->job)->recent_preemptions += evicts;
}

static void handle(struct round *round, struct nominee *nominee)
{
    struct kueue *kueue = round->kueue;
    if (nominee->fit == FIT_AFTER_WAITING) {
        reserve_own_quota(round, nominee);
    } else if (!deduct_victims(round, nominee) || !ledger_fits(&kueue->ledger, &nominee->request, true)) {
        vec_push(round->passed_over, nominee->job);
    } else if (nominee->fit == FIT_BY_PREEMPTION) {
        evict_victims(round, nominee);
    } else if (kueue->setup->readiness.blocks_admission && kueue->unready.len) {
        reserve(round, &nominee->request);
        judge_lane_blocked(kueue, nominee->job);
    } else {
        job_admit(kueue, nominee->job, request_done_at(kueue));
        readiness_await(kueue, nominee->job);
        round->admitted = true;
    }
}

/* A head that is passed over stays the head, as upstream, and is looked at again when anything changes. */
void admission_cycle(struct kueue *kueue)
{
    struct round round = { .kueue = kueue };
    kueue->wants_cycle = false;
    for (uint32_t queue = 0; queue < kueue->setup->queues.len; queue++)
        round.count += nominate_head(kueue, queue, &kueue->nominees[round.count]);
    qsort_r(kueue->nominees, round.count, sizeof *kueue->nominees, by_precedence, kueue);
    for (size_t i = 0; i < round.count; i++)
        handle(&round, &kueue->nominees[i]);
    ledger_post(&kueue->ledger, &round.reserved, -1);
    for (size_t i = 0; i < round.passed_over.len && !round.admitted; i++)
        judge_lane_passed_over(kueue, round.passed_over.at[i]);
    vec_release(round.reserved);
    vec_release(round.victims);
    vec_release(round.passed_over);
}
