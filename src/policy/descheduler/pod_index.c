#include "policy/descheduler/pod_index.h"

#include <stdio.h>

#include "base/hash.h"

enum state { ABSENT, UNREADY, READY };

/* `live` holds pointers into the array of groups, so they are updated when the array moves. */
static void lengthen_groups(struct pod_index *pod_index, enum grouping grouping, size_t count)
{
    size_t old = pod_index->group_room[grouping];
    if (count <= old)
        return;
    pod_index->group_room[grouping] = MAX(count, 2 * old);
    struct group *groups = ARENA_NEW(&pod_index->arena, struct group, pod_index->group_room[grouping]);
    for (size_t id = 0; id < old; id++)
        groups[id] = pod_index->groups[grouping][id];
    EACH (live, pod_index->live[grouping])
        *live = &groups[(*live)->id];
    pod_index->groups[grouping] = groups;
}

void pod_index_follow_catalog(struct pod_index *pod_index)
{
    size_t shapes = pod_index->cluster->catalog->shapes.len;
    vec_extend(pod_index->node_pods_revision, pod_index->cluster->node_slots);
    if (shapes == pod_index->known_shapes)
        return;
    pod_index->known_shapes = shapes;
    lengthen_groups(pod_index, BY_SHAPE, shapes);
    map_reset(&pod_index->matches);
}

void pod_index_init(struct pod_index *pod_index, struct engine *engine)
{
    *pod_index = (struct pod_index){ .engine = engine,
                                     .run = engine_run(engine),
                                     .cluster = engine_truth(engine),
                                     .parser = parser_create() };
    size_t workloads = pod_index->run->trace->demand.workloads.len;
    lengthen_groups(pod_index, BY_WORKLOAD, workloads);
    pod_index_follow_catalog(pod_index);
    pod_index->present = ARENA_NEW(&pod_index->arena, int32_t, workloads);
    pod_index->unready = ARENA_NEW(&pod_index->arena, int32_t, workloads);
}

void pod_index_release(struct pod_index *pod_index)
{
    for (enum grouping grouping = 0; grouping < GROUPINGS; grouping++) {
        for (size_t id = 0; id < pod_index->group_room[grouping]; id++)
            vec_release(pod_index->groups[grouping][id].members);
        vec_release(pod_index->live[grouping]);
    }
    vec_release(pod_index->by_pod);
    vec_release(pod_index->node_pods_revision);
    vec_release(pod_index->states);
    map_release(&pod_index->facts);
    map_release(&pod_index->matches);
    map_release(&pod_index->controlled);
    parser_destroy(pod_index->parser);
    arena_release(&pod_index->arena);
}

static uint32_t group_id(const struct pod_info *info, enum grouping grouping)
{
    return grouping == BY_SHAPE ? info->shape->id : info->workload;
}

static void join_groups(struct pod_index *pod_index, struct pod_info *info)
{
    for (enum grouping grouping = 0; grouping < GROUPINGS && group_id(info, grouping) != NONE; grouping++) {
        struct group *group = &pod_index->groups[grouping][group_id(info, grouping)];
        if (group->members.len == 0) {
            group->id = group_id(info, grouping);
            group->slot = (uint32_t)pod_index->live[grouping].len;
            vec_push(pod_index->live[grouping], group);
        }
        group->revision = ++pod_index->revision;
        info->slots[grouping] = (uint32_t)group->members.len;
        vec_push(group->members, info);
    }
}

static void leave_groups(struct pod_index *pod_index, const struct pod_info *info)
{
    for (enum grouping grouping = 0; grouping < GROUPINGS && group_id(info, grouping) != NONE; grouping++) {
        struct group *group = &pod_index->groups[grouping][group_id(info, grouping)];
        group->revision = ++pod_index->revision;
        vec_last(group->members)->slots[grouping] = info->slots[grouping];
        vec_swap_out(group->members, info->slots[grouping]);
        if (group->members.len == 0) {
            vec_last(pod_index->live[grouping])->slot = group->slot;
            vec_swap_out(pod_index->live[grouping], group->slot);
        }
    }
}

