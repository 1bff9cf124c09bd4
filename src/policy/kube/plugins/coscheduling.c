/* coscheduling.c - Coscheduling, as in scheduler-plugins v0.35
 *
 * A gang's pods reserve nodes and wait at Permit until minMember of them have a node.  Every gang with a
 * minimum above one is treated as a PodGroup.
 *
 * Take a gang of twelve pods, with room for ten.  Ten pods reserve nodes and wait.  The eleventh does not
 * fit, and more than a tenth of the minimum is missing, so all ten are rejected.  With room for eleven, the
 * pods would keep their nodes until they timed out. */
#include "engine/gangs.h"
#include "policy/common/gang_fit_error.h"
#include "policy/kube/framework/loop.h"
#include "policy/kube/framework/preemption.h"

#define DEFAULT_TIMEOUT MINUTE

struct args {
    usec timeout, backoff;
    int32_t tolerated_percent; /* the percentage of the minimum that may be missing without a rejection */
};

struct group {
    bool has_waiting_pods;
    usec created;   /* the queue sorts the members by this time */
    usec failed_at; /* or by this one, unless it is NEVER */
    usec backoff_end;
    usec resources_checked_until; /* minResources is not checked again before this */
};

struct state {
    const struct run *run;
    struct group *groups; /* by gang */
    struct free_room last_measured;
};

enum obstacle { OBSTACLE_NONE, OBSTACLE_BACKOFF, OBSTACLE_TOO_FEW, OBSTACLE_RESOURCES };

/* A pod's PodGroup. */
struct pod_group {
    uint32_t id;
    const struct gang *gang;
    struct group *group; /* NULL if the pod has no PodGroup */
    const struct pod_group_members *members;
    int32_t minimum;
};

static const void *configure(struct decoder *decoder, struct value value)
{
    struct args args = { decode_integer(decoder, value, "permitWaitingTimeSeconds", 0, 0, INT32_MAX) * SECOND,
                         decode_integer(decoder, value, "podGroupBackoffSeconds", 0, 0, INT32_MAX) * SECOND,
                         decode_integer(decoder, value, "podGroupRejectPercentage", 10, 0, 100) };
    args.timeout = args.timeout ? args.timeout : DEFAULT_TIMEOUT;
    return arena_copy(&decoder->catalog->arena, &args, sizeof args);
}

static void release(void *opaque)
{
    struct state *state = opaque;
    free(state->groups);
}

/* A creationTimestamp has only whole seconds. */
static usec creation_timestamp(const struct trace *trace, uint32_t gang)
{
    return round_down(trace->origin + trace->demand.gangs.at[gang].submitted, SECOND) - trace->origin;
}

static int by_creation(const void *left, const void *right, void *context)
{
    const struct trace *trace = context;
    const struct catalog *catalog = &trace->catalog;
    uint32_t first = *(const uint32_t *)left;
    uint32_t second = *(const uint32_t *)right;
    const struct gang *a = &trace->demand.gangs.at[first];
    const struct gang *b = &trace->demand.gangs.at[second];
    int order = COMPARE(creation_timestamp(trace, first), creation_timestamp(trace, second));
    order = order ? order : strcmp(catalog_text(catalog, a->namespace), catalog_text(catalog, b->namespace));
    order = order ? order : strcmp(catalog_text(catalog, a->name), catalog_text(catalog, b->name));
    return order ? order : COMPARE(first, second);
}

/* Groups that were created in the same second get consecutive microseconds, in order of name.  That keeps
 * each group's members together in the queue. */
static void begin(struct state *state, const struct run *run)
{
    index_vec order = { 0 };
    state->run = run;
    state->groups = NEW(struct group, run->trace->demand.gangs.len);
    for (uint32_t gang = 0; gang < run->trace->demand.gangs.len; gang++)
        if (run_is_pod_group(run, gang))
            vec_push(order, gang);
    vec_sort_with(order, by_creation, run->trace);
    usec last = INT64_MIN;
    EACH (gang, order) {
        last = MAX(last + 1, creation_timestamp(run->trace, *gang));
        state->groups[*gang] = (struct group){ .created = last, .failed_at = NEVER };
    }
    vec_release(order);
}

static struct pod_group pod_group_of(const struct call *call)
{
    struct state *state = call->state;
    const struct pod_group_members *members = loop_pod_group(call);
    if (!members)
        return (struct pod_group){ 0 };
    if (!state->run)
        begin(state, engine_run(loop_engine(call)));
    uint32_t id = state->run->pods.at[call->cycle->pod_id].member.gang;
    return (struct pod_group){ id, &state->run->trace->demand.gangs.at[id], &state->groups[id], members,
                               state->run->gangs[id].minimum };
}

