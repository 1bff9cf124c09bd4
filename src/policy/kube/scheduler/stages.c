#include "policy/kube/scheduler/scheduler_internal.h"

static bool acts_on_loop(const struct kube_plugin *plugin)
{
    return plugin->observe || plugin->pre_enqueue || plugin->queue_sort || plugin->post_filter ||
           plugin->reserve || plugin->unreserve || plugin->permit;
}

struct stages *stages_create(const struct kube_config *config)
{
    for (const struct profile *profile = config->profiles; profile < config->profiles + config->profile_count;
         profile++)
        for (size_t index = 0; index < profile->plugin_count; index++)
            if (profile->plugins[index].points && acts_on_loop(profile->plugins[index].plugin))
                return NEW(struct stages, 1);
    return NULL;
}

void stages_destroy(struct stages *stages)
{
    if (!stages)
        return;
    vec_release(stages->passages);
    vec_release(stages->deadlines);
    vec_release(stages->untimed);
    vec_release(stages->requests);
    free(stages);
}

static struct passage *passage_of(const struct kube_scheduler *scheduler, uint32_t pod)
{
    return vec_address(scheduler->stages->passages, pod);
}

static const struct plugin_order *order_at(const struct kube_scheduler *scheduler,
                                           const struct waiter *waiter, enum point point)
{
    return &scheduler->config->profiles[waiter->profile].order[point];
}

static const struct call *call_for(const struct kube_scheduler *scheduler, const struct waiter *waiter,
                                   size_t plugin)
{
    return decider_call(scheduler->decider, waiter->pod, waiter->profile, plugin);
}

struct engine *loop_engine(const struct call *call)
{
    return call->cycle->scheduler ? call->cycle->scheduler->engine : NULL;
}

void loop_allow(const struct call *call, uint32_t pod)
{
    struct kube_scheduler *scheduler = call->cycle->scheduler;
    const struct waiter *waiter = queue_find(&scheduler->queue, pod);
    uint64_t plugin = 0;
    EACH_BIT (index, waiter ? passage_of(scheduler, pod)->awaits : 0)
        if (scheduler->config->profiles[waiter->profile].plugins[index].plugin == call->plugin)
            plugin = BIT(index);
    if (plugin)
        vec_push(scheduler->stages->requests, (struct request){ REQUEST_ALLOW, pod, .plugin = plugin });
}

static void request_rejection(struct kube_scheduler *scheduler, uint32_t pod, struct setback setback)
{
    vec_push(scheduler->stages->requests, (struct request){ REQUEST_REJECT, pod, .setback = setback });
}

void loop_reject(const struct call *call, uint32_t pod, struct setback setback)
{
    request_rejection(call->cycle->scheduler, pod, setback);
}

void loop_activate(const struct call *call, uint32_t pod)
{
    vec_push(call->cycle->scheduler->stages->requests, (struct request){ REQUEST_ACTIVATE, .pod = pod });
}

static void show(struct kube_scheduler *scheduler, const struct change *change)
{
    for (uint32_t profile = 0; profile < scheduler->config->profile_count; profile++) {
        const struct profile *listed = &scheduler->config->profiles[profile];
        for (size_t index = 0; index < listed->plugin_count; index++)
            if (listed->plugins[index].plugin->observe && listed->plugins[index].points)
                listed->plugins[index].plugin->observe(decider_call(scheduler->decider, NONE, profile, index),
                                                       change);
    }
}

static void change_view(struct kube_scheduler *scheduler, struct change change)
{
    show(scheduler, &change);
    cluster_apply(scheduler->view, &change);
}

bool stages_admit(struct kube_scheduler *scheduler, struct waiter *waiter)
{
    EACH (index, *order_at(scheduler, waiter, AT_PRE_ENQUEUE)) {
        const struct call *call = call_for(scheduler, waiter, *index);
        if (call->plugin->pre_enqueue && !call->plugin->pre_enqueue(call))
            return false;
    }
    EACH (index, *order_at(scheduler, waiter, AT_QUEUE_SORT)) {
        const struct call *call = call_for(scheduler, waiter, *index);
        if (call->plugin->queue_sort) {
            waiter->place = call->plugin->queue_sort(call, waiter->arrived);
            waiter->has_place = true;
        }
    }
    return true;
}

