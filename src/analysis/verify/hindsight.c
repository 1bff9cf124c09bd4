/* hindsight.c - the states that a scheduler could have been looking at when it acted
 *
 * Its view trails the cluster, so the latest changes by others are taken back one by one.  And it binds in
 * the background, so bindings that are logged close together may have been decided in either order: each of
 * the nearest few is tried as made and as not.  When requests queue for tokens, a decision can be as old as
 * that queue. */
#include "analysis/verify/judge.h"

/* A write may have taken effect at any time until its request was answered. */
#define SLOWEST_REQUEST (10 * SECOND)

enum {
    MOST_RIVALS = 6,
    EACH_OF_THE_LATEST = 32, /* older states are tried at growing intervals */
};

/* A pod that has gone is only taken off its node here, so that it can be put back. */
static struct change reversible(struct change change)
{
    change.type = change.type == CHANGE_POD_GONE ? CHANGE_POD_UNBOUND : change.type;
    return change;
}

static struct change inverse_of(const struct cluster *cluster, struct change change)
{
    const struct change none = { .type = CHANGE_POD_CREATED };
    if (change.type <= CHANGE_DROP) {
        const struct object *before = cluster->objects[change.object->kind][change.object->id];
        return (struct change){ .type = before ? CHANGE_PUT : CHANGE_DROP,
                                .object = before ? before : change.object };
    }
    if (change.type == CHANGE_ALLOWANCE)
        return (struct change){ .type = CHANGE_ALLOWANCE,
                                .id = change.id,
                                .value = cluster->allowance[change.id] };
    if (change.type <= CHANGE_POD_FOUND || change.id >= cluster->pods.len)
        return none;
    const struct pod *pod = &cluster->pods.at[change.id];
    if (change.type == CHANGE_POD_STOPPING)
        return pod->terminating || pod->node == NONE ? none
                                                     : (struct change){ CHANGE_POD_FOUND,
                                                                        change.id,
                                                                        pod->node,
                                                                        pod->gpu,
                                                                        { .shape = pod->shape },
                                                                        { .identity = pod->identity } };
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

static void apply(struct hindsight *hindsight, struct change change)
{
    panel_apply(&hindsight->panel, &change);
}

/* Taking a binding back gives the pod its nomination again.  A pod that was not yet stopping is made anew. */
static void take_back(struct hindsight *hindsight, struct change inverse)
{
    usec started =
        inverse.type == CHANGE_POD_FOUND ? hindsight->panel.cluster->pods.at[inverse.id].started : NEVER;
    if (inverse.type == CHANGE_POD_FOUND)
        apply(hindsight, (struct change){ .type = CHANGE_POD_GONE, .id = inverse.id });
    apply(hindsight, inverse);
    if (started != NEVER)
        apply(hindsight, (struct change){ .type = CHANGE_POD_STARTED, .id = inverse.id, .value = started });
    if (inverse.type == CHANGE_POD_UNBOUND)
        apply(hindsight,
              (struct change){ .type = CHANGE_POD_NOMINATED, .id = inverse.id, .node = inverse.node });
}

void hindsight_follow(struct hindsight *hindsight, const struct moment *moment)
{
    vec_push(hindsight->inverses, inverse_of(hindsight->panel.cluster, moment->change));
    apply(hindsight, reversible(moment->change));
}

struct rival {
    struct change made, unmade;
    bool logged_earlier;
};

struct retrial {
    struct hindsight *hindsight;
    struct judge *judge;
    const struct hearing *hearing;
    struct rival rivals[MOST_RIVALS];
    size_t rival_count;
};

static void consider_rival(struct retrial *retrial, size_t index)
{
    const struct judge *judge = retrial->judge;
    const struct cluster *cluster = retrial->hindsight->panel.cluster;
    const struct moment *own = retrial->hearing->moment;
    const struct moment *other = &judge->moments.at[index];
    uint32_t pod = other->change.id;
    if (retrial->rival_count == MOST_RIVALS || !moment_is_answer(other) || pod == own->change.id ||
        pod >= cluster->pods.len || !cluster->pods.at[pod].shape)
        return;
    for (size_t i = 0; i < retrial->rival_count; i++)
        if (retrial->rivals[i].made.id == pod)
            return;
    bool earlier = other < own;
    const struct recorded_pod *pods = judge->trace->history.pods.at;
    struct change unmade =
        earlier ? retrial->hindsight->inverses.at[index] : inverse_of(cluster, other->change);
    /* What was logged before this pod existed was decided before it, and a pod that has gone since is no
     * rival. */
    if (unmade.type != CHANGE_POD_CREATED && other->time >= pods[own->change.id].created &&
        pods[pod].ended > own->time)
        retrial->rivals[retrial->rival_count++] = (struct rival){ other->change, unmade, earlier };
}

static void set_rival(struct hindsight *hindsight, const struct rival *rival, bool made)
{
    if (made)
        apply(hindsight, rival->made);
    else
        take_back(hindsight, rival->unmade);
}

static bool allows_in_some_order(struct retrial *retrial, size_t rival)
{
    if (rival == retrial->rival_count) {
        struct ruling ruling = { 0 };
        rule_on(retrial->judge, &retrial->hindsight->panel, retrial->hearing, &ruling);
        text_release(&ruling.account);
        return ruling.finding < FINDING_DIFFERENT;
    }
    if (allows_in_some_order(retrial, rival + 1))
        return true;
    const struct rival *other = &retrial->rivals[rival];
    set_rival(retrial->hindsight, other, !other->logged_earlier);
    bool allowed = allows_in_some_order(retrial, rival + 1);
    set_rival(retrial->hindsight, other, other->logged_earlier);
    return allowed;
}

static void find_rivals(struct retrial *retrial, size_t now)
{
    const timeline *moments = &retrial->judge->moments;
    usec received = moments->at[now].received;
    bool behind = true;
    bool ahead = true;
    for (size_t distance = 1; (behind || ahead) && retrial->rival_count < MOST_RIVALS; distance++) {
        behind = distance <= now && moments->at[now - distance].received >= received - retrial->judge->lag;
        ahead = now + distance < moments->len &&
                moments->at[now + distance].received <= received + retrial->judge->lag;
        if (behind)
            consider_rival(retrial, now - distance);
        if (ahead)
            consider_rival(retrial, now + distance);
    }
}

/* The earliest that the act can have been decided: now, or back through requests that left as fast as the
 * limit lets them, but not before its pod existed. */
static usec earliest_decision(const struct judge *judge, size_t now)
{
    const struct moment *own = &judge->moments.at[now];
    usec created = judge->trace->history.pods.at[own->change.id].created;
    usec earliest = own->received;
    double per_request = (double)SECOND / judge->settings->value[SET_SCHEDULER_QPS];
    double queued = 0;
    for (const struct moment *moment = own; moment-- > judge->moments.at && moment->received >= created;) {
        if (0.9 * (double)(own->received - moment->received - judge->lag) > queued)
            return earliest;
        queued += moment_is_answer(moment) ? per_request : 0;
        earliest = moment_is_answer(moment) ? moment->received : earliest;
    }
    return earliest;
}

bool hindsight_allows(struct hindsight *hindsight, struct judge *judge, const struct hearing *hearing)
{
    const struct moment *moments = judge->moments.at;
    size_t now = (size_t)(hearing->moment - moments);
    usec horizon = earliest_decision(judge, now) - judge->lag;
    struct retrial retrial = { .hindsight = hindsight, .judge = judge, .hearing = hearing };
    find_rivals(&retrial, now);
    bool allowed = retrial.rival_count && allows_in_some_order(&retrial, 0);
    index_vec unseen = { 0 };
    size_t tried = 0;
    for (size_t index = now;
         !allowed && index-- > 0 && moments[index].received >= horizon - SLOWEST_REQUEST;) {
        if (moments[index].time < horizon || moment_is_answer(&moments[index]) ||
            hindsight->inverses.at[index].type == CHANGE_POD_CREATED)
            continue;
        take_back(hindsight, hindsight->inverses.at[index]);
        vec_push(unseen, (uint32_t)index);
        if (unseen.len > tried + tried / EACH_OF_THE_LATEST) {
            tried = unseen.len;
            allowed = allows_in_some_order(&retrial, 0);
        }
    }
    allowed = allowed || (unseen.len > tried && allows_in_some_order(&retrial, 0));
    while (unseen.len)
        apply(hindsight, reversible(moments[unseen.at[--unseen.len]].change));
    vec_release(unseen);
    return allowed;
}
