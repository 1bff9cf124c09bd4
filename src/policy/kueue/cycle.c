/* cycle.c - one admission cycle: try the head of each queue
 *
 * A head that is not admitted reserves room against the heads after it if it waits for victims, or if it
 * waits for quota that its queue could not take back later.  These reservations count as usage only until the
 * cycle ends. */
#include "policy/kueue/controller.h"

struct round {
    struct kueue *kueue;
    charges reserved;
    placements reserved_domains;
    index_vec victims; /* of all entries handled so far */
    index_vec passed_over;
    bool admitted;
};

/* A head that neither fits nor preempts is set aside, unless its queue is StrictFIFO. */
static void assign(struct kueue *kueue, struct cycle_entry *entry)
{
    struct queue_state *queue = &kueue->queues[plan_of(kueue, entry->job)->queue];
    cycle_entry_assign(kueue, entry, gang_of(kueue, entry->job)->kueue.min_count, NULL);
    if (entry->fit != FIT_NOW)
        explain_class_short(kueue, entry->job);
    if (entry->fit < FIT_BY_PREEMPTION && !queue_of(kueue, entry->job)->strict) {
        pending_classes_close(kueue, entry->job);
        queue->preemptor = NONE;
        kueue->wants_cycle = true;
    }
}

static void reserve(struct round *round, const struct cycle_entry *entry)
{
    quota_usage_apply(&round->kueue->quota_usage, &entry->request, 1);
    topology_usage_apply(&round->kueue->topology, &entry->placements, 1);
    EACH (charge, entry->request)
        charges_entry(&round->reserved, charge->quota)->amount += charge->amount;
    EACH (placement, entry->placements)
        vec_push(round->reserved_domains, *placement);
}

static void reserve_own_quota(struct round *round, struct cycle_entry *entry)
{
    const struct quota_usage *quota_usage = &round->kueue->quota_usage;
    EACH (charge, entry->request) {
        const struct quota *quota = &round->kueue->setup->quotas.at[charge->quota];
        double limit = quota->nominal + (entry->borrowing ? quota->borrowing_limit : 0);
        charge->amount = MAX(0, MIN(charge->amount, limit - quota_usage->used[charge->quota]));
    }
    reserve(round, entry);
}

static bool shares_a_victim(const struct round *round, const struct cycle_entry *entry)
{
    EACH (victim, entry->victims)
        if (index_vec_has(&round->victims, *victim))
            return true;
    return false;
}

enum shortage { SHORT_OF_NOTHING, SHORT_OF_QUOTA, SHORT_OF_DOMAINS };

/* What the entry would lack once its own victims, and those of the entries before it, have left. */
static enum shortage shortage_of(const struct round *round, const struct cycle_entry *entry)
{
    struct kueue *kueue = round->kueue;
    index_vec victims = round->victims;
    vec_unshare(victims);
    EACH (victim, entry->victims)
        if (!index_vec_has(&round->victims, *victim))
            vec_push(victims, *victim);
    jobs_apply_usage(kueue, &victims, -1);
    topology_usage_apply(&kueue->topology, &entry->placements, 1);
    enum shortage shortage =
        topology_usage_holds(&kueue->topology, &entry->placements) ? SHORT_OF_NOTHING : SHORT_OF_DOMAINS;
    if (!quota_usage_fits(&kueue->quota_usage, &entry->request, true))
        shortage = SHORT_OF_QUOTA;
    topology_usage_apply(&kueue->topology, &entry->placements, -1);
    jobs_apply_usage(kueue, &victims, 1);
    vec_release(victims);
    return shortage;
}

/* An admission must also fit while the victims of earlier entries still hold their quota. */
static bool fits_beside_victims(const struct round *round, const struct cycle_entry *entry)
{
    struct quota_usage *usage = &round->kueue->quota_usage;
    if (entry->fit != FIT_NOW || round->victims.len == 0)
        return true;
    quota_usage_apply(usage, &round->reserved, -1);
    bool fits = quota_usage_fits(usage, &entry->request, true);
    quota_usage_apply(usage, &round->reserved, 1);
    return fits;
}

static void evict_victims(struct round *round, const struct cycle_entry *entry)
{
    struct kueue *kueue = round->kueue;
    bool evicts = false;
    reserve(round, entry);
    EACH (victim, entry->victims) {
        bool is_own = queue_of(kueue, *victim) == queue_of(kueue, entry->job);
        vec_push(round->victims, *victim);
        if (kueue->jobs.at[*victim].phase == JOB_EVICTED)
            continue;
        job_evict(kueue, *victim, is_own ? REMOVAL_PREEMPTION : REMOVAL_RECLAIM);
        evicts = true;
    }
    recent_counts(kueue, entry->job)->preemptions += evicts;
    if (!queue_of(kueue, entry->job)->strict)
        kueue->queues[plan_of(kueue, entry->job)->queue].preemptor = entry->job;
}

static void handle(struct round *round, struct cycle_entry *entry)
{
    struct kueue *kueue = round->kueue;
    if (kueue->jobs.at[entry->job].phase != JOB_PENDING) /* a scale-up whose Job has just been evicted */
        return;
    if (entry->fit > FIT_AFTER_WAITING && entry->placements.len &&
        shortage_of(round, entry) == SHORT_OF_DOMAINS)
        assign(kueue, entry);
    if (entry->fit <= FIT_AFTER_WAITING) {
        if (entry->fit == FIT_AFTER_WAITING && queue_of(kueue, entry->job)->within_cohort != VICTIMS_ANY)
            reserve_own_quota(round, entry);
    } else if (shares_a_victim(round, entry) || shortage_of(round, entry) != SHORT_OF_NOTHING ||
               !fits_beside_victims(round, entry)) {
        vec_push(round->passed_over, entry->job);
    } else if (entry->fit == FIT_BY_PREEMPTION) {
        evict_victims(round, entry);
    } else if (kueue->unready.len) {
        reserve(round, entry);
        explain_class_blocked(kueue, entry->job);
    } else {
        job_admit(kueue, entry);
        round->admitted = true;
    }
}

/* Returns false if the queue has no head that can be admitted, preempt or reserve quota in this cycle. */
static bool nominate_head(struct kueue *kueue, uint32_t queue)
{
    struct cycle_entry *entry = &kueue->entries[queue];
    entry->job = pending_classes_head(kueue, queue);
    if (entry->job == NONE)
        return false;
    elastic_follow_parallelism(kueue, entry->job);
    assign(kueue, entry);
    return entry->fit != FIT_NEVER;
}

/* A head that is passed over stays the head.  It is tried again when anything changes. */
void admission_cycle(struct kueue *kueue)
{
    struct round round = { .kueue = kueue };
    index_vec queues = { 0 };
    kueue->wants_cycle = false;
    local_usage_sample(kueue, engine_now(kueue->engine));
    for (uint32_t queue = 0; queue < kueue->setup->queues.len; queue++)
        if (nominate_head(kueue, queue))
            vec_push(queues, queue);
    sort_entries(kueue, &queues);
    while (queues.len)
        handle(&round, &kueue->entries[take_next_entry(kueue, &queues)]);
    quota_usage_apply(&kueue->quota_usage, &round.reserved, -1);
    topology_usage_apply(&kueue->topology, &round.reserved_domains, -1);
    for (size_t i = 0; i < round.passed_over.len && !round.admitted; i++)
        explain_class_passed_over(kueue, round.passed_over.at[i]);
    vec_release(queues);
    vec_release(round.reserved);
    vec_release(round.reserved_domains);
    vec_release(round.victims);
    vec_release(round.passed_over);
}
