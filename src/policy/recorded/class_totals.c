#include "policy/recorded/class_totals.h"

static struct cause_total *total_for(struct class_totals *totals, struct reason reason)
{
    EACH (total, totals->causes)
        if (reasons_equal(total->reason, reason))
            return total;
    vec_push(totals->causes, (struct cause_total){ .reason = reason, .series = NONE });
    return &vec_last(totals->causes);
}

void class_totals_charge(struct class_totals *totals, struct reason reason, usec until)
{
    usec from = totals->accounted_to;
    if (until <= from)
        return;
    struct cause_total *total = total_for(totals, reason);
    size_t count = total->stretches.len;
    if (count && vec_last(total->stretches).to == from) {
        vec_last(total->stretches).to = until;
    } else {
        usec earlier = count ? series_total(&total->stretches, 0, count) : 0;
        vec_push(total->stretches, (struct series_stretch){ from, until, earlier });
    }
    if (reason.seen != NEVER)
        vec_push(total->sightings, reason.seen);
    totals->accounted_to = until;
}

/* The index of the first stretch that ends after `time`. */
static uint32_t first_ending_after(const stretch_series *stretches, usec time)
{
    size_t low = 0;
    for (size_t high = stretches->len; low < high;) {
        size_t middle = (low + high) / 2;
        if (stretches->at[middle].to <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}

/* The searches of a pod that leaves the class end at once, because it leaves in the present. */
static uint32_t count_beginning_before(const stretch_series *stretches, usec time)
{
    size_t count = stretches->len;
    while (count && stretches->at[count - 1].from >= time)
        count--;
    return (uint32_t)count;
}

static usec last_seen_by(const struct cause_total *total, usec time)
{
    size_t count = total->sightings.len;
    while (count && total->sightings.at[count - 1] > time)
        count--;
    return count ? total->sightings.at[count - 1] : NEVER;
}

/* The stretches of one cause that overlap a pod's wait. */
struct share {
    struct cause_total *total;
    uint32_t first, end;
};

static int by_beginning(const void *left, const void *right)
{
    const struct share *a = left;
    const struct share *b = right;
    return COMPARE(a->total->stretches.at[a->first].from, b->total->stretches.at[b->first].from);
}

/* The part of a pod's wait that is being settled. */
struct settlement {
    struct run *run;
    uint32_t id;
    struct run_pod *pod;
    usec from, to;
    struct joint_waits *joint;
};

static void charge_stretch(const struct settlement *settlement, struct reason reason,
                           const struct series_stretch *stretch)
{
    settlement->pod->accounted_to = MAX(settlement->from, stretch->from);
    run_charge(settlement->run, settlement->id, reason, stretch->to);
}

static void charge_whole_stretches(const struct settlement *settlement, struct reason reason,
                                   struct share share)
{
    struct run *run = settlement->run;
    struct joint_waits *joint = settlement->joint;
    usec duration = series_total(&share.total->stretches, share.first, share.end);
    if (reason.cause < QUEUE_CAUSES) {
        run_add_queue_wait(run, settlement->pod, reason.cause, duration);
        return;
    }
    struct run_wait *wait = run_wait_for(run, settlement->pod, reason, settlement->from);
    wait->duration += duration;
    if (!cause_claims_room(reason.cause))
        return;
    if (share.total->series == NONE) {
        share.total->series = (uint32_t)joint->series.len;
        vec_push(joint->series, (stretch_series){ 0 });
    }
    vec_push(joint->waits, (struct joint_wait){ (uint32_t)(wait - run->waits.at), share.total->series,
                                                share.first, share.end });
}

/* The first stretch and the last may be cut short, or continue in the pod's own charges. */
static void charge_share(const struct settlement *settlement, struct reason reason, struct share share)
{
    const struct series_stretch *stretches = share.total->stretches.at;
    reason.seen = last_seen_by(share.total, settlement->to);
    charge_stretch(settlement, reason, &stretches[share.first]);
    if (share.end - share.first > 2)
        charge_whole_stretches(settlement, reason,
                               (struct share){ share.total, share.first + 1, share.end - 1 });
    if (share.end - share.first > 1)
        charge_stretch(settlement, reason, &stretches[share.end - 1]);
}

void class_totals_settle(struct class_totals *totals, struct run *run, uint32_t id, bool was_refused,
                         struct joint_waits *joint)
{
    struct run_pod *pod = &run->pods.at[id];
    struct settlement settlement = {
        run, id, pod, pod->accounted_to, MIN(totals->accounted_to, run_wait_end(run, pod)), joint
    };
    VEC(struct share) shares = { 0 };
    if (settlement.to <= settlement.from)
        return;
    EACH (total, totals->causes) {
        struct share share = { total, first_ending_after(&total->stretches, settlement.from),
                               count_beginning_before(&total->stretches, settlement.to) };
        if (share.first < share.end)
            vec_push(shares, share);
    }
    vec_sort(shares, by_beginning); /* a pod's causes are listed in the order in which they first applied */
    EACH (share, shares) {
        struct reason reason = share->total->reason;
        charge_share(&settlement,
                     reason.cause == CAUSE_BACKOFF && !was_refused ? because(CAUSE_BEHIND) : reason, *share);
    }
    pod->accounted_to = settlement.to;
    vec_release(shares);
}

void class_totals_close(struct class_totals *totals, struct joint_waits *joint)
{
    EACH (total, totals->causes) {
        if (total->series != NONE)
            joint->series.at[total->series] = total->stretches;
        else
            vec_release(total->stretches);
        vec_release(total->sightings);
    }
    vec_release(totals->causes);
}
