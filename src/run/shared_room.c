#include "run/shared_room.h"

#include "run/pooled_room.h"
#include "run/shortage_totals.h"

/* A round costs a step for each waiting pod, so a round after every event would be quadratic in a backlog.
 * Each event earns STEPS_PER_EVENT, and so does the time that passes between two events on average.  A round
 * that cannot be paid for is skipped, and the last round's answers stand. */
enum { FREE_STEPS = 1 << 21, STEPS_PER_EVENT = 16 };

/* When a node has room for one of many waiting pods, a recording interrupts all their claims until it is
 * taken. */
#define BRIEF_INTERRUPTION SECOND

/* A stretch in which a pod waits for a cause that claims room. */
struct claim {
    struct run_stretch stretch;
    amounts needs;
    uint32_t class;
    uint32_t gang;    /* NONE unless its pods must start together */
    uint32_t suspect; /* the resource that the scheduler named, or NONE */
    int32_t priority;
    usec arrived;

    enum { CLAIM_NEW, CLAIM_JUDGED, CLAIM_CLOSED } state;
    uint32_t lacking; /* the resource that is short, or NONE if the pod gets room */
    usec since;       /* when `lacking` began to apply */
    bool keeps_room;  /* in the current round */
};

enum event_type { CLAIM_ENDS, CLAIM_BEGINS, POD_TAKES_ROOM, POD_FREES_ROOM, CLUSTER_CHANGES };

struct room_event {
    usec time; /* from the first claim */
    enum event_type type;
    uint32_t subject;
};

typedef VEC(struct room_event) room_events;

struct sharing {
    struct run *run;
    struct pooled_room *room;
    struct shortage_totals *totals;
    usec first, last, now;
    VEC(struct claim) claims; /* in queue order */
    index_vec open, fresh;    /* the claims of the last round, and those that have begun since */
    struct map updated;       /* by pod: its shape, if that has changed by now */
    struct map holding; /* for each pod that is ever updated: 2 while it is on its node, and otherwise 1 */
    usec *kept_until;   /* by wait: a claim that begins before this gets the room that its last claim had */
    int32_t *placed;    /* by gang: its members that are on a node or have succeeded */
};

static uint32_t resource_named(const struct run *run, amounts needs, const char *name)
{
    EACH (need, needs)
        if (catalog_resource_name(run->catalog, need->resource) == name)
            return need->resource;
    return NONE;
}

/* A waiting pod is updated only before its gates open, so its last shape is the one that claims room. */
static void add_claim(struct sharing *sharing, const struct map *last_shapes, struct run_stretch stretch)
{
    const struct run *run = sharing->run;
    const struct run_pod *pod = &run->pods.at[stretch.pod];
    const struct shape *shape = map_pointer(last_shapes, stretch.pod);
    shape = shape ? shape : pod->shape;
    bool together = pod->member.gang != NONE && run->gangs[pod->member.gang].minimum > 1;
    const struct gang *gang = together ? &run->trace->demand.gangs.at[pod->member.gang] : NULL;
    amounts needs = shape->spec->requests->needs;
    vec_push(sharing->claims,
             (struct claim){
                 .stretch = stretch,
                 .needs = needs,
                 .class = pooled_room_class(sharing->room, shape, pod->extras->only_node, stretch.from),
                 .gang = gang ? pod->member.gang : NONE,
                 .suspect = resource_named(run, needs, run->waits.at[stretch.wait].reason.detail),
                 .priority = gang ? gang->priority : shape->priority,
                 .arrived = gang ? gang->submitted : pod->created });
    sharing->first = MIN(sharing->first, stretch.from);
    sharing->last = MAX(sharing->last, stretch.to);
}

static int in_queue_order(const void *left, const void *right)
{
    const struct claim *a = left;
    const struct claim *b = right;
    int order = COMPARE(b->priority, a->priority);
    order = order ? order : COMPARE(a->arrived, b->arrived);
    order = order ? order : COMPARE(a->gang, b->gang);
    order = order ? order : COMPARE(a->stretch.pod, b->stretch.pod);
    return order ? order : COMPARE(a->stretch.from, b->stretch.from);
}

