#include "policy/kube/scheduler/pod_group_members.h"

#include "policy/kube/framework/preemption.h"

struct pod_group_state *pod_group_state_of(const struct kube_scheduler *scheduler, uint32_t pod)
{
    uint32_t gang = scheduler->run->pods.at[pod].member.gang;
    if (!run_is_pod_group(scheduler->run, gang))
        return NULL;
    if (scheduler->stages->pod_groups.len == 0)
        vec_extend(scheduler->stages->pod_groups, scheduler->run->trace->demand.gangs.len);
    return &scheduler->stages->pod_groups.at[gang];
}

const struct pod_group_members *loop_pod_group(const struct call *call)
{
    const struct kube_scheduler *scheduler = call->cycle->scheduler;
    const struct pod_group_state *group =
        scheduler ? pod_group_state_of(scheduler, call->cycle->pod_id) : NULL;
    return group ? &group->members : NULL;
}

static void count(struct pod_group_members *members, const struct shape *shape, bool has_node, int delta)
{
    members->placed += has_node ? delta : 0;
    members->gated += shape->spec->gated ? delta : 0;
}

void pod_group_members_observe(const struct kube_scheduler *scheduler, const struct change *change)
{
    struct pod_group_state *group = change_is_pod(change) ? pod_group_state_of(scheduler, change->id) : NULL;
    if (!group)
        return;
    struct pod_group_members *members = &group->members;
    if (change_adds_pod(change)) {
        vec_push(members->pods, change->id);
        count(members, change->shape, change->type == CHANGE_POD_FOUND, 1);
        return;
    }
    const struct pod *pod = cluster_pod(scheduler->view, change->id);
    if (!pod->shape || pod->terminating)
        return;
    count(members, pod->shape, pod->node != NONE, -1);
    if (change->type == CHANGE_POD_STOPPING || change->type == CHANGE_POD_GONE)
        index_vec_remove(&members->pods, change->id);
    else
        count(members, change->type == CHANGE_POD_UPDATED ? change->shape : pod->shape,
              change->type == CHANGE_POD_BOUND || (pod->node != NONE && change->type != CHANGE_POD_UNBOUND),
              1);
}
