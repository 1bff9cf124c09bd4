#include "analysis/lesson/frames.h"

#include "base/hash.h"
#include "base/text.h"
#include "run/node_history.h"

static void add(struct frames *frames, struct frame_event event)
{
    if (event.time != NEVER)
        vec_push(frames->events, event);
}

static int by_node_name(const void *left, const void *right, void *catalog)
{
    return catalog_node_order(catalog, *(const uint32_t *)left, *(const uint32_t *)right);
}

static void add_nodes(struct frames *frames)
{
    const struct catalog *catalog = frames->run->catalog;
    index_vec present = { 0 };
    for (struct node_history at = { .run = frames->run }; node_history_next(&at, NEVER);) {
        const struct object *node = at.node;
        enum frame_event_kind kind =
            index_vec_remove(&present, node->id) ? FRAME_NODE_CHANGES : FRAME_NODE_JOINS;
        if (at.present)
            vec_push(present, node->id);
        if (!index_vec_has(&frames->nodes, node->id))
            vec_push(frames->nodes, node->id);
        add(frames,
            (struct frame_event){ at.time, at.present ? kind : FRAME_NODE_LEAVES, node->id, .node = node });
    }
    vec_release(present);
    vec_sort_with(frames->nodes, by_node_name, catalog);
}

static bool gang_has_same_wait(const struct run *run, const struct run_pod *pod, struct reason reason)
{
    EACH (gang_wait, run->gang_waits)
        if (gang_wait->gang == pod->member.gang && gang_wait->reason.cause == reason.cause)
            return true;
    return false;
}

static void add_pod(struct frames *frames, uint32_t id)
{
    const struct run *run = frames->run;
    const struct run_pod *pod = &run->pods.at[id];
    usec latest = pod->scheduled == NEVER ? pod->created : MAX(pod->created, pod->scheduled);
    usec evicted = pod->outcome == OUTCOME_EVICTED ? MIN(pod->stopping, pod->ended) : NEVER;
    add(frames, (struct frame_event){ pod->created,
                                      pod->already_on_node ? FRAME_POD_ALREADY_RUNNING : FRAME_POD_ARRIVES,
                                      .subject = id });
    if (!pod->already_on_node)
        add(frames, (struct frame_event){ pod->scheduled, FRAME_POD_BOUND, .subject = id });
    add(frames, (struct frame_event){ evicted, FRAME_POD_EVICTED, id, .last = evicted <= latest });
    if (pod->ended != evicted)
        add(frames, (struct frame_event){ pod->ended, FRAME_POD_ENDED, id, .last = pod->ended <= latest });
    for (uint32_t index = pod->first_wait; index != NONE; index = run->waits.at[index].next) {
        const struct run_wait *wait = &run->waits.at[index];
        if ((wait->duration >= FRAME_RESOLUTION || wait->reason.cause == CAUSE_VICTIMS) &&
            !gang_has_same_wait(run, pod, wait->reason))
            add(frames, (struct frame_event){ wait->began, FRAME_POD_WAITS, id, .reason = wait->reason });
    }
}

static bool is_first_of_its_cause(const struct run *run, const struct run_gang_wait *period)
{
    for (uint32_t index = period->previous; index != NONE; index = run->gang_waits.at[index].previous)
        if (run->gang_waits.at[index].duration >= FRAME_RESOLUTION &&
            reasons_equal(run->gang_waits.at[index].reason, period->reason))
            return false;
    return true;
}

/* A gang's wait is shown after the bindings that were decided at the same instant. */
static void add_gang_wait(struct frames *frames, const struct run_gang_wait *gang_wait)
{
    usec seen = gang_wait->reason.seen < gang_wait->ended ? MAX(gang_wait->reason.seen, gang_wait->began)
                                                          : gang_wait->began;
    struct frame_event wait = { seen, FRAME_JOB_WAITS, gang_wait->gang, .reason = gang_wait->reason,
                                .gang_wait = gang_wait };
    EACH (pod, frames->run->pods) {
        if (pod->choice.decided == seen && pod->scheduled != NEVER)
            wait.time = MAX(wait.time, pod->scheduled);
        wait.partly |= pod->member.gang == gang_wait->gang && pod->choice.decided <= seen;
    }
    add(frames, wait);
}

static int in_order(const void *left, const void *right)
{
    const struct frame_event *a = left;
    const struct frame_event *b = right;
    int order = COMPARE(a->time, b->time);
    order = order ? order : COMPARE(a->last, b->last);
    order = order ? order : COMPARE(a->kind, b->kind);
    order = order ? order : COMPARE(a->subject, b->subject);
    return order ? order : COMPARE(a->reason.cause, b->reason.cause);
}

static bool is_node_event(enum frame_event_kind kind)
{
    return kind == FRAME_NODE_JOINS || kind == FRAME_NODE_CHANGES || kind == FRAME_NODE_LEAVES;
}

