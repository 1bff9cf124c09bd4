/* lagged_view.c - the states of the cluster that a scheduler could have seen when it made a decision
 *
 * A scheduler's view lags behind the cluster, so the latest changes by other clients are undone one by one.
 * A scheduler also binds asynchronously, so decisions that are logged close together may have been made in
 * either order.  Each of the nearest few is therefore tried both as made and as not yet made.  When requests
 * wait for the client's rate limiter, a decision can be as old as that wait. */
#include "analysis/verify/verifier.h"

/* A write may have taken effect at any time until its request was answered. */
#define SLOWEST_REQUEST (10 * SECOND)

enum {
    MOST_CONCURRENT = 6,
    EACH_OF_THE_LATEST = 32, /* after this many undone changes, states are tried at growing intervals */
};

/* A deleted pod is only unbound in this view, so that its deletion can be undone. */
static struct change reversible(struct change change)
{
    change.type = change.type == CHANGE_POD_GONE ? CHANGE_POD_UNBOUND : change.type;
    return change;
}

static struct change inverse_of(const struct cluster *cluster, struct change change)
{
    const struct change none = { .type = CHANGE_POD_CREATED };
    if (change_is_object(&change)) {
        const struct object *before = cluster->objects[change.object->kind][change.object->id];
        return (struct change){ .type = before ? CHANGE_PUT : CHANGE_DROP,
                                .object = before ? before : change.object };
    }
    if (change.type == CHANGE_ALLOWANCE)
        return (struct change){ .type = CHANGE_ALLOWANCE,
                                .id = change.id,
                                .value = cluster->allowance[change.id] };
    if (!change_alters_pod(&change) || change.id >= cluster->pods.len)
        return none;
    const struct pod *pod = cluster_pod(cluster, change.id);
    if (change.type == CHANGE_POD_STOPPING)
        return pod->terminating || pod->node == NONE ? none
                                                     : (struct change){ .type = CHANGE_POD_FOUND,
                                                                        .id = change.id,
                                                                        .node = pod->node,
                                                                        .gpu = pod->gpu,
                                                                        .shape = pod->shape,
                                                                        .identity = pod->identity };
    if (change.type == CHANGE_POD_STARTED || change.type == CHANGE_POD_UPDATED)
        return (struct change){
            .type = change.type, .id = change.id, .shape = pod->shape, .value = pod->started
        };
    if (change.type == CHANGE_POD_BOUND)
        return (struct change){ .type = CHANGE_POD_UNBOUND, .id = change.id, .node = pod->nominated };
    if (pod->node != NONE)
        return (
            struct change){ .type = CHANGE_POD_BOUND, .id = change.id, .node = pod->node, .gpu = pod->gpu };
    bool stays = pod->nominated == (change.type == CHANGE_POD_NOMINATED ? change.node : NONE);
    return stays ? none
                 : (struct change){ .type = CHANGE_POD_NOMINATED, .id = change.id, .node = pod->nominated };
}

static void apply(struct lagged_view *lagged_view, struct change change)
{
    rebuilt_cluster_apply(&lagged_view->rebuilt, &change);
}

/* Undoing a binding restores the pod's nomination.  To undo the start of a pod's termination, the pod is
 * removed and created again. */
static void take_back(struct lagged_view *lagged_view, struct change inverse)
{
    usec started = inverse.type == CHANGE_POD_FOUND
                       ? cluster_pod(lagged_view->rebuilt.cluster, inverse.id)->started
                       : NEVER;
    if (inverse.type == CHANGE_POD_FOUND)
        apply(lagged_view, (struct change){ .type = CHANGE_POD_GONE, .id = inverse.id });
    apply(lagged_view, inverse);
    if (started != NEVER)
        apply(lagged_view, (struct change){ .type = CHANGE_POD_STARTED, .id = inverse.id, .value = started });
    if (inverse.type == CHANGE_POD_UNBOUND)
        apply(lagged_view,
              (struct change){ .type = CHANGE_POD_NOMINATED, .id = inverse.id, .node = inverse.node });
}

void lagged_view_follow(struct lagged_view *lagged_view, const struct timeline_entry *entry)
{
    vec_push(lagged_view->inverses, inverse_of(lagged_view->rebuilt.cluster, entry->change));
    apply(lagged_view, reversible(entry->change));
}

struct concurrent_decision {
    struct change made, unmade;
    bool logged_earlier;
};

struct recheck {
    struct lagged_view *lagged_view;
    struct verifier *verifier;
    const struct recorded_decision *recorded_decision;
    struct concurrent_decision concurrent[MOST_CONCURRENT];
    size_t concurrent_count;
};

