/* violated_spread.c - evict the fewest pods that bring each spread constraint within its maxSkew
 *
 * Take domains with 8, 7 and 0 pods, and a maxSkew of 1.  The average is 5, so three pods are evicted from
 * the first domain and two from the second, on the assumption that they go to the third.  Only evictable pods
 * are counted. */
#include <math.h>

#include "base/hash.h"
#include "policy/descheduler/pass.h"

#define ACTIONS "ScheduleAnyway DoNotSchedule"

struct args {
    struct scope scope;
    uint64_t actions; /* bit 0 for ScheduleAnyway, and bit 1 for DoNotSchedule */
    bool node_fit;
};

static const struct field fields[] = { SCOPE_FIELDS, TEXTS("constraints"), FLAG("topologyBalanceNodeFit"),
                                       ARGS_END };

static const void *configure(const struct args_reading *reading, struct value value)
{
    struct args *args = ARGS_NEW(reading, struct args);
    args->scope = args_scope(reading, value);
    args->actions = args_choices(reading, value, "constraints", ACTIONS);
    args->actions = args->actions ? args->actions : BIT(true);
    args->node_fit = args_flag(value, "topologyBalanceNodeFit", true);
    return args;
}

struct member {
    struct pod_info *info;
    bool fits; /* the pod fits a node in a domain that is below the average */
};

struct domain {
    const char *name;
    sym value;
    int64_t size;               /* the number of pods after the planned moves */
    VEC(struct member) members; /* the pods not yet chosen; they are chosen from the end */
};

struct balancing {
    struct pass *pass;
    const struct args *args;
    const struct shape *shape; /* the shape of a pod that has the constraint */
    const struct spread_rule *rule;
    VEC(struct domain) domains;
    struct map by_value;
    double average;
    struct destinations sparse;
    struct map seen; /* the constraints already examined in this pass */
    pod_info_list chosen;
};

static bool is_eligible(const struct balancing *balancing, const struct object *node)
{
    const struct node_rules *rules = balancing->shape->spec->node_rules;
    return (!balancing->rule->honours_affinity || node_rules_select(rules, node)) &&
           (!balancing->rule->honours_taints || node_rules_tolerate_node(rules, node));
}

/* NULL for a node without the label. */
static struct domain *domain_of(struct balancing *balancing, uint32_t node)
{
    const struct cluster *cluster = balancing->pass->cluster;
    sym value = labels_get(cluster->nodes[node]->labels, balancing->rule->topology);
    if (value == NONE)
        return NULL;
    if (map_index(&balancing->by_value, value) == NONE) {
        map_set_index(&balancing->by_value, value, balancing->domains.len);
        vec_push(balancing->domains,
                 (struct domain){ .name = catalog_text(cluster->catalog, value), .value = value });
    }
    return vec_address(balancing->domains, map_index(&balancing->by_value, value));
}

static bool is_counted(const struct balancing *balancing, struct pod_info *info)
{
    return pass_covers(balancing->pass, info->node) && !pass_filter(balancing->pass, info);
}

/* Return the skew. */
static int64_t fill_domains(struct balancing *balancing, shape_ids matching)
{
    struct pass *pass = balancing->pass;
    EACH (node, pass->nodes)
        if (is_eligible(balancing, pass->cluster->nodes[*node]))
            domain_of(balancing, *node);
    EACH (id, matching) {
        const struct shape *shape = pass->cluster->catalog->shapes.at[*id];
        if (shape->namespace != balancing->shape->namespace || !scope_has(&balancing->args->scope, shape))
            continue;
        EACH (member, pass->pod_index.groups[BY_SHAPE][*id].members) {
            struct domain *domain =
                is_counted(balancing, *member) ? domain_of(balancing, (*member)->node) : NULL;
            if (domain)
                vec_push(domain->members, (struct member){ *member, false });
        }
    }
    int64_t least = INT32_MAX;
    int64_t most = 0;
    int64_t pods = 0;
    EACH (domain, balancing->domains) {
        pods += domain->size = (int64_t)domain->members.len;
        least = MIN(least, domain->size);
        most = MAX(most, domain->size);
    }
    balancing->average = (double)pods / (double)MAX(1, balancing->domains.len);
    return most - least;
}

static bool has_node_constraints(const struct pod_info *info)
{
    const struct node_rules *rules = info->shape->spec->node_rules;
    return rules->selector.len || rules->affinity.required.present || rules->affinity.preferred.len;
}

/* Pods are evicted from the end of this order.  Pods that fit elsewhere are evicted first, then pods without
 * a node selector or affinity, then pods of higher priority.  The last rule follows upstream's code rather
 * than its comments. */
static int last_to_go_first(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    if (a->fits != b->fits)
        return COMPARE(a->fits, b->fits);
    if (has_node_constraints(a->info) != has_node_constraints(b->info))
        return COMPARE(has_node_constraints(b->info), has_node_constraints(a->info));
    int by_priority = COMPARE(a->info->shape->priority, b->info->shape->priority);
    return by_priority ? by_priority : pods_by_draw(&a->info, &b->info);
}

