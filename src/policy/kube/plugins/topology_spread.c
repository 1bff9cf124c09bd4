/* topology_spread.c - PodTopologySpread: spread matching pods evenly over zones, hosts or any other label
 *
 * Suppose that three zones hold 2, 1 and 1 matching pods, and maxSkew is 1.  A hard rule (DoNotSchedule)
 * refuses the first zone, and a soft rule (ScheduleAnyway) scores it lowest. */
#include <math.h>

#include "base/hash.h"
#include "model/topology_counts.h"
#include "policy/kube/plugins/crowded_nodes.h"
#include "policy/kube/plugins/spread_domains.h"

enum { TOO_SKEWED, LACKS_LABEL };
enum { IGNORED = -1, FEW_SCORES = 64 };

struct args {
    spread_rules defaults;
    bool system_defaults, has_hard_default;
};

struct applied {
    struct spread_count count;
    int64_t limit; /* for a hard rule: the most matching pods that a domain may already hold */
    double weight; /* for a soft rule */
};

/* Entries beyond `len` keep their maps for reuse. */
struct applied_rules {
    VEC(struct applied) all;
    size_t len;
};

struct state {
    struct spread_domains domains;
    struct applied_rules hard, soft;
    bool may_ignore; /* a node that lacks the label of a soft rule gets no score, and there may be such a node
                      */
    struct map seen;
    VEC(double) sums;
};

static const void *configure(struct decoder *decoder, struct value value)
{
    struct catalog *catalog = decoder->catalog;
    struct args *args = ARENA_NEW(&catalog->arena, struct args, 1);
    VEC(struct spread_rule) rules = { 0 };
    args->system_defaults = decode_choice(decoder, value, "defaultingType", "List System", 1);
    EACH_CHILD (item, value_at(value, "defaultConstraints")) {
        if (args->system_defaults)
            decode_fail(
                decoder, "defaultConstraints",
                "defaultConstraints is set, but defaultingType is System; write defaultingType: List");
        if (value_exists(value_at(item.value, "labelSelector")))
            decode_fail(decoder, "labelSelector",
                        "a default constraint has a labelSelector; remove it, because the selector comes "
                        "from each pod's Services and owner");
        vec_push(rules, decode_spread_rule(decoder, item.value));
        args->has_hard_default |= vec_last(rules).hard;
    }
    if (args->system_defaults) {
        vec_push(rules, (struct spread_rule){
                            .topology = catalog->hostname_key, .max_skew = 3, .honours_affinity = true });
        vec_push(rules, (struct spread_rule){
                            .topology = catalog->zone_key, .max_skew = 5, .honours_affinity = true });
    }
    arena_keep(&catalog->arena, args->defaults, rules);
    return args;
}

static void release_rules(struct applied_rules *rules)
{
    EACH (applied, rules->all)
        map_release(&applied->count.summed);
    vec_release(rules->all);
}

static void release(void *argument)
{
    struct state *state = argument;
    spread_domains_release(&state->domains);
    release_rules(&state->hard);
    release_rules(&state->soft);
    map_release(&state->seen);
    vec_release(state->sums);
}

static spread_rules rules_of(const struct call *call)
{
    return spread_rules_of(&((struct state *)call->state)->domains, call->cycle,
                           ((const struct args *)call->args)->defaults);
}

static void apply_rules(const struct call *call, struct applied_rules *applied, bool hard, bool all_keys)
{
    struct state *state = call->state;
    spread_rules rules = rules_of(call);
    applied->len = 0;
    vec_extend(applied->all, rules.len);
    EACH (rule, rules) {
        if (rule->hard != hard)
            continue;
        if (applied->len == 0)
            spread_domains_refresh(&state->domains, call->cycle);
        struct spread_count *count = &applied->all.at[applied->len++].count;
        count->rule = rule;
        spread_count(&state->domains, call->cycle, rules, all_keys, count);
    }
}

static int64_t emptiest(const struct cycle *cycle, const struct spread_count *count)
{
    if (count->partition->domains < (size_t)count->rule->min_domains)
        return 0;
    int64_t least = count->pods->count < count->partition->domains ? 0 : INT32_MAX;
    if (least || cycle->cluster->trial.len) /* only a trial can take a count below 0 */
        EACH (slot, *count->pods)
            least = slot->value ? MIN(least, slot->value) : least;
    return least;
}

static enum stage pre_filter(const struct call *call)
{
    struct state *state = call->state;
    state->hard.len = 0;
    if (call->cycle->shape->spread.len || ((const struct args *)call->args)->has_hard_default)
        apply_rules(call, &state->hard, true, true);
    for (size_t i = 0; i < state->hard.len; i++) {
        struct applied *applied = &state->hard.all.at[i];
        bool counts_itself = selector_matches(&applied->count.rule->pods.labels, call->cycle->shape->labels);
        applied->limit =
            emptiest(call->cycle, &applied->count) + applied->count.rule->max_skew - counts_itself;
    }
    return state->hard.len ? STAGE_RUN : STAGE_SKIP;
}

