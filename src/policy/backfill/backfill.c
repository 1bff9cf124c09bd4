#include "policy/backfill/backfill.h"

#include "policy/backfill/declaration.h"
#include "policy/backfill/job_queue.h"
#include "policy/component/policy.h"

struct batch_queue {
    bool backfills;
    sym name; /* its schedulerName if the policy has several schedulers; else empty */
};

static struct job_queue *job_queue_of(struct controller *self)
{
    return (struct job_queue *)self;
}

static bool takes(const struct scheduler *self, const struct shape *shape)
{
    return job_queue_takes((const struct job_queue *)self, shape);
}

static bool admit_gang(struct controller *self, uint32_t gang)
{
    const struct gang *offered = &job_queue_of(self)->run->trace->demand.gangs.at[gang];
    const struct shape *member = offered->parts.len ? offered->parts.at[0].shape : NULL;
    if (offered->batch && (!member || job_queue_takes(job_queue_of(self), member)))
        job_queue_expect(job_queue_of(self), gang);
    return true;
}

static void observe(struct controller *self, const struct change *change)
{
    job_queue_observe(job_queue_of(self), change);
    if (change->type != CHANGE_POD_BOUND && change->type != CHANGE_POD_STARTED)
        self->wake_at = engine_now(job_queue_of(self)->engine);
}

static void wake(struct controller *self)
{
    self->wake_at = job_queue_pass(job_queue_of(self));
}

static bool has_work(struct controller *self)
{
    return self->wake_at != NEVER;
}

static void finish(struct controller *self)
{
    job_queue_finish(job_queue_of(self));
    engine_finish_waits(job_queue_of(self)->engine, self);
}

static void destroy(struct controller *self)
{
    struct job_queue *queue = job_queue_of(self);
    EACH (gang, queue->order)
        vec_release(queue->queued_gangs[*gang].pods);
    vec_release(queue->order);
    vec_release(queue->reservation.wanted);
    vec_release(queue->reservation.remainders);
    vec_release(queue->expected_ends);
    map_release(&queue->expected_end_times);
    map_release(&queue->sent);
    free(queue->queued_gangs);
    framework_destroy(queue->framework);
    cluster_destroy(queue->view);
    free(queue);
}

static bool checks_room_plainly(const struct kube_config *config)
{
    for (size_t i = 0; i < config->profile_count; i++)
        if (!profile_is_builtin(&config->profiles[i]) ||
            !profile_plugin(&config->profiles[i], &resources_fit_plugin, AT_FILTER))
            return false;
    return true;
}

static void join(const void *state, const struct policy *policy, struct engine *engine,
                 const struct replay_options *options)
{
    static const struct controller_ops ops = { .admit_gang = admit_gang,
                                               .observe = observe,
                                               .wake = wake,
                                               .has_work = has_work,
                                               .finish = finish,
                                               .destroy = destroy };
    struct run *run = engine_run(engine);
    const struct trace *trace = run->trace;
    struct cluster *view =
        cluster_create(run->catalog, trace->demand.pvcs.at,
                       options->reference ? TOPOLOGY_COUNTS_RECOUNTED : TOPOLOGY_COUNTS_KEPT);
    const struct batch_queue *stated = state;
    const struct kube_config *config = stated->name ? policy->fallback : policy->schedulers.at[0];
    struct settings own = run->settings;
    usec lag = routing_apply(&policy->routing,
                             symbols_find(&trace->catalog.symbols, backfill_component.scheduler_name), &own);
    struct job_queue *queue = NEW(struct job_queue, 1);
    *queue = (struct job_queue){
        .base = { .controller = { &ops, NEVER }, .takes = takes, .lag = lag },
        .engine = engine,
        .run = run,
        .config = config,
        .routing = &policy->routing,
        .name = stated->name,
        .backfills = stated->backfills,
        .counts_room = !options->reference && checks_room_plainly(config),
        .run_time_factor = own_value(&run->settings, &run_time_factor_setting),
        .view = view,
        .framework = framework_create(config, view, options->reference ? DECIDE_REFERENCE : DECIDE_FAST),
        .bucket = bucket_make(own.value[SET_SCHEDULER_QPS], own.value[SET_SCHEDULER_BURST]),
        .queued_gangs = NEW(struct queued_gang, trace->demand.gangs.len),
        .epoch = 1,
        .reservation = { .extra = ARENA_NEW(&view->arena, double, trace->catalog.resources.len) },
    };
    framework_report_to(queue->framework, run);
    engine_add_scheduler(engine, &queue->base);
}

static bool recognises(struct value document)
{
    return same(text_at(document, "kind"), "BatchQueue");
}

static void *read_queue(const struct component_reading *reading, void *earlier, struct value document)
{
    static const struct field fields[] = { FLAG("backfill"), DROP("apiVersion kind metadata") };
    struct batch_queue *queue = ARENA_NEW(&reading->decoder->catalog->arena, struct batch_queue, 1);
    if (earlier)
        decode_fail(reading->decoder, "kind",
                    "the policy has two BatchQueues, such as fifo and backfill; keep one");
    queue->backfills = value_flag(
        value_at(decode_strictly(reading->decoder, document, &(struct field)OBJECT("", fields)), "backfill"));
    json_array_append_new(reading->resolved,
                          json_pack("{ss sb}", "kind", "BatchQueue", "backfill", queue->backfills));
    return queue;
}

/* A KubeSchedulerConfiguration in the same policy normally only chooses the nodes for the BatchQueue.  It
 * runs as a second scheduler only if the BatchQueue is listed among a Policy's schedulers. */
static void prepare(const struct component_reading *reading, void *state, struct trace *trace)
{
    struct policy *policy = reading->policy;
    sym name = catalog_intern(&trace->catalog, backfill_component.scheduler_name);
    if (routing_find(&policy->routing, name) && (policy->places_by_kube || policy->routing.len > 1))
        ((struct batch_queue *)state)->name = name;
    else
        policy->places_by_kube = false;
}

const struct component_type backfill_component = {
    .name = "backfill",
    .declaration = &backfill_declaration,
    .places_pods = true,
    .scheduler_name = "batch-queue",
    .recognises = recognises,
    .read = read_queue,
    .prepare = prepare,
    .join = join,
};
