#include "policy/kube/scheduler/stages.h"

#include "policy/kube/scheduler/accounting.h"
#include "policy/kube/scheduler/binding.h"
#include "policy/kube/scheduler/followers.h"
#include "policy/kube/scheduler/pod_group_members.h"
#include "policy/kube/scheduler/requeue.h"
#include "policy/kube/scheduler/retry_limit.h"

static bool acts_on_loop(const struct kube_plugin *plugin)
{
    return plugin->observe || plugin->pre_enqueue || plugin->queue_sort || plugin->post_filter ||
           plugin->reserve || plugin->unreserve || plugin->permit;
}

struct stages *stages_create(const struct kube_config *config, bool takes_shortcuts)
{
    bool are_needed = false;
    bool allows_followers = takes_shortcuts && !config->tiers;
    for (const struct profile *profile = config->profiles; profile < config->profiles + config->profile_count;
         profile++) {
        allows_followers &= profile_is_builtin(profile);
        for (size_t index = 0; index < profile->plugin_count; index++) {
            const struct kube_plugin *plugin = profile->plugins[index].plugin;
            if (profile->plugins[index].points && acts_on_loop(plugin)) {
                are_needed = true;
                allows_followers &= plugin == builtin_plugin("Coscheduling");
            }
        }
    }
    if (!are_needed)
        return NULL;
    struct stages *stages = NEW(struct stages, 1);
    stages->allows_followers = allows_followers;
    return stages;
}

void stages_destroy(struct stages *stages)
{
    if (!stages)
        return;
    EACH (group, stages->pod_groups) {
        vec_release(group->members.pods);
        vec_release(group->followers);
    }
    vec_release(stages->pod_groups);
    vec_release(stages->waiting_pods);
    vec_release(stages->deadlines);
    vec_release(stages->paused_timeouts);
    vec_release(stages->requests);
    free(stages);
}

static struct waiting_pod *waiting_pod_of(const struct kube_scheduler *scheduler, uint32_t pod)
{
    return vec_address(scheduler->stages->waiting_pods, pod);
}

static const struct plugin_order *order_at(const struct kube_scheduler *scheduler,
                                           const struct queued_pod *queued, enum point point)
{
    return &scheduler->config->profiles[queued->profile].order[point];
}

static const struct call *call_for(const struct kube_scheduler *scheduler, const struct queued_pod *queued,
                                   size_t plugin)
{
    return framework_call(scheduler->framework, queued->pod, queued->profile, plugin);
}

struct engine *loop_engine(const struct call *call)
{
    return call->cycle->scheduler ? call->cycle->scheduler->engine : NULL;
}

void loop_allow(const struct call *call, uint32_t pod)
{
    struct kube_scheduler *scheduler = call->cycle->scheduler;
    const struct queued_pod *queued = queue_find(&scheduler->queue, pod);
    uint64_t plugin = 0;
    EACH_BIT (index, queued ? waiting_pod_of(scheduler, pod)->awaits : 0)
        if (scheduler->config->profiles[queued->profile].plugins[index].plugin == call->plugin)
            plugin = BIT(index);
    if (plugin)
        vec_push(scheduler->stages->requests, (struct request){ REQUEST_ALLOW, pod, .plugin = plugin });
}

static void request_rejection(struct kube_scheduler *scheduler, uint32_t pod, struct rejection rejection)
{
    vec_push(scheduler->stages->requests, (struct request){ REQUEST_REJECT, pod, .rejection = rejection });
}

/* The request about its leader covers such a pod. */
static bool follows(const struct call *call, uint32_t pod)
{
    const struct stages *stages = call->cycle->scheduler->stages;
    return stages->allows_followers && stages->waiting_pods.at[pod].follows;
}

void loop_reject(const struct call *call, uint32_t pod, struct rejection rejection)
{
    if (!follows(call, pod))
        request_rejection(call->cycle->scheduler, pod, rejection);
}

