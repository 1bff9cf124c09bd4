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

/* A wait whose cause claims room.  It is open during each of its stretches. */
struct claim {
    enum { CLAIM_CLOSED, CLAIM_NEW, CLAIM_JUDGED } state;
    uint32_t lacking; /* the resource that is short, or NONE if the pod gets room */
    uint32_t class;
    uint32_t gang;   /* NONE unless its pods must start together */
    double lacked;   /* the pod's need of `lacking` */
    bool is_listed;  /* in `open` or `fresh` */
    bool keeps_room; /* in the current round */
    uint32_t pod, wait;
    uint32_t suspect; /* the resource that the scheduler named, or NONE */
    amounts needs;
    const struct shape *shape;
    bool has_volumes; /* so its class may change */
    usec since;       /* when `lacking` began to apply */
    usec kept_until;  /* a stretch that begins before this gets the room that the last one had */
};

/* In the current round, pods of the class can get at most this much of the resource. */
struct exhausted {
    uint32_t class, resource;
    double left;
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
    size_t round_size;        /* the stretches of the last round, and those that have begun since */
    struct exhausted exhausted;
    struct map updated; /* by pod: its shape, if that has changed by now */
    struct map holding; /* for each pod that is ever updated: 2 while it is on its node, and otherwise 1 */
    int32_t *placed;    /* by gang: its members that are on a node or have succeeded */
};

static uint32_t resource_named(const struct run *run, amounts needs, const char *name)
{
    EACH (need, needs)
        if (catalog_resource_name(run->catalog, need->resource) == name)
            return need->resource;
    return NONE;
}

/* A pod that has claims, and its place in the queue. */
struct claimant {
    int32_t priority;
    usec arrived;
    uint32_t gang, pod;
};

static int in_queue_order(const void *left, const void *right)
{
    const struct claimant *a = left;
    const struct claimant *b = right;
    int order = COMPARE(b->priority, a->priority);
    order = order ? order : COMPARE(a->arrived, b->arrived);
    order = order ? order : COMPARE(a->gang, b->gang);
    return order ? order : COMPARE(a->pod, b->pod);
}

/* A waiting pod is updated only before its gates open, so its last shape is the one that claims room. */
static const struct shape *last_shape(const struct run *run, const struct map *last_shapes, uint32_t pod)
{
    const struct shape *shape = map_pointer(last_shapes, pod);
    return shape ? shape : run->pods.at[pod].shape;
}

static bool has_claims(const struct run *run, const struct run_pod *pod)
{
    for (uint32_t wait = pod->first_wait; wait != NONE; wait = run->waits.at[wait].next)
        if (cause_claims_room(run->waits.at[wait].reason.cause))
            return true;
    return false;
}

static void add_claims(struct sharing *sharing, const struct claimant *claimant, const struct shape *shape)
{
    const struct run *run = sharing->run;
    for (uint32_t wait = run->pods.at[claimant->pod].first_wait; wait != NONE;
         wait = run->waits.at[wait].next) {
        struct reason reason = run->waits.at[wait].reason;
        if (cause_claims_room(reason.cause))
            vec_push(sharing->claims,
                     (struct claim){ .pod = claimant->pod,
                                     .wait = wait,
                                     .gang = claimant->gang,
                                     .needs = shape->spec->requests->needs,
                                     .shape = shape,
                                     .has_volumes = shape->pvcs.len > 0,
                                     .suspect =
                                         resource_named(run, shape->spec->requests->needs, reason.detail) });
    }
}

