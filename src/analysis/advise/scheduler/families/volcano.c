/* volcano.c - Volcano's actions, how tightly it packs, and how many jobs it admits
 *
 * No change takes away a guarantee: the plugins for gangs, priorities and fair shares stay. */
#include "analysis/advise/scheduler/family.h"

#define HOW "Put this configuration into volcano-scheduler-configmap, as volcano-scheduler.conf."

enum { HEAVY_WEIGHT = 10 };

static json_t *find_plugin(const json_t *configuration, const char *name)
{
    const json_t *tiers = member_at(configuration, "tiers");
    for (size_t i = 0; i < json_array_size(tiers); i++)
        if (entry_named(member_at(json_array_get(tiers, i), "plugins"), name))
            return entry_named(member_at(json_array_get(tiers, i), "plugins"), name);
    return NULL;
}

/* A plugin that is absent joins the last tier. */
static json_t *arguments_made(json_t *configuration, const char *name)
{
    json_t *tiers = member_at(configuration, "tiers");
    json_t *plugin = find_plugin(configuration, name);
    if (!plugin)
        plugin = entry_made(member_at(json_array_get(tiers, json_array_size(tiers) - 1), "plugins"), name);
    return member_made_at(plugin, "arguments", json_object);
}

static void pack_by_resource(json_t *arguments, const char *resource)
{
    const char *listed = json_string_value(json_object_get(arguments, "binpack.resources"));
    bool is_basic = is_one_of(resource, "cpu memory");
    struct text key = { 0 };
    if (!is_basic && !(listed && strstr(listed, resource)))
        json_object_set_new(arguments, "binpack.resources",
                            json_sprintf("%s%s%s", listed ? listed : "", listed ? ", " : "", resource));
    text_format(&key, "binpack.%s%s", is_basic ? "" : "resources.", resource);
    json_object_set_new(arguments, key.at, json_integer(HEAVY_WEIGHT));
    text_release(&key);
}

static void propose_packing(struct proposal *proposal)
{
    const char *scarce = proposal_scarce_resource(proposal);
    struct policy_edit edit = { .topic = "packing",
                                .title = "Make Volcano prefer the fullest nodes",
                                .what = findings_text(proposal->findings, "sets binpack.weight to %d",
                                                      HEAVY_WEIGHT),
                                .how = HOW,
                                .size = 1 };
    json_object_set_new(arguments_made(proposal_draft(proposal), "binpack"), "binpack.weight",
                        json_integer(HEAVY_WEIGHT));
    proposal_offer(proposal, edit);
    if (!scarce || same(scarce, "pods"))
        return;
    json_t *arguments = arguments_made(proposal_draft(proposal), "binpack");
    json_object_set_new(arguments, "binpack.weight", json_integer(HEAVY_WEIGHT));
    pack_by_resource(arguments, scarce);
    edit.what = findings_text(proposal->findings, "%s, with the same weight for %s", edit.what, scarce);
    edit.size = 1.5;
    proposal_offer(proposal, edit);
}

static void propose_action(struct proposal *proposal, const json_t *document, const char *action, double size)
{
    const char *actions = member_text(document, "actions");
    if (strstr(actions, action))
        return;
    json_object_set_new(proposal_draft(proposal), "actions", json_sprintf("%s, %s", actions, action));
    proposal_offer(proposal,
                   (struct policy_edit){
                       .topic = action,
                       .title = findings_text(proposal->findings, "Let Volcano %s", action),
                       .what = findings_text(proposal->findings, "adds %s to Volcano's actions", action),
                       .how = HOW,
                       .size = size });
}

static void propose_overcommit(struct proposal *proposal, double factor)
{
    json_object_set_new(arguments_made(proposal_draft(proposal), "overcommit"), "overcommit-factor",
                        json_real(factor));
    proposal_offer(proposal,
                   (struct policy_edit){
                       .topic = "overcommit",
                       .title = "Change how many jobs Volcano admits",
                       .what = findings_text(proposal->findings, "sets overcommit-factor to %g", factor),
                       .how = HOW,
                       .size = 1 });
}

void propose_volcano(struct proposal *proposal, const json_t *document)
{
    if (!is_volcano_configuration(document) || json_array_size(member_at(document, "tiers")) == 0)
        return;
    if (proposal_may_gain_by_placement(proposal))
        propose_packing(proposal);
    if (!proposal_is_for(proposal, GOAL_WAITS))
        return;
    propose_action(proposal, document, "backfill", 1);
    if (proposal_may_shorten(proposal, CAUSES_OF_ROOM | BIT(CAUSE_GANG) | BIT(CAUSE_QUOTA))) {
        propose_action(proposal, document, "reclaim", 3);
        propose_action(proposal, document, "preempt", 3);
    }
    if (find_plugin(document, "overcommit") &&
        proposal_may_shorten(proposal, CAUSES_OF_ROOM | BIT(CAUSE_GANG) | BIT(CAUSE_ENQUEUED))) {
        propose_overcommit(proposal, 1.5);
        propose_overcommit(proposal, 3);
    }
}
