/* extender_calls.c - send an extender's filter, prioritize and preempt requests, and apply its answers */
#include "policy/extender/extender_client.h"
#include "policy/kube/framework/preemption.h"

enum {
    HIGHEST_SCORE = 10,          /* by convention: upstream does not enforce it */
    MOST_POINTS = 100 * 1000000, /* after weighting, so that a node's total fits in 32 bits */
};

static const char *name_of(const struct call *call, uint32_t node)
{
    return catalog_node_name(call->cycle->cluster->catalog, node);
}

static json_t *call_with_nodes(const struct call *call, enum extender_verb verb, const uint32_t *nodes,
                               size_t count)
{
    bool by_name = ((const struct extender *)call->args)->caches_nodes;
    struct extender_client *client = call->state;
    if (!extender_client_is_live(call))
        return extender_client_call(call, verb, NULL, nodes, count);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, by_name ? json_string_nocheck(name_of(call, nodes[i]))
                                            : wire_node(&client->wire, nodes[i]));
    return extender_client_call(
        call, verb,
        by_name ? json_pack("{snso}", "Nodes", "NodeNames", list)
                : json_pack("{s{s{}so}sn}", "Nodes", "metadata", "items", list, "NodeNames"),
        nodes, count);
}

static void filter_nodes(const struct call *call, const uint32_t *nodes, filter_status *statuses,
                         size_t count)
{
    struct reasons *reasons = &((struct extender_client *)call->state)->reasons;
    json_t *answer =
        extender_client_applies(call) ? call_with_nodes(call, EXTENDER_FILTER, nodes, count) : NULL;
    if (reasons->len > MOST_REASONS / 2) /* safe, as no extender status outlives its cycle */
        reasons_release(reasons);
    for (size_t i = 0; answer && i < count; i++) {
        json_t *unresolvable =
            json_object_get(json_object_get(answer, "unresolvable"), name_of(call, nodes[i]));
        json_t *reason = unresolvable
                             ? unresolvable
                             : json_object_get(json_object_get(answer, "refused"), name_of(call, nodes[i]));
        if (json_string_length(reason) || (json_is_string(reason) && !unresolvable))
            statuses[i] = reasons_status(reasons, json_string_value(reason));
        statuses[i] |= unresolvable ? UNRESOLVABLE : 0;
    }
    if (json_is_true(json_object_get(answer, "returnedNodes")) &&
        call_has(call, FEATURE_EXTENDER_NODES_SCORED_BARE)) {
        call->cycle->bare_nodes = true;
        notes_count(&call->cycle->run->notes, NOTE_WARNING, "", "%s",
                    extender_client_is_live(call)
                        ? "extender replies contain whole nodes, which podsim, like kube-scheduler, then "
                          "scores as if they had no pods; use nodeCacheCapable to avoid that"
                        : "the extender replied with whole nodes, so they are scored as if they had no pods");
    }
    json_decref(answer);
}

static void describe(const struct call *call, unsigned reason, struct text *out)
{
    reasons_describe(&((const struct extender_client *)call->state)->reasons, reason, out);
}

static enum stage pre_score(const struct call *call, const uint32_t *nodes, size_t count)
{
    (void)nodes, (void)count;
    return extender_client_applies(call) ? STAGE_RUN : STAGE_SKIP;
}

/* One request gets all the scores, later, in `prioritize`. */
static int64_t no_score_yet(const struct call *call, uint32_t node)
{
    (void)call, (void)node;
    return 0;
}

