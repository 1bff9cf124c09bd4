/* pod_affinity.c - InterPodAffinity: the pod's own terms, and the terms of existing pods that match it */
#include "base/hash.h"
#include "model/topology_counts.h"
#include "policy/kube/framework/plugin.h"
#include "policy/kube/plugins/crowded_nodes.h"

enum { AFFINITY_UNMET, ANTI_AFFINITY_UNMET, EXISTING_ANTI_AFFINITY_UNMET };

struct args {
    int32_t hard_weight;
    bool ignores_others_preferences;
};

/* For one affinity term: how many relevant pods each topology domain holds. */
struct term_counts {
    const sym *domains; /* by node */
    const struct map *counts;
    int32_t reason_or_weight; /* the reason when filtering, and the weight when scoring */
};

struct state {
    VEC(const struct pod_matcher *) required;
    VEC(struct term_counts) rules, scored_terms;
    bool is_first; /* no existing pod matches the pod's required terms, but the pod itself does */
};

static const void *configure(struct decoder *decoder, struct value value)
{
    struct args args = { decode_integer(decoder, value, "hardPodAffinityWeight", 1, 0, 100),
                         value_flag(value_at(value, "ignorePreferredTermsOfExistingPods")) };
    return arena_copy(&decoder->catalog->arena, &args, sizeof args);
}

static void release(void *argument)
{
    struct state *state = argument;
    vec_release(state->required);
    vec_release(state->rules);
    vec_release(state->scored_terms);
}

static const struct pod_matcher *own_matcher(const struct call *call, const struct affinity_term *term)
{
    return call_has(call, FEATURE_NAMESPACE_SELECTOR_BUG) ? &term->incoming : &term->pods;
}

static const struct map *matching(const struct call *call, const struct affinity_term *term)
{
    const struct pod_matcher *matcher = own_matcher(call, term);
    return topology_counts_matching(call->cycle->cluster->topology_counts,
                                    &(struct topology_counts_query){ &matcher, 1, term->topology, false });
}

/* Whether the cycle's pod has required affinity terms, and `shape` matches them all. */
static bool meets_affinity(const struct call *call, const struct shape *shape)
{
    bool any = false;
    EACH (term, call->cycle->shape->terms) {
        if (term->kind == TERM_REQUIRED &&
            (!shape || !cluster_matches(call->cycle->cluster, own_matcher(call, term), shape)))
            return false;
        any |= term->kind == TERM_REQUIRED;
    }
    return any;
}

static enum stage pre_filter(const struct call *call)
{
    struct state *state = call->state;
    const struct shape *shape = call->cycle->shape;
    struct topology_counts *topology_counts = call->cycle->cluster->topology_counts;
    state->required.len = state->rules.len = 0;
    EACH (term, shape->terms)
        if (term->kind == TERM_REQUIRED)
            vec_push(state->required, own_matcher(call, term));
    state->is_first = meets_affinity(call, shape);
    EACH (term, shape->terms) {
        if (term->kind != TERM_REQUIRED)
            continue;
        const struct map *counts = topology_counts_matching(
            topology_counts, &(struct topology_counts_query){ state->required.at, state->required.len,
                                                              term->topology, false });
        vec_push(state->rules, (struct term_counts){ topology_counts_domains(topology_counts, term->topology),
                                                     counts, AFFINITY_UNMET });
        state->is_first &= counts->count == 0;
    }
    EACH (term, shape->terms)
        if (term->kind == TERM_FORBIDDEN)
            vec_push(state->rules,
                     (struct term_counts){ topology_counts_domains(topology_counts, term->topology),
                                           matching(call, term), ANTI_AFFINITY_UNMET });
    const held_terms *existing_terms = topology_counts_terms_on(topology_counts, shape);
    EACH (held, *existing_terms)
        if ((*held)->term->kind == TERM_FORBIDDEN && (*held)->holders.count)
            vec_push(state->rules,
                     (struct term_counts){ topology_counts_domains(topology_counts, (*held)->term->topology),
                                           &(*held)->holders, EXISTING_ANTI_AFFINITY_UNMET });
    return state->rules.len ? STAGE_RUN : STAGE_SKIP;
}