static void consider_concurrent(struct recheck *recheck, size_t index)
{
    const struct verifier *verifier = recheck->verifier;
    const struct cluster *cluster = recheck->lagged_view->rebuilt.cluster;
    const struct timeline_entry *own = recheck->recorded_decision->entry;
    const struct timeline_entry *other = &verifier->moments.at[index];
    uint32_t pod = other->change.id;
    if (recheck->concurrent_count == MOST_CONCURRENT || !timeline_entry_is_decision(other) ||
        pod == own->change.id || !cluster_pod(cluster, pod)->shape)
        return;
    for (size_t i = 0; i < recheck->concurrent_count; i++)
        if (recheck->concurrent[i].made.id == pod)
            return;
    bool earlier = other < own;
    const struct recorded_pod *pods = verifier->trace->history.pods.at;
    struct change unmade =
        earlier ? recheck->lagged_view->inverses.at[index] : inverse_of(cluster, other->change);
    /* A decision that was logged before this pod existed must have come first.  A decision about a pod that
     * has since ended does not matter. */
    if (unmade.type != CHANGE_POD_CREATED && other->time >= pods[own->change.id].created &&
        pods[pod].ended > own->time)
        recheck->concurrent[recheck->concurrent_count++] =
            (struct concurrent_decision){ other->change, unmade, earlier };
}

static void set_concurrent(struct lagged_view *lagged_view, const struct concurrent_decision *concurrent,
                           bool made)
{
    if (made)
        apply(lagged_view, concurrent->made);
    else
        take_back(lagged_view, concurrent->unmade);
}

static bool allows_in_some_order(struct recheck *recheck, size_t next)
{
    if (next == recheck->concurrent_count) {
        struct check_result result = { 0 };
        check_decision(recheck->verifier, &recheck->lagged_view->rebuilt, recheck->recorded_decision,
                       &result);
        text_release(&result.account);
        return !finding_disagrees(result.finding);
    }
    if (allows_in_some_order(recheck, next + 1))
        return true;
    const struct concurrent_decision *other = &recheck->concurrent[next];
    set_concurrent(recheck->lagged_view, other, !other->logged_earlier);
    bool allowed = allows_in_some_order(recheck, next + 1);
    set_concurrent(recheck->lagged_view, other, other->logged_earlier);
    return allowed;
}

static void find_concurrent(struct recheck *recheck, size_t now)
{
    const timeline *moments = &recheck->verifier->moments;
    usec received = moments->at[now].received;
    bool behind = true;
    bool ahead = true;
    for (size_t distance = 1; (behind || ahead) && recheck->concurrent_count < MOST_CONCURRENT; distance++) {
        behind = distance <= now && moments->at[now - distance].received >= received - recheck->verifier->lag;
        ahead = now + distance < moments->len &&
                moments->at[now + distance].received <= received + recheck->verifier->lag;
        if (behind)
            consider_concurrent(recheck, now - distance);
        if (ahead)
            consider_concurrent(recheck, now + distance);
    }
}

/* The earliest time at which the decision could have been made.  If the preceding requests were sent as fast
 * as the rate limit allows, this request may have queued behind them.  The result is never before the pod's
 * creation. */
static usec earliest_decision(const struct verifier *verifier, size_t now)
{
    const struct timeline_entry *own = &verifier->moments.at[now];
    usec created = verifier->trace->history.pods.at[own->change.id].created;
    usec earliest = own->received;
    double per_request = (double)SECOND / verifier->settings->value[SET_SCHEDULER_QPS];
    double queued = 0;
    for (const struct timeline_entry *entry = own;
         entry-- > verifier->moments.at && entry->received >= created;) {
        if (0.9 * (double)(own->received - entry->received - verifier->lag) > queued)
            return earliest;
        queued += timeline_entry_is_decision(entry) ? per_request : 0;
        earliest = timeline_entry_is_decision(entry) ? entry->received : earliest;
    }
    return earliest;
}

bool lagged_view_allows(struct lagged_view *lagged_view, struct verifier *verifier,
                        const struct recorded_decision *recorded_decision)
{
    const struct timeline_entry *moments = verifier->moments.at;
    size_t now = (size_t)(recorded_decision->entry - moments);
    usec horizon = earliest_decision(verifier, now) - verifier->lag;
    struct recheck recheck = { .lagged_view = lagged_view,
                               .verifier = verifier,
                               .recorded_decision = recorded_decision };
    find_concurrent(&recheck, now);
    bool allowed = recheck.concurrent_count && allows_in_some_order(&recheck, 0);
    index_vec unseen = { 0 };
    size_t tried = 0;
    for (size_t index = now;
         !allowed && index-- > 0 && moments[index].received >= horizon - SLOWEST_REQUEST;) {
        if (moments[index].time < horizon || timeline_entry_is_decision(&moments[index]) ||
            lagged_view->inverses.at[index].type == CHANGE_POD_CREATED)
            continue;
        take_back(lagged_view, lagged_view->inverses.at[index]);
        vec_push(unseen, (uint32_t)index);
        if (unseen.len > tried + tried / EACH_OF_THE_LATEST) {
            tried = unseen.len;
            allowed = allows_in_some_order(&recheck, 0);
        }
    }
    allowed = allowed || (unseen.len > tried && allows_in_some_order(&recheck, 0));
    while (unseen.len)
        apply(lagged_view, reversible(moments[unseen.at[--unseen.len]].change));
    vec_release(unseen);
    return allowed;
}
