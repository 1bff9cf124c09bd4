/* rebuild_removals.c - finds when and why pods were deleted
 *
 * Metrics seldom catch a pod while it terminates.  Most deleted pods are just missing from the next scrape,
 * so the cause comes from what else changed between the two scrapes. */
#include "base/hash.h"
#include "input/prometheus/rebuild_internal.h"

#define USUAL_GRACE_PERIOD (30 * SECOND)
#define AUTOSCALERS_TAINTS "ToBeDeletedByClusterAutoscaler karpenter.sh/disrupted karpenter.sh/disruption"

/* A deletion, which the scrape `seen` is the first to show. */
struct deletion {
    struct rebuilt *pod;
    usec seen;
    usec round_end; /* other shards have shown that instant by then */
    usec latest;    /* the next pod of its name was created after this */
    usec earliest;  /* the pod was still undisturbed then */
    usec stated;    /* when it was asked for, if the pod showed that; else NEVER */
};

static uint64_t change_key(const struct rebuilt *object, usec seen)
{
    return hash_mix((uintptr_t)object, (uint64_t)seen);
}

static size_t count_taints(const struct rebuild *rebuild, const struct rebuilt *node, usec seen,
                           const char *keys)
{
    size_t count = 0;
    series_list taints = series_of(node->lifetime, FAMILY_TAINT);
    EACH (taint, taints)
        count += span_at(node->lifetime, taint, seen) &&
                 (!keys || is_one_of(label_text(&rebuild->lifetimes, taint, 0), keys));
    return count;
}

bool is_cordoned(const struct rebuild *rebuild, const struct rebuilt *node, usec seen)
{
    return value_at_time(node->lifetime, FAMILY_CORDONED, seen, 0) > 0 ||
           count_taints(rebuild, node, seen, AUTOSCALERS_TAINTS);
}

static bool belongs_to_node(const struct rebuilt *pod)
{
    return is_one_of(pod->owner_kind, "DaemonSet Node");
}

/* No pod is bound to a node after it is closed, or before it is opened. */
static usec time_of_node_change(const struct rebuild *rebuild, const struct rebuilt *node, usec seen,
                                usec time)
{
    size_t obstacles = count_taints(rebuild, node, seen, NULL) + is_cordoned(rebuild, node, seen);
    size_t earlier = count_taints(rebuild, node, seen - 1, NULL) + is_cordoned(rebuild, node, seen - 1);
    size_t first = pods_up_to(node, scrape_before(&rebuild->lifetimes, seen) - SECOND);
    for (size_t i = first; i < node->pods.len && node->pods.at[i]->bound <= seen && obstacles != earlier; i++)
        if (!belongs_to_node(node->pods.at[i]))
            time = obstacles > earlier ? MAX(time, node->pods.at[i]->bound)
                                       : MIN(time, node->pods.at[i]->bound - 1);
    return time;
}

/* A workload that is scaled up or resumed creates its pods at once. */
static usec time_of_growth(const struct rebuild *rebuild, const struct rebuilt *workload, usec seen,
                           usec time)
{
    const struct lifetime *lifetime = workload->lifetime;
    double added = value_at_time(lifetime, FAMILY_REPLICAS, seen, 0) -
                   value_at_time(lifetime, FAMILY_REPLICAS, seen - 1, 0);
    if (value_at_time(lifetime, FAMILY_PAUSED, seen, 0) < value_at_time(lifetime, FAMILY_PAUSED, seen - 1, 0))
        added = value_at_time(lifetime, FAMILY_REPLICAS, seen, 1);
    size_t first = pods_up_to(workload, earliest_before(rebuild, seen));
    for (size_t i = pods_up_to(workload, seen); i-- > first && added > 0;) {
        if (llabs(workload->pods.at[i]->lifetime->first_seen - seen) >=
            nearly_an_interval(&rebuild->lifetimes))
            continue;
        time = workload->pods.at[i]->created;
        added--;
    }
    return time;
}

usec time_of_change(const struct rebuild *rebuild, const struct rebuilt *object, usec seen)
{
    usec time = midway_before(rebuild, seen);
    usec effect = map_get(&rebuild->first_effects, change_key(object, seen));
    time = object->lifetime->kind == KIND_NODE ? time_of_node_change(rebuild, object, seen, time)
                                               : time_of_growth(rebuild, object, seen, time);
    return effect ? MIN(effect, time) : time;
}