static void list_claims(struct sharing *sharing)
{
    const struct run *run = sharing->run;
    struct map last_shapes = { 0 };
    bool ignores_priority = false;
    EACH (logged, run->changes) {
        if (logged->change.type == CHANGE_POD_UPDATED) {
            map_set_pointer(&last_shapes, logged->change.id, logged->change.shape);
            map_set(&sharing->holding, logged->change.id, 1);
        }
    }
    EACH (stretch, run->stretches)
        add_claim(sharing, &last_shapes, *stretch);
    for (uint32_t pod = 0; pod < run->pods.len; pod++) {
        for (uint32_t index = run->pods.at[pod].first_wait; index != NONE;
             index = run->waits.at[index].next) {
            const struct run_wait *wait = &run->waits.at[index];
            if (cause_claims_room(wait->reason.cause))
                add_claim(sharing, &last_shapes,
                          (struct run_stretch){ pod, index, wait->since, wait->until });
        }
    }
    EACH (head, run->queue_heads)
        ignores_priority |= !head->queue;
    EACH (claim, sharing->claims)
        claim->priority = ignores_priority ? 0 : claim->priority;
    vec_sort(sharing->claims, in_queue_order);
    map_release(&last_shapes);
}

static void add_event(const struct sharing *sharing, room_events *events, usec time, enum event_type type,
                      size_t subject)
{
    if (time <= sharing->last)
        vec_push(*events,
                 (struct room_event){ MAX(time, sharing->first) - sharing->first, type, (uint32_t)subject });
}