void loop_attempt_next(const struct call *call, uint32_t pod)
{
    vec_push(call->cycle->scheduler->stages->requests, (struct request){ REQUEST_ATTEMPT_NEXT, .pod = pod });
}

void loop_activate(const struct call *call, uint32_t pod)
{
    if (!follows(call, pod))
        vec_push(call->cycle->scheduler->stages->requests, (struct request){ REQUEST_ACTIVATE, .pod = pod });
}

static void notify_plugins(struct kube_scheduler *scheduler, const struct change *change)
{
    pod_group_members_observe(scheduler, change);
    for (uint32_t profile = 0; profile < scheduler->config->profile_count; profile++) {
        const struct profile *listed = &scheduler->config->profiles[profile];
        for (size_t index = 0; index < listed->plugin_count; index++)
            if (listed->plugins[index].plugin->observe && listed->plugins[index].points)
                listed->plugins[index].plugin->observe(
                    framework_call(scheduler->framework, NONE, profile, index), change);
    }
}

static void change_view(struct kube_scheduler *scheduler, struct change change)
{
    notify_plugins(scheduler, &change);
    cluster_apply(scheduler->view, &change);
}

static void sort_in_queue(struct kube_scheduler *scheduler, struct queued_pod *queued, bool is_rejected)
{
    EACH (index, *order_at(scheduler, queued, AT_QUEUE_SORT)) {
        const struct call *call = call_for(scheduler, queued, *index);
        if (call->plugin->queue_sort && (!is_rejected || call->plugin->sorts_again)) {
            queued->place = call->plugin->queue_sort(call, queued->arrived);
            queued->has_place = true;
        }
    }
}

bool stages_admit(struct kube_scheduler *scheduler, struct queued_pod *queued)
{
    EACH (index, *order_at(scheduler, queued, AT_PRE_ENQUEUE)) {
        const struct call *call = call_for(scheduler, queued, *index);
        if (call->plugin->pre_enqueue && !call->plugin->pre_enqueue(call))
            return false;
    }
    sort_in_queue(scheduler, queued, false);
    return true;
}

static void stop_waiting(struct kube_scheduler *scheduler, uint32_t pod)
{
    struct waiting_pod *waiting_pod = waiting_pod_of(scheduler, pod);
    struct run_pod *row = &scheduler->run->pods.at[pod];
    run_add_idle(scheduler->run, row, MIN(engine_now(scheduler->engine), row->ended) - waiting_pod->since);
    waiting_pod->awaits = 0;
    scheduler->stages->waiting_count--;
}

static void unreserve(struct kube_scheduler *scheduler, const struct queued_pod *queued)
{
    struct waiting_pod *waiting_pod = waiting_pod_of(scheduler, queued->pod);
    const struct plugin_order *order = order_at(scheduler, queued, AT_RESERVE);
    if (waiting_pod->awaits)
        stop_waiting(scheduler, queued->pod);
    waiting_pod->reserved = false;
    for (size_t i = order->len; i-- > 0;) {
        const struct call *call = call_for(scheduler, queued, order->at[i]);
        if (call->plugin->unreserve)
            call->plugin->unreserve(call, call->cycle->pod->node);
    }
}

static void give_up_node(struct kube_scheduler *scheduler, const struct queued_pod *queued)
{
    unreserve(scheduler, queued);
    change_view(scheduler, (struct change){ .type = CHANGE_POD_UNBOUND, .id = queued->pod });
}

/* Return the plugin that refuses the pod, or NONE. */
static uint32_t reserve_and_permit(struct kube_scheduler *scheduler, const struct queued_pod *queued,
                                   uint32_t node, uint64_t *awaits, struct permit *shortest)
{
    EACH (index, *order_at(scheduler, queued, AT_RESERVE)) {
        const struct call *call = call_for(scheduler, queued, *index);
        if (call->plugin->reserve && !call->plugin->reserve(call, node))
            return *index;
    }
    EACH (index, *order_at(scheduler, queued, AT_PERMIT)) {
        const struct call *call = call_for(scheduler, queued, *index);
        struct permit permit = call->plugin->permit ? call->plugin->permit(call, node) : (struct permit){ 0 };
        if (permit.answer == PERMIT_REFUSE)
            return *index;
        if (permit.answer == PERMIT_WAIT && (!*awaits || permit.timeout < shortest->timeout))
            *shortest = permit;
        *awaits |= permit.answer == PERMIT_WAIT ? BIT(*index) : 0;
    }
    return NONE;
}

