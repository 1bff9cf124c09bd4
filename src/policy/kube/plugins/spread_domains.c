#include "policy/kube/plugins/spread_domains.h"

#include "base/hash.h"
#include "model/selection/selecting_objects.h"
#include "model/topology_counts.h"

enum { PARTITION_BUDGET = 32 << 20 };

void spread_domains_release(struct spread_domains *domains)
{
    arena_release(&domains->arena);
    map_release(&domains->partitions);
    map_release(&domains->defaults_by_shape);
    map_release(&domains->defaults_by_matcher);
}

/* The topology counts keep pointers to matchers, so the rules must live as long as the cluster. */
static const spread_rules *keep_rules(struct arena *arena, spread_rules fallback, struct pod_matcher matcher)
{
    struct spread_rule *rules = arena_copy(arena, fallback.at, fallback.len * sizeof *rules);
    matcher.labels.at = arena_copy(arena, matcher.labels.at, matcher.labels.len * sizeof *matcher.labels.at);
    for (size_t i = 0; i < fallback.len; i++)
        rules[i].pods = matcher;
    return arena_copy(arena, &(spread_rules){ rules, fallback.len }, sizeof(spread_rules));
}

static const spread_rules *default_rules(struct spread_domains *domains, struct cluster *cluster,
                                         const struct shape *shape, spread_rules fallback)
{
    static const spread_rules none = { 0 };
    VEC(struct requirement) all = { 0 };
    object_ids services = services_selecting(cluster, shape);
    EACH (id, services)
        EACH (requirement, *cluster->objects[KIND_SERVICE][*id]->service)
            vec_push(all, *requirement);
    EACH (requirement, shape->owner_selector)
        vec_push(all, *requirement);
    if (all.len == 0)
        return &none;
    struct pod_matcher matcher = { .labels = { .at = all.at, .len = all.len },
                                   .namespaces = { &shape->namespace, 1 },
                                   .namespace_labels.matches_nothing = true };
    pod_matcher_seal(&matcher);
    if (!map_get(&domains->defaults_by_matcher, matcher.digest))
        map_set_pointer(&domains->defaults_by_matcher, matcher.digest,
                        keep_rules(&cluster->arena, fallback, matcher));
    vec_release(all);
    return map_pointer(&domains->defaults_by_matcher, matcher.digest);
}

spread_rules spread_rules_of(struct spread_domains *domains, const struct cycle *cycle, spread_rules fallback)
{
    struct cluster *cluster = cycle->cluster;
    const struct shape *shape = cycle->shape;
    if (shape->spread.len || (!shape->owner_selector.len && !cluster->services_revision))
        return (spread_rules){ shape->spread.at, shape->spread.len };
    if (domains->services_revision != cluster->services_revision)
        map_release(&domains->defaults_by_shape);
    domains->services_revision = cluster->services_revision;
    const spread_rules *known = map_pointer(&domains->defaults_by_shape, shape->id);
    if (!known) {
        known = default_rules(domains, cluster, shape, fallback);
        map_set_pointer(&domains->defaults_by_shape, shape->id, known);
    }
    return *known;
}

void spread_domains_refresh(struct spread_domains *domains, const struct cycle *cycle)
{
    size_t bytes = domains->partitions.count * cycle->cluster->node_slots * sizeof(bool);
    if (!cycle->reference && domains->nodes_revision == cycle->cluster->nodes_revision &&
        bytes < PARTITION_BUDGET)
        return;
    domains->nodes_revision = cycle->cluster->nodes_revision;
    arena_release(&domains->arena);
    map_reset(&domains->partitions);
}

bool has_every_topology(spread_rules rules, bool hard, const struct labels *labels)
{
    EACH (rule, rules)
        if (rule->hard == hard && labels_get(labels, rule->topology) == NONE)
            return false;
    return true;
}

static bool is_eligible(const struct cycle *cycle, const struct spread_rule *rule, const struct object *node)
{
    const struct node_rules *node_rules = cycle->shape->spec->node_rules;
    bool selected = node_rules_select(node_rules, node) &&
                    (cycle->pod->only_node == NONE || cycle->pod->only_node == node->id);
    return (!rule->honours_affinity || selected) &&
           (!rule->honours_taints || node_rules_tolerate_node(node_rules, node));
}

static const struct partition *partition_for(struct spread_domains *domains, const struct cycle *cycle,
                                             spread_rules rules, bool all_keys,
                                             const struct spread_rule *rule)
{
    const struct cluster *cluster = cycle->cluster;
    uint64_t key =
        hash_mix(key_pair(rule->topology, cycle->shape->spec->node_rules->id),
                 key_pair(cycle->pod->only_node, rule->honours_affinity * 2U + rule->honours_taints));
    EACH (other, rules)
        key = all_keys && other->hard == rule->hard ? hash_mix(key, other->topology) : key;
    struct partition *partition = map_pointer(&domains->partitions, key);
    if (partition)
        return partition;
    partition = ARENA_NEW(&domains->arena, struct partition, 1);
    *partition =
        (struct partition){ .domain = topology_counts_domains(cluster->topology_counts, rule->topology),
                            .eligible = ARENA_NEW(&domains->arena, bool, cluster->node_slots),
                            .is_on_every_node = true,
                            .complete = true };
    struct map eligible_domains = { 0 };
    struct map values = { 0 };
    for (size_t id = 0; id < cluster->node_slots; id++) {
        const struct object *node = cluster->nodes[id];
        if (!node)
            continue;
        map_set(&values, value_or_empty(partition->domain[id]), 1);
        partition->is_on_every_node &= partition->domain[id] != NONE;
        if (partition->domain[id] == NONE)
            continue;
        partition->eligible[id] = is_eligible(cycle, rule, node) &&
                                  (!all_keys || has_every_topology(rules, rule->hard, node->labels));
        partition->complete &= partition->eligible[id];
        if (partition->eligible[id])
            map_set(&eligible_domains, partition->domain[id], 1);
    }
    partition->domains = eligible_domains.count;
    partition->values = values.count;
    map_release(&eligible_domains);
    map_release(&values);
    map_set_pointer(&domains->partitions, key, partition);
    return partition;
}

void spread_count(struct spread_domains *domains, const struct cycle *cycle, spread_rules rules,
                  bool all_keys, struct spread_count *count)
{
    const struct spread_rule *rule = count->rule;
    const struct pod_matcher *matcher = &rule->pods;
    const struct partition *partition = count->partition =
        partition_for(domains, cycle, rules, all_keys, rule);
    bool by_node = !rule->hard && rule->topology == cycle->cluster->catalog->hostname_key;
    bool direct = partition->complete && !cycle->reference && !by_node;
    map_reset(&count->summed);
    count->pods = &count->summed;
    if (matcher->labels.len == 0) /* upstream counts no pods for an empty selector */
        return;
    const struct map *found = topology_counts_matching(
        cycle->cluster->topology_counts,
        &(struct topology_counts_query){ &matcher, 1, direct ? rule->topology : BY_NODE, true });
    if (direct || by_node)
        count->pods = found;
    else
        EACH (slot, *found)
            if (slot->value && partition->eligible[slot->key])
                map_add(&count->summed, partition->domain[slot->key], slot->value);
}