static int smallest_first(const void *left, const void *right)
{
    const struct domain *a = left;
    const struct domain *b = right;
    return a->size != b->size ? COMPARE(a->size, b->size) : strcmp(a->name, b->name);
}

static void move(struct balancing *balancing, struct domain *from, struct domain *to, int64_t count)
{
    struct pass *pass = balancing->pass;
    EACH (member, from->members)
        member->fits = destinations_take(&balancing->sparse, pass->cluster, member->info, pass->reference);
    vec_sort(from->members, last_to_go_first);
    from->size -= count;
    to->size += count;
    for (; count > 0 && from->members.len; count--) {
        struct member member = from->members.at[--from->members.len];
        if (pass_allows(pass, member.info,
                        member.fits || !balancing->args->node_fit ? NO_SKIP_REASON : FITS_NOWHERE))
            vec_push(balancing->chosen, member.info);
    }
}

static void balance(struct balancing *balancing)
{
    const struct pass *pass = balancing->pass;
    double average = balancing->average;
    destinations_reset(&balancing->sparse);
    EACH (node, pass->nodes) {
        const struct domain *domain =
            is_eligible(balancing, pass->cluster->nodes[*node]) ? domain_of(balancing, *node) : NULL;
        if (domain && (double)domain->size < average)
            vec_push(balancing->sparse.nodes, *node);
    }
    vec_sort(balancing->domains, smallest_first);
    struct domain *small = balancing->domains.at;
    for (struct domain *large = &vec_last(balancing->domains); small < large;) {
        large -= (double)large->size <= average;
        int64_t excess = large->size - small->size - balancing->rule->max_skew;
        int64_t count =
            (int64_t)fmin(ceil((double)large->size - average), ceil(average - (double)small->size));
        count = MIN(count, (excess + 1) / 2);
        if (excess > 0 && count > 0)
            move(balancing, large, small, count);
        else
            small++;
    }
}

/* The key is equal for the constraints that upstream treats as identical. */
static uint64_t constraint_key(const struct shape *shape, const struct spread_rule *rule)
{
    uint64_t key = hash_mix(rule->pods.digest, key_pair(rule->topology, (uint32_t)rule->max_skew));
    key = hash_mix(key, key_pair(rule->honours_affinity, rule->honours_taints));
    return hash_mix(key, rule->honours_affinity || rule->honours_taints ? shape->spec->node_rules->id : NONE);
}

static bool has_counted_pod(const struct balancing *balancing, const struct shape *shape)
{
    EACH (member, balancing->pass->pod_index.groups[BY_SHAPE][shape->id].members)
        if (is_counted(balancing, *member))
            return true;
    return false;
}

static void examine(struct balancing *balancing, const struct shape *shape, const struct spread_rule *rule)
{
    struct pass *pass = balancing->pass;
    uint64_t key = constraint_key(shape, rule);
    shape_ids matching = pod_index_shapes_matching(&pass->pod_index, &rule->pods.labels);
    uint64_t revision = 0;
    EACH (id, matching)
        revision = MAX(revision, pass->pod_index.groups[BY_SHAPE][*id].revision);
    if (pass_is_clean(pass, key, revision) || map_get(&balancing->seen, key) ||
        !has_counted_pod(balancing, shape))
        return;
    map_set(&balancing->seen, key, 1);
    balancing->shape = shape;
    balancing->rule = rule;
    if (fill_domains(balancing, matching) > rule->max_skew)
        balance(balancing);
    else if (pass_filter_is_fixed(pass))
        pass_mark_clean(pass, key);
    EACH (domain, balancing->domains)
        vec_release(domain->members);
    balancing->domains.len = 0;
    map_reset(&balancing->by_value);
}

static void run_pass(struct pass *pass, const void *args)
{
    struct balancing balancing = { .pass = pass, .args = args, .sparse.rules = FIT_KUBERNETES };
    EACH (group, pass->pod_index.live[BY_SHAPE]) {
        const struct shape *shape = group_shape(*group);
        EACH (rule, shape->spread)
            if ((balancing.args->actions & BIT(rule->hard)) && scope_has(&balancing.args->scope, shape))
                examine(&balancing, shape, rule);
    }
    vec_sort(balancing.chosen, pods_by_draw);
    EACH (info, balancing.chosen) {
        bool repeated = info > balancing.chosen.at && info[-1] == *info;
        if (!repeated && pass_may_evict(pass, *info) && pass_evict(pass, *info) == TOTAL_LIMIT_REACHED)
            break;
    }
    vec_release(balancing.domains);
    vec_release(balancing.chosen);
    map_release(&balancing.by_value);
    map_release(&balancing.seen);
    destinations_release(&balancing.sparse);
}

const struct deschedule_plugin violated_spread_plugin = {
    .name = "RemovePodsViolatingTopologySpreadConstraint",
    .point = POINT_BALANCE,
    .fields = fields,
    .configure = configure,
    .run = run_pass,
    .nothing_to_do = "no move would improve a topology spread constraint that is violated",
};
