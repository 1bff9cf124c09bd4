/* descheduler_thresholds.c - which nodes a descheduler takes for underused or overused, and nodeFit */
#include "analysis/advise/scheduler/family.h"

/* The arguments that hold a percentage for each resource. */
static const struct {
    const char *plugin, *key;
} thresholds[] = {
    { "HighNodeUtilization", "thresholds" },      { "LowNodeUtilization", "thresholds" },
    { "LowNodeUtilization", "targetThresholds" }, { "LowNodeLoad", "lowThresholds" },
    { "LowNodeLoad", "highThresholds" },
};

static json_t *draft_profile(struct proposal *proposal, size_t index)
{
    return json_array_get(member_at(proposal_draft(proposal), "profiles"), index);
}

/* Loading refuses a low threshold that this takes above its high one. */
static void offer_scaled(struct proposal *proposal, size_t profile, const char *plugin, const char *key,
                         double factor)
{
    json_t *percentages = member_at(plugin_args_made(draft_profile(proposal, profile), plugin), key);
    struct text values = { 0 };
    for (void *at = json_object_iter(percentages); at; at = json_object_iter_next(percentages, at)) {
        double before = json_number_value(json_object_iter_value(at));
        json_int_t percent = llround(fmin(fmax(before, 95), before * factor));
        json_object_iter_set_new(percentages, at, json_integer(percent));
        text_format(&values, "%s%s: %lld", values.len ? ", " : "", json_object_iter_key(at), percent);
    }
    proposal_offer(
        proposal,
        (struct policy_edit){ .topic = findings_text(proposal->findings, "%zu %s %s", profile, plugin, key),
                              .title = findings_text(proposal->findings, "%s the descheduler's %s",
                                                     factor > 1 ? "Raise" : "Lower", key),
                              .what = findings_text(proposal->findings, "sets the %s of %s to {%s}", key,
                                                    plugin, text_string(&values)),
                              .how = HOW_FOR_DESCHEDULER,
                              .size = 1 + fabs(log2(factor)) });
    text_release(&values);
}

static void offer_node_fit(struct proposal *proposal, size_t profile)
{
    json_object_set_new(plugin_args_made(draft_profile(proposal, profile), "DefaultEvictor"), "nodeFit",
                        json_true());
    proposal_offer(proposal,
                   (struct policy_edit){ .topic = findings_text(proposal->findings, "%zu nodeFit", profile),
                                         .title = "Evict only pods that fit on another node",
                                         .what = "sets DefaultEvictor's nodeFit to true",
                                         .how = HOW_FOR_DESCHEDULER,
                                         .size = 1 });
}

void propose_descheduler_thresholds(struct proposal *proposal, const json_t *document)
{
    static const double factors[] = { 0.5, 0.75, 1.25, 1.75 };
    if (!is_descheduler_configuration(document) || !proposal_may_gain_by_placement(proposal))
        return;
    const json_t *profiles = member_at(document, "profiles");
    for (size_t profile = 0; profile < json_array_size(profiles); profile++) {
        const json_t *entries = member_at(json_array_get(profiles, profile), "pluginConfig");
        if (same(member_text(document, "kind"), "DeschedulerPolicy"))
            offer_node_fit(proposal, profile);
        for (size_t i = 0; i < ARRAY_LEN(thresholds); i++)
            for (size_t j = 0; entry_named(entries, thresholds[i].plugin) && j < ARRAY_LEN(factors); j++)
                offer_scaled(proposal, profile, thresholds[i].plugin, thresholds[i].key, factors[j]);
    }
}