/* The first scrape of the deletion's round that shows such a change to the object, or NEVER.  Another scraper
 * or shard may show it a little before or after the deletion. */
static usec seen_in_round(const struct rebuild *rebuild, const struct deletion *deletion,
                          const struct rebuilt *object,
                          bool (*changes)(const struct rebuild *, const struct rebuilt *, usec))
{
    const struct lifetimes *lifetimes = &rebuild->lifetimes;
    for (usec seen = round_before(rebuild, deletion->seen);
         (seen = scrape_after(lifetimes, seen)) <= deletion->round_end;)
        if (changes(rebuild, object, seen))
            return seen;
    return NEVER;
}

/* The pod goes when its cause happened, unless the pod shows an earlier time, which then dates the cause. */
static enum removal caused_by(struct rebuild *rebuild, const struct deletion *deletion,
                              const struct rebuilt *cause, usec seen, enum removal removal)
{
    usec time = time_of_change(rebuild, cause, seen);
    struct rebuilt *pod = deletion->pod;
    usec guess = MAX(time, pod->lifetime->last_seen - rebuild->lifetimes.lag);
    pod->deleted = deletion->stated != NEVER ? deletion->stated : MIN(guess, deletion->latest);
    map_set(&rebuild->first_effects, change_key(cause, seen), MIN(time, pod->deleted));
    return removal;
}

static bool shrinks(const struct rebuild *rebuild, const struct rebuilt *workload, usec seen)
{
    const struct lifetime *lifetime = workload->lifetime;
    (void)rebuild;
    return value_at_time(lifetime, FAMILY_REPLICAS, seen, 0) <
               value_at_time(lifetime, FAMILY_REPLICAS, seen - 1, 0) ||
           (lifetime->kind == KIND_JOB && (value_at_time(lifetime, FAMILY_PAUSED, seen, 0) > 0 ||
                                           series_at(lifetime, FAMILY_JOB_FAILED, seen)));
}

static bool becomes_cordoned(const struct rebuild *rebuild, const struct rebuilt *node, usec seen)
{
    return is_cordoned(rebuild, node, seen) && !is_cordoned(rebuild, node, seen - 1);
}

static bool is_outdated(const struct rebuilt *pod, const struct deletion *deletion)
{
    const struct template_change *template = template_at(pod->top, deletion->round_end);
    if (!template || pod->top->lifetime->kind == KIND_CRON_JOB)
        return false;
    if (pod->top->lifetime->kind == KIND_DEPLOYMENT)
        return !same(template->name, pod->owner_name);
    return template != pod->top->templates.at && pod->created < template->time;
}

/* A StatefulSet that is scaled down removes one pod at a time. */
static bool is_surplus_ordinal(const struct rebuilt *pod, usec seen)
{
    const struct lifetime *set = pod->owner->lifetime;
    const char *dash = strrchr(pod->lifetime->name, '-');
    int64_t ordinal;
    return set->kind == KIND_STATEFUL_SET && dash && parse_integer(dash + 1, &ordinal) &&
           (double)ordinal >= value_at_time(set, FAMILY_FIRST_ORDINAL, seen, 0) +
                                  value_at_time(set, FAMILY_REPLICAS, seen, INT32_MAX);
}

static enum removal removal_by_owner(struct rebuild *rebuild, const struct deletion *deletion)
{
    struct rebuilt *pod = deletion->pod;
    if (!pod->owner)
        return REMOVAL_NONE;
    const struct rebuilt *workload = pod->top->lifetime->kind == KIND_DEPLOYMENT ? pod->top : pod->owner;
    if (workload->lifetime->found_gone <= deletion->round_end) {
        pod->deleted = deletion->stated == NEVER ? MIN(pod->deleted, workload->gone) : pod->deleted;
        return REMOVAL_CONTROLLER;
    }
    usec shrunk = seen_in_round(rebuild, deletion, workload, shrinks);
    if (shrunk != NEVER)
        return caused_by(rebuild, deletion, workload, shrunk, REMOVAL_CONTROLLER);
    if (is_outdated(pod, deletion)) {
        pod->deleted = MAX(pod->deleted, template_at(pod->top, deletion->round_end)->time);
        return REMOVAL_CONTROLLER;
    }
    return seen_in_round(rebuild, deletion, pod->owner, shrinks) != NEVER ||
                   is_surplus_ordinal(pod, deletion->round_end)
               ? REMOVAL_CONTROLLER
               : REMOVAL_NONE;
}

