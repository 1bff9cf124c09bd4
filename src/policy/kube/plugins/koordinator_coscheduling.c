/* koordinator_coscheduling.c - the Coscheduling plugin of koord-scheduler
 *
 * Gangs are scheduled by gang group, and a gang that names no group is a group by itself.  A round begins
 * when one pod of the group finds a node.  The group's other pods are then attempted before any other pod. If
 * every gang reaches its minimum, the waiting pods are bound.  If one pod fits nowhere, they all give up
 * their nodes.
 *
 * Upstream ends a round in that way in both of its modes, so Strict and NonStrict do not differ here. */
#include "engine/gangs.h"
#include "policy/common/gang_fit_error.h"
#include "policy/kube/framework/koordinator.h"
#include "policy/kube/framework/loop.h"

#define DEFAULT_TIMEOUT (10 * MINUTE)

struct args {
    usec timeout;
    enum match_policy match_policy;
};

/* A gang's pods, as the scheduler's view has them. */
struct members {
    index_vec pods;    /* may include pods that no longer exist */
    index_vec waiting; /* at Permit */
    int32_t existing;
    /* The pods that are neither terminating nor gated, and how many of those are bound or waiting. */
    int32_t available, placed;
    bool was_satisfied; /* a pod of the gang group has been bound */
};

struct state {
    const struct run *run;
    struct members *gangs;
    size_t count;
};

/* A pod's gang.  `members` is NULL if the pod is scheduled by itself. */
struct pod_gang {
    const struct call *call;
    struct state *state;
    uint32_t id;
    struct members *members;
};

static const void *configure(struct decoder *decoder, struct value value)
{
    struct args args = { DEFAULT_TIMEOUT,
                         (enum match_policy)(
                             1 + decode_choice(decoder, value, "defaultMatchPolicy", MATCH_POLICIES, 0)) };
    const char *timeout = text_at(value, "defaultTimeout");
    struct error err;
    if (*timeout && duration_parse(timeout, &args.timeout, &err))
        decode_fail(decoder, "defaultTimeout", "defaultTimeout: %s", err.message);
    return arena_copy(&decoder->catalog->arena, &args, sizeof args);
}

static void release(void *opaque)
{
    struct state *state = opaque;
    for (size_t gang = 0; gang < state->count; gang++) {
        vec_release(state->gangs[gang].pods);
        vec_release(state->gangs[gang].waiting);
    }
    free(state->gangs);
}

static const struct gang *spec_of(const struct pod_gang *gang)
{
    return &gang->state->run->trace->demand.gangs.at[gang->id];
}

static int32_t minimum_of(const struct pod_gang *gang)
{
    return gang->state->run->gangs[gang->id].minimum;
}

static struct pod_gang gang_of(const struct call *call, uint32_t pod)
{
    struct state *state = call->state;
    if (!loop_engine(call))
        return (struct pod_gang){ 0 };
    if (!state->run) {
        state->run = engine_run(loop_engine(call));
        state->count = state->run->trace->demand.gangs.len;
        state->gangs = NEW(struct members, state->count);
    }
    struct pod_gang gang = { call, state, state->run->pods.at[pod].member.gang, NULL };
    if (gang.id < state->count && (minimum_of(&gang) > 1 || spec_of(&gang)->gang_group.len))
        gang.members = &state->gangs[gang.id];
    return gang;
}

static size_t group_size(const struct pod_gang *gang)
{
    return MAX(1, spec_of(gang)->gang_group.len);
}

static struct pod_gang gang_in_group(const struct pod_gang *gang, size_t index)
{
    uint32_t id = spec_of(gang)->gang_group.len ? spec_of(gang)->gang_group.at[index] : gang->id;
    return (struct pod_gang){ gang->call, gang->state, id, &gang->state->gangs[id] };
}

static enum match_policy match_policy_of(const struct pod_gang *gang)
{
    const struct args *args = gang->call->args;
    return spec_of(gang)->match_policy ? spec_of(gang)->match_policy : args->match_policy;
}

/* Whether the gang's pods now need one another. */
static bool is_held_together(const struct pod_gang *gang)
{
    return gang->members && !(gang->members->was_satisfied && match_policy_of(gang) == MATCH_ONCE_SATISFIED);
}

/* The pods that have a node and count towards the minimum. */
static int32_t counted(const struct pod_gang *gang)
{
    return match_policy_of(gang) == MATCH_WAITING_AND_RUNNING ? gang->members->placed
                                                              : (int32_t)gang->members->waiting.len;
}

/* What `counted` would be if every pod without a node found one. */
static int32_t countable(const struct pod_gang *gang)
{
    return counted(gang) + gang->members->available - gang->members->placed;
}

static bool lacks_pods(const struct pod_gang *gang)
{
    return is_held_together(gang) && countable(gang) < minimum_of(gang);
}

static bool lacks_nodes(const struct pod_gang *gang)
{
    return is_held_together(gang) && counted(gang) < minimum_of(gang);
}

static bool has_waiting_pods(const struct pod_gang *gang)
{
    return gang->members->waiting.len;
}

