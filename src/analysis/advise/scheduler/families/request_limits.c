/* request_limits.c - how many requests a second kube-scheduler and Kueue may send to the API server */
#include "analysis/advise/scheduler/family.h"

enum { MOST_QPS = 2000, KUEUE_QPS = 300, KUEUE_BURST = 500 };

static double stated_or(const json_t *document, const char *path, double fallback)
{
    double stated = json_number_value(member_at(document, path));
    return stated != 0 ? stated : fallback;
}

static void offer_limits(struct proposal *proposal, const json_t *document, double qps, double burst,
                         struct policy_edit edit)
{
    static const int factors[] = { 2, 4, 10 };
    qps = stated_or(document, "clientConnection.qps", qps);
    burst = stated_or(document, "clientConnection.burst", burst);
    edit.topic = "request limit";
    edit.caveat = "The API server will get more requests, and podsim does not model its load.";
    for (size_t i = 0; i < ARRAY_LEN(factors) && qps > 0 && qps * factors[i] <= MOST_QPS; i++) {
        json_int_t new_qps = llround(ceil(qps * factors[i]));
        json_int_t new_burst = llround(fmax(burst, 2 * (double)new_qps));
        json_t *connection = member_made_at(proposal_draft(proposal), "clientConnection", json_object);
        json_object_set_new(connection, "qps", json_integer(new_qps));
        json_object_set_new(connection, "burst", json_integer(new_burst));
        edit.what = findings_text(proposal->findings,
                                  "raises clientConnection.qps from %g to %lld, with a burst of %lld", qps,
                                  new_qps, new_burst);
        edit.size = 1 + 0.5 * (double)i;
        proposal_offer(proposal, edit);
    }
}

void propose_request_limits(struct proposal *proposal, const json_t *document)
{
    const struct settings *settings = &proposal->experiment->adviser->baseline->settings;
    if (is_scheduler_configuration(document) &&
        proposal_may_shorten(proposal, BIT(CAUSE_REQUEST_LIMIT) | BIT(CAUSE_BEHIND)))
        offer_limits(
            proposal, document, settings->value[SET_SCHEDULER_QPS], settings->value[SET_SCHEDULER_BURST],
            (struct policy_edit){ .title = "Raise the scheduler's request limit", .how = HOW_FOR_SCHEDULER });
    if (is_kueue_configuration(document) &&
        proposal_may_shorten(proposal, BIT(CAUSE_REQUEST_LIMIT) | BIT(CAUSE_ADMISSION) | BIT(CAUSE_GATED)))
        offer_limits(proposal, document, KUEUE_QPS, KUEUE_BURST,
                     (struct policy_edit){ .title = "Raise Kueue's request limit", .how = HOW_FOR_KUEUE });
}
