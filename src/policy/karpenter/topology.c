#include "policy/karpenter/topology.h"

#include "base/hash.h"
#include "model/topology_counts.h"

/* GROUP_SHUNNED counts the pods that have an anti-affinity term, and binds the pods that the term selects. */
enum group_type { GROUP_SPREAD, GROUP_AFFINITY, GROUP_ANTI_AFFINITY, GROUP_SHUNNED };

struct topology_group {
    enum group_type type;
    sym key;
    const struct pod_matcher *pods;
    const struct spread_rule *spread; /* these two are for GROUP_SPREAD */
    const struct node_rules *node_rules;
    struct map counts; /* by domain: a label's value, or new_host() */
    index_vec domains; /* for a spread over anything but hosts: those in which its pods could be */
    bool has_holders;  /* for GROUP_SHUNNED: `counts` includes the cluster's pods */
};

static uint64_t new_host(uint32_t number)
{
    return key_pair(1, number);
}

static struct cluster *cluster_of(const struct topology *topology)
{
    return topology->plan->planner->cluster;
}

static bool is_by_host(const struct topology *topology, const struct topology_group *group)
{
    return group->key == cluster_of(topology)->catalog->hostname_key;
}

static sym domain_of(const struct topology *topology, const struct topology_group *group,
                     const struct object *node)
{
    sym value = labels_get(node->labels, group->key);
    return value == NONE && is_by_host(topology, group) ? node->name : value;
}

static bool counts_node(const struct topology_group *group, const struct object *node)
{
    return group->type != GROUP_SPREAD ||
           ((!group->spread->honours_affinity || node_rules_select(group->node_rules, node)) &&
            (!group->spread->honours_taints || node_rules_tolerate_node(group->node_rules, node)));
}

static void count_on(const struct topology *topology, struct topology_group *group, const struct object *node,
                     int64_t pods)
{
    if (node && domain_of(topology, group, node) != NONE && counts_node(group, node))
        map_add(&group->counts, domain_of(topology, group, node), pods);
}

static void add_domain(struct topology_group *group, sym value)
{
    if (value != NONE && !index_vec_has(&group->domains, value))
        vec_push(group->domains, value);
}

static void add_domains_of_pool(struct topology_group *group, struct offer_index *index)
{
    EACH (domain, *offer_domains_of(index, group->key)) {
        size_t offer =
            index_vec_has(&group->domains, domain->value) ? NONE : offers_next(index, domain->offers, 0);
        while (offer != NONE && !counts_node(group, &index->pool->offers.at[offer].node))
            offer = offers_next(index, domain->offers, offer + 1);
        if (offer != NONE)
            add_domain(group, domain->value);
    }
}

/* Groups that count the same nodes have the same domains. */
static void find_domains(struct topology *topology, struct topology_group *group)
{
    const struct planner *planner = topology->plan->planner;
    uint64_t key = hash_mix(key_pair(group->key, group->node_rules->id),
                            2U * group->spread->honours_affinity + group->spread->honours_taints);
    const struct topology_group *earlier = map_pointer(&topology->domains_of, key);
    if (earlier) {
        group->domains = earlier->domains;
        vec_unshare(group->domains);
        return;
    }
    map_set_pointer(&topology->domains_of, key, group);
    for (size_t pool = 0; pool < planner->config->pools.len; pool++)
        if (pool_exists_at(&planner->config->pools.at[pool], planner->now))
            add_domains_of_pool(group, &planner->indices[pool]);
    EACH (host, topology->plan->hosts) {
        sym value = labels_get(host->node->labels, group->key);
        if (!index_vec_has(&group->domains, value) && counts_node(group, host->node))
            add_domain(group, value);
    }
}

static struct topology_group *group_for(struct topology *topology, struct topology_group wanted)
{
    uint64_t key = hash_mix(key_pair(wanted.type, wanted.key), wanted.pods->digest);
    if (wanted.spread)
        key = hash_mix(hash_mix(key, key_pair(wanted.node_rules->id, (uint32_t)wanted.spread->max_skew)),
                       key_pair((uint32_t)wanted.spread->min_domains,
                                2U * wanted.spread->honours_affinity + wanted.spread->honours_taints));
    if (map_get(&topology->group_of, key))
        return map_pointer(&topology->group_of, key);
    struct topology_group *group = NEW(struct topology_group, 1);
    *group = wanted;
    map_set_pointer(&topology->group_of, key, group);
    vec_push(topology->groups, group);
    if (group->type == GROUP_SHUNNED)
        return group;
    struct cluster *cluster = cluster_of(topology);
    const struct map *by_node = topology_counts_matching(
        cluster->topology_counts, &(struct topology_counts_query){ &wanted.pods, 1, BY_NODE, true });
    EACH (slot, *by_node)
        if (slot->value)
            count_on(topology, group, cluster->nodes[slot->key], slot->value);
    if (group->type == GROUP_SPREAD && !is_by_host(topology, group))
        find_domains(topology, group);
    return group;
}

static struct topology_group *group_of_term(struct topology *topology, enum group_type type,
                                            const struct affinity_term *term)
{
    return group_for(topology,
                     (struct topology_group){ .type = type, .key = term->topology, .pods = &term->pods });
}

