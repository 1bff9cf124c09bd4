/* wait_reasons.c - record why gangs wait and what queues are entitled to, as schedulers report it */
#include <ctype.h>

#include "base/hash.h"
#include "base/text.h"
#include "engine/gang_lifecycle.h"
#include "run/cause_tables.h"
#include "run/shared_room.h"

/* In a backlog, a gang's cause may change thousands of times.  Beyond this many periods in one hold or
 * between two, a cause that returns is added to its latest period. */
enum { MOST_PERIODS = 12 };

void wait_reason_charge(struct engine *engine, uint32_t pod)
{
    uint32_t wait_reason = gang_of_pod(engine, pod)->wait_reason;
    run_charge(engine->run, pod,
               wait_reason ? engine->run->gang_waits.at[wait_reason - 1].reason : because(CAUSE_SCHEDULING),
               engine->now);
}

void wait_reason_close(struct engine *engine, uint32_t id)
{
    struct gang_lifecycle *gang = &engine->gangs[id];
    if (gang->state.held || gang->has_gates)
        EACH (pod, gang->state.pods)
            if (pod_state(engine, *pod)->withheld)
                wait_reason_charge(engine, *pod);
    if (gang->wait_reason) {
        struct run_gang_wait *period = &engine->run->gang_waits.at[gang->wait_reason - 1];
        period->duration += engine->now - gang->wait_reason_since;
        period->ended = engine->now;
        period->held = gang->state.held;
    }
    gang->wait_reason = 0;
}

static struct run_gang_wait *begin_period(struct engine *engine, uint32_t id, struct reason reason)
{
    struct gang_lifecycle *gang = &engine->gangs[id];
    struct run *run = engine->run;
    uint32_t latest = NONE;
    int periods = 0;
    wait_reason_close(engine, id);
    for (uint32_t index = run->gangs[id].last_wait; index != NONE && index >= gang->first_period;
         index = run->gang_waits.at[index].previous) {
        periods += run->gang_waits.at[index].duration > 0;
        if (latest == NONE && reasons_equal(run->gang_waits.at[index].reason, reason))
            latest = index;
    }
    if (latest != NONE && run->gang_waits.at[latest].duration == 0)
        run->gang_waits.at[latest].began = engine->now;
    else if (latest == NONE || periods < MOST_PERIODS)
        latest = run_add_gang_wait(run, id, reason, engine->now);
    gang->wait_reason = latest + 1;
    gang->wait_reason_since = engine->now;
    return &run->gang_waits.at[latest];
}

void wait_reason_begin_hold(struct engine *engine, uint32_t id)
{
    struct gang_lifecycle *gang = &engine->gangs[id];
    gang->first_period = gang->wait_reason ? gang->wait_reason - 1 : (uint32_t)engine->run->gang_waits.len;
    if (!gang->wait_reason)
        begin_period(engine, id, because(CAUSE_ADMISSION));
}

void wait_reason_end_hold(struct engine *engine, uint32_t id)
{
    struct gang_lifecycle *gang = &engine->gangs[id];
    gang->first_held = gang->first_period;
    gang->last_held = engine->run->gangs[id].last_wait;
    gang->first_period = (uint32_t)engine->run->gang_waits.len;
}

void wait_reason_count_delayed(struct engine *engine, const struct gang_lifecycle *gang, int32_t pods)
{
    for (uint32_t index = gang->last_held; index != NONE && index >= gang->first_held;
         index = engine->run->gang_waits.at[index].previous)
        engine->run->gang_waits.at[index].pods += pods;
}

/* Whether the message gives the period's cause in the same words.  A word that starts with a digit is an
 * amount, and may differ. */
static bool says_the_same(const struct run_gang_wait *period, const char *message, size_t length)
{
    const char *a = period->message;
    const char *b = message;
    while (a < period->message + period->cause_length && b < message + length) {
        size_t a_size = strcspn(a, " ");
        size_t b_size = strcspn(b, " ");
        if (!(isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) &&
            (a_size != b_size || memcmp(a, b, a_size) != 0))
            return false;
        a += a_size + (a[a_size] != '\0');
        b += b_size + (b[b_size] != '\0');
    }
    return a >= period->message + period->cause_length && b >= message + length;
}

void engine_set_gang_wait_reason(struct engine *engine, uint32_t id, struct reason reason,
                                 const char *message)
{
    engine_set_quoted_wait_reason(engine, id, reason, message, strlen(message));
}

void engine_set_quoted_wait_reason(struct engine *engine, uint32_t id, struct reason reason,
                                   const char *message, size_t cause_length)
{
    uint32_t current = engine->gangs[id].wait_reason;
    struct run_gang_wait *period = current ? &engine->run->gang_waits.at[current - 1] : NULL;
    bool same_cause = current && period->message && reasons_equal(period->reason, reason);
    if (same_cause && same(period->message, message))
        return;
    if (!same_cause || !says_the_same(period, message, cause_length))
        period = begin_period(engine, id, reason);
    free(period->message);
    period->message = mem_string(message);
    period->cause_length = cause_length;
    period->reason.seen = engine->now;
}

void engine_finish_waits(struct engine *engine, const struct controller *scheduler)
{
    const struct controller *last = NULL;
    EACH (informer, engine->informers)
        last = informer->scheduler ? informer->controller : last;
    if (scheduler == last)
        share_free_room(engine->run, &(struct joint_waits){ 0 });
    run_state(engine->run, &cause_tables_declaration);
}

void engine_entitle(struct engine *engine, sym queue, uint32_t resource, double amount)
{
    struct run *run = engine->run;
    uint32_t last = map_index(&engine->entitlements, key_pair(queue, resource));
    if (last != NONE && run->entitlements.at[last].amount == amount)
        return;
    map_set_index(&engine->entitlements, key_pair(queue, resource), run->entitlements.len);
    vec_push(run->entitlements, (struct run_entitlement){ engine->now, queue, resource, amount });
}