static filter_status filter(const struct call *call, uint32_t node)
{
    const struct state *state = call->state;

    EACH (rule, state->rules) {
        sym domain = rule->domains[node];
        bool occupied = map_get(rule->counts, domain) > 0;
        if (rule->reason_or_weight == AFFINITY_UNMET && (domain == NONE || !(occupied || state->is_first)))
            return REASON(AFFINITY_UNMET) | UNRESOLVABLE;
        if (rule->reason_or_weight != AFFINITY_UNMET && occupied)
            return REASON(rule->reason_or_weight);
    }
    return 0;
}

static uint64_t filter_among(const struct call *call, const uint32_t *nodes, uint64_t mask)
{
    const struct state *state = call->state;
    EACH (rule, state->rules) {
        uint64_t occupied = crowded_nodes(rule->counts, 0, rule->domains, nodes, mask);
        if (rule->reason_or_weight != AFFINITY_UNMET)
            mask &= ~occupied;
        else if (!state->is_first)
            mask = occupied;
        else
            EACH_BIT (bit, mask)
                mask &= rule->domains[nodes[bit]] == NONE ? ~BIT(bit) : mask;
    }
    return mask;
}

static uint64_t context_digest(const struct call *call)
{
    uint64_t digest = 0;
    EACH (rule, ((const struct state *)call->state)->rules)
        digest = hash_mix(hash_mix(digest, (uintptr_t)rule->counts), topology_counts_digest(rule->counts));
    return digest;
}

static void add_scored_term(const struct call *call, sym topology, const struct map *counts, int32_t weight)
{
    struct state *state = call->state;
    if (counts->count && weight)
        vec_push(
            state->scored_terms,
            (struct term_counts){ topology_counts_domains(call->cycle->cluster->topology_counts, topology),
                                  counts, weight });
}

static enum stage pre_score(const struct call *call, const uint32_t *nodes, size_t count)
{
    (void)nodes, (void)count;
    const struct args *args = call->args;
    struct state *state = call->state;
    bool has_preferences = false;
    state->scored_terms.len = 0;
    EACH (term, call->cycle->shape->terms) {
        has_preferences |= term->kind == TERM_PREFERRED;
        if (term->kind == TERM_PREFERRED)
            add_scored_term(call, term->topology, matching(call, term), term->weight);
    }
    if (args->ignores_others_preferences && !has_preferences)
        return STAGE_SKIP;
    const held_terms *existing_terms =
        topology_counts_terms_on(call->cycle->cluster->topology_counts, call->cycle->shape);
    EACH (held, *existing_terms) {
        const struct affinity_term *term = (*held)->term;
        add_scored_term(call, term->topology, &(*held)->holders,
                        term->kind == TERM_REQUIRED ? args->hard_weight : term->weight);
    }
    return state->scored_terms.len ? STAGE_RUN : STAGE_SKIP;
}

static int64_t score(const struct call *call, uint32_t node)
{
    const struct state *state = call->state;
    int64_t sum = 0;
    EACH (term, state->scored_terms)
        sum += term->reason_or_weight * map_get(term->counts, term->domains[node]);
    return sum;
}

static void score_nodes(const struct call *call, const uint32_t *nodes, int64_t *scores, size_t count)
{
    const struct state *state = call->state;
    memset(scores, 0, count * sizeof *scores);
    EACH (term, state->scored_terms) {
        const int32_t *pods = topology_counts_of_nodes(call->cycle->cluster->topology_counts, term->counts,
                                                       term->domains, nodes, count);
        int64_t weight = term->reason_or_weight;
        for (size_t i = 0; i < count; i++)
            scores[i] += weight * pods[i];
    }
}

