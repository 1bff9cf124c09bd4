#include "policy/kube/scheduler/repeats.h"

#include "policy/kube/framework/room_refusals.h"
#include "policy/kube/scheduler/accounting.h"

enum {
    MOST_LISTS = 8,
    /* Sorting the nodes by their room does not pay for a few pods in a large cluster. */
    MOST_NODES_PER_POD = 16,
};

/* What changes about a pod while it is in a list. */
struct entry {
    uint32_t slot; /* in the queue; NONE once the pod has returned there */
    uint32_t attempts;
    uint32_t class; /* see room_refusals.h */
    enum cause cause;
    const char *detail;
    uint64_t digest, seen_revision;
    usec failed_at;
    struct delay_clock woken;
};

/* A ring of pods, in the order of their last failures.  Positions only grow, and wrap around.  The pods from
 * `first` to `unschedulable` have been woken. */
struct list {
    struct entry *ring;
    uint32_t size; /* 0 or a power of two */
    uint32_t first, unschedulable, end;
    int32_t rank;
    uint64_t retry_events;  /* at least those of every pod */
    usec backing_off_until; /* in older releases: the latest end of a woken pod's back-off */
};

struct repeats {
    struct kube_scheduler *scheduler;
    struct queue *queue;
    struct room_refusals *refusals; /* NULL if no pod may join a list */
    usec cycle, backoff;
    bool pops_from_backoff;
    VEC(struct list) lists;
    index_vec positions; /* by slot */
    size_t pod_count;
};

struct repeats *repeats_create(struct kube_scheduler *scheduler, bool enabled)
{
    struct repeats *repeats = NEW(struct repeats, 1);
    *repeats = (struct repeats){ .scheduler = scheduler,
                                 .queue = &scheduler->queue,
                                 .cycle = setting_duration(&scheduler->run->settings, SET_CYCLE),
                                 .backoff = scheduler->config->longest_backoff,
                                 .pops_from_backoff = scheduler_has(scheduler, FEATURE_POP_FROM_BACKOFF) };
    if (enabled && repeats->cycle > 0 && repeats->backoff > 0 && !scheduler->config->tiers)
        repeats->refusals = room_refusals_create(scheduler->framework);
    return repeats;
}

void repeats_destroy(struct repeats *repeats)
{
    EACH (list, repeats->lists)
        free(list->ring);
    vec_release(repeats->lists);
    vec_release(repeats->positions);
    room_refusals_destroy(repeats->refusals);
    free(repeats);
}

void repeats_observe(struct repeats *repeats, const struct change *change)
{
    if (repeats->pod_count)
        room_refusals_observe(repeats->refusals, change);
}

static inline struct entry *entry_at(const struct list *list, uint32_t position)
{
    return &list->ring[position & (list->size - 1)];
}

/* The first pod from *position up to `end`, to which *position is moved; or NULL. */
static inline struct entry *first_from(const struct list *list, uint32_t *position, uint32_t end)
{
    for (; *position != end; ++*position)
        if (entry_at(list, *position)->slot != NONE)
            return entry_at(list, *position);
    return NULL;
}

static inline struct entry *first_woken(struct list *list)
{
    return first_from(list, &list->first, list->unschedulable);
}

static inline struct entry *first_unschedulable(struct list *list)
{
    return first_from(list, &list->unschedulable, list->end);
}

/* The rank's list, or one that is empty; NULL if there are too many. */
static struct list *list_for(struct repeats *repeats, int32_t rank)
{
    EACH (list, repeats->lists)
        if (list->rank == rank)
            return list;
    if (repeats->lists.len < MOST_LISTS)
        vec_push(repeats->lists, (struct list){ 0 });
    EACH (list, repeats->lists)
        if (!first_unschedulable(list) && !first_woken(list))
            return list;
    return NULL;
}

static void grow(struct list *list)
{
    struct list old = *list;
    list->size = MAX(16, 2 * old.size);
    list->ring = NEW(struct entry, list->size);
    for (uint32_t position = old.first; position != old.end; position++)
        *entry_at(list, position) = *entry_at(&old, position);
    free(old.ring);
}