static bool has_pods(const struct pod_gang *gang)
{
    return gang->members->existing;
}

/* The first gang of the group that passes the test.  Its `members` are NULL if there is none. */
static struct pod_gang find_in_group(const struct pod_gang *gang, bool (*test)(const struct pod_gang *))
{
    for (size_t i = 0; i < group_size(gang); i++) {
        struct pod_gang other = gang_in_group(gang, i);
        if (test(&other))
            return other;
    }
    return (struct pod_gang){ 0 };
}

static bool group_lacks_pods(const struct pod_gang *gang)
{
    return is_held_together(gang) &&
           (spec_of(gang)->absent_from_group || find_in_group(gang, lacks_pods).members);
}

static void set_satisfied(const struct pod_gang *gang, bool satisfied)
{
    for (size_t i = 0; i < group_size(gang); i++)
        gang_in_group(gang, i).members->was_satisfied = satisfied;
}

static const index_vec *existing_pods(const struct pod_gang *gang)
{
    index_vec *pods = &gang->members->pods;
    size_t kept = 0;
    EACH (pod, *pods)
        if (cluster_pod(gang->call->cycle->cluster, *pod)->shape)
            pods->at[kept++] = *pod;
    pods->len = kept;
    return pods;
}

/* A pod that has preempted keeps its nominated node, so that its victims were not evicted in vain. */
static void reject_group(const struct pod_gang *gang, struct rejection rejection)
{
    for (size_t i = 0; i < group_size(gang); i++) {
        struct pod_gang other = gang_in_group(gang, i);
        const struct cluster *cluster = gang->call->cycle->cluster;
        other.members->waiting.len = 0;
        EACH (pod, *existing_pods(&other))
            if (cluster_pod(cluster, *pod)->nominated == NONE || cluster_pod(cluster, *pod)->node != NONE)
                loop_reject(gang->call, *pod, rejection);
    }
}

static void count_pod(struct members *members, const struct shape *shape, bool has_node, int32_t delta)
{
    members->available += shape->spec->gated ? 0 : delta;
    members->placed += has_node ? delta : 0;
}

static void observe_new_pod(const struct pod_gang *gang, const struct change *change)
{
    vec_push(gang->members->pods, change->id);
    gang->members->existing++;
    count_pod(gang->members, change->shape, change->type == CHANGE_POD_FOUND, 1);
    if (change->type == CHANGE_POD_FOUND && !gang->members->was_satisfied)
        set_satisfied(gang, true);
}

static void observe_known_pod(const struct pod_gang *gang, const struct change *change, const struct pod *pod)
{
    bool has_node =
        change->type == CHANGE_POD_BOUND || (pod->node != NONE && change->type != CHANGE_POD_UNBOUND);
    count_pod(gang->members, pod->shape, pod->node != NONE, -1);
    if (change->type != CHANGE_POD_STOPPING && change->type != CHANGE_POD_GONE)
        count_pod(gang->members, change->type == CHANGE_POD_UPDATED ? change->shape : pod->shape, has_node,
                  1);
    else if (find_in_group(gang, has_waiting_pods).members && group_lacks_pods(gang))
        reject_group(gang, (struct rejection){ .reason = because(CAUSE_GANG) });
}

static void observe(const struct call *call, const struct change *change)
{
    struct pod_gang gang = change_is_pod(change) ? gang_of(call, change->id) : (struct pod_gang){ 0 };
    if (!gang.members)
        return;
    if (change_adds_pod(change)) {
        observe_new_pod(&gang, change);
        return;
    }
    const struct pod *pod = cluster_pod(call->cycle->cluster, change->id);
    if (pod->shape && !pod->terminating)
        observe_known_pod(&gang, change, pod);
    /* Upstream forgets a gang with its last pod, unless a PodGroup keeps it. */
    if (pod->shape && change->type == CHANGE_POD_GONE && --gang.members->existing == 0 &&
        spec_of(&gang)->source == GANG_KOORDINATOR && !find_in_group(&gang, has_pods).members)
        set_satisfied(&gang, false);
}

/* Upstream keeps these pods out of the queue, at preEnqueue. */
static enum stage pre_filter(const struct call *call)
{
    struct pod_gang gang = gang_of(call, call->cycle->pod_id);
    if (group_lacks_pods(&gang))
        call->cycle->refusal = "child pod not collect enough";
    return STAGE_SKIP;
}

/* A group with too few pods ignores events.  The pod that completes it begins a round. */
static bool queueing_hint(const struct call *call, const struct cluster_event *event)
{
    struct pod_gang gang = gang_of(call, call->cycle->pod_id);
    (void)event;
    return !group_lacks_pods(&gang);
}

/* Record why each gang of the group waits.  `message` is about the gang `blocked`. */
static void record_wait(const struct pod_gang *gang, const struct pod_gang *blocked, struct reason reason,
                        const char *message)
{
    const struct gang *spec = spec_of(blocked);
    struct text quoted = { 0 };
    text_format(&quoted, "its gang group waits for %s: %s",
                catalog_full_name(gang->call->cycle->cluster->catalog, spec->namespace, spec->name).text,
                message);
    for (size_t i = 0; i < group_size(gang); i++) {
        struct pod_gang other = gang_in_group(gang, i);
        if (has_pods(&other))
            engine_set_gang_wait_reason(loop_engine(gang->call), other.id, reason,
                                        other.id == blocked->id ? message : text_string(&quoted));
    }
    text_release(&quoted);
}

