#include "run/shortage_totals.h"

#include "base/text.h"

struct gang_claims {
    int32_t served, unserved;
    uint32_t lacking;
    usec since; /* when these counts began to apply */
};

/* The part of one gang's period that is a shortage. */
struct short_part {
    usec duration, began, ended;
    usec rest_began; /* the period's first instant that is no shortage */
    usec last_began; /* when the last unbroken stretch of shortage began */
    uint32_t lacking;
};

struct shortage_totals {
    struct run *run;
    size_t waits, periods;    /* how many the run had at first */
    struct run_wait *kept;    /* by wait: the part that keeps its cause */
    struct short_part *parts; /* by period */
    struct gang_claims *gangs;
};

struct shortage_totals *shortage_totals_open(struct run *run)
{
    struct shortage_totals *totals = NEW(struct shortage_totals, 1);
    *totals = (struct shortage_totals){ run,
                                        run->waits.len,
                                        run->gang_waits.len,
                                        NEW(struct run_wait, run->waits.len),
                                        NEW(struct short_part, run->gang_waits.len),
                                        NEW(struct gang_claims, run->trace->demand.gangs.len) };
    return totals;
}

static struct reason shortage_of(const struct run *run, uint32_t resource)
{
    return (struct reason){ CAUSE_SHORTAGE, catalog_resource_name(run->catalog, resource), NEVER };
}

/* `explain` shows the nodes just after a long part began, unless the scheduler gave no instant to show. */
void shortage_totals_add(struct shortage_totals *totals, struct run_stretch part, uint32_t lacking)
{
    struct run *run = totals->run;
    usec seen = run->waits.at[part.wait].reason.seen;
    if (part.to == part.from)
        return;
    struct run_wait *wait =
        lacking == NONE ? &totals->kept[part.wait]
                        : run_wait_for(run, &run->pods.at[part.pod], shortage_of(run, lacking), part.from);
    if (part.to - part.from > wait->duration)
        wait->reason.seen = seen == NEVER || (seen >= part.from && seen < part.to) ? seen : part.from + 1;
    wait->began = wait->duration ? MIN(wait->began, part.from) : part.from;
    wait->duration += part.to - part.from;
    wait->until = MAX(wait->until, part.to);
    struct reason reason = lacking == NONE ? run->waits.at[part.wait].reason : wait->reason;
    if (run->keeps_wait_periods)
        run_add_wait_period(run, (struct run_wait_period){ part.pod, reason, part.from, part.to });
}

bool shortage_totals_add_brief(struct shortage_totals *totals, struct run_stretch span, usec duration,
                               uint32_t lacking)
{
    struct run *run = totals->run;
    struct run_wait *wait = run_wait_for(run, &run->pods.at[span.pod], shortage_of(run, lacking), span.from);
    if (duration > wait->duration)
        return false;
    wait->began = MIN(wait->began, span.from);
    wait->duration += duration;
    wait->until = MAX(wait->until, span.to);
    return true;
}

static void add_to_part(struct short_part *part, const struct run_gang_wait *period, usec from, usec to)
{
    if (part->duration == 0)
        *part = (struct short_part){ .began = from, .ended = NEVER, .rest_began = period->began };
    part->rest_began = from <= part->rest_began ? to : part->rest_began;
    part->last_began = from == part->ended ? part->last_began : from;
    part->ended = to;
    part->duration = MIN(period->duration, part->duration + to - from);
}

static void mark_short(struct shortage_totals *totals, uint32_t gang, usec now)
{
    const struct run *run = totals->run;
    const struct gang_claims *claims = &totals->gangs[gang];
    for (uint32_t index = run->gangs[gang].last_wait; index != NONE;
         index = run->gang_waits.at[index].previous) {
        const struct run_gang_wait *period = &run->gang_waits.at[index];
        usec from = MAX(claims->since, period->began);
        usec to = MIN(now, period->ended);
        if (from < to && cause_claims_room(period->reason.cause)) {
            add_to_part(&totals->parts[index], period, from, to);
            totals->parts[index].lacking = claims->lacking;
        }
    }
}

void shortage_totals_count(struct shortage_totals *totals, uint32_t pod, uint32_t lacking, int delta,
                           usec now)
{
    uint32_t gang = totals->periods ? totals->run->pods.at[pod].member.gang : NONE;
    if (gang == NONE)
        return;
    struct gang_claims *claims = &totals->gangs[gang];
    if (claims->unserved && !claims->served && now > claims->since)
        mark_short(totals, gang, now);
    claims->since = now;
    *(lacking == NONE ? &claims->served : &claims->unserved) += delta;
    if (lacking != NONE && delta > 0)
        claims->lacking = lacking;
}

static void split_period(struct run *run, uint32_t index, const struct short_part *part)
{
    struct reason reason = shortage_of(run, part->lacking);
    reason.seen = run->gang_waits.at[index].reason.seen;
    uint32_t added = run_add_gang_wait(run, run->gang_waits.at[index].gang, reason, part->began);
    struct run_gang_wait *period = &run->gang_waits.at[index];
    struct run_gang_wait *shortage = &run->gang_waits.at[added];
    struct text message = { 0 };
    text_format(&message, "%.*s; the free %s is too little for it and the pods ahead of it",
                (int)period->cause_length, period->message, reason.detail);
    shortage->cause_length = message.len;
    text_format(&message, "%s", period->message + period->cause_length);
    shortage->message = message.at;
    shortage->ended = part->ended;
    shortage->duration = part->duration;
    shortage->held = period->held;
    shortage->pods = period->pods;
    period->duration -= part->duration;
    period->began = part->rest_began;
    if (part->ended == period->ended) {
        shortage->at_end = period->at_end;
        period->at_end = false;
        period->ended = MAX(period->began, part->last_began);
    }
}

static void drop_empty_waits(struct run *run, struct run_pod *pod)
{
    for (uint32_t *link = &pod->first_wait; *link != NONE;) {
        if (run->waits.at[*link].duration == 0)
            *link = run->waits.at[*link].next;
        else
            link = &run->waits.at[*link].next;
    }
}

void shortage_totals_close(struct shortage_totals *totals)
{
    struct run *run = totals->run;
    for (size_t index = 0; index < totals->waits; index++) {
        struct run_wait *wait = &run->waits.at[index];
        const struct run_wait *kept = &totals->kept[index];
        if (cause_claims_room(wait->reason.cause) && kept->duration != wait->duration) {
            wait->duration = kept->duration;
            wait->began = kept->began;
            wait->until = kept->until;
            wait->reason.seen = kept->reason.seen;
        }
    }
    EACH (pod, run->pods)
        drop_empty_waits(run, pod);
    for (uint32_t index = 0; index < totals->periods; index++)
        if (totals->parts[index].duration)
            split_period(run, index, &totals->parts[index]);
    free(totals->kept);
    free(totals->parts);
    free(totals->gangs);
    free(totals);
}