/* A stable radix sort.  With two events for every pod, qsort would take a good part of a replay's time. */
static void sort_by_time(room_events *events, usec latest)
{
    enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
    struct room_event *sorted = NEW(struct room_event, events->len);
    for (int shift = 0; shift < 63 && latest >> shift; shift += DIGIT_BITS) {
        size_t starts[DIGITS + 1] = { 0 };
        EACH (event, *events)
            starts[(event->time >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        EACH (event, *events)
            sorted[starts[(event->time >> shift) % DIGITS]++] = *event;
        struct room_event *unsorted = events->at;
        events->at = sorted;
        events->cap = events->len;
        sorted = unsorted;
    }
    free(sorted);
}

/* As in a scheduler's view, a pod takes its room when its node is chosen. */
static room_events list_events(const struct sharing *sharing)
{
    const struct run *run = sharing->run;
    room_events events = { 0 };
    EACH (logged, run->changes)
        add_event(sharing, &events, logged->time, CLUSTER_CHANGES, (size_t)(logged - run->changes.at));
    for (size_t id = 0; id < run->pods.len; id++) {
        const struct run_pod *pod = &run->pods.at[id];
        usec taken = MIN(pod->choice.decided, pod->scheduled);
        if (pod->node == NONE || !pod->shape)
            continue;
        add_event(sharing, &events, taken, POD_TAKES_ROOM, id);
        add_event(sharing, &events, MAX(taken, MIN(pod->extras->freed, pod->ended)), POD_FREES_ROOM, id);
    }
    for (size_t index = 0; index < sharing->claims.len; index++) {
        add_event(sharing, &events, sharing->claims.at[index].stretch.from, CLAIM_BEGINS, index);
        add_event(sharing, &events, sharing->claims.at[index].stretch.to, CLAIM_ENDS, index);
    }
    sort_by_time(&events, sharing->last - sharing->first);
    return events;
}

static void use_room(struct sharing *sharing, uint32_t id, int sign)
{
    const struct run_pod *pod = &sharing->run->pods.at[id];
    const struct shape *updated = map_pointer(&sharing->updated, id);
    pooled_room_use(sharing->room, pod->node, (updated ? updated : pod->shape)->spec->requests->needs, sign);
}

static void move_pod(struct sharing *sharing, uint32_t id, int sign)
{
    const struct run_pod *pod = &sharing->run->pods.at[id];
    use_room(sharing, id, sign);
    if (map_get(&sharing->holding, id))
        map_add(&sharing->holding, id, sign);
    if (pod->member.gang != NONE && (sign > 0 || pod->outcome != OUTCOME_SUCCEEDED))
        sharing->placed[pod->member.gang] += sign;
}

static void change_cluster(struct sharing *sharing, const struct change *change)
{
    if (change_node(change)) {
        pooled_room_set_node(sharing->room, change->object->id,
                             change->type == CHANGE_PUT ? change->object : NULL);
    } else if (change->type == CHANGE_RESERVED) {
        pooled_room_use(sharing->room, change->node, change->shape->spec->requests->needs,
                        (int)change->value);
    } else if (change->type == CHANGE_POD_UPDATED) {
        bool is_on_node = map_get(&sharing->holding, change->id) > 1;
        if (is_on_node)
            use_room(sharing, change->id, -1);
        map_set_pointer(&sharing->updated, change->id, change->shape);
        if (is_on_node)
            use_room(sharing, change->id, 1);
    }
}

static void settle(struct sharing *sharing, struct claim *claim)
{
    struct run_stretch part = { claim->stretch.pod, claim->stretch.wait, claim->since, sharing->now };
    shortage_totals_add(sharing->totals, part, claim->lacking);
    claim->since = sharing->now;
}

/* A claim's first answer applies from its beginning. */
static void judge(struct sharing *sharing, struct claim *claim, uint32_t lacking)
{
    bool changes = (lacking == NONE) != (claim->lacking == NONE);
    if (changes && claim->state == CLAIM_JUDGED)
        settle(sharing, claim);
    if (changes || claim->state == CLAIM_NEW) {
        shortage_totals_count(sharing->totals, claim->stretch.pod, claim->lacking, -1, sharing->now);
        shortage_totals_count(sharing->totals, claim->stretch.pod, lacking, 1, sharing->now);
        claim->lacking = lacking;
    }
    claim->state = CLAIM_JUDGED;
}

/* Rounds are skipped only while the queue is long, so a claim that no round has seen counts as short. */
static void begin_claim(struct sharing *sharing, uint32_t index)
{
    struct claim *claim = &sharing->claims.at[index];
    claim->since = sharing->now;
    claim->lacking = claim->suspect != NONE ? claim->suspect : claim->needs.at[0].resource;
    if (sharing->now < sharing->kept_until[claim->stretch.wait])
        claim->lacking = NONE;
    shortage_totals_count(sharing->totals, claim->stretch.pod, claim->lacking, 1, sharing->now);
    vec_push(sharing->fresh, index);
}

static void end_claim(struct sharing *sharing, struct claim *claim)
{
    settle(sharing, claim);
    shortage_totals_count(sharing->totals, claim->stretch.pod, claim->lacking, -1, sharing->now);
    claim->state = CLAIM_CLOSED;
    sharing->kept_until[claim->stretch.wait] = claim->lacking == NONE ? sharing->now + BRIEF_INTERRUPTION : 0;
}

static void handle(struct sharing *sharing, const struct room_event *event)
{
    if (event->type == CLAIM_BEGINS)
        begin_claim(sharing, event->subject);
    else if (event->type == CLAIM_ENDS)
        end_claim(sharing, &sharing->claims.at[event->subject]);
    else if (event->type == CLUSTER_CHANGES)
        change_cluster(sharing, &sharing->run->changes.at[event->subject].change);
    else
        move_pod(sharing, event->subject, event->type == POD_TAKES_ROOM ? 1 : -1);
}

static void update_open_claims(struct sharing *sharing)
{
    index_vec *open = &sharing->open;
    index_vec *fresh = &sharing->fresh;
    size_t old = open->len;
    size_t kept = 0;
    index_vec_sort(fresh);
    vec_extend(*open, old + fresh->len);
    for (size_t place = open->len; fresh->len;)
        open->at[--place] =
            old && open->at[old - 1] > vec_last(*fresh) ? open->at[--old] : fresh->at[--fresh->len];
    EACH (index, *open)
        if (sharing->claims.at[*index].state != CLAIM_CLOSED)
            open->at[kept++] = *index;
    open->len = kept;
}

static struct claim *open_claim(const struct sharing *sharing, size_t position)
{
    return &sharing->claims.at[sharing->open.at[position]];
}

static uint32_t take_room(struct sharing *sharing, const struct claim *claim)
{
    return claim->keeps_room ? NONE
                             : pooled_room_take(sharing->room, claim->class, claim->needs, claim->suspect);
}

/* The members that a gang still needs get room together or not at all.  Return the position after its last.
 */
static size_t serve_gang(struct sharing *sharing, size_t first)
{
    uint32_t gang = open_claim(sharing, first)->gang;
    size_t missing = (size_t)MAX(0, sharing->run->gangs[gang].minimum - sharing->placed[gang]);
    size_t end = first;
    uint32_t lacking = NONE;
    pooled_room_mark(sharing->room);
    for (; end < sharing->open.len && open_claim(sharing, end)->gang == gang; end++)
        if (lacking == NONE && end - first < missing)
            lacking = take_room(sharing, open_claim(sharing, end));
    if (lacking != NONE)
        pooled_room_give_back(sharing->room);
    for (size_t position = first; position < end; position++) {
        struct claim *claim = open_claim(sharing, position);
        judge(sharing, claim,
              lacking != NONE || position - first < missing ? lacking : take_room(sharing, claim));
    }
    return end;
}

static void run_round(struct sharing *sharing)
{
    update_open_claims(sharing);
    pooled_room_begin_round(sharing->room);
    for (size_t position = 0; position < sharing->open.len; position++) {
        struct claim *claim = open_claim(sharing, position);
        claim->keeps_room =
            claim->lacking == NONE && pooled_room_keep(sharing->room, claim->class, claim->needs);
    }
    for (size_t position = 0; position < sharing->open.len;) {
        struct claim *claim = open_claim(sharing, position);
        if (claim->gang != NONE) {
            position = serve_gang(sharing, position);
        } else {
            judge(sharing, claim, take_room(sharing, claim));
            position++;
        }
    }
}

static void sweep(struct sharing *sharing, const room_events *events)
{
    double usual_gap = (double)(sharing->last - sharing->first) / (double)events->len;
    double credit = FREE_STEPS;
    for (size_t i = 0; i < events->len; i++) {
        usec gap = i + 1 < events->len ? events->at[i + 1].time - events->at[i].time : 0;
        sharing->now = sharing->first + events->at[i].time;
        handle(sharing, &events->at[i]);
        credit += STEPS_PER_EVENT * (1 + (double)gap / usual_gap);
        size_t steps_per_claim = 1 + pooled_room_sets(sharing->room) / 8;
        double steps = (double)((sharing->open.len + sharing->fresh.len) * steps_per_claim);
        if (gap > 0 && steps > 0 && steps <= credit) {
            credit -= steps;
            run_round(sharing);
        }
    }
}

void share_free_room(struct run *run)
{
    bool any = false;
    EACH (wait, run->waits)
        any |= cause_claims_room(wait->reason.cause);
    if (!any)
        return;
    struct sharing sharing = { .run = run,
                               .room = pooled_room_create(run),
                               .totals = shortage_totals_open(run),
                               .first = NEVER,
                               .last = INT64_MIN,
                               .kept_until = NEW(usec, run->waits.len),
                               .placed = NEW(int32_t, run->trace->demand.gangs.len) };
    list_claims(&sharing);
    vec_release(run->stretches);
    room_events events = list_events(&sharing);
    if (sharing.claims.len)
        sweep(&sharing, &events);
    shortage_totals_close(sharing.totals);
    pooled_room_destroy(sharing.room);
    vec_release(events);
    vec_release(sharing.claims);
    vec_release(sharing.open);
    vec_release(sharing.fresh);
    map_release(&sharing.updated);
    map_release(&sharing.holding);
    free(sharing.kept_until);
    free(sharing.placed);
}
