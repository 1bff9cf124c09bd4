/* pass.c - one walk down the line */
#include "policy/backfill/line.h"

struct pass {
    struct line *line;
    usec now;
    uint32_t head; /* the gang that has the reservation, or NONE */
    placements chosen;
    struct text message;
};

static bool is_complete(const struct line *line, uint32_t gang)
{
    return line->applicants[gang].pods.len >= line_batch(line, gang);
}

/* `fifo` needs no reservation, only to know that the head is worth waiting for. */
static bool can_ever_fit(struct pass *pass, uint32_t gang)
{
    struct line *line = pass->line;
    struct applicant *applicant = &line->applicants[gang];
    if (applicant->judged_in != line->epoch || (line->backfills && !applicant->hopeless))
        applicant->hopeless = !batch_reserve(line, gang, pass->now, NEVER);
    applicant->judged_in = line->epoch;
    return !applicant->hopeless;
}

/* A gang that can never fit is passed over, as a batch system would have refused it. */
static void serve_in_turn(struct pass *pass, uint32_t gang)
{
    struct line *line = pass->line;
    const struct applicant *applicant = &line->applicants[gang];
    struct reason why;
    if (applicant->hopeless && applicant->judged_in == line->epoch)
        return;
    while (is_complete(line, gang)) {
        text_reset(&pass->message);
        if (batch_place(line, gang, NULL, &pass->chosen, &why, &pass->message)) {
            line_start(line, gang, &pass->chosen);
            continue;
        }
        if (!can_ever_fit(pass, gang))
            text_format(&pass->message, "; it would not fit even if every job ended, so others go past it");
        else
            pass->head = gang;
        line_judge(line, gang, why, text_string(&pass->message));
        return;
    }
}

static void judge_reserved(struct pass *pass, uint32_t gang)
{
    struct line *line = pass->line;
    const struct gang *head = &line->run->trace->demand.gangs.at[pass->head];
    if (line->applicants[gang].reason.cause == CAUSE_RESERVED)
        return;
    text_reset(&pass->message);
    text_format(&pass->message,
                "there is room, but by its estimate it would delay %s, which is to start in %s",
                catalog_full_name(line->view->catalog, head->namespace, head->name).text,
                duration_text(line->reservation.shadow - pass->now).text);
    line_judge(line, gang, because(CAUSE_RESERVED), text_string(&pass->message));
}

/* True if a batch has started. */
static bool backfill(struct pass *pass, uint32_t gang)
{
    struct line *line = pass->line;
    usec shadow = line->reservation.shadow;
    bool has_room = batch_is_within(line, gang, NULL);
    bool outlasts = has_room && line_expected_end(line, gang) > shadow;
    if (outlasts && !batch_is_within(line, gang, line->reservation.extra)) {
        judge_reserved(pass, gang);
        return false;
    }
    if (!has_room ||
        !batch_place(line, gang, outlasts ? line->reservation.wanted : NULL, &pass->chosen, NULL, NULL)) {
        if (line->applicants[gang].reason.cause == CAUSE_RESERVED)
            line_judge(line, gang, because(CAUSE_BEHIND), "an earlier job has not started");
        return false;
    }
    if (outlasts && !batch_reserve(line, pass->head, shadow, shadow)) {
        batch_withdraw(line, &pass->chosen);
        judge_reserved(pass, gang);
        return false;
    }
    line_start(line, gang, &pass->chosen);
    return true;
}

static void judge_incomplete(struct pass *pass, uint32_t gang)
{
    const struct applicant *applicant = &pass->line->applicants[gang];
    text_reset(&pass->message);
    text_format(&pass->message, "only %zu of its %d members exist",
                applicant->pods.len + (size_t)applicant->placed, pass->line->run->gangs[gang].minimum);
    line_judge(pass->line, gang, because(CAUSE_GANG), text_string(&pass->message));
}

/* False if nothing behind it may start. */
static bool serve(struct pass *pass, uint32_t gang, usec *again)
{
    struct line *line = pass->line;
    const struct applicant *applicant = &line->applicants[gang];
    if (!is_complete(line, gang)) {
        judge_incomplete(pass, gang);
        if (applicant->expected > pass->now)
            *again = applicant->expected;
        return applicant->expected <= pass->now;
    }
    if (applicant->reason.cause == CAUSE_GANG)
        line_judge(line, gang, because(CAUSE_BEHIND), "an earlier job has not started");
    if (pass->head == NONE)
        serve_in_turn(pass, gang);
    else
        while (is_complete(line, gang) && backfill(pass, gang))
            continue;
    return pass->head == NONE || line->backfills;
}

usec line_pass(struct line *line)
{
    struct pass pass = { .line = line, .now = engine_now(line->engine), .head = NONE };
    usec again = NEVER;
    size_t kept = 0;
    size_t next = 0;
    for (bool goes_on = true; goes_on && next < line->order.len; next++) {
        uint32_t gang = line->order.at[next];
        struct applicant *applicant = &line->applicants[gang];
        goes_on = serve(&pass, gang, &again);
        applicant->in_line = applicant->pods.len || applicant->expected > pass.now;
        if (applicant->in_line)
            line->order.at[kept++] = gang;
        else
            vec_release(applicant->pods);
    }
    if (kept < next)
        memmove(line->order.at + kept, line->order.at + next, (line->order.len - next) * sizeof(uint32_t));
    line->order.len -= next - kept;
    vec_release(pass.chosen);
    text_release(&pass.message);
    return again;
}
