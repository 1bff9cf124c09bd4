#include "run/shared_room.h"

#include "run/room_claims.h"

/* A round costs a step for each waiting pod, so a round after every event would be quadratic in a backlog.
 * Each event earns STEPS_PER_EVENT, and so does the time that passes between two events on average.  A round
 * that cannot be paid for is skipped, and the last round's answers stand. */
enum { FREE_STEPS = 1 << 21, STEPS_PER_EVENT = 16 };

/* In the current round, pods of the class can get at most this much of the resource. */
struct exhausted {
    uint32_t class, resource;
    double left;
};

enum event_type {
    CLAIM_ENDS,
    CLAIM_BEGINS,
    CLAIM_JOINS,
    CLAIM_LEAVES,
    SERIES_BEGINS,
    SERIES_ENDS,
    POD_TAKES_ROOM,
    POD_FREES_ROOM,
    CLUSTER_CHANGES
};

struct room_event {
    usec time; /* from the first claim */
    enum event_type type;
    uint32_t subject;
};

typedef VEC(struct room_event) room_events;

struct sharing {
    struct run *run;
    const struct joint_waits *joint;
    struct room_claims claims;
    uint32_t *claim_of; /* by wait */
    usec first, last;
    size_t single_events; /* how many events there would be without series */
    index_vec open;       /* the claims that were open when the last round began */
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
    const struct run_pod *pod = &run->pods.at[claimant->pod];
    for (uint32_t wait = pod->first_wait; wait != NONE; wait = run->waits.at[wait].next) {
        struct reason reason = run->waits.at[wait].reason;
        if (cause_claims_room(reason.cause))
            vec_push(sharing->claims.all,
                     (struct claim){ .pod = claimant->pod,
                                     .wait = wait,
                                     .only_node = pod->extras->only_node,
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
    return pooled_room_class(sharing->claims.room, claim->shape, claim->only_node, time);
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
    uint32_t *claim_of = sharing->claim_of;
    size_t *places = NEW(size_t, sharing->claims.all.len + 1);
    stretches all = { 0 };
    for (uint32_t claim = 0; claim < sharing->claims.all.len; claim++)
        claim_of[sharing->claims.all.at[claim].wait] = claim;
    EACH (earlier, run->stretches)
        places[claim_of[earlier->wait] + 1]++;
    for (size_t claim = 0; claim < sharing->claims.all.len; claim++)
        places[claim + 1] += places[claim] + 1;
    vec_extend(all, places[sharing->claims.all.len]);
    EACH (earlier, run->stretches)
        all.at[places[claim_of[earlier->wait]]++] =
            (struct stretch){ earlier->from, earlier->to, claim_of[earlier->wait] };
    for (uint32_t claim = 0; claim < sharing->claims.all.len; claim++) {
        const struct run_wait *wait = &run->waits.at[sharing->claims.all.at[claim].wait];
        all.at[places[claim]] = (struct stretch){ wait->since, wait->until, claim };
    }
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
    const struct claim *claims = sharing->claims.all.at;
    if (!claims)
        return;
    for (size_t first = 0, end = 0; first < all->len; first = end) {
        while (end < all->len && claims[all->at[end].claim].pod == claims[all->at[first].claim].pod)
            end++;
        if (all->at[first].claim != all->at[end - 1].claim)
            qsort(all->at + first, end - first, sizeof *all->at, by_beginning);
    }
    EACH (claim, sharing->claims.all)
        claim->class = claim->has_volumes ? NONE : class_at(sharing, claim, 0);
    EACH (stretch, *all) {
        if (claims[stretch->claim].class == NONE)
            class_at(sharing, &claims[stretch->claim], stretch->from);
        sharing->first = MIN(sharing->first, stretch->from);
        sharing->last = MAX(sharing->last, stretch->to);
    }
    EACH (wait, sharing->joint->waits) {
        const struct claim *claim = &claims[sharing->claim_of[wait->wait]];
        for (uint32_t stretch = wait->first; claim->has_volumes && stretch < wait->end; stretch++)
            class_at(sharing, claim, sharing->joint->series.at[wait->series].at[stretch].from);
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

/* Only the stretches that some claim follows have events.  The sort keeps the order within an instant. */
static void add_joint_events(struct sharing *sharing, room_events *events)
{
    const struct joint_waits *joint = sharing->joint;
    size_t *starts = NEW(size_t, joint->series.len + 1); /* by series: its place in `joining` */
    for (size_t id = 0; id < joint->series.len; id++)
        starts[id + 1] = starts[id] + joint->series.at[id].len;
    int32_t *joining = NEW(int32_t, starts[joint->series.len] + 1); /* by stretch: the change in followers */
    EACH (wait, joint->waits) {
        add_event(sharing, events, joint->series.at[wait->series].at[wait->first].from, CLAIM_JOINS,
                  (size_t)(wait - joint->waits.at));
        joining[starts[wait->series] + wait->first]++;
        joining[starts[wait->series] + wait->end]--;
        sharing->single_events += 2 * (size_t)(wait->end - wait->first);
    }
    int32_t followers = 0;
    for (size_t id = 0, place = 0; id < joint->series.len; id++) {
        EACH (stretch, joint->series.at[id]) {
            followers += joining[place++];
            if (followers) {
                add_event(sharing, events, stretch->from, SERIES_BEGINS, id);
                add_event(sharing, events, stretch->to, SERIES_ENDS, id);
            }
        }
    }
    EACH (wait, joint->waits)
        add_event(sharing, events, joint->series.at[wait->series].at[wait->end - 1].to, CLAIM_LEAVES,
                  sharing->claim_of[wait->wait]);
    free(starts);
    free(joining);
}

/* As in a scheduler's view, a pod takes its room when its node is chosen. */
static room_events list_events(struct sharing *sharing, const stretches *all)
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
    EACH (stretch, *all) {
        add_event(sharing, &events, stretch->from, CLAIM_BEGINS, stretch->claim);
        add_event(sharing, &events, stretch->to, CLAIM_ENDS, stretch->claim);
    }
    sharing->single_events = events.len;
    add_joint_events(sharing, &events);
    sort_by_time(&events, sharing->last - sharing->first);
    return events;
}

static void use_room(struct sharing *sharing, uint32_t id, int sign)
{
    const struct run_pod *pod = &sharing->run->pods.at[id];
    const struct shape *updated = map_pointer(&sharing->updated, id);
    pooled_room_use(sharing->claims.room, pod->node, (updated ? updated : pod->shape)->spec->requests->needs,
                    sign);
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
        pooled_room_set_node(sharing->claims.room, change->object->id,
                             change->type == CHANGE_PUT ? change->object : NULL);
    } else if (change->type == CHANGE_RESERVED) {
        pooled_room_use(sharing->claims.room, change->node, change->shape->spec->requests->needs,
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

/* Return how many pods, claims or changes the event stands for. */
static size_t handle(struct sharing *sharing, const struct room_event *event)
{
    struct room_claims *claims = &sharing->claims;
    const struct joint_wait *joint = sharing->joint->waits.at;
    uint32_t subject = event->subject;
    switch (event->type) {
    case SERIES_BEGINS:
        return series_begin_stretch(claims, subject);
    case SERIES_ENDS:
        return series_end_stretch(claims, subject);
    case CLAIM_JOINS:
        claim_join_series(claims, sharing->claim_of[joint[subject].wait], joint[subject].series);
        return 0;
    case CLAIM_LEAVES:
        claim_leave_series(claims, subject);
        return 0;
    case CLAIM_BEGINS:
        claim_begin(claims, subject);
        break;
    case CLAIM_ENDS:
        claim_end(claims, &claims->all.at[subject]);
        break;
    case CLUSTER_CHANGES:
        change_cluster(sharing, &sharing->run->changes.at[subject].change);
        break;
    case POD_TAKES_ROOM:
    case POD_FREES_ROOM:
        move_pod(sharing, subject, event->type == POD_TAKES_ROOM ? 1 : -1);
        break;
    }
    return 1;
}

/* Bring `open` up to date, and let the claims that had room keep it. */
static void renew_open_claims(struct sharing *sharing)
{
    index_vec *open = &sharing->open;
    index_vec *fresh = &sharing->claims.fresh;
    size_t old = open->len;
    size_t kept = 0;
    index_vec_sort(fresh);
    vec_extend(*open, old + fresh->len);
    for (size_t place = open->len; fresh->len;)
        open->at[--place] =
            old && open->at[old - 1] > vec_last(*fresh) ? open->at[--old] : fresh->at[--fresh->len];
    EACH (index, *open) {
        struct claim *claim = &sharing->claims.all.at[*index];
        claim->is_listed = claim->state != CLAIM_CLOSED;
        if (claim->is_listed)
            open->at[kept++] = *index;
        claim->keeps_room = claim->is_listed && claim->lacking == NONE &&
                            pooled_room_keep(sharing->claims.room, claim->class, claim->needs);
    }
    sharing->claims.round_size = open->len = kept;
}

static struct claim *open_claim(const struct sharing *sharing, size_t position)
{
    return &sharing->claims.all.at[sharing->open.at[position]];
}

static uint32_t take_room(struct sharing *sharing, const struct claim *claim)
{
    return claim->keeps_room
               ? NONE
               : pooled_room_take(sharing->claims.room, claim->class, claim->needs, claim->suspect);
}

static void note_exhausted(struct sharing *sharing, const struct claim *claim)
{
    if (claim->lacking != NONE)
        sharing->exhausted =
            (struct exhausted){ claim->class, claim->lacking,
                                pooled_room_left(sharing->claims.room, claim->class, claim->lacking) };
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
    pooled_room_mark(sharing->claims.room);
    for (; end < sharing->open.len && open_claim(sharing, end)->gang == gang; end++)
        if (lacking == NONE && end - first < missing)
            lacking = take_room(sharing, open_claim(sharing, end));
    if (lacking != NONE)
        pooled_room_give_back(sharing->claims.room);
    for (size_t position = first; position < end; position++) {
        struct claim *claim = open_claim(sharing, position);
        claim_judge(&sharing->claims, claim,
                    lacking != NONE || position - first < missing ? lacking : take_room(sharing, claim));
    }
    return end;
}

static void serve_dormant_before(struct sharing *sharing, uint32_t end)
{
    for (struct claim *claim; (claim = dormant_claims_next(&sharing->claims, end));)
        claim_judge(&sharing->claims, claim,
                    pooled_room_take(sharing->claims.room, claim->class, claim->needs, claim->suspect));
}

static void run_round(struct sharing *sharing)
{
    pooled_room_begin_round(sharing->claims.room);
    renew_open_claims(sharing);
    sharing->claims.round_size += dormant_claims_line_up(&sharing->claims);
    sharing->exhausted.class = NONE;
    for (size_t position = 0; position < sharing->open.len;) {
        struct claim *claim = open_claim(sharing, position);
        size_t end = skip_still_short(sharing, position);
        if (end > position) {
            position = end;
            continue;
        }
        serve_dormant_before(sharing, sharing->open.at[position]);
        if (claim->gang != NONE) {
            position = serve_gang(sharing, position);
        } else {
            claim_judge(&sharing->claims, claim, take_room(sharing, claim));
            position++;
        }
        note_exhausted(sharing, claim);
    }
    serve_dormant_before(sharing, NONE);
    sharing->claims.last_round = sharing->claims.now;
}

static void sweep(struct sharing *sharing, const room_events *events)
{
    double usual_gap = (double)(sharing->last - sharing->first) / (double)sharing->single_events;
    double credit = FREE_STEPS;
    for (size_t i = 0; i < events->len; i++) {
        usec gap = i + 1 < events->len ? events->at[i + 1].time - events->at[i].time : 0;
        sharing->claims.now = sharing->first + events->at[i].time;
        size_t count = handle(sharing, &events->at[i]);
        credit += STEPS_PER_EVENT * ((double)count + (double)gap / usual_gap);
        size_t steps_per_claim = 1 + pooled_room_sets(sharing->claims.room) / 8;
        double steps = (double)(sharing->claims.round_size * steps_per_claim);
        if (gap > 0 && steps > 0 && steps <= credit) {
            credit -= steps;
            run_round(sharing);
        }
    }
}

static void release_claims(struct room_claims *claims, size_t series)
{
    for (size_t id = 0; id < series; id++) {
        vec_release(claims->series[id].awake);
        vec_release(claims->series[id].dormant);
    }
    free(claims->series);
    pooled_room_destroy(claims->room);
    vec_release(claims->all);
    vec_release(claims->fresh);
    vec_release(claims->open_series);
    vec_release(claims->next_dormant);
}

void share_free_room(struct run *run, const struct joint_waits *joint)
{
    bool any = false;
    EACH (wait, run->waits)
        any |= cause_claims_room(wait->reason.cause);
    if (!any)
        return;
    struct sharing sharing = {
        .run = run,
        .joint = joint,
        .claims = { .room = pooled_room_create(run),
                    .totals = shortage_totals_open(run),
                    .last_round = INT64_MIN,
                    .series = joint->series.len ? NEW(struct series_claims, joint->series.len) : NULL },
        .claim_of = NEW(uint32_t, run->waits.len),
        .first = NEVER,
        .last = INT64_MIN,
        .placed = NEW(int32_t, run->trace->demand.gangs.len),
    };
    for (size_t id = 0; id < joint->series.len; id++)
        sharing.claims.series[id].stretches = &joint->series.at[id];
    list_claims(&sharing);
    stretches all = list_stretches(&sharing);
    vec_release(run->stretches);
    survey(&sharing, &all);
    room_events events = list_events(&sharing, &all);
    vec_release(all);
    if (sharing.claims.all.len)
        sweep(&sharing, &events);
    shortage_totals_close(sharing.claims.totals);
    release_claims(&sharing.claims, joint->series.len);
    vec_release(events);
    vec_release(sharing.open);
    map_release(&sharing.updated);
    map_release(&sharing.holding);
    free(sharing.claim_of);
    free(sharing.placed);
}