static void refuse_late(struct kube_scheduler *scheduler, struct queued_pod *queued, uint32_t refuser)
{
    const struct kube_plugin *plugin = scheduler->config->profiles[queued->profile].plugins[refuser].plugin;
    give_up_node(scheduler, queued);
    account_rejection(scheduler, queued, (struct reason){ CAUSE_CONSTRAINT, plugin->name, NEVER });
    retry_limit_count_rejection(scheduler, queued->pod);
    queued->rejectors = BIT(refuser);
    queued->retry_events = plugin->retry_events;
    queue_put_back(&scheduler->queue, queued, scheduler->busy_until);
}

static void start_timer(struct stages *stages, uint32_t pod)
{
    heap_push(&stages->deadlines,
              (struct heap_entry){ .first = stages->waiting_pods.at[pod].deadline, .id = pod });
}

/* While its time-out was paused, each pod would have timed out and reserved the same node again and again.
 * Move its deadline to the end of the current round. */
static void resume_timers(struct stages *stages, usec now)
{
    EACH (pod, stages->paused_timeouts) {
        struct waiting_pod *waiting_pod = &stages->waiting_pods.at[*pod];
        if (waiting_pod->deadline < now)
            waiting_pod->deadline +=
                round_down(now - waiting_pod->deadline, waiting_pod->timeout) + waiting_pod->timeout;
        start_timer(stages, *pod);
    }
    stages->paused_timeouts.len = 0;
}

void stages_place(struct kube_scheduler *scheduler, struct queued_pod *queued, uint32_t node,
                  struct choice choice)
{
    struct waiting_pod *waiting_pod = waiting_pod_of(scheduler, queued->pod);
    struct permit wait = { 0 };
    uint64_t awaits = 0;
    change_view(scheduler, (struct change){ .type = CHANGE_POD_BOUND, .id = queued->pod, .node = node });
    waiting_pod->reserved = true;
    uint32_t refuser = reserve_and_permit(scheduler, queued, node, &awaits, &wait);
    if (refuser != NONE) {
        refuse_late(scheduler, queued, refuser);
    } else if (awaits) {
        account_rejection(scheduler, queued, wait.reason);
        if (scheduler_has(scheduler, FEATURE_NOMINATION_FOR_EXPECTATION))
            bucket_take(&scheduler->bucket, scheduler->busy_until); /* the patch of nominatedNodeName */
        waiting_pod->awaits = awaits;
        waiting_pod->choice = choice;
        waiting_pod->since = choice.decided;
        waiting_pod->timeout = MAX(1, MIN(wait.timeout, LONGEST));
        waiting_pod->deadline = scheduler->busy_until + waiting_pod->timeout;
        scheduler->stages->waiting_count++;
        if (retry_limit_reached(scheduler->stages, queued->pod))
            vec_push(scheduler->stages->paused_timeouts, queued->pod);
        else
            start_timer(scheduler->stages, queued->pod);
    } else {
        /* The pods that this pod releases from Permit have waited longer, so they are bound first. */
        stages_run_requests(scheduler);
        send_binding(scheduler, queued, node, choice);
    }
    stages_run_requests(scheduler);
}

static void allow(struct kube_scheduler *scheduler, struct queued_pod *queued, uint64_t plugin)
{
    struct waiting_pod *waiting_pod = waiting_pod_of(scheduler, queued->pod);
    if (waiting_pod->awaits != plugin) {
        waiting_pod->awaits &= ~plugin;
        return;
    }
    stop_waiting(scheduler, queued->pod);
    account_until_now(scheduler, queued, false);
    send_binding(scheduler, queued, cluster_pod(scheduler->view, queued->pod)->node, waiting_pod->choice);
}

