/* provisioning.c - batches of Pending pods, and the nodes that are launched for them */
#include "base/hash.h"
#include "policy/karpenter/declaration.h"
#include "policy/karpenter/karpenter.h"

#define REQUEUE_INTERVAL (10 * SECOND) /* upstream looks at each Pending pod again this often */

bool must_move(const struct karpenter *karpenter, uint32_t pod)
{
    return !karpenter->cluster->pods.at[pod].terminating && !engine_stays_on_node(karpenter->engine, pod);
}

static bool is_unbound(const struct karpenter *karpenter, uint32_t pod)
{
    return karpenter->cluster->pods.at[pod].shape && karpenter->cluster->pods.at[pod].node == NONE;
}

/* A pod for which a scheduler is preempting others needs no node. */
static bool wants_node(const struct karpenter *karpenter, uint32_t id)
{
    const struct pod *pod = &karpenter->cluster->pods.at[id];
    return is_unbound(karpenter, id) && !pod->terminating && pod->nominated == NONE &&
           pod->only_node == NONE && !pod->shape->spec->gated &&
           engine_schedules(karpenter->engine, pod->shape);
}

static void forget_bound_pods(struct karpenter *karpenter)
{
    size_t kept = 0;
    EACH (pod, karpenter->waiting)
        if (is_unbound(karpenter, *pod))
            karpenter->waiting.at[kept++] = *pod;
    karpenter->waiting.len = kept;
}

/* No node is launched for a pod that its annotation will keep on a node that is being drained. */
static void add_pods_of(const struct karpenter *karpenter, struct plan *plan, uint32_t node,
                        enum pod_need need)
{
    EACH (pod, karpenter->cluster->pods_on_node[node])
        if (must_move(karpenter, *pod) && (need == NEED_CANDIDATE_NODE ||
                                           pod_protected_until(karpenter, *pod) <= karpenter_now(karpenter) ||
                                           karpenter->nodes.at[node].deadline != NEVER))
            vec_push(plan->pods, (struct planned_pod){ .pod = *pod, .need = need });
}

static struct host host_of(const struct karpenter *karpenter, uint32_t node)
{
    const struct known_node *known = &karpenter->nodes.at[node];
    struct host host = { .is_booting = known->stage != STAGE_READY, .pool = pool_of_node(karpenter, node) };
    host.node = host.is_booting ? known->when_ready : karpenter->cluster->nodes[node];
    host.capacity = known->type ? known->type->capacity : host.node->node->allocatable;
    host.is_settling = !host.is_booting && node_is_settling(karpenter, node);
    return host;
}

/* Pods try the ready nodes before those that are booting. */
static void add_hosts(const struct karpenter *karpenter, struct plan *plan, const index_vec *candidates)
{
    for (int booting = 0; booting < 2; booting++) {
        EACH (node, karpenter->present) {
            const struct known_node *known = &karpenter->nodes.at[*node];
            if ((known->stage != STAGE_READY) == booting && !known->removal &&
                !index_vec_has(candidates, *node))
                vec_push(plan->hosts, host_of(karpenter, *node));
        }
    }
}

struct plan unsolved_plan(struct karpenter *karpenter, const struct command *command)
{
    static const index_vec none = { 0 };
    const index_vec *candidates = command ? &command->nodes : &none;
    struct plan plan = { .planner = &karpenter->planner,
                         .seed = karpenter->seed,
                         .needs_one_node = command && command->method != METHOD_DRIFT };
    if (plan.seed != SEED_BY_NAME)
        plan.seed = hash_mix(plan.seed, karpenter->run->launches.len);
    EACH (pod, karpenter->waiting)
        if (wants_node(karpenter, *pod) && map_get(&karpenter->launches_for, *pod) < MOST_LAUNCHES_FOR_POD)
            vec_push(plan.pods, (struct planned_pod){ .pod = *pod, .need = NEED_PENDING });
    EACH (node, karpenter->present)
        if (karpenter->nodes.at[*node].removal)
            add_pods_of(karpenter, &plan, *node, NEED_LEAVING_NODE);
    EACH (node, *candidates)
        add_pods_of(karpenter, &plan, *node, NEED_CANDIDATE_NODE);
    if (plan.pods.len)
        add_hosts(karpenter, &plan, candidates);
    return plan;
}

