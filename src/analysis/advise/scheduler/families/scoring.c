/* scoring.c - how kube-scheduler scores nodes by their resources, and how many nodes it scores */
#include "analysis/advise/scheduler/family.h"

#define FIT "NodeResourcesFit"
#define BALANCE "NodeResourcesBalancedAllocation"

/* More than any default score has, so that it decides. */
enum { HEAVY_WEIGHT = 5 };

/* kube-scheduler scores every node of a cluster up to this size. */
enum { NODES_ALWAYS_SCORED = 100 };

static json_t *strategy_made(json_t *profile)
{
    return member_made_at(plugin_args_made(profile, FIT), "scoringStrategy", json_object);
}

static void set_strategy(json_t *profile, const char *type)
{
    json_object_set_new(strategy_made(profile), "type", json_string(type));
    json_object_del(strategy_made(profile), "requestedToCapacityRatio");
}

void profile_pack(json_t *profile)
{
    json_t *enabled = member_at(profile, "plugins.score.enabled");
    set_strategy(profile, "MostAllocated");
    for (size_t i = json_array_size(enabled); i-- > 0;)
        if (same(member_text(json_array_get(enabled, i), "name"), BALANCE))
            json_array_remove(enabled, i);
    entry_made(member_made_at(profile, "plugins.score.disabled", json_array), BALANCE);
}

static void weigh(json_t *list, const char *name, int weight)
{
    json_object_set_new(entry_made(list, name), "weight", json_integer(weight));
}

/* A list replaces the default one, so that is spelt out. */
static void weigh_resource(json_t *profile, const char *resource)
{
    json_t *resources = member_made_at(strategy_made(profile), "resources", json_array);
    if (json_array_size(resources) == 0) {
        weigh(resources, "cpu", 1);
        weigh(resources, "memory", 1);
    }
    weigh(resources, resource, HEAVY_WEIGHT);
}

struct packing {
    bool drops_balance, outweighs_others, weighs_scarce;
};

static void offer_packing(struct proposal *proposal, size_t index, struct packing packing,
                          struct policy_edit edit, const char *where)
{
    const char *scarce = proposal_scarce_resource(proposal);
    if (packing.weighs_scarce && (!scarce || same(scarce, "pods")))
        return;
    json_t *profile = profile_made(proposal_draft(proposal), index);
    struct text what = { 0 };
    set_strategy(profile, "MostAllocated");
    text_format(&what, "scores nodes with " FIT "'s MostAllocated%s", where);
    if (packing.weighs_scarce) {
        weigh_resource(profile, scarce);
        text_format(&what, ", with a weight of %d for %s", HEAVY_WEIGHT, scarce);
    }
    if (packing.outweighs_others) {
        weigh(member_made_at(profile, "plugins.score.enabled", json_array), FIT, HEAVY_WEIGHT);
        text_format(&what, ", gives that score a weight of %d", HEAVY_WEIGHT);
    }
    if (packing.drops_balance) {
        profile_pack(profile);
        text_format(&what, ", and turns off the score of " BALANCE);
    }
    edit.title = "Make the scheduler prefer the fullest nodes";
    edit.what = findings_text(proposal->findings, "%s", what.at);
    edit.size = 1 + 0.5 * (packing.drops_balance + packing.outweighs_others + packing.weighs_scarce);
    proposal_offer(proposal, edit);
    text_release(&what);
}

static void propose_for_profile(struct proposal *proposal, const json_t *document, size_t index)
{
    static const struct packing packings[] = {
        { 0 },
        { .drops_balance = true },
        { .weighs_scarce = true },
        { .drops_balance = true, .weighs_scarce = true },
        { .drops_balance = true, .outweighs_others = true },
        { .drops_balance = true, .outweighs_others = true, .weighs_scarce = true },
    };
    const json_t *profile = json_array_get(member_at(document, "profiles"), index);
    const char *type =
        member_text(entry_named(member_at(profile, "pluginConfig"), FIT), "args.scoringStrategy.type");
    const char *where = profile_count(document) > 1 ? findings_text(proposal->findings, " in the profile %s",
                                                                    member_text(profile, "schedulerName"))
                                                    : "";
    struct policy_edit edit = { .topic = findings_text(proposal->findings, "scoring%s", where),
                                .how = HOW_FOR_SCHEDULER,
                                .size = 1 };
    for (size_t i = 0; i < ARRAY_LEN(packings); i++)
        offer_packing(proposal, index, packings[i], edit, where);
    if (!*type || same(type, "LeastAllocated"))
        return;
    set_strategy(profile_made(proposal_draft(proposal), index), "LeastAllocated");
    edit.title = "Make the scheduler prefer the emptiest nodes";
    edit.what = findings_text(proposal->findings, "scores nodes with " FIT "'s LeastAllocated%s", where);
    proposal_offer(proposal, edit);
}

static bool profile_has_pods(const struct proposal *proposal, const json_t *document, size_t index)
{
    const struct catalog *catalog = &proposal->evidence->trace->catalog;
    const char *name = member_text(json_array_get(member_at(document, "profiles"), index), "schedulerName");
    if (profile_count(document) == 1 || same(name, DEFAULT_SCHEDULER) ||
        proposal->evidence->policy->routing.len)
        return true;
    EACH (shape, catalog->shapes)
        if (same(catalog_text(catalog, (*shape)->spec->scheduler), name))
            return true;
    return false;
}

static void propose_scoring_every_node(struct proposal *proposal)
{
    json_t *draft = proposal_draft(proposal);
    json_object_set_new(draft, "percentageOfNodesToScore", json_integer(100));
    for (size_t i = 0; i < profile_count(draft); i++)
        json_object_del(json_array_get(member_at(draft, "profiles"), i), "percentageOfNodesToScore");
    proposal_offer(proposal,
                   (struct policy_edit){
                       .topic = "sampling",
                       .title = "Make the scheduler score every node",
                       .what = "sets percentageOfNodesToScore to 100",
                       .caveat = "Each scheduling cycle will take longer, which podsim does not model.",
                       .how = HOW_FOR_SCHEDULER,
                       .size = 1 });
}

void propose_scoring(struct proposal *proposal, const json_t *document)
{
    if (!is_scheduler_configuration(document) || !proposal_may_gain_by_placement(proposal))
        return;
    for (size_t index = 0; index < profile_count(document); index++)
        if (profile_has_pods(proposal, document, index))
            propose_for_profile(proposal, document, index);
    if (series_metric(proposal->evidence, "nodes") > NODES_ALWAYS_SCORED)
        propose_scoring_every_node(proposal);
}