static struct reason explain_wait(const struct pod_gang *gang, struct reason own)
{
    const struct cycle *cycle = gang->call->cycle;
    struct pod_gang short_of_pods = find_in_group(gang, lacks_pods);
    struct gang_fit_error fit_error = { cycle->shape, own, counted(gang),
                                        MAX(minimum_of(gang), counted(gang) + 1) };
    struct reason reason = because(CAUSE_GANG);
    struct text message = { 0 };
    if (short_of_pods.members)
        text_format(&message, "it has only %d of its minimum of %d pods", countable(&short_of_pods),
                    minimum_of(&short_of_pods));
    else if (spec_of(gang)->absent_from_group)
        text_format(&message, "its gang group includes %s, which has no pods in the input",
                    catalog_text(cycle->cluster->catalog, spec_of(gang)->absent_from_group));
    else
        reason = gang_fit_error_reason(cycle->cluster, &fit_error, &message);
    reason.seen =
        NEVER; /* the results do not keep the nodes of waiting pods, so `explain` cannot show them */
    record_wait(gang, short_of_pods.members ? &short_of_pods : gang, reason, text_string(&message));
    text_release(&message);
    return reason;
}

static void post_filter(const struct call *call, struct reason *reason)
{
    struct pod_gang gang = gang_of(call, call->cycle->pod_id);
    if (!is_held_together(&gang) || (!call->cycle->refusal && !find_in_group(&gang, lacks_nodes).members))
        return;
    *reason = explain_wait(&gang, *reason);
    if (!group_lacks_pods(&gang) || find_in_group(&gang, has_waiting_pods).members)
        reject_group(&gang, (struct rejection){ .reason = *reason, .shares_refusal = true });
}

static void attempt_group_next(const struct pod_gang *gang)
{
    for (size_t i = 0; i < group_size(gang); i++) {
        struct pod_gang other = gang_in_group(gang, i);
        EACH (pod, *existing_pods(&other))
            loop_attempt_next(gang->call, *pod);
    }
}

static void allow_group(const struct pod_gang *gang)
{
    for (size_t i = 0; i < group_size(gang); i++) {
        index_vec *waiting = &gang_in_group(gang, i).members->waiting;
        EACH (pod, *waiting)
            loop_allow(gang->call, *pod);
        waiting->len = 0;
    }
    set_satisfied(gang, true);
}

static struct permit permit(const struct call *call, uint32_t node)
{
    const struct args *args = call->args;
    struct pod_gang gang = gang_of(call, call->cycle->pod_id);
    (void)node;
    if (!is_held_together(&gang))
        return (struct permit){ .answer = PERMIT_ALLOW };
    bool begins_round = !find_in_group(&gang, has_waiting_pods).members;
    vec_push(gang.members->waiting, call->cycle->pod_id);
    if (!find_in_group(&gang, lacks_nodes).members) {
        allow_group(&gang);
        return (struct permit){ .answer = PERMIT_ALLOW };
    }
    if (begins_round)
        attempt_group_next(&gang);
    usec timeout = spec_of(&gang)->timeout;
    return (struct permit){ PERMIT_WAIT, timeout > 0 && timeout != NEVER ? timeout : args->timeout,
                            because(CAUSE_GANG) };
}

static void unreserve(const struct call *call, uint32_t node)
{
    struct pod_gang gang = gang_of(call, call->cycle->pod_id);
    (void)node;
    if (gang.members && has_waiting_pods(&gang))
        reject_group(&gang, (struct rejection){ .reason = because(CAUSE_GANG) });
}

/* Earlier releases also sorted the queue.  The score is for network topologies, and is 0 for other pods. */
const struct kube_plugin koordinator_coscheduling_plugin = {
    .name = "Coscheduling",
    .points = BIT(AT_PRE_ENQUEUE) | BIT(AT_QUEUE_SORT) | BIT(AT_PRE_FILTER) | BIT(AT_POST_FILTER) | SCORING |
              BIT(AT_RESERVE) | BIT(AT_PERMIT) | BIT(AT_PRE_BIND) | BIT(AT_POST_BIND),
    .arg_fields =
        FIELDS(TEXT("defaultTimeout"), TEXT("defaultMatchPolicy"), FLAG("enablePreemption"),
               DROP("apiVersion kind controllerWorkers skipCheckScheduleCycle awareNetworkTopology")),
    .configure = configure,
    .state_size = sizeof(struct state),
    .release = release,
    .pre_filter = pre_filter,
    .retry_events = BIT(CLUSTER_EVENT_POD_GONE),
    .queueing_hint = queueing_hint,
    .observe = observe,
    .post_filter = post_filter,
    .unreserve = unreserve,
    .permit = permit,
};
