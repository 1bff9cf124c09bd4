/* job_queue.c - the gangs that wait, the pods that are expected to end, and the causes of waits */
#include "policy/backfill/job_queue.h"

#include "engine/actions.h"
#include "model/devices/specs.h"
#include "policy/backfill/declaration.h"
#include "policy/common/gang_fit_error.h"

/* A gang's pods are created one after another.  The queue waits this long for each, so that a later gang does
 * not overtake a gang whose pods are still being created. */
#define POD_CREATION_WAIT (5 * SECOND)

static const struct gang *gang_at(const struct job_queue *queue, uint32_t gang)
{
    return &queue->run->trace->demand.gangs.at[gang];
}

static uint32_t gang_of(const struct job_queue *queue, uint32_t pod)
{
    return queue->run->pods.at[pod].member.gang;
}

static usec cost(const struct job_queue *queue, enum setting setting)
{
    return setting_duration(&queue->run->settings, setting);
}

size_t job_queue_batch(const struct job_queue *queue, uint32_t gang)
{
    return (size_t)MAX(1, queue->run->gangs[gang].minimum - queue->queued_gangs[gang].placed);
}

static bool is_service(const struct gang *gang)
{
    return !gang->batch && gang->workload != NONE;
}

static usec stated_estimate(const struct job_queue *queue, uint32_t id)
{
    const struct gang *gang = gang_at(queue, id);
    return gang->estimate != NEVER || is_service(gang)
               ? gang->estimate
               : own_duration(&queue->run->settings, &default_estimate_setting);
}

/* A pod's expected run time.  This is the only place that reads a true run time, and it does so only if
 * backfill.runTimeFactor is set. */
static usec estimate_of(const struct job_queue *queue, uint32_t pod)
{
    if (queue->run_time_factor <= 0)
        return stated_estimate(queue, gang_of(queue, pod));
    usec work = engine_pod_work(queue->engine, pod);
    return work == NEVER ? NEVER : (usec)MIN(queue->run_time_factor * (double)work, (double)LONGEST);
}

static usec end_after(const struct job_queue *queue, usec sent, usec estimate)
{
    return estimate == NEVER ? NEVER
                             : sent + cost(queue, SET_API_LATENCY) + cost(queue, SET_START_DELAY) + estimate;
}

/* Spend the scheduling time and the rate-limit tokens for `count` bindings.  Returns when the last binding is
 * sent. */
static usec send(const struct job_queue *queue, struct bucket *bucket, usec *busy_until, size_t count)
{
    usec sent = *busy_until =
        MAX(*busy_until, engine_now(queue->engine)) + (usec)count * cost(queue, SET_CYCLE);
    for (size_t i = 0; i < count; i++)
        sent = bucket_take(bucket, *busy_until);
    return sent;
}

bool job_queue_outlasts(const struct job_queue *queue, uint32_t gang, usec time)
{
    const struct queued_gang *queued_gang = &queue->queued_gangs[gang];
    size_t count = job_queue_batch(queue, gang);
    usec longest = queue->run_time_factor > 0 ? 0 : queued_gang->estimate;
    for (size_t i = 0; i < count && queue->run_time_factor > 0; i++)
        longest = MAX(longest, estimate_of(queue, queued_gang->pods.at[i]));
    if (longest > time - engine_now(queue->engine))
        return true;
    struct bucket bucket = queue->bucket;
    usec busy_until = queue->busy_until;
    return end_after(queue, send(queue, &bucket, &busy_until, count), longest) > time;
}

static size_t expected_end_position(const struct job_queue *queue, usec ends, uint32_t pod)
{
    size_t low = 0;
    for (size_t high = queue->expected_ends.len; low < high;) {
        const struct expected_end *middle = &queue->expected_ends.at[(low + high) / 2];
        if (middle->ends < ends || (middle->ends == ends && middle->pod < pod))
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    }
    return low;
}

static void add_expected_end(struct job_queue *queue, uint32_t pod, usec ends)
{
    queue->epoch += ends == NEVER;
    if (ends == NEVER)
        return;
    vec_insert(queue->expected_ends, expected_end_position(queue, ends, pod),
               { ends, pod, queue->view->pods.at[pod].node });
    map_set(&queue->expected_end_times, pod, ends + 1);
}

static void drop_expected_end(struct job_queue *queue, uint32_t pod)
{
    usec ends = map_get(&queue->expected_end_times, pod) - 1;
    queue->epoch += ends < 0;
    if (ends >= 0)
        vec_remove(queue->expected_ends, expected_end_position(queue, ends, pod));
    map_set(&queue->expected_end_times, pod, 0);
}

