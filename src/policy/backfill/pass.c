/* pass.c - one pass through the queue of waiting gangs */
#include "policy/backfill/job_queue.h"

struct pass {
    struct job_queue *queue;
    usec now;
    uint32_t head; /* the gang that has the reservation, or NONE */
    placements chosen;
    room_limits limits;
    struct text message;
};

static bool is_complete(const struct job_queue *queue, uint32_t gang)
{
    return queue->queued_gangs[gang].pods.len >= job_queue_batch(queue, gang);
}

/* Whether the gang will fit once enough pods have ended.  `backfill` renews the reservation on every pass.
 * `fifo` needs only the answer, so it reuses the last answer until the epoch changes. */
static bool can_ever_fit(struct pass *pass, uint32_t gang)
{
    struct job_queue *queue = pass->queue;
    struct queued_gang *queued_gang = &queue->queued_gangs[gang];
    if (queued_gang->checked_in_epoch != queue->epoch || (queue->backfills && !queued_gang->never_fits))
        queued_gang->never_fits = !batch_reserve(queue, gang, pass->now, NEVER);
    queued_gang->checked_in_epoch = queue->epoch;
    return !queued_gang->never_fits;
}

/* A gang that can never fit is skipped, because a real batch system would have rejected it at submission. */
static void serve_in_turn(struct pass *pass, uint32_t gang)
{
    struct job_queue *queue = pass->queue;
    const struct queued_gang *queued_gang = &queue->queued_gangs[gang];
    struct reason why;
    if (queued_gang->never_fits && queued_gang->checked_in_epoch == queue->epoch)
        return;
    while (is_complete(queue, gang)) {
        text_reset(&pass->message);
        if (batch_place(queue, gang, NULL, &pass->chosen, &why, &pass->message)) {
            job_queue_start(queue, gang, &pass->chosen);
            continue;
        }
        if (can_ever_fit(pass, gang)) {
            pass->head = gang;
            run_set_queue_head(queue->run, NULL, gang);
        } else {
            text_format(&pass->message, "; it would not fit even if every job ended, so others go past it");
        }
        job_queue_set_wait_reason(queue, gang, why, text_string(&pass->message));
        return;
    }
}

static void explain_reserved(struct pass *pass, uint32_t gang)
{
    struct job_queue *queue = pass->queue;
    const struct gang *head = &queue->run->trace->demand.gangs.at[pass->head];
    if (queue->queued_gangs[gang].reason.cause == CAUSE_RESERVED || queue->queued_gangs[gang].fits_no_node)
        return;
    text_reset(&pass->message);
    text_format(&pass->message,
                "there is room, but by its estimate it would delay %s, which is to start in %s",
                catalog_full_name(queue->view->catalog, head->namespace, head->name).text,
                duration_text(queue->reservation.shadow - pass->now).text);
    job_queue_set_wait_reason(queue, gang, because(CAUSE_RESERVED), text_string(&pass->message));
}

enum outlook { OUTLOOK_NO_ROOM, OUTLOOK_DELAYS_HEAD, OUTLOOK_PLACED };

/* With OUTLOOK_PLACED, the gang's next batch is left in the view, on the nodes in `chosen`. */
static enum outlook try_ahead_of_head(struct pass *pass, uint32_t gang)
{
    struct job_queue *queue = pass->queue;
    usec shadow = queue->reservation.shadow;
    if (!batch_is_within(queue, gang, NULL))
        return OUTLOOK_NO_ROOM;
    bool outlasts = job_queue_outlasts(queue, gang, shadow);
    if (outlasts && !batch_is_within(queue, gang, queue->reservation.extra))
        return OUTLOOK_DELAYS_HEAD;
    if (batch_exceeds_room(queue, gang, &pass->limits))
        return OUTLOOK_NO_ROOM;
    if (outlasts && batch_surely_delays_head(queue, gang) && batch_surely_fits(queue, gang))
        return OUTLOOK_DELAYS_HEAD;
    if (!batch_place(queue, gang, outlasts ? queue->reservation.wanted.at : NULL, &pass->chosen, NULL, NULL))
        return OUTLOOK_NO_ROOM;
    if (!outlasts || batch_reserve(queue, pass->head, shadow, shadow))
        return OUTLOOK_PLACED;
    batch_withdraw(queue, &pass->chosen);
    return OUTLOOK_DELAYS_HEAD;
}

/* Try to start the gang's next batch ahead of the head.  Returns true if the batch has started. */
static bool backfill(struct pass *pass, uint32_t gang)
{
    enum outlook outlook = try_ahead_of_head(pass, gang);
    if (outlook == OUTLOOK_PLACED)
        job_queue_start(pass->queue, gang, &pass->chosen);
    else if (outlook == OUTLOOK_DELAYS_HEAD)
        explain_reserved(pass, gang);
    else if (pass->queue->queued_gangs[gang].reason.cause == CAUSE_RESERVED)
        job_queue_wait_in_line(pass->queue, gang);
    return outlook == OUTLOOK_PLACED;
}

static void explain_incomplete(struct pass *pass, uint32_t gang)
{
    const struct queued_gang *queued_gang = &pass->queue->queued_gangs[gang];
    text_reset(&pass->message);
    text_format(&pass->message, "only %zu of its %d members exist",
                queued_gang->pods.len + (size_t)queued_gang->placed, pass->queue->run->gangs[gang].minimum);
    job_queue_set_wait_reason(pass->queue, gang, because(CAUSE_GANG), text_string(&pass->message));
}

/* Returns false if no later gang may start in this pass. */
static bool serve(struct pass *pass, uint32_t gang, usec *again)
{
    struct job_queue *queue = pass->queue;
    const struct queued_gang *queued_gang = &queue->queued_gangs[gang];
    if (!is_complete(queue, gang)) {
        explain_incomplete(pass, gang);
        if (queued_gang->expected > pass->now)
            *again = queued_gang->expected;
        return queued_gang->expected <= pass->now;
    }
    if (queued_gang->reason.cause == CAUSE_GANG)
        job_queue_wait_in_line(queue, gang);
    if (pass->head == NONE)
        serve_in_turn(pass, gang);
    else
        while (is_complete(queue, gang) && backfill(pass, gang))
            continue;
    return pass->head == NONE || queue->backfills;
}

usec job_queue_pass(struct job_queue *queue)
{
    struct pass pass = { .queue = queue, .now = engine_now(queue->engine), .head = NONE };
    usec again = NEVER;
    size_t kept = 0;
    size_t next = 0;
    for (bool goes_on = true; goes_on && next < queue->order.len; next++) {
        uint32_t gang = queue->order.at[next];
        struct queued_gang *queued_gang = &queue->queued_gangs[gang];
        goes_on = serve(&pass, gang, &again);
        queued_gang->in_queue = queued_gang->pods.len || queued_gang->expected > pass.now;
        if (queued_gang->in_queue)
            queue->order.at[kept++] = gang;
        else
            vec_release(queued_gang->pods);
    }
    if (kept < next)
        memmove(queue->order.at + kept, queue->order.at + next, (queue->order.len - next) * sizeof(uint32_t));
    queue->order.len -= next - kept;
    vec_release(pass.chosen);
    vec_release(pass.limits);
    text_release(&pass.message);
    return again;
}
