#include "engine/refused_creators.h"

#include "base/hash.h"

/* Pods that have been missing since one instant. */
struct missing_pods {
    usec since;
    int32_t count;
};

struct refused_creator {
    struct creator creator;
    int failures;
    usec retry_at;      /* or NEVER */
    event_handle retry; /* 0 while the retry is bound to fail */
    bool is_listed;     /* in its namespace's `sleeping` */
    bool may_succeed;   /* something has been freed since its last refusal */

    VEC(struct missing_pods) missing; /* the oldest first, from `oldest` on */
    size_t oldest;
    int32_t total;
    struct reason reason;
    char *message;
    uint32_t period; /* in run.gang_waits, or NONE */
};

struct refused_creators {
    VEC(struct refused_creator) all;
    struct map indices;      /* by key_of */
    VEC(index_vec) sleeping; /* for each namespace, the creators whose retries are not simulated */
    struct map namespaces;   /* indices into `sleeping` */
};

static uint64_t key_of(const struct creator *creator)
{
    return key_pair(creator->workload, creator->task);
}

static struct refused_creator *find(const struct engine *engine, const struct creator *creator)
{
    uint32_t index = map_index(&engine->refused_creators->indices, key_of(creator));
    return index == NONE ? NULL : vec_address(engine->refused_creators->all, index);
}

static uint32_t index_of(const struct engine *engine, const struct refused_creator *refused)
{
    return (uint32_t)(refused - engine->refused_creators->all.at);
}

struct refused_creators *refused_creators_create(void)
{
    return NEW(struct refused_creators, 1);
}

/* Count a failed attempt, and return the delay before the next. */
static usec back_off(struct refused_creator *refused)
{
    enum { MOST_DOUBLINGS = 30 };
    const struct retry_rules *rules = refused->creator.rules;
    usec delay = MIN(rules->longest_delay, rules->first_delay << refused->failures);
    refused->failures = MIN(refused->failures + 1, MOST_DOUBLINGS);
    return delay;
}

static void count_skipped_retries(struct refused_creator *refused, usec now)
{
    while (refused->retry_at < now && !refused->retry) {
        usec delay = back_off(refused);
        bool stays = delay == refused->creator.rules->longest_delay;
        refused->retry_at += stays ? round_down(now - refused->retry_at + delay - 1, delay) : delay;
    }
}

static void plan_retry(struct engine *engine, struct refused_creator *refused)
{
    count_skipped_retries(refused, engine->now);
    if (!refused->retry)
        refused->retry = engine_plan(engine, refused->retry_at, EVENT_RETRY, index_of(engine, refused), 0);
}

void refused_creators_wake(struct engine *engine, sym namespace)
{
    struct refused_creators *creators = engine->refused_creators;
    uint32_t list = map_index(&creators->namespaces, namespace);
    if (list == NONE)
        return;
    EACH (index, creators->sleeping.at[list]) {
        struct refused_creator *refused = &creators->all.at[*index];
        refused->is_listed = false;
        refused->may_succeed = true;
        plan_retry(engine, refused);
    }
    creators->sleeping.at[list].len = 0;
}

static void retry(struct engine *engine, struct creator creator)
{
    creator.attempt(engine, creator.task == NONE ? creator.workload : creator.task);
}

void refused_creators_handle(struct engine *engine, struct event event)
{
    struct refused_creator *refused = vec_address(engine->refused_creators->all, event.subject);
    refused->retry = 0;
    refused->retry_at = NEVER;
    retry(engine, refused->creator);
}

void refused_creators_retry_now(struct engine *engine)
{
    for (size_t index = 0; index < engine->refused_creators->all.len; index++)
        if (engine->refused_creators->all.at[index].total)
            retry(engine, engine->refused_creators->all.at[index].creator);
}

static void close_period(struct engine *engine, struct refused_creator *refused)
{
    if (refused->period == NONE)
        return;
    struct run_gang_wait *period = vec_address(engine->run->gang_waits, refused->period);
    period->ended = engine->now;
    period->duration = engine->now - period->began;
    refused->period = NONE;
}

/* A period lasts for as long as the cause and the number of missing pods stay the same. */
static void update_period(struct engine *engine, struct refused_creator *refused)
{
    struct run *run = engine->run;
    struct run_gang_wait *period =
        refused->period == NONE ? NULL : vec_address(run->gang_waits, refused->period);
    if (period && period->pods == refused->total && reasons_equal(period->reason, refused->reason))
        return;
    close_period(engine, refused);
    if (refused->total == 0)
        return;
    refused->period = run_add_gang_wait(run, refused->creator.gang, refused->reason, engine->now);
    period = vec_address(run->gang_waits, refused->period);
    period->message = mem_string(refused->message);
    period->cause_length = strlen(refused->message);
    period->pods = refused->total;
    period->held = true;
}

