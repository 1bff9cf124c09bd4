/* workload_state.c - which pod a workload creates next */
#include "engine/workloads/workload_state.h"

#include "base/hash.h"

static bool is_cancelled(const struct workload_state *owner, uint32_t task)
{
    return task != NONE && owner->engine->task_pods[task] == TASK_CANCELLED;
}

static uint32_t next_task_in_place(struct workload_state *owner, uint32_t place)
{
    const struct task *tasks = owner->engine->trace->demand.tasks.at;
    struct map *placed = &owner->placed_tasks;
    /* In this map, the key (place, 0) gives the number of tasks for that node or ordinal.  (place, NONE)
     * gives how many of them have been taken, and (place, n) gives the nth task. */
    if (placed->count == 0)
        EACH (task, owner->workload->revisions.at[0].tasks)
            map_set_index(
                placed,
                key_pair(tasks[*task].place, (uint32_t)map_add(placed, key_pair(tasks[*task].place, 0), 1)),
                *task);
    if (map_get(placed, key_pair(place, NONE)) == map_get(placed, key_pair(place, 0)))
        return NONE;
    return map_index(placed, key_pair(place, (uint32_t)map_add(placed, key_pair(place, NONE), 1)));
}

static uint32_t next_task(struct workload_state *owner, uint32_t revision, uint32_t place)
{
    if (place != NONE)
        return next_task_in_place(owner, place);
    uint32_t list = owner->workload->kind == KIND_DEPLOYMENT ? revision : 0;
    const index_vec *tasks = &owner->workload->revisions.at[list].tasks;
    return owner->revisions[list].tasks_taken < tasks->len ? tasks->at[owner->revisions[list].tasks_taken++]
                                                           : NONE;
}

static bool take_unfinished(struct workload_state *owner, struct pod_order *order)
{
    for (size_t i = owner->unfinished.len; i-- > 0;) {
        struct pod_order work = owner->unfinished.at[i];
        if (work.place != order->place ||
            (owner->workload->kind == KIND_DEPLOYMENT && work.revision != order->revision))
            continue;
        vec_swap_out(owner->unfinished, i);
        if (!is_cancelled(owner, work.task)) {
            order->task = work.task;
            order->replaces = work.replaces;
            return true;
        }
    }
    return false;
}

/* The next pod to create for a revision.  An evicted pod's replacement comes first, then the next recorded
 * task, and then a new pod from the template. */
static struct pod_order next_order(struct workload_state *owner, uint32_t revision, uint32_t place)
{
    const struct revision *template = &owner->workload->revisions.at[revision];
    struct pod_order order = { NONE, owner->id, revision, place, NONE, template->shape, template->prefix, 0 };
    if (!take_unfinished(owner, &order)) {
        do
            order.task = next_task(owner, revision, place);
        while (is_cancelled(owner, order.task));
    }
    const struct task *task = order.task == NONE ? NULL : &owner->engine->trace->demand.tasks.at[order.task];
    if (task && task->revision == revision && place == NONE)
        order.shape = task->shape;
    if (owner->workload->kind == KIND_STATEFUL_SET) {
        const struct catalog *catalog = owner->engine->run->catalog;
        order.shape = template->by_ordinal.at[place];
        order.name = labels_get(order.shape->labels, symbols_find(&catalog->symbols, POD_NAME_LABEL));
    } else if (task && order.replaces == NONE) {
        order.name = task->name;
    } else {
        order.serial = ++owner->first_of_name->serial;
    }
    return order;
}

void workload_keep_work(struct workload_state *owner, uint32_t pod)
{
    const struct pod_origin *origin = pod_origin(owner->engine, pod);
    vec_push(owner->unfinished, (struct pod_order){ .task = origin->task,
                                                    .revision = origin->revision,
                                                    .place = origin->place,
                                                    .replaces = pod });
}

void workload_order_creation(struct workload_state *owner, uint32_t revision, uint32_t place)
{
    if (owner->frozen)
        return;
    owner->missing++;
    if (owner->creations.len == MOST_CREATIONS)
        owner->has_more = true;
    else
        vec_push(owner->creations, next_order(owner, revision, place));
}

void workload_order_creations(struct workload_state *owner, uint32_t revision, int32_t count)
{
    for (int32_t i = 0; i < MIN(count, MOST_CREATIONS + 1); i++)
        workload_order_creation(owner, revision, NONE);
    owner->missing += owner->frozen ? 0 : MAX(0, count - (MOST_CREATIONS + 1));
}

int32_t workload_active_pods(const struct workload_state *owner)
{
    int32_t active = 0;
    for (size_t revision = 0; revision < owner->workload->revisions.len; revision++)
        active += owner->revisions[revision].active;
    return active;
}
