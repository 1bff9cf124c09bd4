/* high_node_utilization.c - empty the underutilized nodes while the other nodes have room
 *
 * The plugin needs a scheduler that prefers full nodes.  The default scheduler puts the replacements back on
 * the emptiest nodes. */
#include "policy/descheduler/plugins/utilization.h"

static const struct field fields[] = { UTILIZATION_FIELDS, TEXTS("evictionModes"), ARGS_END };

static const void *configure(const struct args_reading *reading, struct value value)
{
    struct utilization *rules = ARGS_NEW(reading, struct utilization);
    *rules = utilization_read(reading, value);
    rules->empties = true;
    rules->only_named = args_choices(reading, value, "evictionModes", "OnlyThresholdingResources");
    return rules;
}

static void run_pass(struct pass *pass, const void *args)
{
    const struct utilization *rules = args;
    index_vec low = { 0 };
    index_vec others = { 0 };
    EACH (node, pass->nodes) {
        if (utilization_is_low(rules, pass->cluster, *node))
            vec_push(low, *node);
        else if (!pass->cluster->nodes[*node]->node->unschedulable)
            vec_push(others, *node);
    }
    if (!utilization_has_enough_low(pass, rules, low.len))
        others.len = 0;
    else if (others.len == 0)
        pass_explain(pass, "every schedulable node is under `thresholds`, so no node is a target to move "
                           "pods to; lower them");
    if (others.len)
        utilization_move(pass, rules, &low, &others);
    vec_release(low);
    vec_release(others);
}

const struct deschedule_plugin high_node_utilization_plugin = {
    .name = "HighNodeUtilization",
    .point = POINT_BALANCE,
    .fields = fields,
    .configure = configure,
    .run = run_pass,
};
