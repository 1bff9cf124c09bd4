#include "analysis/lesson/steps.h"

#include "base/hash.h"
#include "base/text.h"

static void add(struct steps *steps, struct happening happening)
{
    if (happening.time != NEVER)
        vec_push(steps->happenings, happening);
}

static int by_node_name(const void *left, const void *right, void *catalog)
{
    return catalog_node_order(catalog, *(const uint32_t *)left, *(const uint32_t *)right);
}

static void add_nodes(struct steps *steps)
{
    const struct catalog *catalog = &steps->run->trace->catalog;
    index_vec present = { 0 };
    EACH (logged, steps->run->changes) {
        enum change_type type = logged->change.type;
        const struct object *node = logged->change.object;
        if ((type != CHANGE_PUT && type != CHANGE_DROP) || node->kind != KIND_NODE)
            continue;
        enum happening_kind kind = index_vec_remove(&present, node->id) ? TOLD_NODE_CHANGES : TOLD_NODE_JOINS;
        if (type == CHANGE_PUT)
            vec_push(present, node->id);
        if (!index_vec_has(&steps->nodes, node->id))
            vec_push(steps->nodes, node->id);
        add(steps, (struct happening){ logged->time, type == CHANGE_PUT ? kind : TOLD_NODE_LEAVES, node->id,
                                       .node = node });
    }
    vec_release(present);
    vec_sort_with(steps->nodes, by_node_name, catalog);
}

static bool is_told_of_its_gang(const struct run *run, const struct run_pod *pod, struct reason reason)
{
    EACH (verdict, run->verdicts)
        if (verdict->gang == pod->member.gang && verdict->reason.cause == reason.cause)
            return true;
    return false;
}

static void add_pod(struct steps *steps, uint32_t id)
{
    const struct run *run = steps->run;
    const struct run_pod *pod = &run->pods.at[id];
    usec latest = pod->scheduled == NEVER ? pod->created : MAX(pod->created, pod->scheduled);
    usec evicted = pod->outcome == OUTCOME_EVICTED ? MIN(pod->stopping, pod->ended) : NEVER;
    add(steps,
        (struct happening){ pod->created, pod->in_place ? TOLD_POD_FOUND : TOLD_POD_ARRIVES, .subject = id });
    if (!pod->in_place)
        add(steps, (struct happening){ pod->scheduled, TOLD_POD_BOUND, .subject = id });
    add(steps, (struct happening){ evicted, TOLD_POD_EVICTED, id, .last = evicted <= latest });
    if (pod->ended != evicted)
        add(steps, (struct happening){ pod->ended, TOLD_POD_ENDED, id, .last = pod->ended <= latest });
    for (uint32_t index = pod->first_block; index != NONE; index = run->blocks.at[index].next) {
        const struct run_block *block = &run->blocks.at[index];
        if ((block->duration >= STEP_RESOLUTION || block->reason.cause == CAUSE_VICTIMS) &&
            !is_told_of_its_gang(run, pod, block->reason))
            add(steps, (struct happening){ block->began, TOLD_POD_WAITS, id, .reason = block->reason });
    }
}

/* It is told after the bindings that were decided with it. */
static void add_verdict(struct steps *steps, const struct run_verdict *verdict)
{
    struct happening wait = { verdict->reason.seen, TOLD_JOB_WAITS, verdict->gang, .reason = verdict->reason,
                              .message = verdict->message };
    EACH (pod, steps->run->pods) {
        if (pod->choice.decided == verdict->reason.seen && pod->scheduled != NEVER)
            wait.time = MAX(wait.time, pod->scheduled);
        wait.partly |= pod->member.gang == verdict->gang && pod->choice.decided <= verdict->reason.seen;
    }
    add(steps, wait);
}

static int in_order(const void *left, const void *right)
{
    const struct happening *a = left;
    const struct happening *b = right;
    int order = COMPARE(a->time, b->time);
    order = order ? order : COMPARE(a->last, b->last);
    order = order ? order : COMPARE(a->kind, b->kind);
    order = order ? order : COMPARE(a->subject, b->subject);
    return order ? order : COMPARE(a->reason.cause, b->reason.cause);
}

static bool go_together(const struct run *run, const struct happening *a, const struct happening *b)
{
    if (a->kind != b->kind || b->time - a->time >= STEP_RESOLUTION || a->kind == TOLD_POD_BOUND)
        return false;
    if (a->kind <= TOLD_NODE_LEAVES || a->kind == TOLD_POD_FOUND || a->kind == TOLD_POD_ARRIVES)
        return true;
    if (a->kind == TOLD_JOB_WAITS)
        return same(a->message, b->message);
    const struct run_pod *first = &run->pods.at[a->subject];
    const struct run_pod *second = &run->pods.at[b->subject];
    if (a->kind == TOLD_POD_WAITS)
        return first->shape == second->shape && a->reason.cause == b->reason.cause &&
               a->reason.detail == b->reason.detail;
    return first->outcome == second->outcome &&
           (a->kind == TOLD_POD_ENDED || (first->evictor == second->evictor &&
                                          same(run_eviction_cause(first), run_eviction_cause(second))));
}