static void stop_waiting(struct kube_scheduler *scheduler, uint32_t pod)
{
    struct passage *passage = passage_of(scheduler, pod);
    struct run_pod *row = &scheduler->run->pods.at[pod];
    row->idle += MAX(0, MIN(engine_now(scheduler->engine), row->ended) - passage->since);
    passage->awaits = 0;
    scheduler->stages->holders--;
}

static void unreserve(struct kube_scheduler *scheduler, const struct waiter *waiter)
{
    struct passage *passage = passage_of(scheduler, waiter->pod);
    const struct plugin_order *order = order_at(scheduler, waiter, AT_RESERVE);
    if (passage->awaits)
        stop_waiting(scheduler, waiter->pod);
    passage->reserved = false;
    for (size_t i = order->len; i-- > 0;) {
        const struct call *call = call_for(scheduler, waiter, order->at[i]);
        if (call->plugin->unreserve)
            call->plugin->unreserve(call, call->cycle->pod->node);
    }
}

static void give_up_node(struct kube_scheduler *scheduler, const struct waiter *waiter)
{
    unreserve(scheduler, waiter);
    change_view(scheduler, (struct change){ .type = CHANGE_POD_UNBOUND, .id = waiter->pod });
}

/* The plugin that refuses, or NONE. */
static uint32_t reserve_and_permit(struct kube_scheduler *scheduler, const struct waiter *waiter,
                                   uint32_t node, uint64_t *awaits, struct permit *shortest)
{
    EACH (index, *order_at(scheduler, waiter, AT_RESERVE)) {
        const struct call *call = call_for(scheduler, waiter, *index);
        if (call->plugin->reserve && !call->plugin->reserve(call, node))
            return *index;
    }
    EACH (index, *order_at(scheduler, waiter, AT_PERMIT)) {
        const struct call *call = call_for(scheduler, waiter, *index);
        struct permit permit = call->plugin->permit ? call->plugin->permit(call, node) : (struct permit){ 0 };
        if (permit.answer == PERMIT_REFUSE)
            return *index;
        if (permit.answer == PERMIT_WAIT && (!*awaits || permit.timeout < shortest->timeout))
            *shortest = permit;
        *awaits |= permit.answer == PERMIT_WAIT ? BIT(*index) : 0;
    }
    return NONE;
}

static void refuse_late(struct kube_scheduler *scheduler, struct waiter *waiter, uint32_t refuser)
{
    const struct kube_plugin *plugin = scheduler->config->profiles[waiter->profile].plugins[refuser].plugin;
    give_up_node(scheduler, waiter);
    account_setback(scheduler, waiter, (struct reason){ CAUSE_CONSTRAINT, plugin->name, NEVER });
    circles_count_rejection(scheduler, waiter->pod);
    waiter->rejectors = BIT(refuser);
    waiter->wakes_on = plugin->wakes_on;
    queue_put_back(&scheduler->queue, waiter, scheduler->busy_until);
}

static void start_timer(struct stages *stages, uint32_t pod)
{
    heap_push(&stages->deadlines,
              (struct heap_entry){ .first = stages->passages.at[pod].deadline, .id = pod });
}

/* Each would have timed out and taken the same room again, round after round. */
static void resume_timers(struct stages *stages, usec now)
{
    EACH (pod, stages->untimed) {
        struct passage *passage = &stages->passages.at[*pod];
        if (passage->deadline < now)
            passage->deadline += round_down(now - passage->deadline, passage->timeout) + passage->timeout;
        start_timer(stages, *pod);
    }
    stages->untimed.len = 0;
}