static void charge(struct job_queue *queue, uint32_t pod)
{
    usec sent = map_get(&queue->sent, pod) - 1;
    usec now = engine_now(queue->engine);
    struct reason reason = queue->queued_gangs[gang_of(queue, pod)].reason;
    if (!job_queue_takes(queue, queue->view->pods.at[pod].shape))
        return;
    if (sent >= 0) {
        run_charge(queue->run, pod, because(CAUSE_SCHEDULING),
                   MIN(now, queue->run->pods.at[pod].choice.decided + cost(queue, SET_CYCLE)));
        run_charge(queue->run, pod, because(CAUSE_REQUEST_LIMIT), MIN(now, sent));
        reason = because(CAUSE_SCHEDULING);
    }
    run_charge(queue->run, pod, queue->view->pods.at[pod].shape->spec->gated ? because(CAUSE_GATED) : reason,
               now);
}

void job_queue_set_wait_reason(struct job_queue *queue, uint32_t gang, struct reason reason,
                               const char *message)
{
    struct queued_gang *queued_gang = &queue->queued_gangs[gang];
    if (queued_gang->pods.len == 0)
        return;
    if (reason.cause != queued_gang->reason.cause || reason.detail != queued_gang->reason.detail)
        EACH (pod, queued_gang->pods)
            charge(queue, *pod);
    queued_gang->fits_no_node = false;
    queued_gang->reason = reason;
    queued_gang->reason.seen = engine_now(queue->engine);
    engine_set_gang_wait_reason(queue->engine, gang, reason, message);
}

static struct reason behind_head(void)
{
    static const char detail[] = "head of the queue";
    return (struct reason){ CAUSE_QUEUE_HEAD, detail, NEVER };
}

void job_queue_wait_in_line(struct job_queue *queue, uint32_t gang)
{
    uint32_t pod = queue->queued_gangs[gang].pods.at[0];
    const struct shape *shape = queue->view->pods.at[pod].shape;
    struct reason lasting = framework_lasting_cause(queue->framework, pod, job_queue_profile(queue, shape));
    if (lasting.cause == CAUSES) {
        job_queue_set_wait_reason(queue, gang, behind_head(), "an earlier job has not started");
        return;
    }
    struct text message = { 0 };
    gang_fit_error_reason(queue->view, &(struct gang_fit_error){ shape, lasting, 0, 1 }, &message);
    job_queue_set_wait_reason(queue, gang, lasting, text_string(&message));
    queue->queued_gangs[gang].fits_no_node = queue->some_fit_no_node = true;
    text_release(&message);
}

void job_queue_expect(struct job_queue *queue, uint32_t id)
{
    struct queued_gang *queued_gang = &queue->queued_gangs[id];
    usec now = engine_now(queue->engine);
    queued_gang->expected = now + POD_CREATION_WAIT;
    queued_gang->checked_in_epoch = 0;
    if (queued_gang->in_queue)
        return;
    queued_gang->in_queue = true;
    queued_gang->rank = gang_at(queue, id)->batch ? gang_at(queue, id)->submitted : now;
    queued_gang->reason = behind_head();
    size_t place = queue->order.len;
    while (place > 0 && queue->queued_gangs[queue->order.at[place - 1]].rank > queued_gang->rank)
        place--;
    vec_insert(queue->order, place, id);
}

static void count_guess(struct job_queue *queue, uint32_t id)
{
    const struct gang *gang = gang_at(queue, id);
    if (queue->queued_gangs[id].guessed || !queue->backfills || gang->estimate != NEVER || is_service(gang) ||
        queue->run_time_factor > 0)
        return;
    queue->queued_gangs[id].guessed = true;
    notes_add(&queue->run->notes, NOTE_GUESS, 1,
              catalog_full_name(queue->view->catalog, gang->namespace, gang->name).text,
              "jobs state no time limit, so backfill expects them to run for backfill.defaultEstimate; "
              "annotate them with podsim/estimate, or set backfill.runTimeFactor");
}

static void add_pod(struct job_queue *queue, uint32_t gang, uint32_t id)
{
    struct queued_gang *queued_gang = &queue->queued_gangs[gang];
    const struct pod *pod = &queue->view->pods.at[id];
    amounts needs = pod->shape->spec->requests->needs;
    bool is_first = queued_gang->pods.len == 0;
    queued_gang->needs = is_first || queued_gang->needs.at == needs.at ? needs : (amounts){ 0 };
    queued_gang->shape =
        (is_first || queued_gang->shape == pod->shape) && pod->only_node == NONE ? pod->shape : NULL;
    queued_gang->estimate = stated_estimate(queue, gang);
    vec_push(queued_gang->pods, id);
}

