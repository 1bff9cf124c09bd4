/* violated_taints.c - evict pods that do not tolerate a taint on their node */
#include "policy/descheduler/pass.h"

struct args {
    struct scope scope;
    bool includes_preferences;
    symbol_list included, excluded; /* KEY or KEY=VALUE */
};

static const struct field fields[] = { SCOPE_FIELDS, FLAG("includePreferNoSchedule"), TEXTS("includedTaints"),
                                       TEXTS("excludedTaints"), ARGS_END };

static const void *configure(const struct args_reading *reading, struct value value)
{
    struct args *args = ARGS_NEW(reading, struct args);
    args->scope = args_scope(reading, value);
    args->includes_preferences = args_flag(value, "includePreferNoSchedule", false);
    args->included = args_symbols(reading, value_at(value, "includedTaints"));
    args->excluded = args_symbols(reading, value_at(value, "excludedTaints"));
    return args;
}

static bool is_listed(const struct catalog *catalog, symbol_list list, const struct taint *taint)
{
    const char *key = catalog_text(catalog, taint->key);
    EACH (item, list) {
        const char *text = catalog_text(catalog, *item);
        if (*item == taint->key || (taint->value && starts_with(text, key) && text[strlen(key)] == '=' &&
                                    same(text + strlen(key) + 1, catalog_text(catalog, taint->value))))
            return true;
    }
    return false;
}

static bool counts(const struct catalog *catalog, const struct args *args, const struct taint *taint)
{
    return (taint->effect == EFFECT_NO_SCHEDULE ||
            (taint->effect == EFFECT_PREFER_NO_SCHEDULE && args->includes_preferences)) &&
           (args->included.len == 0 || is_listed(catalog, args->included, taint)) &&
           !is_listed(catalog, args->excluded, taint);
}

static bool violates(const struct pass *pass, const struct args *args, const struct pod_info *info)
{
    EACH (taint, pass->cluster->nodes[info->node]->node->taints)
        if (!node_rules_tolerate(info->shape->spec->node_rules, taint) &&
            counts(pass->cluster->catalog, args, taint))
            return true;
    return false;
}

static void run_pass(struct pass *pass, const void *given)
{
    const struct args *args = given;
    pod_info_list violators = { 0 };
    EACH (live, pass->pod_index.live[BY_SHAPE]) {
        const struct group *group = *live;
        if (pass_is_clean(pass, group->id, group->revision))
            continue;
        bool clean = true;
        EACH (member, group->members) {
            if (!pass_covers(pass, (*member)->node) || !violates(pass, args, *member) ||
                !scope_has(&args->scope, (*member)->shape))
                continue;
            clean = false;
            if (pass_may_evict(pass, *member))
                vec_push(violators, *member);
        }
        if (clean)
            pass_mark_clean(pass, group->id);
    }
    pass_sort_by_node(pass, &violators, pods_by_draw);
    pass_evict_each(pass, &violators);
    vec_release(violators);
}

const struct deschedule_plugin violated_taints_plugin = {
    .name = "RemovePodsViolatingNodeTaints",
    .point = POINT_DESCHEDULE,
    .fields = fields,
    .configure = configure,
    .run = run_pass,
    .nothing_to_do = "no pod is on a node whose taints it does not tolerate",
};