static void name_pods(struct steps *steps)
{
    const struct run *run = steps->run;
    const struct catalog *catalog = &run->trace->catalog;
    struct map families = { 0 };
    struct map made = { 0 };
    bool one_namespace = true;
    EACH (pod, run->pods)
        one_namespace &= pod->namespace == run->pods.at[0].namespace;
    EACH (pod, run->pods) {
        struct text name = { 0 };
        struct full_name room;
        if (!one_namespace)
            text_format(&name, "%s/", catalog_text(catalog, pod->namespace));
        if (pod->serial && pod->workload != NONE) {
            text_format(&name, "%s#%d",
                        catalog_text(catalog, run->trace->demand.workloads.at[pod->workload].name),
                        (int)map_add(&made, pod->workload, 1));
        } else {
            text_format(&name, "%s", run_pod_name(run, pod, &room));
        }
        vec_push(steps->pod_names, name);
        uint64_t family = key_pair(pod->member.gang, pod->member.gang == NONE ? pod->workload : 0);
        if (map_index(&families, family) == NONE)
            map_set_index(&families, family, families.count);
        vec_push(steps->families, map_index(&families, family));
    }
    for (uint32_t family = 0; family < families.count; family++)
        for (uint32_t id = 0; id < steps->families.len; id++)
            if (steps->families.at[id] == family)
                vec_push(steps->lanes, id);
    map_release(&families);
    map_release(&made);
}

static int64_t need_of(const struct run_pod *pod, uint32_t resource)
{
    return pod->shape ? amount_of(pod->shape->spec->requests->needs, resource) : 0;
}

static void choose_resource(struct steps *steps)
{
    double highest = -1;
    for (uint32_t resource = 0; resource < steps->run->trace->catalog.resources.len; resource++) {
        double asked = 0;
        double offered = 0;
        int64_t largest = 0;
        EACH (pod, steps->run->pods)
            asked += (double)need_of(pod, resource);
        EACH (happening, steps->happenings) {
            int64_t amount = happening->node ? amount_of(happening->node->node->allocatable, resource) : 0;
            offered += happening->kind == TOLD_NODE_JOINS ? (double)amount : 0;
            largest = MAX(largest, amount);
        }
        if (offered > 0 && asked / offered > highest * 1.001) {
            highest = asked / offered;
            steps->resource = resource;
            steps->largest = largest;
        }
    }
}

struct steps steps_of(const struct run *run)
{
    struct steps steps = { .run = run, .largest = 1 };
    add_nodes(&steps);
    for (uint32_t id = 0; id < run->pods.len; id++)
        add_pod(&steps, id);
    EACH (verdict, run->verdicts)
        if (verdict->duration >= STEP_RESOLUTION)
            add_verdict(&steps, verdict);
    vec_sort(steps.happenings, in_order);
    EACH (happening, steps.happenings) {
        if (steps.list.len && go_together(run, vec_last(steps.list).at, happening))
            vec_last(steps.list).len++;
        else
            vec_push(steps.list, (moment){ happening, 1 });
    }
    name_pods(&steps);
    choose_resource(&steps);
    return steps;
}

void steps_release(struct steps *steps)
{
    EACH (name, steps->pod_names)
        text_release(name);
    vec_release(steps->pod_names);
    vec_release(steps->happenings);
    vec_release(steps->list);
    vec_release(steps->families);
    vec_release(steps->lanes);
    vec_release(steps->nodes);
}

int64_t steps_need(const struct steps *steps, uint32_t pod)
{
    return need_of(&steps->run->pods.at[pod], steps->resource);
}

struct board board_make(const struct steps *steps)
{
    return (struct board){ .nodes = NEW(const struct object *,
                                        catalog_count(&steps->run->trace->catalog, KIND_NODE)) };
}

void board_advance(struct board *board, const struct steps *steps, moment next)
{
    EACH (happening, next) {
        enum happening_kind kind = happening->kind;
        uint32_t id = happening->subject;
        if (kind <= TOLD_NODE_LEAVES) {
            board->nodes[id] = kind == TOLD_NODE_LEAVES ? NULL : happening->node;
        } else if (kind == TOLD_POD_ARRIVES) {
            vec_push(board->waiting, id);
        } else if (kind == TOLD_POD_FOUND || kind == TOLD_POD_BOUND) {
            index_vec_remove(&board->waiting, id);
            vec_push(board->placed, id);
        } else if (kind <= TOLD_POD_ENDED && happening->time == steps->run->pods.at[id].ended) {
            index_vec_remove(&board->waiting, id);
            index_vec_remove(&board->placed, id);
        }
    }
}

void board_release(struct board *board)
{
    free(board->nodes);
    vec_release(board->placed);
    vec_release(board->waiting);
}