static void take_shape(struct pod_index *pod_index, struct pod_info *info, const struct shape *shape)
{
    const struct task *task = engine_pod_task(pod_index->engine, info->pod);
    sym annotations = engine_pod_annotations(pod_index->engine, info->pod);
    uint64_t key = key_pair(shape->spec->text, annotations);
    if (!map_get(&pod_index->facts, key)) {
        struct pod_facts facts =
            pod_facts_read(pod_index->parser, pod_index->cluster->catalog, shape->spec, annotations);
        map_set_pointer(&pod_index->facts, key, arena_copy(&pod_index->arena, &facts, sizeof facts));
    }
    info->shape = shape;
    info->facts = map_pointer(&pod_index->facts, key);
    info->traits = info->facts->traits;
    if (task && task->is_static)
        info->traits |= BIT(TRAIT_STATIC);
    else if (info->workload == NONE)
        info->traits |= BIT(TRAIT_BARE);
    else if (pod_index->run->trace->demand.workloads.at[info->workload].kind == KIND_DAEMON_SET)
        info->traits |= BIT(TRAIT_DAEMON);
}

static usec to_the_second(const struct pod_index *pod_index, usec time)
{
    usec origin = pod_index->run->trace->origin;
    return round_down(origin + time, SECOND) - origin;
}

static struct pod_info *add_pod_info(struct pod_index *pod_index, uint32_t pod)
{
    const struct run_pod *row = &pod_index->run->pods.at[pod];
    const struct task *task = row->replaces == NONE ? engine_pod_task(pod_index->engine, pod) : NULL;
    /* A pod that is older than the trace keeps its age, whether it was on a node or Pending. */
    bool was_pending = task && task->node == NONE && task->created < 0;
    const struct task *found = row->already_on_node || was_pending ? task : NULL;
    struct pod_info *info = ARENA_NEW(&pod_index->arena, struct pod_info, 1);
    *info = (struct pod_info){
        .pod = pod,
        .node = row->node,
        .workload = row->workload,
        .controller = engine_pod_controller(pod_index->engine, pod),
        .draw = draw(pod_index->run->seed, DRAW_VICTIM_TIE, row->identity, 0),
        .created = to_the_second(pod_index, found ? MIN(found->created, row->created) : row->created),
        .bound = to_the_second(pod_index, found ? MIN(found->bound, row->scheduled) : row->scheduled),
    };
    vec_extend(pod_index->by_pod, (size_t)pod + 1);
    return pod_index->by_pod.at[pod] = info;
}

static void count_state(struct pod_index *pod_index, uint32_t pod, enum state state)
{
    vec_extend(pod_index->states, (size_t)pod + 1);
    enum state before = pod_index->states.at[pod];
    uint32_t workload = pod_index->run->pods.at[pod].workload;
    pod_index->states.at[pod] = (uint8_t)state;
    if (workload == NONE)
        return;
    int arrived = (state != ABSENT) - (before != ABSENT);
    pod_index->unready[workload] += (state == UNREADY) - (before == UNREADY);
    pod_index->present[workload] += arrived;
    if (arrived)
        map_add(&pod_index->controlled, engine_pod_controller(pod_index->engine, pod), arrived);
}