void repeats_offer(struct repeats *repeats, struct queued_pod *queued)
{
    struct kube_scheduler *scheduler = repeats->scheduler;
    struct queue *queue = repeats->queue;
    size_t waiting = queue->queued + queue->unschedulable_pods.len + repeats->pod_count;
    if (!repeats->refusals || waiting * MOST_NODES_PER_POD < scheduler->view->node_count ||
        queued->subqueue != SUBQUEUE_UNSCHEDULABLE || queued->held_until > engine_now(scheduler->engine) ||
        queue_backoff_duration(queue, queued) != repeats->backoff)
        return;
    uint32_t class = room_refusals_classify(repeats->refusals, &scheduler->preemption);
    uint64_t digest = class == NONE ? 0 : room_refusals_foresee(repeats->refusals, class)->digest;
    struct list *list = digest ? list_for(repeats, queued->rank) : NULL;
    if (!list)
        return;
    if (list->end - list->first == list->size)
        grow(list);
    uint32_t slot = (uint32_t)(queued - queue->queued_pods.at);
    vec_extend(repeats->positions, queue->queued_pods.len);
    repeats->positions.at[slot] = list->end;
    *entry_at(list, list->end++) = (struct entry){ .slot = slot,
                                                   .class = class,
                                                   .cause = queued->reason.cause,
                                                   .detail = queued->reason.detail,
                                                   .digest = digest,
                                                   .seen_revision = scheduler->view->revision,
                                                   .failed_at = queued->timestamp };
    list->rank = queued->rank;
    list->retry_events |= queued->retry_events;
    repeats->pod_count++;
    queue_move(queue, queued, SUBQUEUE_REPEATING);
}

static struct reason reason_of(const struct repeats *repeats, const struct entry *entry)
{
    return (struct reason){ entry->cause, entry->detail, entry->failed_at - repeats->cycle };
}

static void return_to_queue(struct repeats *repeats, const struct list *list, uint32_t position)
{
    struct entry *entry = entry_at(list, position);
    struct queued_pod *queued = &repeats->queue->queued_pods.at[entry->slot];
    repeats->scheduler->run->pods.at[queued->pod].attempts += entry->attempts;
    queued->attempts += entry->attempts;
    queued->rejections += entry->attempts;
    queued->timestamp = entry->failed_at;
    queued->seen_revision = entry->seen_revision;
    queued->reason = reason_of(repeats, entry);
    if (position - list->first < list->unschedulable - list->first) {
        queued->queued_at = entry->woken;
        queue_wake(repeats->queue, queued, entry->woken.time);
    } else {
        queue_move(repeats->queue, queued, SUBQUEUE_UNSCHEDULABLE);
    }
    entry->slot = NONE;
    repeats->pod_count--;
}

void repeats_return(struct repeats *repeats, struct queued_pod *queued)
{
    if (queued->subqueue == SUBQUEUE_REPEATING)
        return_to_queue(repeats, list_for(repeats, queued->rank),
                        repeats->positions.at[queued - repeats->queue->queued_pods.at]);
}

static bool may_help(const struct repeats *repeats, const struct entry *entry,
                     const struct cluster_event *event)
{
    const struct queued_pod *queued = &repeats->queue->queued_pods.at[entry->slot];
    return framework_queueing_hint(repeats->scheduler->framework, queued->pod, queued->profile,
                                   queued->rejectors, event);
}

void repeats_return_unschedulable(struct repeats *repeats, usec failed_by, const struct cluster_event *event)
{
    EACH (list, repeats->lists) {
        if (event && !(list->retry_events & BIT(event->type)))
            continue;
        for (uint32_t position = list->unschedulable; position != list->end; position++) {
            const struct entry *entry = entry_at(list, position);
            if (entry->failed_at > failed_by)
                break;
            if (entry->slot != NONE && (!event || may_help(repeats, entry, event)))
                return_to_queue(repeats, list, position);
        }
    }
}

/* When a woken pod becomes active.  In older releases, a pod that is woken after its back-off does not wait
 * for the next whole second. */
static inline usec active_from(const struct repeats *repeats, const struct entry *entry)
{
    usec end = entry->failed_at + repeats->backoff;
    return !repeats->pops_from_backoff && entry->woken.time >= end ? 0
                                                                   : queue_second_after(repeats->queue, end);
}

/* A pod that would overtake an earlier one returns to the queue. */
static void keep_order(struct repeats *repeats, struct list *list, uint32_t position)
{
    const struct entry *entry = entry_at(list, position);
    if (active_from(repeats, entry))
        list->backing_off_until = active_from(repeats, entry);
    else if (entry->woken.time < list->backing_off_until)
        return_to_queue(repeats, list, position);
}

void repeats_wake(struct repeats *repeats, int32_t highest_priority, usec failed_by)
{
    struct delay_clock now = delay_clock_now(repeats->scheduler);
    EACH (list, repeats->lists) {
        struct entry *entry;
        while (list->rank <= highest_priority && (entry = first_unschedulable(list)) &&
               entry->failed_at <= failed_by) {
            entry->woken = now;
            list->unschedulable++;
            if (!repeats->pops_from_backoff)
                keep_order(repeats, list, list->unschedulable - 1);
        }
    }
}

uint64_t repeats_oldest_revision(struct repeats *repeats)
{
    uint64_t oldest = UINT64_MAX;
    EACH (list, repeats->lists) {
        const struct entry *entry = first_unschedulable(list);
        oldest = MIN(oldest, entry ? entry->seen_revision : UINT64_MAX);
    }
    return oldest;
}