static void list_claims(struct sharing *sharing)
{
    const struct run *run = sharing->run;
    struct map last_shapes = { 0 };
    VEC(struct claimant) claimants = { 0 };
    bool ignores_priority = false;
    EACH (logged, run->changes) {
        if (logged->change.type == CHANGE_POD_UPDATED) {
            map_set_pointer(&last_shapes, logged->change.id, logged->change.shape);
            map_set(&sharing->holding, logged->change.id, 1);
        }
    }
    EACH (head, run->queue_heads)
        ignores_priority |= !head->queue;
    for (uint32_t id = 0; id < run->pods.len; id++) {
        const struct run_pod *pod = &run->pods.at[id];
        if (!has_claims(run, pod))
            continue;
        bool together = pod->member.gang != NONE && run->gangs[pod->member.gang].minimum > 1;
        const struct gang *gang = together ? &run->trace->demand.gangs.at[pod->member.gang] : NULL;
        int32_t priority = gang ? gang->priority : last_shape(run, &last_shapes, id)->priority;
        vec_push(claimants,
                 (struct claimant){ ignores_priority ? 0 : priority, gang ? gang->submitted : pod->created,
                                    gang ? pod->member.gang : NONE, id });
    }
    vec_sort(claimants, in_queue_order);
    EACH (claimant, claimants)
        add_claims(sharing, claimant, last_shape(run, &last_shapes, claimant->pod));
    vec_release(claimants);
    map_release(&last_shapes);
}

static uint32_t class_at(struct sharing *sharing, const struct claim *claim, usec time)
{
    return pooled_room_class(sharing->room, claim->shape, sharing->run->pods.at[claim->pod].only_node, time);
}

struct stretch {
    usec from, to;
    uint32_t claim;
};

typedef VEC(struct stretch) stretches;

/* Every stretch of every claim, in queue order and then in order of time.  A backlog has millions, so they
 * are counted into place and not sorted. */
static stretches list_stretches(struct sharing *sharing)
{
    const struct run *run = sharing->run;
    uint32_t *claim_of = NEW(uint32_t, run->waits.len);
    size_t *places = NEW(size_t, sharing->claims.len + 1);
    stretches all = { 0 };
    for (uint32_t claim = 0; claim < sharing->claims.len; claim++)
        claim_of[sharing->claims.at[claim].wait] = claim;
    EACH (earlier, run->stretches)
        places[claim_of[earlier->wait] + 1]++;
    for (size_t claim = 0; claim < sharing->claims.len; claim++)
        places[claim + 1] += places[claim] + 1;
    vec_extend(all, places[sharing->claims.len]);
    EACH (earlier, run->stretches)
        all.at[places[claim_of[earlier->wait]]++] =
            (struct stretch){ earlier->from, earlier->to, claim_of[earlier->wait] };
    for (uint32_t claim = 0; claim < sharing->claims.len; claim++) {
        const struct run_wait *wait = &run->waits.at[sharing->claims.at[claim].wait];
        all.at[places[claim]] = (struct stretch){ wait->since, wait->until, claim };
    }
    free(claim_of);
    free(places);
    return all;
}

static int by_beginning(const void *left, const void *right)
{
    return COMPARE(((const struct stretch *)left)->from, ((const struct stretch *)right)->from);
}

/* Put in order the stretches of each pod that has several claims, and find the span and the classes of all.
 */
static void survey(struct sharing *sharing, const stretches *all)
{
    const struct claim *claims = sharing->claims.at;
    for (size_t first = 0, end = 0; first < all->len; first = end) {
        while (end < all->len && claims[all->at[end].claim].pod == claims[all->at[first].claim].pod)
            end++;
        if (all->at[first].claim != all->at[end - 1].claim)
            qsort(all->at + first, end - first, sizeof *all->at, by_beginning);
    }
    EACH (claim, sharing->claims)
        claim->class = claim->has_volumes ? NONE : class_at(sharing, claim, 0);
    EACH (stretch, *all) {
        if (claims[stretch->claim].class == NONE)
            class_at(sharing, &claims[stretch->claim], stretch->from);
        sharing->first = MIN(sharing->first, stretch->from);
        sharing->last = MAX(sharing->last, stretch->to);
    }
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
static room_events list_events(const struct sharing *sharing, const stretches *all)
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
        add_event(sharing, &events, MAX(taken, MIN(pod->freed, pod->ended)), POD_FREES_ROOM, id);
    }
    EACH (stretch, *all) {
        add_event(sharing, &events, stretch->from, CLAIM_BEGINS, stretch->claim);
        add_event(sharing, &events, stretch->to, CLAIM_ENDS, stretch->claim);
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
    struct run_stretch part = { claim->pod, claim->wait, claim->since, sharing->now };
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
        shortage_totals_count(sharing->totals, claim->pod, claim->lacking, -1, sharing->now);
        shortage_totals_count(sharing->totals, claim->pod, lacking, 1, sharing->now);
        claim->lacking = lacking;
        claim->lacked = (double)amount_of(claim->needs, lacking);
    }
    claim->state = CLAIM_JUDGED;
}

