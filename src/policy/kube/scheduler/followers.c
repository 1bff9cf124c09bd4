#include "policy/kube/scheduler/followers.h"

#include "policy/kube/scheduler/pod_group_members.h"

static struct waiting_pod *waiting_pod_of(const struct kube_scheduler *scheduler, uint32_t pod)
{
    return vec_address(scheduler->stages->waiting_pods, pod);
}

/* Further rejections change nothing about such a pod's back-off, even if one is taken back. */
static bool has_longest_backoff(const struct queue *queue, const struct queued_pod *queued)
{
    return queued->rejections > 1 &&
           queue_backoff_duration(queue, &(struct queued_pod){ .rejections = queued->rejections - 1 }) ==
               queue->config->longest_backoff;
}

static bool back_off_alike(const struct queue *queue, const struct queued_pod *a, const struct queued_pod *b)
{
    return (a->rejections == b->rejections && a->errors_ever == b->errors_ever) ||
           (has_longest_backoff(queue, a) && has_longest_backoff(queue, b));
}

/* Both pods have just been given the same rejection, which has set the rest of their state. */
static bool may_lead(const struct kube_scheduler *scheduler, const struct queued_pod *first,
                     const struct queued_pod *second)
{
    const struct cluster *view = scheduler->view;
    const struct shape *shape = cluster_pod(view, first->pod)->shape;
    return first->pod < second->pod && shape == cluster_pod(view, second->pod)->shape && !shape->pvcs.len &&
           !shape->spec->resource_claims.len &&
           !(shape->spec->volumes && shape->spec->volumes->ephemeral.len) &&
           first->held_until == second->held_until && back_off_alike(&scheduler->queue, first, second) &&
           waiting_pod_of(scheduler, first->pod)->rejections ==
               waiting_pod_of(scheduler, second->pod)->rejections;
}

static void follow(struct kube_scheduler *scheduler, struct queued_pod *leader, struct queued_pod *follower)
{
    struct pod_group_state *group = pod_group_state_of(scheduler, leader->pod);
    queue_follow(&scheduler->queue, leader, follower);
    waiting_pod_of(scheduler, follower->pod)->follows = true;
    vec_push(group->followers, follower->pod);
    group->leader = leader->pod;
}

/* A gang has one line of followers, which grows only at its head.  Only one gang at a time is rejected with a
 * shared refusal. */
void followers_gather(struct kube_scheduler *scheduler)
{
    const struct stages *stages = scheduler->stages;
    struct queued_pod *head = NULL;
    for (size_t i = stages->requests.len; i-- > 0;) {
        const struct request *request = &stages->requests.at[i];
        if (request->type != REQUEST_REJECT || request->pod == NONE || !request->rejection.shares_refusal)
            continue;
        struct queued_pod *queued = queue_find(&scheduler->queue, request->pod);
        if (queued->subqueue != SUBQUEUE_UNSCHEDULABLE)
            continue;
        if (head && may_lead(scheduler, queued, head))
            follow(scheduler, queued, head);
        if (queued->followers || !pod_group_state_of(scheduler, queued->pod)->followers.len)
            head = queued;
    }
}

/* Return the leader's first follower to the queue, and let it lead the rest. */
static struct queued_pod *promote(struct kube_scheduler *scheduler, struct queued_pod *leader)
{
    struct pod_group_state *group = pod_group_state_of(scheduler, leader->pod);
    group->leader = group->followers.at[--group->followers.len];
    struct queued_pod *next = queue_find(&scheduler->queue, group->leader);
    struct waiting_pod *waiting_pod = waiting_pod_of(scheduler, next->pod);
    waiting_pod->follows = false;
    waiting_pod->rejections = waiting_pod_of(scheduler, leader->pod)->rejections;
    waiting_pod->rejected_at = waiting_pod_of(scheduler, leader->pod)->rejected_at;
    next->reason = leader->reason;
    next->queued_at = leader->queued_at;
    queue_promote(&scheduler->queue, leader, next);
    return next;
}

void followers_advance(struct kube_scheduler *scheduler, struct queued_pod *taken)
{
    if (taken->followers)
        promote(scheduler, taken);
}

static struct queued_pod *leader_of(const struct kube_scheduler *scheduler, const struct queued_pod *member)
{
    return queue_find(&scheduler->queue, pod_group_state_of(scheduler, member->pod)->leader);
}

void followers_disband(struct kube_scheduler *scheduler, const struct queued_pod *queued)
{
    if (!queued->followers && queued->subqueue != SUBQUEUE_FOLLOWING)
        return;
    for (struct queued_pod *leader = leader_of(scheduler, queued); leader->followers;)
        leader = promote(scheduler, leader);
}

/* While the reason stays the same, a later charge covers the time. */
void followers_account(struct kube_scheduler *scheduler, const struct queued_pod *queued, struct reason next)
{
    if (!queued->followers || (reasons_equal(queued->reason, next) && queued->reason.seen == next.seen))
        return;
    EACH (pod, pod_group_state_of(scheduler, queued->pod)->followers)
        run_charge(scheduler->run, *pod, queued->reason, engine_now(scheduler->engine));
}

const struct queued_pod *leader_or_self(const struct kube_scheduler *scheduler,
                                        const struct queued_pod *queued)
{
    return queued->subqueue == SUBQUEUE_FOLLOWING ? leader_of(scheduler, queued) : queued;
}
