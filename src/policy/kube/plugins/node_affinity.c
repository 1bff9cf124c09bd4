/* node_affinity.c - NodeAffinity: the pod's nodeSelector and node affinity, and the profile's
 * addedAffinity */
#include "policy/kube/framework/plugin.h"

enum { NOT_AS_ENFORCED, NOT_AS_ASKED, NOT_NAMED };

static const void *configure(struct decoder *decoder, struct value args)
{
    struct node_affinity added = decode_node_affinity(decoder, value_at(args, "addedAffinity"));
    return arena_copy(&decoder->catalog->arena, &added, sizeof added);
}

/* The only node name that a term allows.  NONE if the term names no node, and 0 if its names conflict. */
static sym named_by(const struct node_term *term)
{
    sym name = NONE;
    EACH (field, term->name)
        if (field->op == OP_IN)
            name = name == NONE || name == field->values.at[0] ? field->values.at[0] : 0;
    return name;
}

/* If every term names a node, as in a DaemonSet's pod, only those nodes need to be examined. */
static void narrow(struct cycle *cycle, const struct node_selector *required)
{
    bool possible = false;
    EACH (term, *required)
        if (named_by(term) == NONE)
            return;
    cycle->named.len = 0;
    EACH (term, *required) {
        uint32_t node = catalog_find(cycle->cluster->catalog, KIND_NODE, 0, named_by(term));
        possible |= named_by(term) != 0;
        if (node != NONE && !index_vec_has(&cycle->named, node))
            vec_push(cycle->named, node);
    }
    if (possible)
        cycle->outside = REASON(NOT_NAMED) | UNRESOLVABLE;
    else
        cycle->refusal = "pod affinity terms conflict";
}

static enum stage pre_filter(const struct call *call)
{
    struct cycle *cycle = call->cycle;
    const struct node_rules *rules = cycle->shape->spec->node_rules;
    const struct node_affinity *added = call->args;
    if (cycle->pod->only_node != NONE) {
        cycle->named.len = 0;
        vec_push(cycle->named, cycle->pod->only_node);
        cycle->outside = REASON(NOT_NAMED) | UNRESOLVABLE;
    } else if (rules->affinity.required.len) {
        narrow(cycle, &rules->affinity.required);
    }
    return rules->selector.len || rules->affinity.required.present || added->required.present ? STAGE_RUN
                                                                                              : STAGE_SKIP;
}

static filter_status filter_object(const struct call *call, const struct object *node)
{
    const struct node_affinity *added = call->args;
    if (!node_selector_matches(&added->required, node))
        return REASON(NOT_AS_ENFORCED) | UNRESOLVABLE;
    return node_rules_select(call->cycle->shape->spec->node_rules, node)
               ? 0
               : REASON(NOT_AS_ASKED) | UNRESOLVABLE;
}

static filter_status filter(const struct call *call, uint32_t node)
{
    return filter_object(call, call->cycle->cluster->nodes[node]);
}

static enum stage pre_score(const struct call *call, const uint32_t *nodes, size_t count)
{
    (void)nodes, (void)count;
    const struct node_affinity *added = call->args;
    return added->preferred.len || call->cycle->shape->spec->node_rules->affinity.preferred.len ? STAGE_RUN
                                                                                                : STAGE_SKIP;
}

static int64_t preference(const struct node_affinity *affinity, const struct object *node)
{
    int64_t sum = 0;
    EACH (preferred, affinity->preferred)
        sum += node_term_matches(&preferred->term, node) ? preferred->weight : 0;
    return sum;
}

static int64_t score(const struct call *call, uint32_t node)
{
    const struct object *object = call->cycle->cluster->nodes[node];
    return preference(call->args, object) +
           preference(&call->cycle->shape->spec->node_rules->affinity, object);
}

static void normalize(const struct call *call, const uint32_t *nodes, int64_t *scores, size_t count)
{
    (void)call, (void)nodes;
    normalize_to_highest(scores, count, false);
}

static bool queueing_hint(const struct call *call, const struct cluster_event *event)
{
    uint32_t only = call->cycle->pod->only_node;
    return (only == NONE || only == event->node_after->id) && !filter_object(call, event->node_after) &&
           (!event->node_before || filter_object(call, event->node_before));
}

const struct kube_plugin node_affinity_plugin = {
    .name = "NodeAffinity",
    .points = FILTERING | SCORING,
    .weight = 2,
    .dependence = DEPENDS_ON_NODE,
    .arg_fields = FIELDS(OBJECT("addedAffinity", node_affinity_fields), DROP("apiVersion kind")),
    .configure = configure,
    .pre_filter = pre_filter,
    .filter = filter,
    .reasons = REASONS("node(s) didn't match scheduler-enforced node affinity",
                       "node(s) didn't match Pod's node affinity/selector",
                       "node(s) didn't satisfy plugin(s) [NodeAffinity]"),
    .pre_score = pre_score,
    .score = score,
    .normalize = normalize,
    .retry_events =
        BIT(CLUSTER_EVENT_NODE_ADDED) | BIT(CLUSTER_EVENT_NODE_CHANGED) | BIT(CLUSTER_EVENT_NODE_OPENED),
    .queueing_hint = queueing_hint,
};