static enum removal removal_by_node(struct rebuild *rebuild, const struct deletion *deletion)
{
    struct rebuilt *pod = deletion->pod;
    const struct rebuilt *node = pod->node;
    if (!node)
        return REMOVAL_NONE;
    bool is_gone = node->lifetime->found_gone <= deletion->seen + rebuild->lifetimes.interval;
    if (belongs_to_node(pod))
        return is_gone ? REMOVAL_CONTROLLER : REMOVAL_NONE;
    usec cordoned = seen_in_round(rebuild, deletion, node, becomes_cordoned);
    if (cordoned != NEVER)
        return caused_by(rebuild, deletion, node, cordoned, REMOVAL_DRAIN);
    if (is_cordoned(rebuild, node, deletion->seen))
        return REMOVAL_DRAIN;
    if (node->lifetime->found_gone <= deletion->round_end ||
        count_taints(rebuild, node, deletion->seen,
                     "node.kubernetes.io/unreachable node.kubernetes.io/not-ready"))
        return REMOVAL_NODE_LOST;
    return REMOVAL_NONE;
}

static json_int_t priority_of(const struct rebuild *rebuild, const struct rebuilt *pod)
{
    return starts_with(pod->priority_class, "system-")
               ? INT32_MAX
               : json_integer_value(json_object_get(rebuild->priorities, pod->priority_class));
}

/* Metrics name a pod's PriorityClass, but do not give its value.  Make the values agree with a preemption, or
 * return false if earlier ones speak against it. */
static bool outranks(struct rebuild *rebuild, const struct rebuilt *pod, const struct rebuilt *victim)
{
    json_int_t high = priority_of(rebuild, pod);
    json_int_t low = priority_of(rebuild, victim);
    if (high != low || high == INT32_MAX || same(pod->priority_class, victim->priority_class))
        return high > low;
    if (*pod->priority_class)
        json_object_set_new(rebuild->priorities, pod->priority_class, json_integer(low + 1));
    else
        json_object_set_new(rebuild->priorities, victim->priority_class, json_integer(high - 1));
    return true;
}

/* A pod of another class that took the victim's place as it went. */
static enum removal removal_by_preemption(struct rebuild *rebuild, const struct deletion *deletion)
{
    struct rebuilt *victim = deletion->pod;
    const struct rebuilt *node = victim->node;
    usec latest =
        MIN(victim->lifetime->found_gone, rebuild->lifetimes.end) + MIN(rebuild->lifetimes.interval, MINUTE);
    size_t first = node ? pods_up_to(node, MAX(victim->bound - 1, deletion->earliest)) : 0;
    for (size_t i = first; node && i < node->pods.len && node->pods.at[i]->bound <= latest; i++) {
        const struct rebuilt *pod = node->pods.at[i];
        if (pod->created > deletion->seen || pod->lifetime->last_seen < deletion->seen ||
            !outranks(rebuild, pod, victim))
            continue;
        if (deletion->stated == NEVER)
            victim->deleted = MIN(pod->bound, MAX(pod->created, deletion->earliest));
        victim->gone = victim->gone == NEVER ? NEVER : MAX(victim->deleted, pod->bound);
        return REMOVAL_PREEMPTION;
    }
    return REMOVAL_NONE;
}

static enum removal stated_removal(const struct rebuild *rebuild, const struct rebuilt *pod)
{
    const struct lifetimes *lifetimes = &rebuild->lifetimes;
    if (first_seen_with(lifetimes, pod->lifetime, FAMILY_REASON, "PreemptionByScheduler") != NEVER)
        return REMOVAL_PREEMPTION;
    if (first_seen_with(lifetimes, pod->lifetime, FAMILY_REASON,
                        "NodeLost DeletionByTaintManager DeletionByPodGC") != NEVER)
        return REMOVAL_NODE_LOST;
    return first_seen_with(lifetimes, pod->lifetime, FAMILY_REASON, "EvictionByEvictionAPI") != NEVER
               ? REMOVAL_EVICTION
               : REMOVAL_NONE;
}