usec repeats_ready_at(struct repeats *repeats, usec now)
{
    usec ready = NEVER;
    EACH (list, repeats->lists) {
        const struct entry *entry = first_woken(list);
        if (entry)
            ready = MIN(ready, repeats->pops_from_backoff ? now : active_from(repeats, entry));
    }
    return MAX(now, ready);
}

/* The place that a woken pod would have in the queue now: see queue_first. */
static struct heap_entry place_of(const struct repeats *repeats, const struct list *list,
                                  const struct entry *entry, usec now)
{
    usec active = active_from(repeats, entry);
    return (struct heap_entry){ active > now ? active : 0, -(int64_t)list->rank, entry->failed_at,
                                repeats->queue->queued_pods.at[entry->slot].pod, 0 };
}

/* The list with the next pod, and the first pod outside it, which stays the first before `until`. */
struct lead {
    struct list *list; /* NULL if the next pod is in the queue, or if there is none */
    struct heap_entry rival;
    usec until;
};

static struct lead find_lead(struct repeats *repeats, usec now)
{
    struct lead lead = { 0 };
    struct heap_entry best = lead.rival = queue_first(repeats->queue, now, &lead.until);
    EACH (list, repeats->lists) {
        const struct entry *entry = first_woken(list);
        if (!entry)
            continue;
        struct heap_entry place = place_of(repeats, list, entry, now);
        lead.until = MIN(lead.until, place.first ? place.first : NEVER);
        if (heap_before(&place, &best)) {
            lead.list = list;
            lead.rival = best;
            best = place;
        } else if (heap_before(&place, &lead.rival)) {
            lead.rival = place;
        }
    }
    return lead;
}

/* False at a tie, which only the pods' ids can settle. */
static inline bool stays_ahead(const struct repeats *repeats, const struct lead *lead,
                               const struct entry *entry, usec now)
{
    usec active = active_from(repeats, entry);
    struct heap_entry place = { active > now ? active : 0, -(int64_t)lead->list->rank, entry->failed_at, NONE,
                                0 };
    return now < lead->until && heap_before(&place, &lead->rival);
}

/* Retry the list's first pod, and those after it while they stay ahead.  *now is moved to the next turn.
 * Return false if that turn's pod needs a real attempt. */
static bool repeat_refusals(struct repeats *repeats, const struct lead *lead, usec *now)
{
    struct list *list = lead->list;
    uint64_t revision = repeats->scheduler->view->revision;
    struct entry *entry = first_woken(list);
    do {
        const struct room_refusal *refusal = room_refusals_foresee(repeats->refusals, entry->class);
        if (refusal->digest != entry->digest)
            return false;
        struct entry *again = entry_at(list, list->end);
        *again = *entry;
        if (refusal->reason.cause != CAUSES && !reasons_equal(refusal->reason, reason_of(repeats, again))) {
            run_charge(repeats->scheduler->run, repeats->queue->queued_pods.at[again->slot].pod,
                       reason_of(repeats, again), *now);
            again->cause = refusal->reason.cause;
            again->detail = refusal->reason.detail;
        }
        again->attempts++;
        again->seen_revision = revision;
        again->failed_at = *now += repeats->cycle;
        repeats->positions.at[again->slot] = list->end++;
        list->first++;
        entry = first_woken(list);
    } while (entry && stays_ahead(repeats, lead, entry, *now));
    return true;
}

/* The first instant at which anything but a turn of the loop may happen. */
static usec next_interruption(struct kube_scheduler *scheduler, usec flush)
{
    usec outage = engine_now(scheduler->engine) < scheduler->outage_from ? scheduler->outage_from : NEVER;
    usec event = engine_quiet_until(scheduler->engine, &scheduler->base.controller);
    return MIN(MIN(outage, flush), event);
}

bool repeats_take_turns(struct repeats *repeats, usec flush)
{
    struct kube_scheduler *scheduler = repeats->scheduler;
    usec start = engine_now(scheduler->engine);
    struct lead lead = repeats->pod_count ? find_lead(repeats, start) : (struct lead){ 0 };
    if (!lead.list)
        return false;
    const struct list *first_list = lead.list;
    usec until = next_interruption(scheduler, flush);
    usec now = start;
    while (lead.list && now < until) {
        lead.until = MIN(lead.until, until);
        if (!repeat_refusals(repeats, &lead, &now))
            break;
        if (now < until)
            lead = find_lead(repeats, now);
    }
    if (now == start) {
        return_to_queue(repeats, first_list, first_list->first);
        return false;
    }
    framework_snapshot(scheduler->framework);
    scheduler->busy_until = now;
    return true;
}
