#include "policy/descheduler/roster.h"

#include <stdio.h>

#include "base/hash.h"
#include "policy/descheduler/pod_facts.h"

enum state { ABSENT, UNREADY, READY };

static size_t group_count(const struct roster *roster, enum grouping grouping)
{
    const struct trace *trace = roster->run->trace;
    return grouping == BY_SHAPE ? trace->catalog.shapes.len : trace->demand.workloads.len;
}

void roster_init(struct roster *roster, struct engine *engine)
{
    *roster = (struct roster){ .engine = engine,
                               .run = engine_run(engine),
                               .cluster = engine_truth(engine),
                               .parser = parser_create() };
    for (enum grouping grouping = 0; grouping < GROUPINGS; grouping++)
        roster->groups[grouping] = ARENA_NEW(&roster->arena, struct group, group_count(roster, grouping));
    roster->residents_touch = ARENA_NEW(&roster->arena, uint64_t, roster->cluster->node_slots);
    roster->present = ARENA_NEW(&roster->arena, int32_t, group_count(roster, BY_WORKLOAD));
    roster->unready = ARENA_NEW(&roster->arena, int32_t, group_count(roster, BY_WORKLOAD));
}

void roster_release(struct roster *roster)
{
    for (enum grouping grouping = 0; grouping < GROUPINGS; grouping++) {
        for (size_t id = 0; id < group_count(roster, grouping); id++)
            vec_release(roster->groups[grouping][id].members);
        vec_release(roster->live[grouping]);
    }
    vec_release(roster->residents);
    vec_release(roster->states);
    map_release(&roster->facts);
    map_release(&roster->matches);
    map_release(&roster->controlled);
    parser_destroy(roster->parser);
    arena_release(&roster->arena);
}

static uint32_t group_id(const struct resident *resident, enum grouping grouping)
{
    return grouping == BY_SHAPE ? resident->shape->id : resident->workload;
}

static void join_groups(struct roster *roster, struct resident *resident)
{
    for (enum grouping grouping = 0; grouping < GROUPINGS && group_id(resident, grouping) != NONE;
         grouping++) {
        struct group *group = &roster->groups[grouping][group_id(resident, grouping)];
        if (group->members.len == 0) {
            group->id = group_id(resident, grouping);
            group->slot = (uint32_t)roster->live[grouping].len;
            vec_push(roster->live[grouping], group);
        }
        group->touch = ++roster->touches;
        resident->slots[grouping] = (uint32_t)group->members.len;
        vec_push(group->members, resident);
    }
}

static void leave_groups(struct roster *roster, const struct resident *resident)
{
    for (enum grouping grouping = 0; grouping < GROUPINGS && group_id(resident, grouping) != NONE;
         grouping++) {
        struct group *group = &roster->groups[grouping][group_id(resident, grouping)];
        group->touch = ++roster->touches;
        vec_last(group->members)->slots[grouping] = resident->slots[grouping];
        vec_swap_out(group->members, resident->slots[grouping]);
        if (group->members.len == 0) {
            vec_last(roster->live[grouping])->slot = group->slot;
            vec_swap_out(roster->live[grouping], group->slot);
        }
    }
}

static void take_shape(struct roster *roster, struct resident *resident, const struct shape *shape)
{
    const struct task *task = engine_pod_task(roster->engine, resident->pod);
    sym annotations = engine_pod_annotations(roster->engine, resident->pod);
    uint64_t key = key_pair(shape->spec->text, annotations);
    if (!map_get(&roster->facts, key)) {
        struct pod_facts facts =
            pod_facts_read(roster->parser, roster->cluster->catalog, shape->spec, annotations);
        map_set_pointer(&roster->facts, key, arena_copy(&roster->arena, &facts, sizeof facts));
    }
    resident->shape = shape;
    resident->facts = map_pointer(&roster->facts, key);
    resident->traits = resident->facts->traits;
    if (task && task->is_static)
        resident->traits |= BIT(TRAIT_STATIC);
    else if (resident->workload == NONE)
        resident->traits |= BIT(TRAIT_BARE);
    else if (roster->run->trace->demand.workloads.at[resident->workload].kind == KIND_DAEMON_SET)
        resident->traits |= BIT(TRAIT_DAEMON);
}

static usec to_the_second(const struct roster *roster, usec time)
{
    usec origin = roster->run->trace->origin;
    return round_down(origin + time, SECOND) - origin;
}

static struct resident *enrol(struct roster *roster, uint32_t pod)
{
    const struct run_pod *row = &roster->run->pods.at[pod];
    const struct task *found = row->in_place ? engine_pod_task(roster->engine, pod) : NULL;
    struct resident *resident = ARENA_NEW(&roster->arena, struct resident, 1);
    *resident = (struct resident){
        .pod = pod,
        .node = row->node,
        .workload = row->workload,
        .controller = engine_pod_controller(roster->engine, pod),
        .draw = draw(roster->run->seed, DRAW_VICTIM_TIE, row->identity, 0),
        .created = to_the_second(roster, found ? MIN(found->created, row->created) : row->created),
        .bound = to_the_second(roster, found ? MIN(found->bound, row->scheduled) : row->scheduled),
    };
    vec_extend(roster->residents, (size_t)pod + 1);
    return roster->residents.at[pod] = resident;
}