static filter_status filter(const struct call *call, uint32_t node)
{
    const struct state *state = call->state;
    for (size_t i = 0; i < state->hard.len; i++) {
        const struct applied *applied = &state->hard.all.at[i];
        sym domain = applied->count.partition->domain[node];
        if (domain == NONE)
            return REASON(LACKS_LABEL) | UNRESOLVABLE;
        if (map_get(applied->count.pods, domain) > applied->limit)
            return REASON(TOO_SKEWED);
    }
    return 0;
}

static uint64_t filter_among(const struct call *call, const uint32_t *nodes, uint64_t mask)
{
    const struct state *state = call->state;
    for (size_t i = 0; i < state->hard.len; i++) {
        const struct applied *applied = &state->hard.all.at[i];
        const struct partition *partition = applied->count.partition;
        EACH_BIT (bit, partition->is_on_every_node ? 0 : mask)
            mask &= partition->domain[nodes[bit]] == NONE ? ~BIT(bit) : mask;
        mask &= ~crowded_nodes(applied->count.pods, applied->limit, partition->domain, nodes, mask);
    }
    return mask;
}

static uint64_t context_digest(const struct call *call)
{
    const struct state *state = call->state;
    uint64_t digest = 0;
    for (size_t i = 0; i < state->hard.len; i++) {
        const struct spread_count *count = &state->hard.all.at[i].count;
        digest = hash_mix(hash_mix(digest, count->rule->pods.digest),
                          hash_mix(count->partition->domains, topology_counts_digest(count->pods)));
    }
    return digest;
}

static bool is_ignored(const struct state *state, uint32_t node)
{
    for (size_t i = 0; state->may_ignore && i < state->soft.len; i++)
        if (state->soft.all.at[i].count.partition->domain[node] == NONE)
            return true;
    return false;
}

static bool is_by_host(const struct call *call, const struct applied *applied)
{
    return applied->count.rule->topology == call->cycle->cluster->catalog->hostname_key;
}

/* The number of domains that the nodes are in. */
static size_t count_domains(const struct call *call, const struct applied *applied, const uint32_t *nodes,
                            size_t count)
{
    struct state *state = call->state;
    const struct partition *partition = applied->count.partition;
    if (is_by_host(call, applied)) {
        size_t ignored = 0;
        for (size_t i = 0; state->may_ignore && i < count; i++)
            ignored += is_ignored(state, nodes[i]);
        return count - ignored;
    }
    size_t most = call->cycle->reference ? SIZE_MAX : partition->values;
    map_reset(&state->seen);
    for (size_t i = 0; i < count && state->seen.count < most; i++)
        if (!is_ignored(state, nodes[i]))
            map_set(&state->seen, value_or_empty(partition->domain[nodes[i]]), 1);
    return state->seen.count;
}

static enum stage pre_score(const struct call *call, const uint32_t *nodes, size_t count)
{
    struct state *state = call->state;
    bool all_keys = call->cycle->shape->spread.len || !((const struct args *)call->args)->system_defaults;
    apply_rules(call, &state->soft, false, all_keys);
    state->may_ignore = false;
    for (size_t i = 0; all_keys && i < state->soft.len; i++)
        state->may_ignore |=
            call->cycle->reference || !state->soft.all.at[i].count.partition->is_on_every_node;
    for (size_t i = 0; i < state->soft.len; i++) {
        struct applied *applied = &state->soft.all.at[i];
        applied->weight = log((double)count_domains(call, applied, nodes, count) + 2);
    }
    return state->soft.len ? STAGE_RUN : STAGE_SKIP;
}

static int64_t score(const struct call *call, uint32_t node)
{
    const struct state *state = call->state;
    double sum = 0;
    if (is_ignored(state, node))
        return IGNORED;
    for (size_t i = 0; i < state->soft.len; i++) {
        const struct applied *applied = &state->soft.all.at[i];
        sym domain = applied->count.partition->domain[node];
        bool by_host = is_by_host(call, applied);
        int64_t pods =
            by_host && call->cycle->bare_nodes ? 0 : map_get(applied->count.pods, by_host ? node : domain);
        if (domain != NONE)
            sum += (double)pods * applied->weight + (applied->count.rule->max_skew - 1);
    }
    return llround(sum);
}

