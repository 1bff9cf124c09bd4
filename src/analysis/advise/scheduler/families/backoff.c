/* backoff.c - how long kube-scheduler lets a refused pod wait before it tries again */
#include "analysis/advise/scheduler/family.h"

enum { DEFAULT_LONGEST_BACKOFF = 10 };

static void offer_backoff(struct proposal *proposal, json_int_t longest, double size)
{
    json_t *draft = proposal_draft(proposal);
    bool lowers_first = json_integer_value(member_at(draft, "podInitialBackoffSeconds")) > 1;
    json_object_set_new(draft, "podMaxBackoffSeconds", json_integer(longest));
    if (lowers_first)
        json_object_set_new(draft, "podInitialBackoffSeconds", json_integer(1));
    proposal_offer(proposal, (struct policy_edit){
                                 .topic = "backoff",
                                 .title = "Make the scheduler retry pods sooner",
                                 .what = findings_text(
                                     proposal->findings, "lowers podMaxBackoffSeconds to %lld%s", longest,
                                     lowers_first ? " and podInitialBackoffSeconds to 1" : ""),
                                 .how = HOW_FOR_SCHEDULER,
                                 .size = size });
}

void propose_backoff(struct proposal *proposal, const json_t *document)
{
    if (!is_scheduler_configuration(document) || !proposal_may_shorten(proposal, BIT(CAUSE_BACKOFF)))
        return;
    json_int_t longest = json_integer_value(member_at(document, "podMaxBackoffSeconds"));
    if (longest > DEFAULT_LONGEST_BACKOFF)
        offer_backoff(proposal, DEFAULT_LONGEST_BACKOFF, 1);
    if (longest == 0 || longest > 2)
        offer_backoff(proposal, 2, 1.5);
}
