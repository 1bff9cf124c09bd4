#include "policy/backfill/backfill.h"

#include "policy/backfill/line.h"
#include "policy/component/policy.h"

struct batch_queue {
    bool backfills;
    sym name; /* where it is one of several schedulers; else empty */
};

static struct line *line_of(struct scheduler *self)
{
    return (struct line *)self;
}

static bool takes(const struct scheduler *self, const struct shape *shape)
{
    return line_takes((const struct line *)self, shape);
}

static bool offer(struct scheduler *self, uint32_t gang)
{
    const struct gang *offered = &line_of(self)->run->trace->demand.gangs.at[gang];
    const struct shape *member = offered->parts.len ? offered->parts.at[0].shape : NULL;
    if (offered->batch && (!member || takes(self, member)))
        line_expect(line_of(self), gang);
    return false;
}

static void observe(struct scheduler *self, const struct change *change)
{
    line_observe(line_of(self), change);
    if (change->type != CHANGE_POD_BOUND && change->type != CHANGE_POD_STARTED)
        self->wake_at = engine_now(line_of(self)->engine);
}

static void wake(struct scheduler *self)
{
    self->wake_at = line_pass(line_of(self));
}

static bool has_work(struct scheduler *self)
{
    return self->wake_at != NEVER;
}

static void finish(struct scheduler *self)
{
    line_finish(line_of(self));
}

static void destroy(struct scheduler *self)
{
    struct line *line = line_of(self);
    EACH (gang, line->order)
        vec_release(line->applicants[*gang].pods);
    vec_release(line->order);
    vec_release(line->leases);
    map_release(&line->lease_ends);
    map_release(&line->sent);
    free(line->applicants);
    decider_destroy(line->decider);
    cluster_destroy(line->view);
    free(line);
}

static void join(const void *part, const struct policy *policy, struct engine *engine,
                 const struct replay_options *options)
{
    static const struct scheduler_ops ops = { .takes = takes,
                                              .offer = offer,
                                              .observe = observe,
                                              .wake = wake,
                                              .has_work = has_work,
                                              .finish = finish,
                                              .destroy = destroy };
    struct run *run = engine_run(engine);
    const struct trace *trace = run->trace;
    struct cluster *view = cluster_create(&trace->catalog, trace->demand.claims.at,
                                          options->reference ? CENSUS_RECOUNTED : CENSUS_KEPT);
    const struct batch_queue *queue = part;
    const struct kube_config *config = queue->name ? policy->fallback : policy->schedulers.at[0];
    struct settings own = run->settings;
    usec lag = routing_apply(&policy->routing,
                             symbols_find(&trace->catalog.symbols, backfill_part.scheduler_name), &own);
    struct line *line = NEW(struct line, 1);
    *line = (struct line){
        .base = { .ops = &ops, .wake_at = NEVER, .lag = lag },
        .engine = engine,
        .run = run,
        .config = config,
        .routing = &policy->routing,
        .name = queue->name,
        .backfills = queue->backfills,
        .view = view,
        .decider = decider_create(config, view, options->reference ? DECIDE_REFERENCE : DECIDE_FAST),
        .bucket = bucket_make(own.value[SET_SCHEDULER_QPS], own.value[SET_SCHEDULER_BURST]),
        .applicants = NEW(struct applicant, trace->demand.gangs.len),
        .epoch = 1,
        .reservation = { .wanted = ARENA_NEW(&view->arena, bool, view->node_slots),
                         .extra = ARENA_NEW(&view->arena, double, trace->catalog.resources.len) },
    };
    decider_report_to(line->decider, run);
    engine_add_scheduler(engine, &line->base);
}

static bool recognises(struct value document)
{
    return same(text_at(document, "kind"), "BatchQueue");
}

static void *read_queue(const struct part_reading *reading, void *earlier, struct value document)
{
    static const struct field fields[] = { FLAG("backfill"), DROP("apiVersion kind metadata") };
    struct batch_queue *queue = ARENA_NEW(&reading->decoder->catalog->arena, struct batch_queue, 1);
    if (earlier)
        decode_fail(reading->decoder, "kind",
                    "the policy has two BatchQueues, such as fifo and backfill; keep one");
    queue->backfills = value_flag(
        value_at(decode_strictly(reading->decoder, document, &(struct field)OBJECT("", fields)), "backfill"));
    return queue;
}

/* A KubeSchedulerConfiguration beside it chooses its nodes, and is no second scheduler, unless the queue
 * is listed among a Policy's schedulers. */
static void prepare(const struct part_reading *reading, void *part, struct trace *trace)
{
    struct policy *policy = reading->policy;
    sym name = catalog_intern(&trace->catalog, backfill_part.scheduler_name);
    if (routing_find(&policy->routing, name) && (policy->places_by_kube || policy->routing.len > 1))
        ((struct batch_queue *)part)->name = name;
    else
        policy->places_by_kube = false;
}

const struct part_kind backfill_part = { .name = "backfill",
                                         .places_pods = true,
                                         .scheduler_name = "batch-queue",
                                         .recognises = recognises,
                                         .read = read_queue,
                                         .prepare = prepare,
                                         .join = join };
