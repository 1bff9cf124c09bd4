#include "analysis/size/resizing.h"

#include <math.h>

#include "base/hash.h"

#define COPY_VEC(to, from)                                                                                   \
    do {                                                                                                     \
        (to).len = 0;                                                                                        \
        EACH (copied, from)                                                                                  \
            vec_push(to, *copied);                                                                           \
    } while (0)

struct zone {
    node_list own[CAPACITY_TYPES]; /* the pool's nodes that are not chosen yet, the next one last */
    int64_t chosen, spot;
    int64_t to_add[CAPACITY_TYPES];
};

static void copy_editable(struct demand *to, const struct demand *from)
{
    COPY_VEC(to->steps, from->steps);
    COPY_VEC(to->tasks, from->tasks);
}

int resizing_begin(struct resizing *resizing, struct trace *trace, const struct pool_question *question,
                   double spot_share, struct error *err)
{
    *resizing = (struct resizing){ .trace = trace, .spot_share = spot_share };
    decoder_init(&resizing->decoder, &trace->catalog, err);
    copy_editable(&resizing->original, &trace->demand);
    return pool_types_find(trace, &resizing->decoder, question, &resizing->pool);
}

static bool can_move(const struct demand *demand, const struct task *task)
{
    return task->node != NONE && !task->is_static && !is_daemon_set(demand, task->workload);
}

static bool suits_new_node(const struct trace *trace, const struct pool_type *type, const struct shape *shape)
{
    EACH (models, type->models)
        for (enum capacity_type capacity = 0; capacity < CAPACITY_TYPES; capacity++)
            if (pod_suits_node(trace, shape, models->of[capacity].example))
                return true;
    return false;
}

/* The nodes with a pod that no new node could take, such as one with a local volume. */
static struct map irreplaceable_nodes(const struct resizing *resizing, const struct pool_type *type)
{
    const struct demand *demand = &resizing->trace->demand;
    struct map nodes = { 0 };
    EACH (task, demand->tasks)
        if (can_move(demand, task) && map_get(&resizing->pool.is_member, task->node) &&
            !suits_new_node(resizing->trace, type, task->shape))
            map_set(&nodes, task->node, 1);
    return nodes;
}

static void keep(struct resizing *resizing, struct zone *zone, const struct object *node)
{
    vec_push(resizing->nodes, node);
    zone->chosen++;
    zone->spot += node_is_spot(&resizing->trace->catalog, node);
}

/* Keep the irreplaceable nodes, and sort the others into their zones. */
static void sort_own_nodes(struct resizing *resizing, const struct resizing_plan *plan, struct zone *zones)
{
    const struct catalog *catalog = &resizing->trace->catalog;
    struct map irreplaceable = irreplaceable_nodes(resizing, plan->type);
    for (size_t i = plan->type->usable.len; i-- > 0;) {
        const struct object *node = plan->type->usable.at[i];
        struct zone *zone = &zones[pool_zone_of(&resizing->pool, catalog, node)];
        node_list *own = &zone->own[node_is_spot(catalog, node) ? SPOT : ON_DEMAND];
        if (map_get(&irreplaceable, node->id) && (int64_t)resizing->nodes.len < plan->nodes)
            keep(resizing, zone, node);
        else
            vec_push(*own, node);
    }
    map_release(&irreplaceable);
}

/* A pool of one type keeps its own nodes before it gets new ones, however they are spread. */
static size_t next_zone(const struct resizing *resizing, const struct resizing_plan *plan,
                        const struct zone *zones)
{
    bool keeps_spread = !plan->starts_empty && plan->type->present == resizing->pool.present;
    size_t best = 0;
    int highest = -1;
    for (size_t i = 0; i < plan->type->models.len; i++) {
        bool is_short = plan->zone_needs && zones[i].chosen < plan->zone_needs[i];
        bool has_own = keeps_spread && zones[i].own[ON_DEMAND].len + zones[i].own[SPOT].len;
        int urgency = 2 * is_short + has_own;
        if (urgency > highest || (urgency == highest && zones[i].chosen < zones[best].chosen))
            best = i;
        highest = MAX(highest, urgency);
    }
    return best;
}

