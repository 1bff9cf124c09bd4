/* line.c - the gangs that wait, the pods that are expected to end, and the causes of waits */
#include "policy/backfill/line.h"

#include "engine/actions.h"

/* A gang's pods are made one after another.  The line waits this long for each, so that a later gang does not
 * overtake one that is still being made. */
#define PATIENCE (5 * SECOND)

static const struct gang *gang_at(const struct line *line, uint32_t gang)
{
    return &line->run->trace->demand.gangs.at[gang];
}

static uint32_t gang_of(const struct line *line, uint32_t pod)
{
    return line->run->pods.at[pod].member.gang;
}

static usec cost(const struct line *line, enum setting setting)
{
    return setting_duration(&line->run->settings, setting);
}

size_t line_batch(const struct line *line, uint32_t gang)
{
    return (size_t)MAX(1, line->run->gangs[gang].minimum - line->applicants[gang].placed);
}

static bool is_service(const struct gang *gang)
{
    return !gang->batch && gang->workload != NONE;
}

/* The one place that reads a true run time, and only when asked to. */
static usec estimate_of(const struct line *line, uint32_t pod)
{
    const struct gang *gang = gang_at(line, gang_of(line, pod));
    double factor = line->run->settings.value[SET_RUN_TIME_FACTOR];
    if (factor > 0) {
        usec work = engine_pod_work(line->engine, pod);
        return work == NEVER ? NEVER : (usec)MIN(factor * (double)work, (double)LONGEST);
    }
    return gang->estimate != NEVER || is_service(gang) ? gang->estimate : cost(line, SET_DEFAULT_ESTIMATE);
}

static usec end_after(const struct line *line, usec sent, usec estimate)
{
    return estimate == NEVER ? NEVER
                             : sent + cost(line, SET_API_LATENCY) + cost(line, SET_START_DELAY) + estimate;
}

/* When the last of `count` bindings leaves. */
static usec send(const struct line *line, struct bucket *bucket, usec *busy_until, size_t count)
{
    usec sent = *busy_until =
        MAX(*busy_until, engine_now(line->engine)) + (usec)count * cost(line, SET_CYCLE);
    for (size_t i = 0; i < count; i++)
        sent = bucket_take(bucket, *busy_until);
    return sent;
}

usec line_expected_end(const struct line *line, uint32_t gang)
{
    struct bucket bucket = line->bucket;
    usec busy_until = line->busy_until;
    size_t count = line_batch(line, gang);
    usec longest = 0;
    for (size_t i = 0; i < count; i++)
        longest = MAX(longest, estimate_of(line, line->applicants[gang].pods.at[i]));
    return end_after(line, send(line, &bucket, &busy_until, count), longest);
}

static size_t lease_position(const struct line *line, usec ends, uint32_t pod)
{
    size_t low = 0;
    for (size_t high = line->leases.len; low < high;) {
        const struct lease *middle = &line->leases.at[(low + high) / 2];
        if (middle->ends < ends || (middle->ends == ends && middle->pod < pod))
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    }
    return low;
}

static void add_lease(struct line *line, uint32_t pod, usec ends)
{
    line->epoch += ends == NEVER;
    if (ends == NEVER)
        return;
    vec_insert(line->leases, lease_position(line, ends, pod), { ends, pod, line->view->pods.at[pod].node });
    map_set(&line->lease_ends, pod, ends + 1);
}

static void drop_lease(struct line *line, uint32_t pod)
{
    usec ends = map_get(&line->lease_ends, pod) - 1;
    line->epoch += ends < 0;
    if (ends >= 0)
        vec_remove(line->leases, lease_position(line, ends, pod));
    map_set(&line->lease_ends, pod, 0);
}

static void charge(struct line *line, uint32_t pod)
{
    usec sent = map_get(&line->sent, pod) - 1;
    usec now = engine_now(line->engine);
    struct reason reason = line->applicants[gang_of(line, pod)].reason;
    if (!line_takes(line, line->view->pods.at[pod].shape))
        return;
    if (sent >= 0) {
        run_charge(line->run, pod, because(CAUSE_SCHEDULING),
                   MIN(now, line->run->pods.at[pod].choice.decided + cost(line, SET_CYCLE)));
        run_charge(line->run, pod, because(CAUSE_REQUEST_LIMIT), MIN(now, sent));
        reason = because(CAUSE_SCHEDULING);
    }
    run_charge(line->run, pod, line->view->pods.at[pod].shape->spec->gated ? because(CAUSE_GATED) : reason,
               now);
}

void line_judge(struct line *line, uint32_t gang, struct reason reason, const char *message)
{
    struct applicant *applicant = &line->applicants[gang];
    if (applicant->pods.len == 0)
        return;
    if (reason.cause != applicant->reason.cause || reason.detail != applicant->reason.detail)
        EACH (pod, applicant->pods)
            charge(line, *pod);
    applicant->reason = reason;
    applicant->reason.seen = engine_now(line->engine);
    engine_judge_gang(line->engine, gang, reason, message);
}