static void add_rule(struct topology *topology, struct shape_rules *rules, struct topology_group *group,
                     bool is_preference)
{
    vec_push(rules->rules,
             (struct topology_rule){ group, is_preference ? ++rules->last_level : SIZE_MAX,
                                     cluster_matches(cluster_of(topology), group->pods, rules->shape) });
}

/* Upstream gives up affinities before anti-affinities, and the heaviest of each first. */
static int by_term_order(const void *left, const void *right)
{
    const struct affinity_term *a = *(const struct affinity_term *const *)left;
    const struct affinity_term *b = *(const struct affinity_term *const *)right;
    int order = COMPARE(a->weight < 0, b->weight < 0);
    order = order ? order : COMPARE(abs(b->weight), abs(a->weight));
    return order ? order : COMPARE(a, b);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct node_preference *a = *(const struct node_preference *const *)left;
    const struct node_preference *b = *(const struct node_preference *const *)right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a, b);
}

static void add_affinity_rules(struct topology *topology, struct shape_rules *rules)
{
    VEC(const struct affinity_term *) terms = { 0 };
    EACH (term, rules->shape->terms)
        if (term->kind != TERM_PREFERRED || !topology->plan->planner->ignores_preferences)
            vec_push(terms, term);
    vec_sort(terms, by_term_order);
    EACH (each, terms) {
        const struct affinity_term *term = *each;
        bool repels = term->kind == TERM_FORBIDDEN || (term->kind == TERM_PREFERRED && term->weight < 0);
        add_rule(topology, rules,
                 group_of_term(topology, repels ? GROUP_ANTI_AFFINITY : GROUP_AFFINITY, term),
                 term->kind == TERM_PREFERRED);
        if (term->kind == TERM_FORBIDDEN)
            vec_push(rules->counted_in, group_of_term(topology, GROUP_SHUNNED, term));
    }
    vec_release(terms);
}

static void count_holders(struct topology *topology, const struct shape *shape)
{
    EACH (held, *topology_counts_terms_on(cluster_of(topology)->topology_counts, shape)) {
        if ((*held)->term->kind != TERM_FORBIDDEN || (*held)->holders.count == 0)
            continue;
        struct topology_group *group = group_of_term(topology, GROUP_SHUNNED, (*held)->term);
        if (group->has_holders)
            continue;
        group->has_holders = true;
        EACH (slot, (*held)->holders)
            if (slot->value)
                map_add(&group->counts, slot->key, slot->value);
    }
}

static void add_shape(struct topology *topology, const struct shape *shape)
{
    bool has_preferences = !topology->plan->planner->ignores_preferences;
    struct shape_rules *rules = NEW(struct shape_rules, 1);
    rules->shape = shape;
    map_set_pointer(&topology->rules_of, shape->id, rules);
    vec_push(topology->shapes, rules);
    add_affinity_rules(topology, rules);
    rules->first_node_level = rules->last_level;
    EACH (preference, shape->spec->node_rules->affinity.preferred)
        if (has_preferences)
            vec_push(rules->node_preferences, preference);
    vec_sort(rules->node_preferences, heaviest_first);
    rules->last_level += rules->node_preferences.len;
    EACH (spread, shape->spread)
        if (spread->hard || has_preferences)
            add_rule(topology, rules,
                     group_for(topology, (struct topology_group){ .type = GROUP_SPREAD,
                                                                  .key = spread->topology,
                                                                  .pods = &spread->pods,
                                                                  .spread = spread,
                                                                  .node_rules = shape->spec->node_rules }),
                     !spread->hard);
    count_holders(topology, shape);
}

void topology_init(struct topology *topology, struct plan *plan)
{
    const struct cluster *cluster = plan->planner->cluster;
    *topology = (struct topology){ .plan = plan };
    EACH (planned, plan->pods)
        if (!topology_rules_of(topology, planned->pod))
            add_shape(topology, cluster_pod(cluster, planned->pod)->shape);
    EACH (rules, topology->shapes) {
        EACH (group, topology->groups) {
            if (!cluster_matches(cluster, (*group)->pods, (*rules)->shape))
                continue;
            if ((*group)->type == GROUP_SHUNNED)
                add_rule(topology, *rules, *group, false);
            else
                vec_push((*rules)->counted_in, *group);
        }
    }
    /* The plan's pods no longer count where they are. */
    EACH (planned, plan->pods) {
        uint32_t node = cluster_pod(cluster, planned->pod)->node;
        if (node != NONE)
            EACH (group, topology_rules_of(topology, planned->pod)->counted_in)
                count_on(topology, *group, cluster->nodes[node], -1);
    }
}

void topology_release(struct topology *topology)
{
    EACH (group, topology->groups) {
        map_release(&(*group)->counts);
        vec_release((*group)->domains);
        free(*group);
    }
    EACH (rules, topology->shapes) {
        vec_release((*rules)->rules);
        vec_release((*rules)->counted_in);
        vec_release((*rules)->node_preferences);
        free(*rules);
    }
    vec_release(topology->groups);
    vec_release(topology->shapes);
    map_release(&topology->group_of);
    map_release(&topology->domains_of);
    map_release(&topology->rules_of);
}

