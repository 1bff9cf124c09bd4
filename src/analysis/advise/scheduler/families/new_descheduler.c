/* new_descheduler.c - a descheduler that empties underused nodes, for a policy that has none
 *
 * It comes with a scheduler that packs, since any other would send the pods back. */
#include "analysis/advise/scheduler/family.h"
#include "policy/descheduler/declaration.h"

#define PLUGIN "HighNodeUtilization"

/* It is another program to run, and it evicts pods. */
#define SIZE 4

static void offer_descheduler(struct proposal *proposal, int percent)
{
    json_t *scheduler = proposal_draft(proposal);
    for (size_t index = 0; index < profile_count(scheduler); index++)
        profile_pack(profile_made(scheduler, index));
    json_t *profile = json_pack("{ss}", "name", "pack");
    json_object_set_new(plugin_args_made(profile, "DefaultEvictor"), "nodeFit", json_true());
    json_object_set_new(plugin_args_made(profile, PLUGIN), "thresholds",
                        json_pack("{sisi}", "cpu", percent, "memory", percent));
    json_array_append_new(member_made_at(profile, "plugins.balance.enabled", json_array),
                          json_string(PLUGIN));
    policy_documents_add_file(proposal->draft, json_pack("{sssss[o]}", "apiVersion", "descheduler/v1alpha2",
                                                         "kind", "DeschedulerPolicy", "profiles", profile));
    usec interval =
        own_duration(&proposal->experiment->adviser->baseline->settings, &descheduler_interval_setting);
    proposal_offer(
        proposal,
        (struct policy_edit){
            .topic = "descheduler",
            .title = "Run a descheduler that empties underused nodes",
            .what = findings_text(proposal->findings,
                                  "adds a descheduler that empties nodes below %d%% of CPU and memory, "
                                  "with a scheduler that prefers the fullest nodes",
                                  percent),
            .how = findings_text(proposal->findings,
                                 HOW_FOR_SCHEDULER " Run the descheduler with this policy every %s.",
                                 duration_text(interval).text),
            .size = SIZE });
}

void propose_new_descheduler(struct proposal *proposal, const json_t *document)
{
    if (!is_scheduler_configuration(document) ||
        policy_documents_has(proposal->current->documents, is_descheduler_configuration) ||
        !(proposal_is_for(proposal, GOAL_COST) || proposal_may_shorten(proposal, BIT(CAUSE_FRAGMENTATION))))
        return;
    offer_descheduler(proposal, 30);
    offer_descheduler(proposal, 60);
}
