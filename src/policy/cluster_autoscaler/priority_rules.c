/* priority_rules.c - the priority expander's ConfigMap, which ranks pools by regular expressions on their
 * names */
#include "base/go_pattern.h"
#include "base/text.h"
#include "format/documents.h"
#include "policy/cluster_autoscaler/reading.h"

struct rules_reading {
    struct catalog *catalog;
    struct node_pools *pools;
};

bool is_priority_expander_config(struct value document)
{
    return same(text_at(document, "kind"), "ConfigMap") &&
           same(text_at(document, "metadata.name"), "cluster-autoscaler-priority-expander");
}

static int read_rules(void *context, struct value document, const char *implied_kind, struct error *err)
{
    struct rules_reading *reading = context;
    (void)implied_kind;
    EACH_CHILD (level, document) {
        int64_t priority = 0;
        if (!parse_integer(level.key, &priority) || priority < 0 || priority > INT32_MAX ||
            value_type(level.value) != VALUE_LIST)
            return error_set(
                err, "\"%.40s\" is not a priority with a list of patterns; write one as in 10: [.*spot.*]",
                level.key);
        EACH_CHILD (entry, level.value) {
            const char *pattern = value_text(entry.value);
            regex_t compiled;
            if (go_pattern_compile(&compiled, pattern))
                return error_set(
                    err,
                    "podsim cannot read the pattern \"%.60s\"; write a POSIX extended regular expression",
                    pattern);
            regfree(&compiled);
            APPEND(&reading->catalog->arena, reading->pools->priority_rules,
                   (struct priority_rule){ (int32_t)priority, catalog_intern(reading->catalog, pattern) });
        }
    }
    return 0;
}

void read_priority_rules(const struct component_reading *reading, struct node_pools *pools,
                         struct value document)
{
    struct decoder *decoder = reading->decoder;
    struct rules_reading rules = { decoder->catalog, pools };
    struct error err;
    if (documents_read_text("priorities", text_at(document, "data.priorities"), read_rules, &rules, &err))
        decode_fail(decoder, "priorities", "%s", err.message);
    else if (pools->priority_rules.len == 0)
        decode_fail(decoder, "cluster-autoscaler-priority-expander",
                    "the priority expander's ConfigMap has no priorities; put them in data.priorities");
}

int32_t priority_of_pool(const struct catalog *catalog, const struct node_pools *pools, sym name)
{
    int32_t highest = -1;
    EACH (rule, pools->priority_rules) {
        regex_t compiled;
        if (rule->priority <= highest || go_pattern_compile(&compiled, catalog_text(catalog, rule->pattern)))
            continue;
        if (regexec(&compiled, catalog_text(catalog, name), 0, NULL, 0) == 0)
            highest = rule->priority;
        regfree(&compiled);
    }
    return highest;
}