struct shape_rules *topology_rules_of(const struct topology *topology, uint32_t pod)
{
    return map_pointer(&topology->rules_of, cluster_pod(cluster_of(topology), pod)->shape->id);
}

/* A new host can always be had, so a spread over hosts has a minimum of 0. */
static int64_t fewest_pods(const struct topology_group *group)
{
    int64_t fewest = INT32_MAX;
    EACH (domain, group->domains)
        fewest = MIN(fewest, map_get(&group->counts, *domain));
    return group->domains.len && group->domains.len >= (size_t)group->spread->min_domains ? fewest : 0;
}

static bool allows(const struct topology_rule *rule, uint64_t domain)
{
    const struct topology_group *group = rule->group;
    int64_t count = map_get(&group->counts, domain);
    switch (group->type) {
    case GROUP_SPREAD:
        return domain != NONE && count + rule->selects_self - fewest_pods(group) <= group->spread->max_skew;
    case GROUP_AFFINITY:
        return domain != NONE && (count > 0 || (rule->selects_self && group->counts.count == 0));
    default:
        return count <= 0;
    }
}

bool topology_allows_host(const struct topology *topology, const struct shape_rules *rules, size_t level,
                          const struct host *host)
{
    EACH (rule, rules->rules)
        if (level < rule->dropped_at && !allows(rule, domain_of(topology, rule->group, host->node)))
            return false;
    return true;
}

/* The allowed domain with the fewest pods.  Upstream breaks ties in the order of a hash table. */
static const struct offer_domain *best_domain(const struct topology *topology,
                                              const struct topology_rule *rule, struct offer_index *index,
                                              const uint64_t *offers)
{
    const struct offer_domain *best = NULL;
    uint64_t best_rank = UINT64_MAX;
    EACH (domain, *offer_domains_of(index, rule->group->key)) {
        if (!allows(rule, domain->value) || !offers_overlap(index, offers, domain->offers))
            continue;
        uint64_t tie =
            draw(topology->plan->seed, DRAW_TOPOLOGY_DOMAIN,
                 hash_text(catalog_text(cluster_of(topology)->catalog, domain->value)), topology->placed);
        uint64_t rank = key_pair((uint32_t)map_get(&rule->group->counts, domain->value), (uint32_t)tie);
        if (!best || rank < best_rank) {
            best = domain;
            best_rank = rank;
        }
    }
    return best;
}

static bool narrow_by(const struct topology *topology, const struct topology_rule *rule,
                      struct offer_index *index, uint64_t *offers)
{
    const struct topology_group *group = rule->group;
    if (group->type == GROUP_SPREAD || (group->type == GROUP_AFFINITY && group->counts.count == 0)) {
        const struct offer_domain *best = best_domain(topology, rule, index, offers);
        return best && offers_keep(index, offers, best->offers);
    }
    const offer_domains *domains = offer_domains_of(index, group->key);
    EACH (domain, *domains)
        if (!allows(rule, domain->value))
            for (size_t word = 0; word < index->words; word++)
                offers[word] &= ~domain->offers[word];
    return (domains->len || allows(rule, NONE)) && offers_next(index, offers, 0) != NONE;
}

bool topology_narrow(const struct topology *topology, const struct shape_rules *rules, size_t level,
                     uint32_t number, struct offer_index *index, uint64_t *offers)
{
    EACH (rule, rules->rules)
        if (level < rule->dropped_at &&
            !(is_by_host(topology, rule->group) ? allows(rule, new_host(number))
                                                : narrow_by(topology, rule, index, offers)))
            return false;
    return true;
}

void topology_add_to_host(struct topology *topology, const struct shape_rules *rules, const struct host *host)
{
    topology->placed++;
    EACH (group, rules->counted_in)
        count_on(topology, *group, host->node, 1);
}

/* A pod that others must keep away from counts in every domain in which its node may turn out to be. */
static void count_on_offers(struct topology_group *group, const struct new_node *node)
{
    bool repels = group->type == GROUP_ANTI_AFFINITY || group->type == GROUP_SHUNNED;
    size_t possible = 0;
    sym last = NONE;
    EACH (domain, *offer_domains_of(node->index, group->key)) {
        if (!offers_overlap(node->index, node->offers, domain->offers))
            continue;
        possible++;
        last = domain->value;
        map_add(&group->counts, last, repels);
    }
    if (!repels && possible == 1)
        map_add(&group->counts, last, 1);
}

void topology_add_to_new_node(struct topology *topology, const struct shape_rules *rules, uint32_t number)
{
    const struct new_node *node = &topology->plan->new_nodes.at[number];
    const struct offer *cheapest = &node->index->pool->offers.at[offers_next(node->index, node->offers, 0)];
    topology->placed++;
    EACH (group, rules->counted_in) {
        if (is_by_host(topology, *group))
            map_add(&(*group)->counts, new_host(number), 1);
        else if (counts_node(*group, &cheapest->node))
            count_on_offers(*group, node);
    }
}
