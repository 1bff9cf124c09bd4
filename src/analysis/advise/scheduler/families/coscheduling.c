/* coscheduling.c - how long part of a gang may hold nodes, and how soon a refused gang is tried again */
#include "analysis/advise/scheduler/family.h"

#define PLUGIN "Coscheduling"

/* Koordinator has a plugin of the same name, with other arguments. */
static bool enables_plugin(const json_t *profile)
{
    return (entry_named(member_at(profile, "plugins.multiPoint.enabled"), PLUGIN) ||
            entry_named(member_at(profile, "plugins.permit.enabled"), PLUGIN)) &&
           !same(member_text(profile, "schedulerName"), "koord-scheduler");
}

void propose_coscheduling(struct proposal *proposal, const json_t *document)
{
    static const struct {
        const char *key;
        int seconds;
        const char *title;
    } settings[] = {
        { "permitWaitingTimeSeconds", 10, "Change how long part of a gang may hold nodes" },
        { "permitWaitingTimeSeconds", 60, "Change how long part of a gang may hold nodes" },
        { "podGroupBackoffSeconds", 0, "Change how soon a refused gang is tried again" },
        { "podGroupBackoffSeconds", 2, "Change how soon a refused gang is tried again" },
        { "podGroupBackoffSeconds", 10, "Change how soon a refused gang is tried again" },
    };
    if (!is_scheduler_configuration(document) ||
        !proposal_may_shorten(proposal, CAUSES_OF_ROOM | BIT(CAUSE_GANG) | BIT(CAUSE_BACKOFF)))
        return;
    for (size_t index = 0; index < profile_count(document); index++) {
        if (!enables_plugin(json_array_get(member_at(document, "profiles"), index)))
            continue;
        for (size_t i = 0; i < ARRAY_LEN(settings); i++) {
            json_object_set_new(plugin_args_made(profile_made(proposal_draft(proposal), index), PLUGIN),
                                settings[i].key, json_integer(settings[i].seconds));
            proposal_offer(
                proposal,
                (struct policy_edit){ .topic = settings[i].key,
                                      .title = settings[i].title,
                                      .what = findings_text(proposal->findings, "sets " PLUGIN "'s %s to %d",
                                                            settings[i].key, settings[i].seconds),
                                      .how = HOW_FOR_SCHEDULER,
                                      .size = 1 });
        }
    }
}