void stages_place(struct kube_scheduler *scheduler, struct waiter *waiter, uint32_t node,
                  struct choice choice)
{
    struct passage *passage = passage_of(scheduler, waiter->pod);
    struct permit wait = { 0 };
    uint64_t awaits = 0;
    change_view(scheduler, (struct change){ .type = CHANGE_POD_BOUND, .id = waiter->pod, .node = node });
    passage->reserved = true;
    uint32_t refuser = reserve_and_permit(scheduler, waiter, node, &awaits, &wait);
    if (refuser != NONE) {
        refuse_late(scheduler, waiter, refuser);
    } else if (awaits) {
        account_setback(scheduler, waiter, wait.reason);
        passage->awaits = awaits;
        passage->choice = choice;
        passage->since = choice.decided;
        passage->timeout = MAX(1, MIN(wait.timeout, LONGEST));
        passage->deadline = scheduler->busy_until + passage->timeout;
        scheduler->stages->holders++;
        if (circles_have_caught(scheduler->stages, waiter->pod))
            vec_push(scheduler->stages->untimed, waiter->pod);
        else
            start_timer(scheduler->stages, waiter->pod);
    } else {
        /* Those whom it lets go have waited longer, and take their tokens first. */
        stages_settle(scheduler);
        send_binding(scheduler, waiter, node, choice);
    }
    stages_settle(scheduler);
}

static void allow(struct kube_scheduler *scheduler, struct waiter *waiter, uint64_t plugin)
{
    struct passage *passage = passage_of(scheduler, waiter->pod);
    if (passage->awaits != plugin) {
        passage->awaits &= ~plugin;
        return;
    }
    stop_waiting(scheduler, waiter->pod);
    account_until_now(scheduler, waiter, false);
    send_binding(scheduler, waiter, scheduler->view->pods.at[waiter->pod].node, passage->choice);
}

static void activate(struct kube_scheduler *scheduler, struct waiter *waiter)
{
    if (waiter->station == STATION_POOL)
        account_queued(scheduler, waiter);
    if (waiter->station == STATION_POOL || waiter->station == STATION_BACKOFF ||
        waiter->station == STATION_HELD)
        queue_activate(&scheduler->queue, waiter, engine_now(scheduler->engine));
}

/* The room that rejected pods have given up: a pod of each shape, and when the first of them took its own. */
struct freed {
    VEC(const struct shape *) shapes;
    usec since;
};

/* Take the pod off its node or out of the queue.  False if it is in no position to be rejected. */
static bool withdraw(struct kube_scheduler *scheduler, struct waiter *waiter, struct freed *freed)
{
    struct passage *passage = passage_of(scheduler, waiter->pod);
    const struct shape *shape = scheduler->view->pods.at[waiter->pod].shape;
    if (!passage->awaits && (waiter->station == STATION_GATED || waiter->station == STATION_TAKEN))
        return false;
    if (passage->awaits) {
        if (freed->shapes.len == 0 || vec_last(freed->shapes) != shape)
            vec_push(freed->shapes, shape);
        freed->since = MIN(freed->since, passage->since);
        give_up_node(scheduler, waiter);
    }
    waiter->rejections -= waiter->station == STATION_POOL && waiter->rejections; /* it is one failure still */
    queue_withdraw(&scheduler->queue, waiter);
    return true;
}

static void put_back(struct kube_scheduler *scheduler, struct waiter *waiter, const struct setback *setback,
                     const struct waiter *refused)
{
    bool shares = setback->shares_refusal && refused && refused->profile == waiter->profile;
    circles_count_rejection(scheduler, waiter->pod);
    account_setback(scheduler, waiter, setback->reason);
    account_queued(scheduler, waiter);
    waiter->rejectors = shares ? refused->rejectors : 0;
    waiter->wakes_on = shares ? refused->wakes_on : 0;
    waiter->held_until = MAX(waiter->held_until, setback->not_before);
    waiter->seen_revision = scheduler->view->revision;
    queue_put_back(&scheduler->queue, waiter, MAX(engine_now(scheduler->engine), scheduler->busy_until));
}

/* Rejected pods go back only after the room that they held has been announced, or they would wake one another
 * without end.  A rejection may lead to further requests. */