static void prioritize(const struct call *call, const uint32_t *nodes, int64_t *scores, size_t count)
{
    const struct extender *extender = call->args;
    json_t *answer = call_with_nodes(call, EXTENDER_PRIORITIZE, nodes, count);
    int64_t lowest = 0;
    int64_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        scores[i] = json_integer_value(json_object_get(answer, name_of(call, nodes[i])));
        lowest = MIN(lowest, scores[i]);
        highest = MAX(highest, scores[i]);
    }
    json_decref(answer);
    bool would_overflow = highest - lowest > MOST_POINTS / (100 / HIGHEST_SCORE) / extender->weight;
    if (would_overflow && extender_client_is_live(call))
        extender_client_fail(call, EXTENDER_PRIORITIZE,
                             "a score is too far out of the range 0 to 10 to be added up");
    else if ((lowest < 0 || highest > HIGHEST_SCORE) && extender_client_is_live(call))
        notes_count(&call->cycle->run->notes, NOTE_WARNING, "",
                    "replies of the extender %s have a score out of the range 0 to 10, which podsim uses "
                    "unchanged, as kube-scheduler does; check the extender's scale",
                    extender->endpoint.prefix);
    /* podsim's totals must not be negative.  Raising every score by the same amount changes no choice. */
    for (size_t i = 0; i < count; i++)
        scores[i] = would_overflow ? 0 : (scores[i] - lowest) * (100 / HIGHEST_SCORE);
}

static json_t *preempt_request(const struct call *call, const struct preemption *preemption)
{
    bool by_name = ((const struct extender *)call->args)->caches_nodes;
    struct wire *wire = &((struct extender_client *)call->state)->wire;
    json_t *nodes = json_object();
    EACH (candidate, preemption->candidates) {
        json_t *pods = json_array();
        for (size_t i = 0; i < candidate->victim_count; i++) {
            uint32_t victim = preemption->victims.at[candidate->first_victim + i];
            json_array_append_new(pods, by_name ? json_pack("{ss}", "UID", wire_uid(wire, victim).text)
                                                : wire_pod(wire, victim));
        }
        json_object_set_new_nocheck(
            nodes, name_of(call, candidate->node),
            json_pack("{sosI}", "Pods", pods, "NumPDBViolations", (json_int_t)candidate->violations));
    }
    return json_pack("{so?so?}", "NodeNameToVictims", by_name ? NULL : nodes, "NodeNameToMetaVictims",
                     by_name ? nodes : NULL);
}

static void add_candidate(const struct call *call, struct preemption *preemption, uint32_t node,
                          json_t *entry)
{
    const struct extender *extender = call->args;
    json_t *victims = json_object_get(entry, "victims");
    struct candidate candidate = { .node = node,
                                   .first_victim = preemption->victims.len,
                                   .victim_count = json_array_size(victims),
                                   .violations = json_integer_value(json_object_get(entry, "violations")) };
    for (size_t i = 0; i < candidate.victim_count; i++)
        vec_push(preemption->victims, (uint32_t)json_integer_value(json_array_get(victims, i)));
    if (candidate.victim_count)
        vec_push(preemption->candidates, candidate);
    else if (!extender->ignorable)
        extender_client_fail(call, EXTENDER_PREEMPT, "it named a node but listed no victims for it");
}

/* The remaining candidates keep their order, because that random order breaks ties. */
static void process_preemption(const struct call *call, struct preemption *preemption)
{
    if (!extender_client_applies(call) || !extender_client_is_live(call))
        return;
    json_t *answer = extender_client_call(call, EXTENDER_PREEMPT, preempt_request(call, preemption), NULL, 0);
    if (!answer)
        return;
    size_t offered = preemption->candidates.len;
    preemption->candidates.len = 0;
    for (size_t i = 0; i < offered; i++) {
        uint32_t node = preemption->candidates.at[i].node;
        if (json_object_get(answer, name_of(call, node)))
            add_candidate(call, preemption, node, json_object_get(answer, name_of(call, node)));
        json_object_del(answer, name_of(call, node));
    }
    const char *name;
    json_t *entry;
    json_object_foreach(answer, name, entry)
    {
        add_candidate(call, preemption, node_named(call->cycle->cluster, name), entry);
    }
    json_decref(answer);
}

struct kube_plugin extender_plugin(const char *name)
{
    return (struct kube_plugin){ .name = name,
                                 .state_size = sizeof(struct extender_client),
                                 .release = extender_client_release,
                                 .filter_nodes = filter_nodes,
                                 .describe = describe,
                                 .pre_score = pre_score,
                                 .score = no_score_yet,
                                 .normalize = prioritize,
                                 .process_preemption = process_preemption,
                                 .retry_events = POD_EVENTS | NODE_EVENTS };
}