void line_expect(struct line *line, uint32_t id)
{
    struct applicant *applicant = &line->applicants[id];
    usec now = engine_now(line->engine);
    applicant->expected = now + PATIENCE;
    applicant->judged_in = 0;
    if (applicant->in_line)
        return;
    applicant->in_line = true;
    applicant->rank = gang_at(line, id)->batch ? gang_at(line, id)->submitted : now;
    applicant->reason = because(CAUSE_BEHIND);
    size_t place = line->order.len;
    while (place > 0 && line->applicants[line->order.at[place - 1]].rank > applicant->rank)
        place--;
    vec_insert(line->order, place, id);
}

static void count_guess(struct line *line, uint32_t id)
{
    const struct gang *gang = gang_at(line, id);
    if (line->applicants[id].guessed || !line->backfills || gang->estimate != NEVER || is_service(gang) ||
        line->run->settings.value[SET_RUN_TIME_FACTOR] > 0)
        return;
    line->applicants[id].guessed = true;
    notes_add(&line->run->notes, NOTE_GUESS, 1,
              catalog_full_name(line->view->catalog, gang->namespace, gang->name).text,
              "jobs state no time limit, so backfill expects backfill.defaultEstimate of them; give "
              "podsim/estimate, or "
              "set backfill.runTimeFactor");
}

static void join(struct line *line, uint32_t pod)
{
    uint32_t gang = gang_of(line, pod);
    struct applicant *applicant = &line->applicants[gang];
    if (line->view->pods.at[pod].shape->spec->gated || !line_takes(line, line->view->pods.at[pod].shape))
        return;
    line_expect(line, gang);
    count_guess(line, gang);
    vec_push(applicant->pods, pod);
    if (applicant->pods.len == 1)
        line_judge(line, gang, because(CAUSE_BEHIND), "an earlier job has not started");
}

void line_start(struct line *line, uint32_t gang, const placements *chosen)
{
    struct applicant *applicant = &line->applicants[gang];
    usec now = engine_now(line->engine);
    usec sent = send(line, &line->bucket, &line->busy_until, chosen->len);
    EACH (each, *chosen) {
        charge(line, each->pod);
        line->run->pods.at[each->pod].attempts++;
        map_set(&line->sent, each->pod, sent + 1);
        add_lease(line, each->pod, end_after(line, sent, estimate_of(line, each->pod)));
        line->run->pods.at[each->pod].gpu = line->view->pods.at[each->pod].gpu;
        engine_bind(line->engine, each->pod, each->node, (struct choice){ now, each->runner_up, 0 },
                    sent + cost(line, SET_API_LATENCY));
    }
    applicant->pods.len -= chosen->len;
    memmove(applicant->pods.at, applicant->pods.at + chosen->len, applicant->pods.len * sizeof(uint32_t));
    applicant->placed += (int32_t)chosen->len;
    applicant->expected = 0;
    applicant->judged_in = 0;
}

/* Before the view takes the change. */
static void let_go(struct line *line, const struct change *change)
{
    const struct pod *pod = &line->view->pods.at[change->id];
    struct applicant *applicant = &line->applicants[gang_of(line, change->id)];
    bool has_finished =
        change->type == CHANGE_POD_GONE && line->run->pods.at[change->id].removal == REMOVAL_NONE;
    charge(line, change->id);
    map_set(&line->sent, change->id, 0);
    applicant->judged_in = change->type == CHANGE_POD_BOUND ? applicant->judged_in : 0;
    if (pod->node == NONE)
        index_vec_remove(&applicant->pods, change->id);
    if (pod->node == NONE || change->type == CHANGE_POD_BOUND || change->type == CHANGE_POD_UPDATED)
        return;
    applicant->placed -= !pod->terminating && !has_finished;
    drop_lease(line, change->id);
    if (change->type == CHANGE_POD_STOPPING)
        add_lease(line, change->id, engine_now(line->engine) + cost(line, SET_STOP_DELAY));
}

void line_observe(struct line *line, const struct change *change)
{
    enum change_type type = change->type;
    line->epoch += type < CHANGE_POD_CREATED && type != CHANGE_ALLOWANCE;
    if (type > CHANGE_POD_FOUND && type != CHANGE_POD_STARTED && type != CHANGE_POD_NOMINATED)
        let_go(line, change);
    cluster_apply(line->view, change);
    if (type == CHANGE_POD_FOUND) {
        usec estimate = estimate_of(line, change->id);
        line->applicants[gang_of(line, change->id)].placed++;
        line->applicants[gang_of(line, change->id)].expected = 0;
        add_lease(line, change->id, estimate == NEVER ? NEVER : engine_now(line->engine) + estimate);
    } else if (type == CHANGE_POD_CREATED || type == CHANGE_POD_UNBOUND ||
               (type == CHANGE_POD_UPDATED && line->view->pods.at[change->id].node == NONE)) {
        join(line, change->id);
    }
}

void line_finish(struct line *line)
{
    for (uint32_t pod = 0; pod < line->view->pods.len; pod++)
        if (line->view->pods.at[pod].shape)
            charge(line, pod);
}