/* The newest of the missing pods are the ones that are no longer wanted. */
static void set_missing(struct engine *engine, struct refused_creator *refused, int32_t missing)
{
    if (missing > refused->total)
        vec_push(refused->missing, (struct missing_pods){ engine->now, missing - refused->total });
    for (int32_t excess = refused->total - missing; excess > 0;) {
        struct missing_pods *newest = &vec_last(refused->missing);
        int32_t count = MIN(excess, newest->count);
        vec_push(engine->run->refused_pods,
                 (struct run_refused_pods){ refused->creator.workload, count, engine->now - newest->since });
        excess -= count;
        newest->count -= count;
        refused->missing.len -= newest->count == 0;
    }
    refused->total = missing;
    update_period(engine, refused);
}

void creator_begin_attempt(struct engine *engine, const struct creator *creator)
{
    struct refused_creator *refused = find(engine, creator);
    if (!refused)
        return;
    count_skipped_retries(refused, engine->now);
    if (creator->rules->event_delay) {
        event_queue_cancel(&engine->event_queue, &refused->retry);
        refused->retry_at = NEVER;
    }
}

void creator_refuse(struct engine *engine, const struct creator *creator, struct reason reason,
                    const char *message)
{
    struct refused_creators *creators = engine->refused_creators;
    if (!find(engine, creator)) {
        map_set_index(&creators->indices, key_of(creator), creators->all.len);
        vec_push(creators->all,
                 (struct refused_creator){ .creator = *creator, .retry_at = NEVER, .period = NONE });
    }
    if (map_index(&creators->namespaces, creator->namespace) == NONE) {
        map_set_index(&creators->namespaces, creator->namespace, creators->sleeping.len);
        vec_push(creators->sleeping, (index_vec){ 0 });
    }
    struct refused_creator *refused = find(engine, creator);
    index_vec *sleeping =
        vec_address(creators->sleeping, map_index(&creators->namespaces, creator->namespace));
    if (!refused->is_listed)
        vec_push(*sleeping, index_of(engine, refused));
    refused->is_listed = true;
    refused->may_succeed = false;
    refused->reason = reason;
    free(refused->message);
    refused->message = mem_string(message);
}

void creator_count_created(struct engine *engine, const struct creator *creator, uint32_t pod)
{
    struct refused_creator *refused = find(engine, creator);
    if (!refused || refused->total == 0)
        return;
    struct missing_pods *oldest = vec_address(refused->missing, refused->oldest);
    run_edit_extras(engine->run, pod_row(engine, pod))->held += engine->now - oldest->since;
    refused->oldest += --oldest->count == 0;
    refused->total--;
    update_period(engine, refused);
}

void creator_end_attempt(struct engine *engine, const struct creator *creator, int32_t missing)
{
    struct refused_creator *refused = find(engine, creator);
    if (!refused)
        return;
    set_missing(engine, refused, missing);
    if (missing == 0) {
        event_queue_cancel(&engine->event_queue, &refused->retry);
        refused->retry_at = NEVER;
        refused->failures = 0;
    } else if (creator->rules->first_delay != NEVER) {
        /* A work queue keeps only the earlier of two delayed entries. */
        usec next = engine->now + back_off(refused);
        if (next < refused->retry_at)
            event_queue_cancel(&engine->event_queue, &refused->retry);
        refused->retry_at = MIN(refused->retry_at, next);
        if (refused->may_succeed)
            plan_retry(engine, refused);
    }
}

void refused_creators_finish(struct engine *engine)
{
    struct refused_creators *creators = engine->refused_creators;
    EACH (refused, creators->all) {
        if (refused->period != NONE)
            vec_address(engine->run->gang_waits, refused->period)->at_end = true;
        engine->run->pods_held_at_end += refused->total;
        set_missing(engine, refused, 0);
        vec_release(refused->missing);
        free(refused->message);
    }
    EACH (list, creators->sleeping)
        vec_release(*list);
    vec_release(creators->sleeping);
    vec_release(creators->all);
    map_release(&creators->indices);
    map_release(&creators->namespaces);
    free(creators);
}