static bool go_together(const struct run *run, const struct frame_event *a, const struct frame_event *b)
{
    if (a->kind != b->kind || b->time - a->time >= FRAME_RESOLUTION || a->kind == FRAME_POD_BOUND)
        return false;
    if (is_node_event(a->kind) || a->kind == FRAME_POD_ALREADY_RUNNING || a->kind == FRAME_POD_ARRIVES)
        return true;
    if (a->kind == FRAME_EVICTION_REFUSED)
        return same(a->refusal->cause, b->refusal->cause) && same(a->refusal->reason, b->refusal->reason);
    if (a->kind == FRAME_JOB_WAITS)
        return a->gang_wait->message && b->gang_wait->message
                   ? same(a->gang_wait->message, b->gang_wait->message)
                   : a->gang_wait->message == b->gang_wait->message;
    const struct run_pod *first = &run->pods.at[a->subject];
    const struct run_pod *second = &run->pods.at[b->subject];
    if (a->kind == FRAME_POD_WAITS)
        return first->shape == second->shape && a->reason.cause == b->reason.cause &&
               a->reason.detail == b->reason.detail;
    return first->outcome == second->outcome &&
           (a->kind == FRAME_POD_ENDED || (first->extras->evictor == second->extras->evictor &&
                                           same(run_eviction_cause(first), run_eviction_cause(second))));
}

static void name_pods(struct frames *frames)
{
    const struct run *run = frames->run;
    const struct catalog *catalog = run->catalog;
    struct map pod_groups = { 0 };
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
        vec_push(frames->pod_names, name);
        uint64_t family = key_pair(pod->member.gang, pod->member.gang == NONE ? pod->workload : 0);
        if (map_index(&pod_groups, family) == NONE)
            map_set_index(&pod_groups, family, pod_groups.count);
        vec_push(frames->pod_groups, map_index(&pod_groups, family));
    }
    for (uint32_t family = 0; family < pod_groups.count; family++)
        for (uint32_t id = 0; id < frames->pod_groups.len; id++)
            if (frames->pod_groups.at[id] == family)
                vec_push(frames->pods_by_group, id);
    map_release(&pod_groups);
    map_release(&made);
}

static int64_t need_of(const struct run_pod *pod, uint32_t resource)
{
    return pod->shape ? amount_of(pod->shape->spec->requests->needs, resource) : 0;
}

static void choose_resource(struct frames *frames)
{
    double highest = -1;
    for (uint32_t resource = 0; resource < frames->run->catalog->resources.len; resource++) {
        double asked = 0;
        double offered = 0;
        int64_t largest = 0;
        EACH (pod, frames->run->pods)
            asked += (double)need_of(pod, resource);
        EACH (event, frames->events) {
            int64_t amount = event->node ? amount_of(event->node->node->allocatable, resource) : 0;
            offered += event->kind == FRAME_NODE_JOINS ? (double)amount : 0;
            largest = MAX(largest, amount);
        }
        if (offered > 0 && asked / offered > highest * 1.001) {
            highest = asked / offered;
            frames->resource = resource;
            frames->largest = largest;
        }
    }
}

struct frames frames_of(const struct run *run)
{
    struct frames frames = { .run = run, .largest = 1 };
    add_nodes(&frames);
    for (uint32_t id = 0; id < run->pods.len; id++)
        add_pod(&frames, id);
    EACH (gang_wait, run->gang_waits)
        if (gang_wait->duration >= FRAME_RESOLUTION && is_first_of_its_cause(run, gang_wait))
            add_gang_wait(&frames, gang_wait);
    EACH (refusal, run->refusals)
        add(&frames,
            (struct frame_event){ refusal->time, FRAME_EVICTION_REFUSED, refusal->pod, .refusal = refusal });
    vec_sort(frames.events, in_order);
    EACH (event, frames.events) {
        if (frames.list.len && go_together(run, vec_last(frames.list).at, event))
            vec_last(frames.list).len++;
        else
            vec_push(frames.list, (frame){ event, 1 });
    }
    name_pods(&frames);
    choose_resource(&frames);
    return frames;
}

void frames_release(struct frames *frames)
{
    EACH (name, frames->pod_names)
        text_release(name);
    vec_release(frames->pod_names);
    vec_release(frames->events);
    vec_release(frames->list);
    vec_release(frames->pod_groups);
    vec_release(frames->pods_by_group);
    vec_release(frames->nodes);
}

int64_t frames_need(const struct frames *frames, uint32_t pod)
{
    return need_of(&frames->run->pods.at[pod], frames->resource);
}

struct node_diagram node_diagram_make(const struct frames *frames)
{
    return (struct node_diagram){ .nodes = NEW(const struct object *,
                                               catalog_count(frames->run->catalog, KIND_NODE)) };
}

void node_diagram_advance(struct node_diagram *diagram, const struct frames *frames, frame next)
{
    EACH (event, next) {
        enum frame_event_kind kind = event->kind;
        uint32_t id = event->subject;
        if (is_node_event(kind)) {
            diagram->nodes[id] = kind == FRAME_NODE_LEAVES ? NULL : event->node;
        } else if (kind == FRAME_POD_ARRIVES) {
            vec_push(diagram->waiting, id);
        } else if (kind == FRAME_POD_ALREADY_RUNNING || kind == FRAME_POD_BOUND) {
            index_vec_remove(&diagram->waiting, id);
            vec_push(diagram->placed, id);
        } else if ((kind == FRAME_POD_EVICTED || kind == FRAME_POD_ENDED) &&
                   event->time == frames->run->pods.at[id].ended) {
            index_vec_remove(&diagram->waiting, id);
            index_vec_remove(&diagram->placed, id);
        }
    }
}

struct node_diagram opening_node_diagram(const struct frames *frames)
{
    struct node_diagram node_diagram = node_diagram_make(frames);
    EACH (each, frames->list)
        if (each->at->kind == FRAME_NODE_JOINS && each->at->time <= 0)
            node_diagram_advance(&node_diagram, frames, *each);
    return node_diagram;
}

void node_diagram_release(struct node_diagram *diagram)
{
    free(diagram->nodes);
    vec_release(diagram->placed);
    vec_release(diagram->waiting);
}