static void count_state(struct roster *roster, uint32_t pod, enum state state)
{
    vec_extend(roster->states, (size_t)pod + 1);
    enum state before = roster->states.at[pod];
    uint32_t workload = roster->run->pods.at[pod].workload;
    roster->states.at[pod] = (uint8_t)state;
    if (workload == NONE)
        return;
    int arrived = (state != ABSENT) - (before != ABSENT);
    roster->unready[workload] += (state == UNREADY) - (before == UNREADY);
    roster->present[workload] += arrived;
    if (arrived)
        map_add(&roster->controlled, engine_pod_controller(roster->engine, pod), arrived);
}

void roster_observe(struct roster *roster, const struct change *change)
{
    if (change->type <= CHANGE_DROP && change->object->kind == KIND_NODE)
        roster->nodes_touch = ++roster->touches;
    if (change->type < CHANGE_POD_CREATED)
        return;
    const struct pod *pod = &roster->cluster->pods.at[change->id];
    bool ready = pod->shape && pod->started != NEVER && !pod->terminating;
    count_state(roster, change->id, pod->shape ? UNREADY + ready : ABSENT);
    struct resident *resident = change->id < roster->residents.len ? roster->residents.at[change->id] : NULL;
    if (resident && !resident->gone)
        leave_groups(roster, resident);
    if (!resident && pod->node != NONE)
        resident = enrol(roster, change->id);
    if (!resident)
        return;
    roster->residents_touch[resident->node] = ++roster->touches;
    resident->ready = ready;
    resident->gone = !pod->shape;
    resident->leaving = pod->terminating || resident->gone;
    if (resident->gone)
        return;
    if (resident->shape != pod->shape)
        take_shape(roster, resident, pod->shape);
    join_groups(roster, resident);
}

void roster_on_node(const struct roster *roster, uint32_t node, resident_list *list)
{
    list->len = 0;
    EACH (pod, roster->cluster->residents[node])
        vec_push(*list, roster->residents.at[*pod]);
}

/* The shortest list of shapes that a requirement for one value narrows the search to; false if none does. */
static bool narrow(const struct catalog *catalog, const struct selector *selector, index_vec *candidates)
{
    bool narrowed = false;
    EACH (requirement, *selector) {
        if (requirement->op != OP_IN || requirement->values.len != 1)
            continue;
        const index_vec *holders = catalog_shapes_with(catalog, requirement->key, requirement->values.at[0]);
        if (!holders || !narrowed || holders->len < candidates->len)
            *candidates = holders ? *holders : (index_vec){ 0 };
        narrowed = true;
    }
    return narrowed;
}

shape_ids roster_shapes_matching(struct roster *roster, const struct selector *selector)
{
    const struct catalog *catalog = roster->cluster->catalog;
    uint64_t key = selector_digest(selector);
    shape_ids *known = map_pointer(&roster->matches, key);
    if (known)
        return *known;
    index_vec candidates = { 0 };
    index_vec matching = { 0 };
    bool narrowed = narrow(catalog, selector, &candidates);
    for (uint32_t i = 0; i < (narrowed ? candidates.len : catalog->shapes.len); i++) {
        uint32_t id = narrowed ? candidates.at[i] : i;
        if (selector_matches(selector, catalog->shapes.at[id]->labels))
            vec_push(matching, id);
    }
    known = ARENA_NEW(&roster->arena, shape_ids, 1);
    arena_keep(&roster->arena, *known, matching);
    map_set_pointer(&roster->matches, key, known);
    return *known;
}

usec roster_oldest(struct group *group)
{
    if (group->oldest_at != group->touch) {
        group->oldest = NEVER;
        group->oldest_at = group->touch;
        EACH (member, group->members)
            group->oldest = MIN(group->oldest, (*member)->created);
    }
    return group->oldest;
}

const char *roster_name(struct roster *roster, struct resident *resident)
{
    if (!resident->name) {
        struct full_name room;
        const char *name = run_pod_name(roster->run, &roster->run->pods.at[resident->pod], &room);
        resident->name = arena_copy(&roster->arena, name, strlen(name));
    }
    return resident->name;
}

struct brief roster_owner_kind(const struct roster *roster, const struct resident *resident)
{
    struct brief kind = { "" };
    const char *name = has_trait(resident, TRAIT_STATIC) ? "Node" : "";
    if (resident->workload != NONE) {
        const struct workload *workload = &roster->run->trace->demand.workloads.at[resident->workload];
        name = workload->kind == KIND_DEPLOYMENT
                   ? kind_name(KIND_REPLICA_SET)
                   : catalog_text(roster->cluster->catalog, workload->kind_name);
    }
    snprintf(kind.text, sizeof kind.text, "%.*s", (int)strcspn(name, "."), name);
    return kind;
}

int residents_by_draw(const void *left, const void *right)
{
    const struct resident *a = *(struct resident *const *)left;
    const struct resident *b = *(struct resident *const *)right;
    return a->draw != b->draw ? COMPARE(a->draw, b->draw) : COMPARE(a->pod, b->pod);
}

int residents_by_importance(const void *left, const void *right)
{
    const struct resident *a = *(struct resident *const *)left;
    const struct resident *b = *(struct resident *const *)right;
    if (a->shape->priority != b->shape->priority)
        return COMPARE(a->shape->priority, b->shape->priority);
    if (a->facts->qos != b->facts->qos)
        return COMPARE(a->facts->qos, b->facts->qos);
    int reluctance = has_trait(a, TRAIT_PREFERS_TO_STAY) - has_trait(b, TRAIT_PREFERS_TO_STAY);
    return reluctance ? reluctance : residents_by_draw(left, right);
}