static void activate(struct kube_scheduler *scheduler, struct queued_pod *queued)
{
    if (queued->subqueue == SUBQUEUE_UNSCHEDULABLE)
        account_queued(scheduler, queued);
    if (queued->subqueue == SUBQUEUE_UNSCHEDULABLE || queued->subqueue == SUBQUEUE_BACKOFF ||
        queued->subqueue == SUBQUEUE_HELD)
        queue_activate(&scheduler->queue, queued, engine_now(scheduler->engine));
}

static void attempt_next(struct kube_scheduler *scheduler, struct queued_pod *queued)
{
    activate(scheduler, queued);
    if (queued->subqueue == SUBQUEUE_ACTIVE)
        queue_put_first(&scheduler->queue, queued);
}

/* What rejected pods have released: their shapes, and the earliest time at which one of them reserved its
 * node. */
struct freed {
    VEC(const struct shape *) shapes;
    usec since;
};

/* Take the pod off its node or out of the queue.  Return false if the pod is gated or being bound. */
static bool withdraw(struct kube_scheduler *scheduler, struct queued_pod *queued, struct freed *freed)
{
    struct waiting_pod *waiting_pod = waiting_pod_of(scheduler, queued->pod);
    const struct shape *shape = cluster_pod(scheduler->view, queued->pod)->shape;
    if (!waiting_pod->awaits && (queued->subqueue == SUBQUEUE_GATED || queued->subqueue == SUBQUEUE_TAKEN))
        return false;
    if (waiting_pod->awaits) {
        if (freed->shapes.len == 0 || vec_last(freed->shapes) != shape)
            vec_push(freed->shapes, shape);
        freed->since = MIN(freed->since, waiting_pod->since);
        give_up_node(scheduler, queued);
    }
    /* The pod's last refusal and this rejection count as one failure. */
    queued->rejections -= queued->subqueue == SUBQUEUE_UNSCHEDULABLE && queued->rejections;
    queue_move(&scheduler->queue, queued, SUBQUEUE_TAKEN);
    return true;
}

static void put_back(struct kube_scheduler *scheduler, struct queued_pod *queued,
                     const struct rejection *rejection, const struct queued_pod *refused)
{
    bool shares = rejection->shares_refusal && refused && refused->profile == queued->profile;
    retry_limit_count_rejection(scheduler, queued->pod);
    followers_account(scheduler, queued, rejection->reason);
    account_rejection(scheduler, queued, rejection->reason);
    account_queued(scheduler, queued);
    sort_in_queue(scheduler, queued, true);
    queued->rejectors = shares ? refused->rejectors : 0;
    queued->retry_events = shares ? refused->retry_events : 0;
    queued->held_until = MAX(queued->held_until, rejection->not_before);
    queued->seen_revision = scheduler->view->revision;
    queue_put_back(&scheduler->queue, queued, MAX(engine_now(scheduler->engine), scheduler->busy_until));
}

/* Rejected pods return to the queue only after other pods have been woken for the freed resources.  Otherwise
 * the rejected pods would wake one another without end.  A rejection may add further requests. */
