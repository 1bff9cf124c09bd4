/* violated_node_affinity.c - evict pods whose node affinity requires or prefers another node
 *
 * The pod only has to fit some node, not the node that it prefers.  So if the preferred node is full, its
 * replacements are evicted in every pass. */
#include "base/hash.h"
#include "policy/descheduler/pass.h"

struct args {
    struct scope scope;
    SPAN(bool) preferred; /* for each entry of nodeAffinityType: true for preferred, false for required */
};

static const struct field fields[] = { SCOPE_FIELDS, TEXTS("nodeAffinityType"), ARGS_END };

static const void *configure(const struct args_reading *reading, struct value value)
{
    struct args *args = ARGS_NEW(reading, struct args);
    VEC(bool) preferred = { 0 };
    args->scope = args_scope(reading, value);
    if (value_length(value_at(value, "nodeAffinityType")) == 0)
        decode_fail(reading->decoder, reading->name,
                    "nodeAffinityType is missing; list " REQUIRED ", " PREFERRED " or both");
    EACH_CHILD (type, value_at(value, "nodeAffinityType")) {
        if (is_one_of(value_text(type.value), REQUIRED " " PREFERRED))
            vec_push(preferred, same(value_text(type.value), PREFERRED));
        else
            args_warn(reading, "nodeAffinityType",
                      "name a type other than " REQUIRED " and " PREFERRED ", which is ignored");
    }
    arena_keep(&reading->decoder->catalog->arena, args->preferred, preferred);
    return args;
}

static int64_t weight_of(const struct node_rules *rules, const struct object *node)
{
    int64_t weight = 0;
    EACH (preference, rules->affinity.preferred)
        weight += node_term_matches(&preference->term, node) ? preference->weight : 0;
    return weight;
}

struct search {
    struct pass *pass;
    bool preferred;
    struct map best_weights; /* by the id of the node rules: the highest weight of any node, plus 1 */
    struct destinations nodes;
    pod_info_list violators;
};

static int64_t best_weight(struct search *search, const struct node_rules *rules)
{
    int64_t best = map_get(&search->best_weights, rules->id) - 1;
    if (best >= 0)
        return best;
    EACH (node, search->pass->nodes)
        best = MAX(best, weight_of(rules, search->pass->cluster->nodes[*node]));
    map_set(&search->best_weights, rules->id, best + 1);
    return best;
}

static bool violates(struct search *search, const struct pod_info *info)
{
    const struct node_rules *rules = info->shape->spec->node_rules;
    const struct object *node = search->pass->cluster->nodes[info->node];
    return search->preferred ? weight_of(rules, node) < best_weight(search, rules)
                             : !node_rules_select(rules, node);
}

static void examine(struct search *search, const struct group *group)
{
    struct pass *pass = search->pass;
    uint64_t subject = key_pair(search->preferred, group->id);
    if (pass_is_clean(pass, subject, group->revision))
        return;
    bool clean = true;
    EACH (member, group->members) {
        struct pod_info *info = *member;
        if (!pass_covers(pass, info->node) || !violates(search, info))
            continue;
        clean = false;
        if (!pass_may_evict(pass, info))
            continue;
        if (node_fits(pass->cluster, info, info->node, FIT_KUBERNETES) ||
            destinations_take(&search->nodes, pass->cluster, info, pass->reference))
            vec_push(search->violators, info);
        else
            pass_allows(pass, info, FITS_NOWHERE);
    }
    if (clean)
        pass_mark_clean(pass, subject);
}

static void run_pass(struct pass *pass, const void *given)
{
    const struct args *args = given;
    struct search search = { .pass = pass, .nodes.rules = FIT_KUBERNETES };
    EACH (node, pass->nodes)
        vec_push(search.nodes.nodes, *node);
    EACH (preferred, args->preferred) {
        search.preferred = *preferred;
        search.violators.len = 0;
        EACH (group, pass->pod_index.live[BY_SHAPE]) {
            const struct shape *shape = group_shape(*group);
            const struct node_affinity *affinity = &shape->spec->node_rules->affinity;
            if ((*preferred ? affinity->preferred.len > 0 : affinity->required.present) &&
                scope_has(&args->scope, shape))
                examine(&search, *group);
        }
        pass_sort_by_node(pass, &search.violators, pods_by_draw);
        pass_evict_each(pass, &search.violators);
    }
    map_release(&search.best_weights);
    destinations_release(&search.nodes);
    vec_release(search.violators);
}

const struct deschedule_plugin violated_node_affinity_plugin = {
    .name = "RemovePodsViolatingNodeAffinity",
    .point = POINT_DESCHEDULE,
    .fields = fields,
    .configure = configure,
    .run = run_pass,
    .nothing_to_do = "no pod both violates its node affinity and fits a node that meets it",
};
