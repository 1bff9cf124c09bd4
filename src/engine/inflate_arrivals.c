#include "engine/inflate_arrivals.h"

#include "base/hash.h"
#include "engine/state_internal.h"
#include "model/gpus.h"

struct shuffled_task {
    uint64_t sort_key;
    uint32_t task;
};

struct inflate_arrivals {
    struct controller base;
    struct engine *engine;
    VEC(struct shuffled_task) shuffled; /* every task of the demand */
    uint32_t submitted;
    int64_t asked; /* thousandths of a GPU requested so far */
    uint32_t last_pod;
};

static int by_sort_key(const void *left, const void *right)
{
    const struct shuffled_task *a = left;
    const struct shuffled_task *b = right;
    return a->sort_key != b->sort_key ? COMPARE(a->sort_key, b->sort_key) : COMPARE(a->task, b->task);
}

/* Create the next pod.  Return false instead if its request would exceed the target. */
static bool submit_next(struct inflate_arrivals *arrivals)
{
    struct engine *engine = arrivals->engine;
    const struct trace *trace = engine->trace;
    const struct gpu_kind *gpus = &trace->catalog.gpus;
    if (arrivals->shuffled.len == 0)
        return false;
    bool is_copy = arrivals->submitted >= arrivals->shuffled.len;
    size_t position = is_copy ? draw(engine->run->seed, DRAW_INFLATION_COPY, arrivals->submitted, 0) %
                                    arrivals->shuffled.len
                              : arrivals->submitted;
    uint32_t index = arrivals->shuffled.at[position].task;
    const struct task *task = &trace->demand.tasks.at[index];
    arrivals->asked += gpu_need(&trace->catalog, task->shape->spec->requests);
    double target = trace->demand.inflation * engine->cluster->capacity[gpus->resource] * (double)gpus->unit;
    if ((double)arrivals->asked > target + 0.5)
        return false;
    arrivals->last_pod = (uint32_t)engine->run->pods.len;
    pod_create(engine, &(struct pod_order){ index, NONE, 0, NONE, NONE, task->shape, task->name,
                                            is_copy ? arrivals->submitted : 0 });
    arrivals->submitted++;
    return true;
}

static void wake(struct controller *self)
{
    struct inflate_arrivals *arrivals = (struct inflate_arrivals *)self;
    struct engine *engine = arrivals->engine;
    if (arrivals->submitted && pod_row(engine, arrivals->last_pod)->scheduled == NEVER)
        pod_remove(engine, arrivals->last_pod, REMOVAL_USER);
    self->wake_at = submit_next(arrivals) ? engine->now + INFLATE_INTERVAL : NEVER;
}

static bool has_work(struct controller *self)
{
    return self->wake_at != NEVER;
}

static void destroy(struct controller *self)
{
    vec_release(((struct inflate_arrivals *)self)->shuffled);
    free(self);
}

struct controller *inflate_arrivals_create(struct engine *engine)
{
    static const struct controller_ops ops = { .wake = wake,
                                               .has_work = has_work,

                                               .destroy = destroy };
    const struct trace *trace = engine->trace;
    struct inflate_arrivals *arrivals = NEW(struct inflate_arrivals, 1);
    *arrivals = (struct inflate_arrivals){ .base = { .ops = &ops }, .engine = engine };
    for (uint32_t index = 0; index < trace->demand.tasks.len; index++) {
        const struct task *task = &trace->demand.tasks.at[index];
        uint64_t name =
            hash_text(catalog_full_name(&trace->catalog, task->shape->namespace, task->name).text);
        vec_push(arrivals->shuffled,
                 (struct shuffled_task){ draw(engine->run->seed, DRAW_INFLATION_ORDER, name, 0), index });
    }
    vec_sort(arrivals->shuffled, by_sort_key);
    return &arrivals->base;
}
