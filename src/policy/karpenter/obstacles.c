/* obstacles.c - why Karpenter keeps each node, and launches none for each Pending pod, when the run ends */
#include "policy/karpenter/declaration.h"
#include "policy/karpenter/karpenter.h"

#define TOO_SOON "the run ended before Karpenter had acted; give a longer --until"

static struct hindrance why_still_draining(const struct karpenter *karpenter, uint32_t node)
{
    struct hindrance first = { TOO_SOON, NONE, NEVER };
    EACH (pod, karpenter->cluster->pods_on_node[node]) {
        if (!must_move(karpenter, *pod) || *pod > first.pod)
            continue;
        if (pod_protected_until(karpenter, *pod) > karpenter_now(karpenter))
            first =
                (struct hindrance){ "its drain waits for a pod that is annotated karpenter.sh/do-not-disrupt",
                                    *pod, NEVER };
        else if (engine_pdb_would_refuse(karpenter->engine, *pod))
            first = (struct hindrance){ "its drain waits for a PodDisruptionBudget", *pod, NEVER };
    }
    return first;
}

static struct hindrance why_kept(struct karpenter *karpenter, uint32_t node)
{
    if (karpenter->nodes.at[node].removal)
        return why_still_draining(karpenter, node);
    struct command command = { .method =
                                   node_is_empty(karpenter, node) ? METHOD_EMPTINESS : METHOD_SINGLE_NODE };
    struct hindrance hindrance = candidate_hindrance(karpenter, node, command.method);
    if (!hindrance.reason && command.method != METHOD_EMPTINESS) {
        vec_push(command.nodes, node);
        hindrance = plan_command(karpenter, &command);
        command_release(&command);
    }
    if (hindrance.reason)
        return hindrance;
    const struct node_pool *pool = pool_of_node(karpenter, node);
    if (disruptions_allowed(karpenter, pool, command.method) == 0)
        hindrance.reason =
            run_format(karpenter->run, "the budgets of the NodePool %s allow no more disruptions",
                       catalog_text(karpenter->run->catalog, pool->name));
    else
        hindrance.reason = has_given_up(karpenter) ? "podsim stopped further removals" : TOO_SOON;
    return hindrance;
}

static const char *why_no_node(struct karpenter *karpenter, const struct plan *plan,
                               const struct planned_pod *planned)
{
    static const char *const reasons[] = {
        [SHORT_OF_DEVICES] = "Karpenter ignores pods that claim devices",
        [SHORT_OF_POOL] = "no NodePool has nodes that the pod selects and tolerates",
        [SHORT_OF_SIZE] = "the pod is larger than any instance type that a NodePool allows for it",
        [SHORT_OF_PORT] = "a DaemonSet would take the pod's host port on any new node",
        [SHORT_OF_VOLUME] = "no NodePool could launch a node to which the pod's volume can be attached",
        [SHORT_OF_ZONE] = "the only nodes that would suit the pod are in the lost zone or pool",
        [SHORT_OF_TOPOLOGY] =
            "the pod's spread or affinity rules out every node that a NodePool could launch",
    };
    const char *pool = planned->pool ? catalog_text(karpenter->run->catalog, planned->pool->name) : "";
    switch (planned->shortfall) {
    case SHORT_OF_MIN_VALUES:
        return run_format(karpenter->run,
                          "too few instance types suit the pod for the minValues of the NodePool %s", pool);
    case SHORT_OF_LIMIT:
        return run_format(karpenter->run, "a node for the pod would pass the limits of the NodePool %s",
                          pool);
    case SHORT_OF_NOTHING:
        return planned->host == NONE || plan->hosts.at[planned->host].is_booting
                   ? "the run ended before a new node was ready; give a longer --until"
                   : "an existing node has room for the pod, so something else keeps it Pending";
    default:
        return reasons[planned->shortfall];
    }
}

static void add_notes(const struct karpenter *karpenter)
{
    struct run *run = karpenter->run;
    bool has_default = own_origin(&run->settings, &registration_delay_setting) == FROM_DEFAULT ||
                       own_origin(&run->settings, &node_ready_delay_setting) == FROM_DEFAULT;
    if (has_default && run->launches.len) {
        notes_count(
            &run->notes, NOTE_GUESS, "",
            "Karpenter's nodes are taken to join %s after their launch and to be ready %s later, as the "
            "input does not show both times; add its NodeClaims, or set %s and %s",
            duration_text(own_duration(&run->settings, &registration_delay_setting)).text,
            duration_text(own_duration(&run->settings, &node_ready_delay_setting)).text,
            registration_delay_setting.key, node_ready_delay_setting.key);
    }
    notes_add(&run->notes, NOTE_WARNING, has_given_up(karpenter), "",
              "runs had Karpenter removing and launching nodes without end, so podsim stopped further "
              "removals; give --until to let them continue");
}

static void explain_futile_launches(struct karpenter *karpenter)
{
    struct run *run = karpenter->run;
    for (uint32_t id = 0; karpenter->launches_for.count && id < run->pods.len; id++) {
        const struct run_pod *pod = &run->pods.at[id];
        struct full_name room;
        if (map_get(&karpenter->launches_for, id) < MOST_LAUNCHES_FOR_POD)
            continue;
        notes_count(&run->notes, NOTE_WARNING, run_pod_name(run, pod, &room),
                    "pods could use none of the %d nodes that Karpenter launched for each, so podsim "
                    "launched no more; "
                    "the real Karpenter would go on, at a higher cost",
                    MOST_LAUNCHES_FOR_POD);
        if (pod->scheduled == NEVER)
            vec_push(run->obstacles,
                     (struct run_obstacle){
                         KARPENTER, GOAL_ADD_NODE, NONE, id,
                         "the scheduler placed the pod on none of the nodes that were launched for it",
                         NULL });
    }
}

void explain_outcome(struct karpenter *karpenter)
{
    struct run *run = karpenter->run;
    planner_advance(&karpenter->planner, karpenter_now(karpenter));
    EACH (node, karpenter->present) {
        if (karpenter->nodes.at[*node].pool == NONE || karpenter->nodes.at[*node].stage != STAGE_READY)
            continue;
        struct hindrance kept = why_kept(karpenter, *node);
        bool has_budget = kept.pod != NONE && engine_pdb_would_refuse(karpenter->engine, kept.pod);
        vec_push(run->obstacles,
                 (struct run_obstacle){ KARPENTER, GOAL_REMOVE_NODE, *node, kept.pod, kept.reason,
                                        has_budget ? engine_pdb_names(karpenter->engine, kept.pod) : NULL });
    }
    struct plan plan = plan_without(karpenter, NULL);
    EACH (planned, plan.pods)
        if (planned->need == NEED_PENDING)
            vec_push(run->obstacles, (struct run_obstacle){ KARPENTER, GOAL_ADD_NODE, NONE, planned->pod,
                                                            why_no_node(karpenter, &plan, planned), NULL });
    plan_release(&plan);
    explain_futile_launches(karpenter);
    add_notes(karpenter);
}