static void run_requests(struct kube_scheduler *scheduler, const struct queued_pod *refused)
{
    struct stages *stages = scheduler->stages;
    struct freed freed = { .since = NEVER };
    for (size_t i = 0; i < stages->requests.len; i++) {
        struct request request = stages->requests.at[i];
        struct queued_pod *queued = queue_find(&scheduler->queue, request.pod);
        if (queued && request.type == REQUEST_ALLOW)
            allow(scheduler, queued, request.plugin);
        else if (queued && request.type == REQUEST_ACTIVATE)
            activate(scheduler, queued);
        else if (queued && request.type == REQUEST_ATTEMPT_NEXT)
            attempt_next(scheduler, queued);
        else if (!queued || !withdraw(scheduler, queued, &freed))
            stages->requests.at[i].pod = NONE;
    }
    EACH (shape, freed.shapes)
        wake_for_freed_room(scheduler, *shape, freed.since);
    EACH (request, stages->requests)
        if (request->type == REQUEST_REJECT && request->pod != NONE)
            put_back(scheduler, queue_find(&scheduler->queue, request->pod), &request->rejection, refused);
    if (stages->allows_followers)
        followers_gather(scheduler);
    if (stages->requests.len)
        scheduler->schedulable_revision = UINT64_MAX;
    stages->requests.len = 0;
    vec_release(freed.shapes);
    plan_flush(scheduler);
}

void stages_run_requests(struct kube_scheduler *scheduler)
{
    if (scheduler->stages->requests.len)
        run_requests(scheduler, NULL);
}

void stages_refused(struct kube_scheduler *scheduler, struct queued_pod *queued, bool preempts)
{
    struct queued_pod refused = *queued;
    struct reason reason = queued->reason;
    if (preempts)
        retry_limit_count_preemption(scheduler, queued->pod);
    EACH (index, *order_at(scheduler, queued, AT_POST_FILTER)) {
        const struct call *call = call_for(scheduler, queued, *index);
        if (call->plugin->post_filter && !preempts)
            call->plugin->post_filter(call, &reason);
    }
    if (reason.cause != refused.reason.cause || reason.detail != refused.reason.detail ||
        reason.seen != refused.reason.seen)
        account_rejection(scheduler, queued, reason);
    run_requests(scheduler, &refused);
}

bool stages_reject_waiting(struct kube_scheduler *scheduler, uint32_t pod)
{
    if (!waiting_pod_of(scheduler, pod)->awaits)
        return false;
    request_rejection(scheduler, pod,
                      (struct rejection){ .reason = queue_find(&scheduler->queue, pod)->reason });
    return true;
}

void stages_observe(struct kube_scheduler *scheduler, const struct change *change)
{
    if (change_adds_pod(change))
        vec_extend(scheduler->stages->waiting_pods, (size_t)change->id + 1);
    if (change->type == CHANGE_DROP && change->object->kind == KIND_NODE)
        EACH (pod, scheduler->view->pods_on_node[change->object->id])
            stages_reject_waiting(scheduler, *pod);
    bool fails = change->type == CHANGE_POD_UNBOUND || change->type == CHANGE_POD_GONE;
    const struct queued_pod *queued =
        change_is_pod(change) ? queue_find(&scheduler->queue, change->id) : NULL;
    if (queued)
        followers_disband(scheduler, queued);
    if (queued && fails && waiting_pod_of(scheduler, change->id)->reserved)
        unreserve(scheduler, queued);
    retry_limit_observe(scheduler, change);
    resume_timers(scheduler->stages, engine_now(scheduler->engine));
    notify_plugins(scheduler, change);
}

usec stages_next_deadline(struct stages *stages)
{
    for (; stages->deadlines.len; heap_pop(&stages->deadlines)) {
        const struct waiting_pod *waiting_pod = &stages->waiting_pods.at[stages->deadlines.at[0].id];
        if (waiting_pod->awaits && waiting_pod->deadline == stages->deadlines.at[0].first)
            return waiting_pod->deadline;
    }
    return NEVER;
}

void stages_expire(struct kube_scheduler *scheduler)
{
    while (stages_next_deadline(scheduler->stages) <= engine_now(scheduler->engine)) {
        stages_reject_waiting(scheduler, scheduler->stages->deadlines.at[0].id);
        stages_run_requests(scheduler);
    }
}

void stages_finish(struct kube_scheduler *scheduler)
{
    for (uint32_t pod = 0; scheduler->stages->waiting_count; pod++)
        if (waiting_pod_of(scheduler, pod)->awaits)
            stop_waiting(scheduler, pod);
}
