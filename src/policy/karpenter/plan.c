#include "policy/karpenter/plan.h"

#include "policy/karpenter/declaration.h"

/* Give each pool the pods of the DaemonSets that exist after the steps so far. */
static void list_daemons(struct planner *planner)
{
    const struct karpenter_config *config = planner->config;
    const struct demand *demand = &config->trace->demand;
    shape_list modelled = { 0 };
    struct map seen = { 0 };
    for (size_t i = planner->daemon_steps; i-- > 0;) {
        const struct step *step = &config->daemon_steps.at[i];
        if (map_add(&seen, step->subject, 1) == 1 && step->type == STEP_WORKLOAD)
            vec_push(modelled,
                     demand->workloads.at[step->subject].revisions.at[step->workload.revision].shape);
    }
    for (size_t pool = 0; pool < config->pools.len; pool++) {
        shape_list daemons = modelled;
        vec_unshare(daemons);
        EACH (task, config->pools.at[pool].daemons)
            vec_push(daemons, demand->tasks.at[*task].shape);
        offer_index_set_daemons(&planner->indices[pool], daemons);
    }
    map_release(&seen);
    vec_release(modelled);
}

void planner_init(struct planner *planner, const struct karpenter_config *config, struct cluster *cluster,
                  const struct settings *settings, bool reference)
{
    *planner = (struct planner){ .config = config,
                                 .cluster = cluster,
                                 .release = settings_release(settings),
                                 .reference = reference,
                                 .ignores_preferences = own_flag(settings, &ignore_preferences_setting),
                                 .indices = NEW(struct offer_index, config->pools.len) };
    for (size_t pool = 0; pool < config->pools.len; pool++)
        offer_index_init(&planner->indices[pool], &config->pools.at[pool], reference);
    list_daemons(planner);
}

void planner_release(struct planner *planner)
{
    for (size_t pool = 0; pool < planner->config->pools.len; pool++)
        offer_index_release(&planner->indices[pool]);
    free(planner->indices);
}

void planner_advance(struct planner *planner, usec now)
{
    const struct karpenter_config *config = planner->config;
    size_t before = planner->daemon_steps;
    planner->now = now;
    while (planner->daemon_steps < config->daemon_steps.len &&
           config->daemon_steps.at[planner->daemon_steps].time <= now)
        planner->daemon_steps++;
    if (planner->daemon_steps != before)
        list_daemons(planner);
}

void plan_release(struct plan *plan)
{
    EACH (host, plan->hosts) {
        vec_release(host->pods);
        free(host->taken);
    }
    EACH (node, plan->new_nodes) {
        vec_release(node->pods);
        free(node->taken);
        free(node->offers);
    }
    vec_release(plan->hosts);
    vec_release(plan->pods);
    vec_release(plan->new_nodes);
}