void pod_index_observe(struct pod_index *pod_index, const struct change *change)
{
    pod_index_follow_catalog(pod_index);
    if (change_node(change))
        pod_index->nodes_revision = ++pod_index->revision;
    if (!change_is_pod(change))
        return;
    const struct pod *pod = &pod_index->cluster->pods.at[change->id];
    bool ready = engine_pod_is_ready(pod_index->engine, change->id);
    count_state(pod_index, change->id, !pod->shape ? ABSENT : ready ? READY : UNREADY);
    struct pod_info *info = change->id < pod_index->by_pod.len ? pod_index->by_pod.at[change->id] : NULL;
    if (info && !info->gone)
        leave_groups(pod_index, info);
    if (!info && pod->node != NONE)
        info = add_pod_info(pod_index, change->id);
    if (!info)
        return;
    pod_index->node_pods_revision.at[info->node] = ++pod_index->revision;
    info->running = pod->started != NEVER && !pod->terminating;
    info->ready = ready;
    info->gone = !pod->shape;
    info->leaving = pod->terminating || info->gone;
    if (info->gone)
        return;
    if (info->shape != pod->shape)
        take_shape(pod_index, info, pod->shape);
    join_groups(pod_index, info);
}

void pod_index_on_node(const struct pod_index *pod_index, uint32_t node, pod_info_list *list)
{
    list->len = 0;
    EACH (pod, pod_index->cluster->pods_on_node[node])
        vec_push(*list, pod_index->by_pod.at[*pod]);
}

shape_ids pod_index_shapes_matching(struct pod_index *pod_index, const struct selector *selector)
{
    const struct catalog *catalog = pod_index->cluster->catalog;
    uint64_t key = selector_digest(selector);
    shape_ids *known = map_pointer(&pod_index->matches, key);
    if (known)
        return *known;
    index_vec matching = { 0 };
    catalog_select_shapes(catalog, ANY_NAMESPACE, selector, &matching);
    known = ARENA_NEW(&pod_index->arena, shape_ids, 1);
    arena_keep(&pod_index->arena, *known, matching);
    map_set_pointer(&pod_index->matches, key, known);
    return *known;
}

usec pod_index_oldest(struct group *group)
{
    if (group->oldest_revision != group->revision) {
        group->oldest = NEVER;
        group->oldest_revision = group->revision;
        EACH (member, group->members)
            group->oldest = MIN(group->oldest, (*member)->created);
    }
    return group->oldest;
}

const char *pod_index_name(struct pod_index *pod_index, struct pod_info *info)
{
    if (!info->name) {
        struct full_name room;
        const char *name = run_pod_name(pod_index->run, &pod_index->run->pods.at[info->pod], &room);
        info->name = arena_copy(&pod_index->arena, name, strlen(name));
    }
    return info->name;
}

struct brief pod_index_owner_kind(const struct pod_index *pod_index, const struct pod_info *info)
{
    struct brief kind = { "" };
    const char *name = has_trait(info, TRAIT_STATIC) ? "Node" : "";
    if (info->workload != NONE) {
        const struct workload *workload = &pod_index->run->trace->demand.workloads.at[info->workload];
        name = workload->kind == KIND_DEPLOYMENT && !workload->operated
                   ? kind_name(KIND_REPLICA_SET)
                   : catalog_text(pod_index->cluster->catalog, workload_pod_owner_kind(workload));
    }
    snprintf(kind.text, sizeof kind.text, "%.*s", (int)strcspn(name, "."), name);
    return kind;
}

int pods_by_draw(const void *left, const void *right)
{
    const struct pod_info *a = *(struct pod_info *const *)left;
    const struct pod_info *b = *(struct pod_info *const *)right;
    return a->draw != b->draw ? COMPARE(a->draw, b->draw) : COMPARE(a->pod, b->pod);
}

int pods_by_importance(const void *left, const void *right)
{
    const struct pod_info *a = *(struct pod_info *const *)left;
    const struct pod_info *b = *(struct pod_info *const *)right;
    if (a->shape->priority != b->shape->priority)
        return COMPARE(a->shape->priority, b->shape->priority);
    if (a->facts->qos != b->facts->qos)
        return COMPARE(a->facts->qos, b->facts->qos);
    int by_annotation = has_trait(a, TRAIT_PREFERS_TO_STAY) - has_trait(b, TRAIT_PREFERS_TO_STAY);
    return by_annotation ? by_annotation : pods_by_draw(left, right);
}