struct plan plan_without(struct karpenter *karpenter, const struct command *command)
{
    struct plan plan = unsolved_plan(karpenter, command);
    if (plan.pods.len)
        plan_solve(&plan);
    return plan;
}

/* A change to the nodes makes the scheduler try its Pending pods again, which starts a batch.  It does not
 * prolong one, as the pods are the same. */
void add_trigger(struct karpenter *karpenter, uint32_t pod)
{
    usec now = karpenter_now(karpenter);
    if (pod == NONE && karpenter->triggers.len && vec_last(karpenter->triggers).pod == NONE)
        return;
    vec_push(karpenter->triggers, (struct trigger){ now, pod });
    if (karpenter->batch_ends == NEVER)
        karpenter->batch_ends = now + own_duration(&karpenter->run->settings, &batch_idle_setting);
}

usec provisioning_due(const struct karpenter *karpenter)
{
    if (karpenter->batch_ends != NEVER || karpenter->planned_epoch == karpenter->epoch ||
        (!karpenter->has_pods_to_plan && !karpenter->waiting.len))
        return karpenter->batch_ends;
    return next_tick(karpenter->requeue, REQUEUE_INTERVAL, karpenter_now(karpenter));
}

/* Karpenter never sees a pod that the scheduler places at once, so such a pod is no trigger.  Return when the
 * batch of the others ends, or 0 if there are none. */
static usec end_of_batch(struct karpenter *karpenter)
{
    usec idle = own_duration(&karpenter->run->settings, &batch_idle_setting);
    size_t kept = 0;
    EACH (trigger, karpenter->triggers)
        if (trigger->pod == NONE ? kept == 0 : wants_node(karpenter, trigger->pod))
            karpenter->triggers.at[kept++] = *trigger;
    karpenter->triggers.len = kept;
    if (kept == 0)
        return 0;
    return MIN(vec_last(karpenter->triggers).time + idle,
               karpenter->triggers.at[0].time + own_duration(&karpenter->run->settings, &batch_max_setting));
}

/* A node for which pods are planned is safe from disruption for a while. */
static void nominate(struct karpenter *karpenter, const struct plan *plan)
{
    usec window = MAX(10 * SECOND, 2 * own_duration(&karpenter->run->settings, &batch_max_setting));
    EACH (node, karpenter->present) {
        struct known_node *known = &karpenter->nodes.at[*node];
        if (known->nominated_until == NEVER) {
            known->nominated_until = MAX(karpenter->last_batch + window, karpenter_now(karpenter));
            karpenter->looked_epoch = 0;
        }
    }
    EACH (host, plan->hosts)
        if (host->pods.len)
            karpenter->nodes.at[host->node->id].nominated_until = NEVER;
}

void provision(struct karpenter *karpenter)
{
    karpenter->batch_ends = end_of_batch(karpenter);
    if (karpenter->batch_ends > karpenter_now(karpenter))
        return;
    usec earliest = karpenter->triggers.len ? karpenter->triggers.at[0].time +
                                                  own_duration(&karpenter->run->settings, &batch_idle_setting)
                                            : karpenter_now(karpenter);
    karpenter->requeue = next_tick(earliest, REQUEUE_INTERVAL, karpenter_now(karpenter) + 1);
    karpenter->batch_ends = NEVER;
    karpenter->triggers.len = 0;
    forget_bound_pods(karpenter);
    struct plan plan = plan_without(karpenter, NULL);
    nominate(karpenter, &plan);
    EACH (node, plan.new_nodes) {
        uint32_t id = launch_node(karpenter, node, "for");
        karpenter->nodes.at[id].nominated_until = NEVER;
        EACH (pod, node->pods)
            map_add(&karpenter->launches_for, *pod, 1);
    }
    if (plan.new_nodes.len && karpenter->has_disrupted) {
        karpenter->reversals +=
            karpenter->open_ended && karpenter_now(karpenter) > karpenter->run->trace->end;
        karpenter->has_disrupted = false;
    }
    /* Whenever this is not 0, the next batch ends a nomination, and so calls for a look. */
    karpenter->moving_pods = 0;
    EACH (planned, plan.pods)
        karpenter->moving_pods += planned->shortfall == SHORT_OF_NOTHING;
    karpenter->has_pods_to_plan = plan.pods.len;
    karpenter->last_batch = karpenter_now(karpenter);
    karpenter->planned_epoch = karpenter->epoch;
    plan_release(&plan);
}