VECTORISED static void score_nodes(const struct call *call, const uint32_t *nodes, int64_t *scores,
                                   size_t count)
{
    static const struct map no_pods = { 0 };
    struct state *state = call->state;
    state->sums.len = 0;
    vec_extend(state->sums, count);
    double *sums = state->sums.at;
    for (size_t rule = 0; rule < state->soft.len; rule++) {
        const struct applied *applied = &state->soft.all.at[rule];
        const sym *domain = applied->count.partition->domain;
        bool by_host = is_by_host(call, applied);
        const int32_t *pods =
            topology_counts_of_nodes(call->cycle->cluster->topology_counts,
                                     by_host && call->cycle->bare_nodes ? &no_pods : applied->count.pods,
                                     by_host ? NULL : domain, nodes, count);
        double weight = applied->weight;
        double least = applied->count.rule->max_skew - 1;
        bool is_on_every_node = applied->count.partition->is_on_every_node;
        for (size_t i = 0; i < count; i++)
            sums[i] += is_on_every_node || domain[nodes[i]] != NONE ? pods[i] * weight + least : 0;
    }
    /* A sum is 0 or at least log 2, so this rounds as llround does. */
    for (size_t i = 0; i < count; i++)
        scores[i] = (int64_t)(sums[i] + 0.5); /* NOLINT(bugprone-incorrect-roundings) */
    for (size_t i = 0; state->may_ignore && i < count; i++)
        scores[i] = is_ignored(state, nodes[i]) ? IGNORED : scores[i];
}

static inline int64_t normalized(int64_t raw, int64_t low, int64_t high)
{
    if (raw == IGNORED)
        return 0;
    return high ? 100 * (high + low - raw) / high : 100;
}

VECTORISED static void normalize(const struct call *call, const uint32_t *nodes, int64_t *scores,
                                 size_t count)
{
    (void)nodes;
    int64_t low = INT64_MAX;
    int64_t high = 0;
    for (size_t i = 0; i < count; i++) {
        low = scores[i] == IGNORED ? low : MIN(low, scores[i]);
        high = MAX(high, scores[i]);
    }
    if (high >= FEW_SCORES || call->cycle->reference) {
        for (size_t i = 0; i < count; i++)
            scores[i] = normalized(scores[i], low, high);
        return;
    }
    /* Many nodes share a few small scores, so each score is divided only once. */
    int64_t table[FEW_SCORES - IGNORED] = { 0 };
    for (int64_t raw = low; raw <= high; raw++)
        table[raw - IGNORED] = normalized(raw, low, high);
    for (size_t i = 0; i < count; i++)
        scores[i] = table[scores[i] - IGNORED];
}

static bool is_counted(const struct call *call, const struct spread_rule *rule, const struct shape *shape)
{
    return shape && cluster_matches(call->cycle->cluster, &rule->pods, shape);
}

static bool node_helps(spread_rules rules, const struct cluster_event *event)
{
    bool had = event->node_before && has_every_topology(rules, true, event->node_before->labels);
    bool has = event->node_after && has_every_topology(rules, true, event->node_after->labels);
    if (!had || !has)
        return had != has;
    EACH (rule, rules)
        if (rule->hard && labels_get(event->node_before->labels, rule->topology) !=
                              labels_get(event->node_after->labels, rule->topology))
            return true;
    return !node_taints_equal(event->node_before, event->node_after);
}

static bool queueing_hint(const struct call *call, const struct cluster_event *event)
{
    spread_rules rules = rules_of(call);
    if (event->node_before || event->node_after)
        return node_helps(rules, event);
    EACH (rule, rules) {
        if (rule->hard &&
            is_counted(call, rule, event->pod_before) != is_counted(call, rule, event->pod_after))
            return true;
        if (rule->hard && rule->honours_taints && event->type == CLUSTER_EVENT_SELF_CHANGED)
            return true;
    }
    return false;
}

const struct kube_plugin topology_spread_plugin = {
    .name = "PodTopologySpread",
    .points = FILTERING | SCORING,
    .weight = 2,
    .needs_pre_filter = true,
    .needs_pre_score = true,
    .arg_fields =
        FIELDS(TEXT("defaultingType"), OBJECTS("defaultConstraints", spread_fields), DROP("apiVersion kind")),
    .configure = configure,
    .state_size = sizeof(struct state),
    .release = release,
    .pre_filter = pre_filter,
    .filter = filter,
    .filter_among = filter_among,
    .context_digest = context_digest,
    .reasons = REASONS("node(s) didn't match pod topology spread constraints",
                       "node(s) didn't match pod topology spread constraints (missing required label)"),
    .pre_score = pre_score,
    .skips_by_pod = true,
    .score = score,
    .score_nodes = score_nodes,
    .normalize = normalize,
    .retry_events = POD_EVENTS | (NODE_EVENTS & ~BIT(CLUSTER_EVENT_NODE_OPENED)),
    .queueing_hint = queueing_hint,
};