static void join(struct job_queue *queue, uint32_t pod)
{
    uint32_t gang = gang_of(queue, pod);
    struct queued_gang *queued_gang = &queue->queued_gangs[gang];
    if (queue->view->pods.at[pod].shape->spec->gated ||
        !job_queue_takes(queue, queue->view->pods.at[pod].shape))
        return;
    job_queue_expect(queue, gang);
    count_guess(queue, gang);
    add_pod(queue, gang, pod);
    if (queued_gang->pods.len == 1)
        job_queue_wait_in_line(queue, gang);
}

void job_queue_start(struct job_queue *queue, uint32_t gang, const placements *chosen)
{
    struct queued_gang *queued_gang = &queue->queued_gangs[gang];
    usec now = engine_now(queue->engine);
    usec sent = send(queue, &queue->bucket, &queue->busy_until, chosen->len);
    EACH (each, *chosen) {
        charge(queue, each->pod);
        queue->run->pods.at[each->pod].attempts++;
        map_set(&queue->sent, each->pod, sent + 1);
        add_expected_end(queue, each->pod, end_after(queue, sent, estimate_of(queue, each->pod)));
        queue->run->pods.at[each->pod].gpu = queue->view->pods.at[each->pod].gpu;
        engine_assume_devices(queue->engine, queue->view, each->pod);
        engine_bind(queue->engine, each->pod, each->node, (struct choice){ now, each->runner_up, 0 },
                    sent + cost(queue, SET_API_LATENCY));
    }
    queued_gang->pods.len -= chosen->len;
    memmove(queued_gang->pods.at, queued_gang->pods.at + chosen->len,
            queued_gang->pods.len * sizeof(uint32_t));
    queued_gang->placed += (int32_t)chosen->len;
    queued_gang->expected = 0;
    queued_gang->checked_in_epoch = 0;
}

/* Charge the pod's wait, and update its gang and its expected end.  Call this before the change is applied to
 * the view. */
static void account_before_change(struct job_queue *queue, const struct change *change)
{
    const struct pod *pod = &queue->view->pods.at[change->id];
    struct queued_gang *queued_gang = &queue->queued_gangs[gang_of(queue, change->id)];
    bool has_finished =
        change->type == CHANGE_POD_GONE && queue->run->pods.at[change->id].removal == REMOVAL_NONE;
    charge(queue, change->id);
    map_set(&queue->sent, change->id, 0);
    queued_gang->checked_in_epoch = change->type == CHANGE_POD_BOUND ? queued_gang->checked_in_epoch : 0;
    if (pod->node == NONE)
        index_vec_remove(&queued_gang->pods, change->id);
    if (pod->node == NONE || change->type == CHANGE_POD_BOUND || change->type == CHANGE_POD_UPDATED)
        return;
    queued_gang->placed -= !pod->terminating && !has_finished;
    drop_expected_end(queue, change->id);
    if (change->type == CHANGE_POD_STOPPING)
        add_expected_end(queue, change->id, engine_now(queue->engine) + cost(queue, SET_STOP_DELAY));
}

void job_queue_observe(struct job_queue *queue, const struct change *change)
{
    enum change_type type = change->type;
    queue->epoch += !change_is_pod(change) && type != CHANGE_ALLOWANCE;
    if (change_alters_pod(change) && type != CHANGE_POD_STARTED && type != CHANGE_POD_NOMINATED)
        account_before_change(queue, change);
    cluster_apply(queue->view, change);
    vec_extend(queue->reservation.wanted, queue->view->node_slots);
    if (queue->some_fit_no_node &&
        (change_node(change) || change_is_storage(change) ||
         (change_is_object(change) && kind_is_about_devices(change->object->kind))))
        EACH (gang, queue->order)
            if (queue->queued_gangs[*gang].fits_no_node && queue->queued_gangs[*gang].pods.len)
                job_queue_wait_in_line(queue, *gang);
    if (type == CHANGE_POD_FOUND) {
        usec estimate = estimate_of(queue, change->id);
        queue->queued_gangs[gang_of(queue, change->id)].placed++;
        queue->queued_gangs[gang_of(queue, change->id)].expected = 0;
        add_expected_end(queue, change->id, estimate == NEVER ? NEVER : engine_now(queue->engine) + estimate);
    } else if (type == CHANGE_POD_CREATED || type == CHANGE_POD_UNBOUND ||
               (type == CHANGE_POD_UPDATED && queue->view->pods.at[change->id].node == NONE)) {
        join(queue, change->id);
    }
}

void job_queue_finish(struct job_queue *queue)
{
    for (uint32_t pod = 0; pod < queue->view->pods.len; pod++)
        if (queue->view->pods.at[pod].shape)
            charge(queue, pod);
}
