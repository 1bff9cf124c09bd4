/* kueue.c - whether one job holds up others in Kueue, and how much its queues may borrow
 *
 * No change raises a nominal quota. */
#include "analysis/advise/scheduler/family.h"

#define HOW_FOR_QUEUES "Give the ClusterQueues to `kubectl apply`."

#define CAUSES_OF_ADMISSION (BIT(CAUSE_QUOTA) | BIT(CAUSE_QUEUE_HEAD) | BIT(CAUSE_ADMISSION))

static bool blocks_admission(const json_t *configuration)
{
    const json_t *stated = member_at(configuration, "waitForPodsReady.blockAdmission");
    return stated ? json_is_true(stated)
                  : json_is_true(member_at(configuration, "waitForPodsReady.enable")); /* v1beta1's default */
}

static void propose_parallel_admission(struct proposal *proposal)
{
    json_object_set_new(member_at(proposal_draft(proposal), "waitForPodsReady"), "blockAdmission",
                        json_false());
    proposal_offer(proposal, (struct policy_edit){
                                 .topic = "blockAdmission",
                                 .title = "Let Kueue admit jobs while others are starting",
                                 .what = "sets waitForPodsReady.blockAdmission to false",
                                 .caveat = "Two jobs may then each get part of the nodes that they need.",
                                 .how = HOW_FOR_KUEUE,
                                 .size = 1 });
}

static void propose_best_effort(struct proposal *proposal, const char *queue)
{
    json_object_set_new(member_at(proposal_draft(proposal), "spec"), "queueingStrategy",
                        json_string("BestEffortFIFO"));
    proposal_offer(proposal,
                   (struct policy_edit){
                       .topic = "queueingStrategy",
                       .title = findings_text(proposal->findings, "Let jobs pass one another in %s", queue),
                       .what = findings_text(proposal->findings,
                                             "gives the ClusterQueue %s the strategy BestEffortFIFO", queue),
                       .caveat = "Small jobs can then keep a large one waiting.",
                       .how = HOW_FOR_QUEUES,
                       .size = 1 });
}

static void remove_everywhere(json_t *tree, const char *key)
{
    json_object_del(tree, key);
    for (size_t i = 0; i < json_array_size(tree); i++)
        remove_everywhere(json_array_get(tree, i), key);
    for (void *at = json_object_iter(tree); at; at = json_object_iter_next(tree, at))
        remove_everywhere(json_object_iter_value(at), key);
}

static void propose_no_limit(struct proposal *proposal, const char *queue, const char *limit,
                             const char *verb)
{
    remove_everywhere(member_at(proposal_draft(proposal), "spec.resourceGroups"), limit);
    proposal_offer(
        proposal,
        (struct policy_edit){
            .topic = limit,
            .title = findings_text(proposal->findings, "Let %s %s more quota", queue, verb),
            .what = findings_text(proposal->findings, "removes each %s of the ClusterQueue %s", limit, queue),
            .caveat = "A queue may then find its own quota in use by another.",
            .how = HOW_FOR_QUEUES,
            .size = 2 });
}

void propose_kueue(struct proposal *proposal, const json_t *document)
{
    if (!proposal_may_shorten(proposal, CAUSES_OF_ADMISSION))
        return;
    if (is_kueue_configuration(document) && blocks_admission(document))
        propose_parallel_admission(proposal);
    if (!same(member_text(document, "kind"), "ClusterQueue"))
        return;
    const char *queue = member_text(document, "metadata.name");
    if (same(member_text(document, "spec.queueingStrategy"), "StrictFIFO"))
        propose_best_effort(proposal, queue);
    propose_no_limit(proposal, queue, "borrowingLimit", "borrow");
    propose_no_limit(proposal, queue, "lendingLimit", "lend");
}