/* A member with a scheduling gate cannot help to reach the minimum. */
static int32_t available_members(struct pod_group pod_group)
{
    return (int32_t)pod_group.members->pods.len - pod_group.members->gated;
}

static usec now_of(const struct call *call)
{
    return engine_now(loop_engine(call));
}

/* A rejection moves a group to the back of its priority, so that it does not keep younger groups waiting. */
static struct queue_place queue_sort(const struct call *call, usec arrived)
{
    const struct group *group = pod_group_of(call).group;
    struct queue_place place = { -(int64_t)call->cycle->pod->priority, arrived };
    if (group)
        place.second = group->failed_at != NEVER ? group->failed_at : group->created;
    return place;
}

/* The free amount of a resource in the whole cluster.  What the group's own members use counts as free. */
static double room_for(const struct call *call, struct pod_group pod_group, uint32_t resource)
{
    const struct cluster *cluster = call->cycle->cluster;
    double room = cluster->capacity[resource] - cluster->usage[resource];
    for (size_t i = 0; pod_group.members->placed && i < pod_group.members->pods.len; i++) {
        const struct pod *member = cluster_pod(cluster, pod_group.members->pods.at[i]);
        if (member->node != NONE && cluster->nodes[member->node])
            room += (double)amount_of(member->shape->spec->requests->needs, resource);
    }
    return room;
}

/* The first entry of minResources that the cluster lacks.  The value is 0 if the cluster lacks none. */
static struct amount resource_gap(const struct call *call, struct pod_group pod_group)
{
    if (pod_group.gang->min_resources.len == 0 || now_of(call) < pod_group.group->resources_checked_until)
        return (struct amount){ 0 };
    EACH (need, pod_group.gang->min_resources)
        if (need->resource != RESOURCE_PODS &&
            room_for(call, pod_group, need->resource) < (double)need->value)
            return *need;
    return (struct amount){ RESOURCE_PODS, room_for(call, pod_group, RESOURCE_PODS) < pod_group.minimum
                                               ? pod_group.minimum
                                               : 0 };
}

static enum obstacle obstacle_of(const struct call *call, struct pod_group pod_group)
{
    if (now_of(call) < pod_group.group->backoff_end)
        return OBSTACLE_BACKOFF;
    if (available_members(pod_group) < pod_group.minimum)
        return OBSTACLE_TOO_FEW;
    return resource_gap(call, pod_group).value ? OBSTACLE_RESOURCES : OBSTACLE_NONE;
}

static enum stage pre_filter(const struct call *call)
{
    static const char *const refusals[] = { [OBSTACLE_BACKOFF] = "podGroup failed recently",
                                            [OBSTACLE_TOO_FEW] = "cannot find enough sibling pods",
                                            [OBSTACLE_RESOURCES] = "resource gap" };
    struct pod_group pod_group = pod_group_of(call);
    if (pod_group.group)
        call->cycle->refusal = refusals[obstacle_of(call, pod_group)];
    return STAGE_SKIP;
}

/* A group with too few members ignores events.  Its pods are activated when the missing member arrives and
 * becomes the first to wait at Permit. */
static bool queueing_hint(const struct call *call, const struct cluster_event *event)
{
    struct pod_group pod_group = pod_group_of(call);
    (void)event;
    return !pod_group.group || available_members(pod_group) >= pod_group.minimum;
}

/* Upstream rejects only the pods that wait at Permit, so the next member to find a node starts the same round
 * again.  podsim also rejects the other members, except those that have preempted and still have a nominated
 * node. */
static void reject_all(const struct call *call, struct pod_group pod_group, struct rejection rejection)
{
    struct group *group = pod_group.group;
    group->failed_at = now_of(call);
    group->has_waiting_pods = false;
    group->resources_checked_until = 0;
    EACH (member, pod_group.members->pods)
        if (cluster_pod(call->cycle->cluster, *member)->nominated == NONE)
            loop_reject(call, *member, rejection);
}

static struct reason explain_too_few(const struct call *call, struct pod_group pod_group,
                                     struct text *message)
{
    describe_too_few_members(loop_engine(call), pod_group.id, available_members(pod_group),
                             pod_group.members->gated, message);
    return because(CAUSE_GANG);
}

static struct reason explain_gap(const struct call *call, struct pod_group pod_group, struct text *message)
{
    struct amount gap = resource_gap(call, pod_group);
    const char *resource = catalog_resource_name(call->cycle->cluster->catalog, gap.resource);
    text_format(message, "its minResources are %s %s, and the cluster has %s free",
                quantity_text(gap.resource, (double)gap.value).text, resource,
                quantity_text(gap.resource, MAX(0, room_for(call, pod_group, gap.resource))).text);
    return (struct reason){ CAUSE_SHORTAGE, resource, NEVER };
}