static void settle(struct kube_scheduler *scheduler, const struct waiter *refused)
{
    struct stages *stages = scheduler->stages;
    struct freed freed = { .since = NEVER };
    for (size_t i = 0; i < stages->requests.len; i++) {
        struct request request = stages->requests.at[i];
        struct waiter *waiter = queue_find(&scheduler->queue, request.pod);
        if (waiter && request.type == REQUEST_ALLOW)
            allow(scheduler, waiter, request.plugin);
        else if (waiter && request.type == REQUEST_ACTIVATE)
            activate(scheduler, waiter);
        else if (!waiter || !withdraw(scheduler, waiter, &freed))
            stages->requests.at[i].pod = NONE;
    }
    EACH (shape, freed.shapes)
        wake_for_freed_room(scheduler, *shape, freed.since);
    EACH (request, stages->requests)
        if (request->type == REQUEST_REJECT && request->pod != NONE)
            put_back(scheduler, queue_find(&scheduler->queue, request->pod), &request->setback, refused);
    if (stages->requests.len)
        scheduler->hopeful_revision = UINT64_MAX;
    stages->requests.len = 0;
    vec_release(freed.shapes);
    plan_flush(scheduler);
}

void stages_settle(struct kube_scheduler *scheduler)
{
    if (scheduler->stages->requests.len)
        settle(scheduler, NULL);
}

void stages_refused(struct kube_scheduler *scheduler, struct waiter *waiter, bool preempts)
{
    struct waiter refused = *waiter;
    struct reason reason = waiter->reason;
    if (preempts)
        circles_count_preemption(scheduler, waiter->pod);
    EACH (index, *order_at(scheduler, waiter, AT_POST_FILTER)) {
        const struct call *call = call_for(scheduler, waiter, *index);
        if (call->plugin->post_filter && !preempts)
            call->plugin->post_filter(call, &reason);
    }
    if (reason.cause != refused.reason.cause || reason.detail != refused.reason.detail ||
        reason.seen != refused.reason.seen)
        account_setback(scheduler, waiter, reason);
    settle(scheduler, &refused);
}

bool stages_turn_out(struct kube_scheduler *scheduler, uint32_t pod)
{
    if (!passage_of(scheduler, pod)->awaits)
        return false;
    request_rejection(scheduler, pod,
                      (struct setback){ .reason = queue_find(&scheduler->queue, pod)->reason });
    return true;
}

void stages_observe(struct kube_scheduler *scheduler, const struct change *change)
{
    if (change->type == CHANGE_POD_CREATED || change->type == CHANGE_POD_FOUND)
        vec_extend(scheduler->stages->passages, (size_t)change->id + 1);
    if (change->type == CHANGE_DROP && change->object->kind == KIND_NODE)
        EACH (pod, scheduler->view->residents[change->object->id])
            stages_turn_out(scheduler, *pod);
    bool fails = change->type == CHANGE_POD_UNBOUND || change->type == CHANGE_POD_GONE;
    const struct waiter *waiter = fails ? queue_find(&scheduler->queue, change->id) : NULL;
    if (waiter && passage_of(scheduler, change->id)->reserved)
        unreserve(scheduler, waiter);
    circles_observe(scheduler, change);
    resume_timers(scheduler->stages, engine_now(scheduler->engine));
    show(scheduler, change);
}

usec stages_next_deadline(struct stages *stages)
{
    for (; stages->deadlines.len; heap_pop(&stages->deadlines)) {
        const struct passage *passage = &stages->passages.at[stages->deadlines.at[0].id];
        if (passage->awaits && passage->deadline == stages->deadlines.at[0].first)
            return passage->deadline;
    }
    return NEVER;
}

void stages_expire(struct kube_scheduler *scheduler)
{
    while (stages_next_deadline(scheduler->stages) <= engine_now(scheduler->engine)) {
        stages_turn_out(scheduler, scheduler->stages->deadlines.at[0].id);
        stages_settle(scheduler);
    }
}

void stages_finish(struct kube_scheduler *scheduler)
{
    for (uint32_t pod = 0; scheduler->stages->holders; pod++)
        if (passage_of(scheduler, pod)->awaits)
            stop_waiting(scheduler, pod);
}
