#include "analysis/size/largest_first.h"

#include "analysis/size/resizing.h"
#include "analysis/size/waiting_pods.h"

/* Twice the time that a controller takes over a pod, at the default limit on its requests. */
#define TIME_PER_POD (100 * MILLISECOND)

struct arrival {
    struct step step;
    int32_t priority;
    bool is_favoured;
    double size;
};

typedef VEC(struct arrival) arrival_list;

static int in_order(const void *left, const void *right)
{
    const struct arrival *a = left;
    const struct arrival *b = right;
    if (a->priority != b->priority)
        return COMPARE(b->priority, a->priority);
    if (a->is_favoured != b->is_favoured)
        return COMPARE(b->is_favoured, a->is_favoured);
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a->step.order, b->step.order);
}

/* If nothing ever ends or changes, a service that starts later meets the same pods. */
static bool is_static(const struct demand *demand)
{
    EACH (workload, demand->workloads)
        if (workload->batch)
            return false;
    EACH (task, demand->tasks)
        if (task->run_time != NEVER)
            return false;
    return demand->steps.len == 0 || vec_last(demand->steps).time <= 0;
}

/* A step can change places only if no other step of that instant concerns the same pod or workload. */
struct step_counts {
    struct map of_task, of_workload;
    int64_t nodes, daemon_sets;
};

static struct step_counts count_first_steps(const struct demand *demand)
{
    struct step_counts counts = { 0 };
    for (const struct step *step = demand->steps.at;
         step < demand->steps.at + demand->steps.len && step->time <= 0; step++) {
        counts.nodes += step_node(step) != NULL;
        counts.daemon_sets += step->type == STEP_WORKLOAD && is_daemon_set(demand, step->subject);
        if (step->type == STEP_ARRIVE || step->type == STEP_UPDATE || step->type == STEP_DELETE)
            map_add(&counts.of_task, step->subject, 1);
        if (step->type == STEP_ARRIVE)
            map_add(&counts.of_workload, demand->tasks.at[step->subject].workload, 1);
        if (step->type == STEP_WORKLOAD || step->type == STEP_WORKLOAD_GONE)
            map_add(&counts.of_workload, step->subject, 1);
    }
    return counts;
}

/* The shape of the pods that the step brings, if the step may change places; otherwise NULL. */
static const struct shape *movable_shape(const struct demand *demand, const struct step_counts *counts,
                                         const struct step *step, bool with_services)
{
    if (step->time > 0)
        return NULL;
    if (step->type == STEP_ARRIVE) {
        const struct task *task = &demand->tasks.at[step->subject];
        bool is_movable = task->node == NONE && !is_daemon_set(demand, task->workload) &&
                          map_get(&counts->of_task, step->subject) == 1;
        return is_movable ? task->shape : NULL;
    }
    if (step->type != STEP_WORKLOAD || !with_services || is_daemon_set(demand, step->subject) ||
        map_get(&counts->of_workload, step->subject) != 1)
        return NULL;
    return demand->workloads.at[step->subject].revisions.at[step->workload.revision].shape;
}

/* Controllers work side by side, so only a pause keeps one service's pods ahead of the next's.  A pod that
 * has an owner is not delayed, because the owner would replace it. */
static void start_in_turn(struct demand *demand, arrival_list *arrivals, usec time)
{
    EACH (arrival, *arrivals) {
        struct step *step = &arrival->step;
        if (step->type == STEP_WORKLOAD) {
            step->time = time + SECOND;
            time = step->time + SECOND + step->workload.replicas * TIME_PER_POD;
        } else if (demand->tasks.at[step->subject].workload == NONE) {
            demand->tasks.at[step->subject].created = step->time = time;
        }
    }
}

bool order_largest_first(struct trace *trace, const struct object *node, const struct map *favoured,
                         bool may_delay)
{
    struct demand *demand = &trace->demand;
    struct step_counts counts = count_first_steps(demand);
    bool with_services = may_delay && is_static(demand);
    bool has_service = false;
    arrival_list arrivals = { 0 };
    index_vec places = { 0 };
    EACH (step, demand->steps) {
        const struct shape *shape = movable_shape(demand, &counts, step, with_services);
        step->order = (uint32_t)(step - demand->steps.at);
        if (!shape)
            continue;
        const struct task *task = step->type == STEP_ARRIVE ? &demand->tasks.at[step->subject] : NULL;
        uint64_t owner =
            owner_key(task ? task->workload : step->subject, shape->namespace, task ? task->name : 0);
        vec_push(arrivals, (struct arrival){ *step, shape->priority, map_get(favoured, owner) > 0,
                                             share_of_node(shape, node) });
        vec_push(places, step->order);
        has_service |= !task;
    }
    vec_sort(arrivals, in_order);
    if (has_service)
        start_in_turn(demand, &arrivals, counts.nodes * counts.daemon_sets * TIME_PER_POD);
    for (size_t i = 0; i < arrivals.len; i++) {
        arrivals.at[i].step.order = places.at[i];
        demand->steps.at[places.at[i]] = arrivals.at[i].step;
    }
    demand_sort_steps(demand);
    bool has_choice = arrivals.len > 1;
    vec_release(arrivals);
    vec_release(places);
    map_release(&counts.of_task);
    map_release(&counts.of_workload);
    return has_choice;
}
