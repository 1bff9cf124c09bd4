#include "engine/dealer.h"

#include "base/hash.h"
#include "engine/engine_internal.h"
#include "model/gpus.h"

struct card {
    uint64_t place;
    uint32_t task;
};

struct dealer {
    struct scheduler base;
    struct engine *engine;
    VEC(struct card) deck; /* every task, shuffled */
    uint32_t dealt;
    int64_t asked; /* thousandths of GPUs, so far */
    uint32_t last_pod;
};

static int by_place(const void *left, const void *right)
{
    const struct card *a = left;
    const struct card *b = right;
    return a->place != b->place ? COMPARE(a->place, b->place) : COMPARE(a->task, b->task);
}

/* False once the next pod would pass the target. */
static bool deal(struct dealer *dealer)
{
    struct engine *engine = dealer->engine;
    const struct trace *trace = engine->trace;
    const struct gpu_kind *gpus = &trace->catalog.gpus;
    if (dealer->deck.len == 0)
        return false;
    bool is_copy = dealer->dealt >= dealer->deck.len;
    size_t position = is_copy
                          ? draw(engine->run->seed, DRAW_INFLATION_COPY, dealer->dealt, 0) % dealer->deck.len
                          : dealer->dealt;
    uint32_t index = dealer->deck.at[position].task;
    const struct task *task = &trace->demand.tasks.at[index];
    dealer->asked += gpu_need(&trace->catalog, task->shape->spec->requests);
    double target = trace->demand.inflation * engine->cluster->capacity[gpus->resource] * (double)gpus->unit;
    if ((double)dealer->asked > target + 0.5)
        return false;
    dealer->last_pod = (uint32_t)engine->run->pods.len;
    pod_create(engine, &(struct birth){ index, NONE, 0, NONE, NONE, task->shape, task->name,
                                        is_copy ? dealer->dealt : 0 });
    dealer->dealt++;
    return true;
}

static void wake(struct scheduler *self)
{
    struct dealer *dealer = (struct dealer *)self;
    struct engine *engine = dealer->engine;
    if (dealer->dealt && pod_row(engine, dealer->last_pod)->scheduled == NEVER)
        pod_remove(engine, dealer->last_pod, REMOVAL_USER);
    self->wake_at = deal(dealer) ? engine->now + DEALING_INTERVAL : NEVER;
}

static bool has_work(struct scheduler *self)
{
    return self->wake_at != NEVER;
}

static bool takes(const struct scheduler *self, const struct shape *shape)
{
    (void)self, (void)shape;
    return false;
}

static void observe(struct scheduler *self, const struct change *change)
{
    (void)self, (void)change;
}

static void finish(struct scheduler *self)
{
    vec_release(((struct dealer *)self)->deck);
}

static void destroy(struct scheduler *self)
{
    free(self);
}

struct scheduler *dealer_create(struct engine *engine)
{
    static const struct scheduler_ops ops = { .takes = takes,
                                              .observe = observe,
                                              .wake = wake,
                                              .has_work = has_work,
                                              .finish = finish,
                                              .destroy = destroy };
    const struct trace *trace = engine->trace;
    struct dealer *dealer = NEW(struct dealer, 1);
    *dealer = (struct dealer){ .base = { .ops = &ops }, .engine = engine };
    for (uint32_t index = 0; index < trace->demand.tasks.len; index++) {
        const struct task *task = &trace->demand.tasks.at[index];
        uint64_t name =
            hash_text(catalog_full_name(&trace->catalog, task->shape->namespace, task->name).text);
        vec_push(dealer->deck,
                 (struct card){ draw(engine->run->seed, DRAW_INFLATION_ORDER, name, 0), index });
    }
    vec_sort(dealer->deck, by_place);
    return &dealer->base;
}