/* A drain removes finished pods too.  If one node was being drained, a pod that went unseen ran there. */
static bool place_on_drained_node(const struct rebuild *rebuild, const struct deletion *deletion)
{
    struct rebuilt *pod = deletion->pod;
    const struct rebuilt *drained = NULL;
    EACH (node, rebuild->nodes) {
        if (!is_cordoned(rebuild, *node, deletion->round_end) ||
            is_cordoned(rebuild, *node, deletion->earliest))
            continue;
        if (drained)
            return false;
        drained = *node;
    }
    if (!drained)
        return false;
    pod->node_name = drained->lifetime->name;
    pod->bound = pod->started =
        MAX(pod->created, pod->lifetime->last_seen - rebuild->lifetimes.lag + MILLISECOND);
    return true;
}

/* A pod may finish and be removed between two scrapes. */
static bool has_finished_unseen(const struct rebuild *rebuild, struct map *uncounted,
                                const struct deletion *deletion)
{
    const struct rebuilt *pod = deletion->pod;
    const struct rebuilt *job = pod->owner;
    if (!job || job->lifetime->kind != KIND_JOB || deletion->stated != NEVER)
        return false;
    if (job->lifetime->found_gone <= deletion->round_end)
        return pod->started != NEVER && !series_of(job->lifetime, FAMILY_JOB_FAILED).len;
    return value_at_time(job->lifetime, FAMILY_SUCCEEDED_PODS, deletion->round_end, 0) >
               value_at_time(job->lifetime, FAMILY_SUCCEEDED_PODS, pod->lifetime->last_seen - 1, 0) &&
           map_get(uncounted, (uintptr_t)job) > 0 &&
           (pod->bound != NEVER || place_on_drained_node(rebuild, deletion));
}

/* By Job: how many more pods have succeeded than were seen to. */
static struct map count_unseen_successes(const struct rebuild *rebuild)
{
    struct map counts = { 0 };
    EACH_OF_KIND(job, rebuild, KIND_JOB)
    {
        int64_t count =
            (int64_t)value_at_time(job->lifetime, FAMILY_SUCCEEDED_PODS, job->lifetime->last_seen, 0);
        if (is_there_at_start(rebuild, job))
            count -= (int64_t)value_at_time(job->lifetime, FAMILY_SUCCEEDED_PODS, 0, 0);
        EACH (pod, job->pods)
            count -= (*pod)->final_phase == PHASE_SUCCEEDED && (*pod)->ended >= rebuild->lifetimes.start;
        map_set(&counts, (uintptr_t)job, count);
    }
    return counts;
}

/* A pod's deletionTimestamp is the end of its grace period, and metrics do not give that period. */
static struct deletion find_deletion(const struct rebuild *rebuild, struct rebuilt *pod)
{
    const struct lifetime *lifetime = pod->lifetime;
    usec seen = first_seen_with(&rebuild->lifetimes, lifetime, FAMILY_DELETION_DEADLINE, NULL);
    usec deadline = earliest_stated(lifetime, FAMILY_DELETION_DEADLINE);
    struct deletion deletion = { pod, MIN(seen, lifetime->found_gone), .latest = NEVER, .stated = NEVER };
    if (deletion.seen == NEVER)
        return deletion;
    deletion.earliest = earliest_before(rebuild, deletion.seen);
    deletion.round_end = deletion.seen + nearly_an_interval(&rebuild->lifetimes) - 1;
    if (pod < &vec_last(rebuild->objects) && have_one_name(lifetime, pod[1].lifetime))
        deletion.latest = pod[1].created - MILLISECOND;
    if (deadline == NEVER)
        return deletion;
    usec asked = deadline <= seen ? deadline : deadline - USUAL_GRACE_PERIOD;
    bool fits = asked <= seen && (asked >= deletion.earliest || seen == rebuild->lifetimes.start);
    deletion.stated = MAX(pod->created, fits ? asked : midway_before(rebuild, seen));
    return deletion;
}

static bool was_pending_in_job(const struct deletion *deletion)
{
    const struct rebuilt *pod = deletion->pod;
    return pod->bound == NEVER && deletion->stated == NEVER && pod->owner &&
           pod->owner->lifetime->kind == KIND_JOB;
}