static void choose_node(struct resizing *resizing, const struct resizing_plan *plan, struct zone *zones)
{
    size_t index = next_zone(resizing, plan, zones);
    struct zone *zone = &zones[index];
    bool follows_pool = isnan(resizing->spot_share);
    double share = follows_pool ? resizing->pool.spot_share : resizing->spot_share;
    /* Each zone rounds at another point, so that the zones' errors cancel out. */
    double rounding = ((double)index + 0.5) / (double)plan->type->models.len;
    bool is_spot = (int64_t)(share * (double)(zone->chosen + 1) + rounding) > zone->spot;
    node_list *own = &zone->own[is_spot ? SPOT : ON_DEMAND];
    if (own->len == 0 && follows_pool)
        own = &zone->own[is_spot ? ON_DEMAND : SPOT];
    if (own->len) {
        keep(resizing, zone, own->at[--own->len]);
        return;
    }
    zone->to_add[is_spot ? SPOT : ON_DEMAND]++;
    zone->chosen++;
    zone->spot += is_spot;
}

static void remove_other_nodes(struct resizing *resizing, bool starts_empty)
{
    struct demand *demand = &resizing->trace->demand;
    struct map erased = map_copy(&resizing->pool.is_member);
    EACH (node, resizing->nodes)
        map_set(&erased, (*node)->id, 0);
    const struct map *vacated = starts_empty ? &resizing->pool.is_member : &erased;
    node_edits_drop_terminating_pods(demand, vacated);
    EACH (step, demand->steps) {
        struct task *task = step->type == STEP_ARRIVE ? &demand->tasks.at[step->subject] : NULL;
        if (!task || !can_move(demand, task) || !map_get(vacated, task->node) ||
            (task->pinned && !map_get(&erased, task->node)))
            continue;
        map_set(&resizing->moved, key_pair(task->shape->namespace, task->name), 1);
        task->node = NONE;
        task->created = step->time;
    }
    node_edits_erase(resizing->trace, &erased);
    map_release(&erased);
}

bool resizing_has_room_for(const struct resizing *resizing, const struct pool_type *type,
                           const struct shape *shape)
{
    EACH (models, type->models)
        for (enum capacity_type capacity = 0; capacity < CAPACITY_TYPES; capacity++)
            if (new_node_has_room_for(resizing->trace, models->of[capacity].example,
                                      &models->of[capacity].daemons, shape))
                return true;
    return false;
}

static void add_nodes(struct resizing *resizing, const struct pool_type *type, const struct zone *zones,
                      const struct map *taken)
{
    struct trace *trace = resizing->trace;
    uint32_t serial = 0;
    for (size_t zone = 0; zone < type->models.len; zone++) {
        for (enum capacity_type capacity = 0; capacity < CAPACITY_TYPES; capacity++) {
            const struct node_model *model = &type->models.at[zone].of[capacity];
            task_list daemons = new_node_daemons(trace, model->example, &model->daemons);
            for (int64_t i = 0; i < zones[zone].to_add[capacity]; i++) {
                sym name = node_edits_new_name(trace, taken, "added", &serial);
                vec_push(resizing->nodes, node_edits_copy(&resizing->decoder, model->original, name));
                node_edits_add(trace, vec_last(resizing->nodes), &daemons, 0);
            }
            vec_release(daemons);
        }
    }
}

void resizing_apply(struct resizing *resizing, const struct resizing_plan *plan)
{
    struct trace *trace = resizing->trace;
    struct zone *zones = NEW(struct zone, plan->type->models.len);
    copy_editable(&trace->demand, &resizing->original);
    resizing->nodes.len = 0;
    map_reset(&resizing->moved);
    struct map taken = node_edits_names(trace);
    sort_own_nodes(resizing, plan, zones);
    for (int64_t count = (int64_t)resizing->nodes.len; count < plan->nodes; count++)
        choose_node(resizing, plan, zones);
    resizing->is_rebalanced =
        (int64_t)resizing->nodes.len < MIN(plan->nodes, (int64_t)plan->type->usable.len);
    remove_other_nodes(resizing, plan->starts_empty);
    add_nodes(resizing, plan->type, zones, &taken);
    demand_sort_steps(&trace->demand);
    for (size_t zone = 0; zone < plan->type->models.len; zone++)
        for (enum capacity_type capacity = 0; capacity < CAPACITY_TYPES; capacity++)
            vec_release(zones[zone].own[capacity]);
    free(zones);
    map_release(&taken);
}

void resizing_end(struct resizing *resizing)
{
    copy_editable(&resizing->trace->demand, &resizing->original);
    demand_release(&resizing->original);
    pool_types_release(&resizing->pool);
    vec_release(resizing->nodes);
    map_release(&resizing->moved);
    decoder_release(&resizing->decoder);
}