VECTORISED static void normalize(const struct call *call, const uint32_t *nodes, int64_t *scores,
                                 size_t count)
{
    (void)call, (void)nodes;
    int64_t low = INT64_MAX;
    int64_t high = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        low = MIN(low, scores[i]);
        high = MAX(high, scores[i]);
    }
    /* Most nodes are at one end or the other, and need no division. */
    for (size_t i = 0; i < count; i++) {
        if (scores[i] == low)
            scores[i] = 0;
        else
            scores[i] =
                scores[i] == high ? 100 : (int64_t)(100 * ((double)(scores[i] - low) / (double)(high - low)));
    }
}

static bool node_helps(const struct shape *shape, const struct cluster_event *event)
{
    EACH (term, shape->terms) {
        sym before = event->node_before ? labels_get(event->node_before->labels, term->topology) : NONE;
        sym after = labels_get(event->node_after->labels, term->topology);
        if (term->kind == TERM_REQUIRED && after != NONE && after != before)
            return true;
        if (term->kind == TERM_FORBIDDEN && (!event->node_before || (before != NONE && after != before)))
            return true;
    }
    return false;
}

/* Whether the anti-affinity of `holder` selects `other`, as the release's queueing hint judges it. */
static bool repels(const struct call *call, const struct shape *holder, const struct shape *other)
{
    size_t terms = 0;
    size_t matching_terms = 0;
    EACH (term, holder->terms) {
        terms += term->kind == TERM_FORBIDDEN;
        matching_terms += term->kind == TERM_FORBIDDEN && other &&
                          cluster_matches(call->cycle->cluster, own_matcher(call, term), other);
    }
    return matching_terms &&
           (matching_terms == terms || call_has(call, FEATURE_ANY_ANTI_AFFINITY_TERM_WAKES));
}

static bool queueing_hint(const struct call *call, const struct cluster_event *event)
{
    const struct shape *own = call->cycle->shape;
    if (event->node_after)
        return node_helps(own, event);
    if (event->type == CLUSTER_EVENT_SELF_CHANGED)
        return call_has(call, FEATURE_OWN_LABELS_WAKE) &&
               event->pod_before->labels != event->pod_after->labels;
    if (event->type == CLUSTER_EVENT_POD_GONE && call_has(call, FEATURE_DEPARTURE_WAKES_REPELLED_PODS) &&
        repels(call, event->pod_before, own))
        return true;
    return (meets_affinity(call, event->pod_after) && !meets_affinity(call, event->pod_before)) ||
           (repels(call, own, event->pod_before) && !repels(call, own, event->pod_after));
}

const struct kube_plugin pod_affinity_plugin = {
    .name = "InterPodAffinity",
    .points = FILTERING | SCORING,
    .weight = 2,
    .needs_pre_filter = true,
    .needs_pre_score = true,
    .arg_fields = FIELDS(INTEGER("hardPodAffinityWeight"), FLAG("ignorePreferredTermsOfExistingPods"),
                         DROP("apiVersion kind")),
    .configure = configure,
    .state_size = sizeof(struct state),
    .release = release,
    .pre_filter = pre_filter,
    .filter = filter,
    .filter_among = filter_among,
    .context_digest = context_digest,
    .reasons =
        REASONS("node(s) didn't match pod affinity rules", "node(s) didn't match pod anti-affinity rules",
                "node(s) didn't satisfy existing pods anti-affinity rules"),
    .pre_score = pre_score,
    .skips_by_pod = true,
    .score = score,
    .score_nodes = score_nodes,
    .normalize = normalize,
    .retry_events = POD_EVENTS | BIT(CLUSTER_EVENT_NODE_ADDED) | BIT(CLUSTER_EVENT_NODE_CHANGED) |
                    BIT(CLUSTER_EVENT_NODE_OPENED),
    .queueing_hint = queueing_hint,
};
