#include "policy/kube/plugins/spread_domains.h"

#include "base/hash.h"
#include "model/topology_counts.h"

enum { PARTITION_BUDGET = 32 << 20 };

void spread_domains_release(struct spread_domains *domains)
{
    arena_release(&domains->arena);
    map_release(&domains->partitions);
    map_release(&domains->defaults);
}

static struct pod_matcher default_matcher(struct cluster *cluster, const struct shape *shape)
{
    VEC(struct requirement) all = { 0 };
    for (size_t id = 0; id < cluster->object_slots[KIND_SERVICE]; id++) {
        const struct object *service = cluster->objects[KIND_SERVICE][id];
        if (service && service->namespace == shape->namespace &&
            selector_matches(service->service, shape->labels))
            EACH (requirement, *service->service)
                vec_push(all, *requirement);
    }
    EACH (requirement, shape->owner_selector)
        vec_push(all, *requirement);
    struct pod_matcher matcher = { .namespaces = { &shape->namespace, 1 },
                                   .namespace_labels.matches_nothing = true };
    if (all.len)
        arena_keep(&cluster->arena, matcher.labels, all);
    pod_matcher_seal(&matcher);
    return matcher;
}

spread_rules spread_rules_of(struct spread_domains *domains, const struct cycle *cycle, spread_rules fallback)
{
    static const spread_rules none = { 0 };
    struct cluster *cluster = cycle->cluster;
    const struct shape *shape = cycle->shape;
    if (shape->spread.len || (!shape->owner_selector.len && !cluster->services_revision))
        return (spread_rules){ shape->spread.at, shape->spread.len };
    if (domains->services_revision != cluster->services_revision)
        map_reset(&domains->defaults);
    domains->services_revision = cluster->services_revision;
    const spread_rules *known = map_pointer(&domains->defaults, shape->id);
    if (known)
        return *known;

    /* The topology counts keep pointers to matchers, so the matchers must live as long as the cluster. */
    struct pod_matcher matcher = default_matcher(cluster, shape);
    known = &none;
    if (matcher.labels.len) {
        struct spread_rule *rules = arena_copy(&cluster->arena, fallback.at, fallback.len * sizeof *rules);
        for (size_t i = 0; i < fallback.len; i++)
            rules[i].pods = matcher;
        known = arena_copy(&cluster->arena, &(spread_rules){ rules, fallback.len }, sizeof(spread_rules));
    }
    map_set_pointer(&domains->defaults, shape->id, known);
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
    *partition = (struct partition){ topology_counts_domains(cluster->topology_counts, rule->topology),
                                     ARENA_NEW(&domains->arena, bool, cluster->node_slots), 0, true };
    struct map seen = { 0 };
    for (size_t id = 0; id < cluster->node_slots; id++) {
        const struct object *node = cluster->nodes[id];

        if (!node || partition->domain[id] == NONE)
            continue;
        partition->eligible[id] = is_eligible(cycle, rule, node) &&
                                  (!all_keys || has_every_topology(rules, rule->hard, node->labels));
        partition->complete &= partition->eligible[id];
        if (partition->eligible[id])
            map_set(&seen, partition->domain[id], 1);
    }
    partition->domains = seen.count;
    map_release(&seen);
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