static enum removal find_cause(struct rebuild *rebuild, const struct deletion *deletion)
{
    enum removal stated = stated_removal(rebuild, deletion->pod);
    enum removal removal = stated ? REMOVAL_NONE : removal_by_owner(rebuild, deletion);
    if (!removal && (!stated || stated == REMOVAL_EVICTION))
        removal = removal_by_node(rebuild, deletion);
    if (!removal && (!stated || stated == REMOVAL_PREEMPTION))
        removal = removal_by_preemption(rebuild, deletion);
    if (!removal && !stated && was_pending_in_job(deletion)) {
        rebuild_note(rebuild, NOTE_GUESS, deletion->pod,
                     "pods of Jobs were Pending at one scrape and gone at the next; they may have run, so a "
                     "replay runs them like the Job's other pods");
        return REMOVAL_CONTROLLER;
    }
    if (!removal && !stated && *deletion->pod->owner_kind)
        rebuild_note(
            rebuild, NOTE_GUESS, deletion->pod,
            "pods went for a reason that metrics do not show, so a replay deletes them at the same time; "
            "an audit log shows who removed a pod");
    else if (!stated && removal_is_eviction(removal))
        rebuild_note(
            rebuild, NOTE_GUESS, deletion->pod,
            "pods count as evicted, as they went when their node was cordoned or lost, or when a pod of "
            "another PriorityClass took their place");
    return removal ? removal : stated ? stated : REMOVAL_USER;
}

static void find_removal(struct rebuild *rebuild, struct map *unseen_successes,
                         const struct deletion *deletion)
{
    struct rebuilt *pod = deletion->pod;
    usec last_event = pod->created;
    const usec events[] = { pod->bound, pod->started, pod->ready };
    for (size_t i = 0; i < ARRAY_LEN(events); i++)
        last_event = events[i] == NEVER ? last_event : MAX(last_event, events[i]);
    if (pod->ended != NEVER && pod->ended <= deletion->stated && !stated_removal(rebuild, pod))
        return;
    if (has_finished_unseen(rebuild, unseen_successes, deletion)) {
        map_add(unseen_successes, (uintptr_t)pod->owner, -1);
        pod->started = MIN(pod->started, MAX(last_event, pod->bound));
        pod->ended = MAX(MAX(last_event, pod->started),
                         MIN(pod->gone, latest_stated(pod->owner->lifetime, FAMILY_COMPLETED)));
        pod->final_phase = PHASE_SUCCEEDED;
        rebuild_note(
            rebuild, NOTE_GUESS, pod,
            "pods of Jobs were cleaned up between two scrapes, so podsim assumes that they succeeded midway");
        return;
    }

    pod->deleted = deletion->stated != NEVER ? deletion->stated : MIN(pod->gone, pod->ended);
    pod->removal = find_cause(rebuild, deletion);
    pod->deleted = MAX(last_event, MIN(pod->deleted, deletion->latest));
    if (deletion->stated == NEVER && pod->removal != REMOVAL_PREEMPTION)
        pod->gone = pod->deleted;
    pod->gone = MAX(pod->deleted, MIN(pod->gone, pod->ended));
    pod->ended = NEVER;
}

void rebuild_removals(struct rebuild *rebuild)
{
    struct map unseen_successes = count_unseen_successes(rebuild);
    /* The deletions that state their time come first, because they date the causes of others. */
    for (int stated = 1; stated >= 0; stated--) {
        EACH_OF_KIND(pod, rebuild, KIND_POD)
        {
            struct deletion deletion = find_deletion(rebuild, pod);
            if (deletion.seen != NEVER && (deletion.stated != NEVER) == stated)
                find_removal(rebuild, &unseen_successes, &deletion);
        }
    }
    EACH_OF_KIND(job, rebuild, KIND_JOB)
    if (map_get(&unseen_successes, (uintptr_t)job) > 0 && job->templates.len)
        rebuild_note(
            rebuild, NOTE_GUESS, job,
            "Jobs count pods that no scrape saw, so `-p recorded` lacks those, and a replay takes them "
            "to be like the others");
    map_release(&unseen_successes);
}
