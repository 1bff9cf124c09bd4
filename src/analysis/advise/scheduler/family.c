#include "analysis/advise/scheduler/family.h"

#define LEAST_SHARE_OF_CAUSES 0.05
#define UTILISATION "utilisation."

json_t *proposal_draft(struct proposal *proposal)
{
    json_decref(proposal->draft);
    proposal->draft = json_deep_copy(proposal->current->documents);
    document_list documents = policy_documents_list(proposal->draft);
    json_t *document = *vec_address(documents, proposal->document);
    vec_release(documents);
    return document;
}

void proposal_offer(struct proposal *proposal, struct policy_edit edit)
{
    bool is_new = !json_equal(proposal->draft, proposal->current->documents);
    EACH (earlier, proposal->current->edits)
        is_new &= earlier->document != proposal->document || !same(earlier->topic, edit.topic);
    EACH (other, proposal->offered)
        is_new &= !json_equal(proposal->draft, other->documents);
    if (!is_new)
        return;
    struct candidate candidate = { .documents = json_incref(proposal->draft) };
    EACH (earlier, proposal->current->edits)
        vec_push(candidate.edits, *earlier);
    edit.document = proposal->document;
    vec_push(candidate.edits, edit);
    vec_push(proposal->offered, candidate);
}

bool proposal_may_shorten(const struct proposal *proposal, uint64_t causes)
{
    return proposal_is_for(proposal, GOAL_WAITS) &&
           series_share_of_causes(proposal->evidence, causes) >= LEAST_SHARE_OF_CAUSES;
}

static bool pods_are_alike(const struct run *run)
{
    const struct shape *first = NULL;
    EACH (pod, run->pods) {
        first = first ? first : pod->shape;
        if (pod->shape && pod->shape->spec != first->spec)
            return false;
    }
    return true;
}

/* A shortage can come from pods that took room which only others need.  But pods that are alike leave the
 * same room wherever they go. */
bool proposal_may_gain_by_placement(const struct proposal *proposal)
{
    const struct run *baseline = proposal->experiment->adviser->baseline;
    uint64_t causes =
        BIT(CAUSE_CONSTRAINT) | (pods_are_alike(baseline) ? 0 : CAUSES_OF_ROOM | BIT(CAUSE_GANG));
    return !proposal_is_for(proposal, GOAL_WAITS) || series_metric(proposal->evidence, "evictions") > 0 ||
           baseline->scales_nodes || proposal_may_shorten(proposal, causes);
}

const char *proposal_scarce_resource(const struct proposal *proposal)
{
    const struct metric *fullest = NULL;
    EACH (result, proposal->evidence->results) {
        EACH (total, result->metrics.causes)
            if (BIT(total->reason.cause) & CAUSES_OF_ROOM && total->reason.detail)
                return total->reason.detail;
        EACH (metric, result->metrics.summary)
            if (starts_with(metric->name, UTILISATION) && (!fullest || metric->value > fullest->value))
                fullest = metric;
    }
    return fullest ? fullest->name + strlen(UTILISATION) : NULL;
}

size_t profile_count(const json_t *configuration)
{
    return MAX(1, json_array_size(member_at(configuration, "profiles")));
}

json_t *profile_made(json_t *configuration, size_t index)
{
    json_t *profiles = member_made_at(configuration, "profiles", json_array);
    if (json_array_size(profiles) == 0)
        json_array_append_new(profiles, json_pack("{ss}", "schedulerName", DEFAULT_SCHEDULER));
    return json_array_get(profiles, index);
}

json_t *plugin_args_made(json_t *profile, const char *plugin)
{
    return member_made_at(entry_made(member_made_at(profile, "pluginConfig", json_array), plugin), "args",
                          json_object);
}

candidate_list propose_candidates(const struct experiment *experiment, const struct candidate *current,
                                  const struct series *evidence)
{
    struct proposal proposal = { .experiment = experiment,
                                 .findings = experiment->adviser->findings,
                                 .current = current,
                                 .evidence = evidence };
    document_list documents = policy_documents_list(current->documents);
#define FAMILY(name)                                                                                         \
    for (proposal.document = 0; proposal.document < documents.len; proposal.document++)                      \
        name(&proposal, documents.at[proposal.document]);
#include "analysis/advise/scheduler/families.def"
#undef FAMILY
    vec_release(documents);
    json_decref(proposal.draft);
    return proposal.offered;
}

void candidate_release(struct candidate *candidate)
{
    series_release(&candidate->series);
    policy_destroy(candidate->policy);
    vec_release(candidate->edits);
    json_decref(candidate->documents);
    *candidate = (struct candidate){ 0 };
}