/* Record why the gang waits, and return the cause.  Reserved nodes are not stored in the results, so the
 * cause has no instant for `explain` to show. */
static struct reason explain_wait(const struct call *call, struct pod_group pod_group, enum obstacle obstacle,
                                  struct reason own)
{
    struct state *state = call->state;
    struct text message = { 0 };
    struct gang_fit_error fit_error = { call->cycle->shape, own, pod_group.members->placed,
                                        pod_group.minimum };
    struct reason reason = obstacle == OBSTACLE_TOO_FEW ? explain_too_few(call, pod_group, &message)
                           : obstacle == OBSTACLE_RESOURCES
                               ? explain_gap(call, pod_group, &message)
                               : gang_fit_error_reason_reusing(call->cycle->cluster, &fit_error,
                                                               &state->last_measured, &message);
    reason.seen = NEVER;
    engine_set_gang_wait_reason(loop_engine(call), pod_group.id, reason, text_string(&message));
    text_release(&message);
    return reason;
}

static void post_filter(const struct call *call, struct reason *reason)
{
    const struct args *args = call->args;
    struct pod_group pod_group = pod_group_of(call);
    struct group *group = pod_group.group;
    if (!group || (pod_group.members->placed >= pod_group.minimum && !call->cycle->refusal))
        return;
    enum obstacle obstacle = call->cycle->refusal ? obstacle_of(call, pod_group) : OBSTACLE_NONE;
    if (obstacle == OBSTACLE_BACKOFF) {
        loop_reject(call, call->cycle->pod_id,
                    (struct rejection){ because(CAUSE_GANG), group->backoff_end, false });
        return;
    }
    *reason = explain_wait(call, pod_group, obstacle, *reason);
    bool is_nearly_there = 100 * (int64_t)(pod_group.minimum - pod_group.members->placed) <=
                           (int64_t)args->tolerated_percent * pod_group.minimum;
    if (is_nearly_there || (obstacle == OBSTACLE_TOO_FEW && !group->has_waiting_pods))
        return;
    if (obstacle != OBSTACLE_TOO_FEW)
        group->backoff_end = now_of(call) + args->backoff;
    reject_all(call, pod_group, (struct rejection){ *reason, group->backoff_end, true });
}

static struct permit permit(const struct call *call, uint32_t node)
{
    const struct args *args = call->args;
    struct pod_group pod_group = pod_group_of(call);
    struct group *group = pod_group.group;
    (void)node;
    if (!group)
        return (struct permit){ .answer = PERMIT_ALLOW };
    bool is_complete = pod_group.members->placed >= pod_group.minimum;
    if (now_of(call) >= group->resources_checked_until)
        group->resources_checked_until = now_of(call) + args->timeout;
    /* This pod either completes the minimum, or is the first to wait. */
    if (is_complete == group->has_waiting_pods) {
        EACH (member, pod_group.members->pods)
            (is_complete ? loop_allow : loop_activate)(call, *member);
    }
    group->has_waiting_pods = !is_complete;
    group->failed_at = is_complete ? NEVER : group->failed_at;
    bool has_own_timeout = pod_group.gang->timeout != NEVER && pod_group.gang->timeout > 0;
    return (struct permit){ is_complete ? PERMIT_ALLOW : PERMIT_WAIT,
                            has_own_timeout ? pod_group.gang->timeout : args->timeout, because(CAUSE_GANG) };
}

static void unreserve(const struct call *call, uint32_t node)
{
    struct pod_group pod_group = pod_group_of(call);
    (void)node;
    if (pod_group.group && pod_group.group->has_waiting_pods)
        reject_all(call, pod_group, (struct rejection){ .reason = because(CAUSE_GANG) });
}

const struct kube_plugin coscheduling_plugin = {
    .name = "Coscheduling",
    .points = BIT(AT_QUEUE_SORT) | BIT(AT_PRE_FILTER) | BIT(AT_POST_FILTER) | BIT(AT_RESERVE) |
              BIT(AT_PERMIT) | BIT(AT_POST_BIND),
    .arg_fields = FIELDS(INTEGER("permitWaitingTimeSeconds"), INTEGER("podGroupBackoffSeconds"),
                         INTEGER("podGroupRejectPercentage"), DROP("apiVersion kind")),
    .configure = configure,
    .state_size = sizeof(struct state),
    .release = release,
    .pre_filter = pre_filter,
    .retry_events =
        BIT(CLUSTER_EVENT_POD_GONE) | BIT(CLUSTER_EVENT_NODE_ADDED) | BIT(CLUSTER_EVENT_NODE_CHANGED),
    .queueing_hint = queueing_hint,
    .queue_sort = queue_sort,
    .sorts_again = true,
    .post_filter = post_filter,
    .unreserve = unreserve,
    .permit = permit,
};