/* Rounds are skipped only while the queue is long, so a claim that no round has seen counts as short. */
static void begin_claim(struct sharing *sharing, uint32_t index)
{
    struct claim *claim = &sharing->claims.at[index];
    if (claim->has_volumes)
        claim->class = class_at(sharing, claim, sharing->now);
    claim->state = CLAIM_NEW;
    claim->since = sharing->now;
    claim->lacking = claim->suspect != NONE ? claim->suspect : claim->needs.at[0].resource;
    if (sharing->now < claim->kept_until)
        claim->lacking = NONE;
    shortage_totals_count(sharing->totals, claim->pod, claim->lacking, 1, sharing->now);
    if (!claim->is_listed)
        vec_push(sharing->fresh, index);
    claim->is_listed = true;
    sharing->round_size++;
}

static void end_claim(struct sharing *sharing, struct claim *claim)
{
    settle(sharing, claim);
    shortage_totals_count(sharing->totals, claim->pod, claim->lacking, -1, sharing->now);
    claim->state = CLAIM_CLOSED;
    claim->kept_until = claim->lacking == NONE ? sharing->now + BRIEF_INTERRUPTION : 0;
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

/* Bring `open` up to date, and let the claims that had room keep it. */
static void renew_open_claims(struct sharing *sharing)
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
    EACH (index, *open) {
        struct claim *claim = &sharing->claims.at[*index];
        claim->is_listed = claim->state != CLAIM_CLOSED;
        if (claim->is_listed)
            open->at[kept++] = *index;
        claim->keeps_room = claim->is_listed && claim->lacking == NONE &&
                            pooled_room_keep(sharing->room, claim->class, claim->needs);
    }
    sharing->round_size = open->len = kept;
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

static void note_exhausted(struct sharing *sharing, const struct claim *claim)
{
    if (claim->lacking != NONE)
        sharing->exhausted =
            (struct exhausted){ claim->class, claim->lacking,
                                pooled_room_left(sharing->room, claim->class, claim->lacking) };
}

/* Whether the claim is sure to keep its answer.  That holds for nearly all of a long queue. */
static inline bool is_still_short(const struct sharing *sharing, const struct claim *claim)
{
    return claim->state == CLAIM_JUDGED && claim->class == sharing->exhausted.class &&
           claim->lacking == sharing->exhausted.resource && claim->lacked > sharing->exhausted.left;
}

/* The position of the first pod or gang, from `first` on, that may get another answer. */
static size_t skip_still_short(const struct sharing *sharing, size_t first)
{
    size_t end = first;
    while (end < sharing->open.len && is_still_short(sharing, open_claim(sharing, end)))
        end++;
    uint32_t gang = end < sharing->open.len ? open_claim(sharing, end)->gang : NONE;
    while (gang != NONE && end > first && open_claim(sharing, end - 1)->gang == gang)
        end--;
    return end;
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
    pooled_room_begin_round(sharing->room);
    renew_open_claims(sharing);
    sharing->exhausted.class = NONE;
    for (size_t position = 0; position < sharing->open.len;) {
        struct claim *claim = open_claim(sharing, position);
        size_t end = skip_still_short(sharing, position);
        if (end > position) {
            position = end;
            continue;
        }
        if (claim->gang != NONE) {
            position = serve_gang(sharing, position);
        } else {
            judge(sharing, claim, take_room(sharing, claim));
            position++;
        }
        note_exhausted(sharing, claim);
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
        double steps = (double)(sharing->round_size * steps_per_claim);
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
                               .placed = NEW(int32_t, run->trace->demand.gangs.len) };
    list_claims(&sharing);
    stretches all = list_stretches(&sharing);
    vec_release(run->stretches);
    survey(&sharing, &all);
    room_events events = list_events(&sharing, &all);
    vec_release(all);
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
    free(sharing.placed);
}
