/* decision_check.c - one recorded act against one state of the cluster */
#include "analysis/verify/verifier.h"

/* Equally important pods may be given up in any order, so several orders are tried. */
enum { VICTIM_ORDERS = 16 };

struct sitting {
    struct verifier *verifier;
    const struct recorded_decision *recorded_decision;
    const struct catalog *catalog;
    struct profile_ref profile_ref;
    struct question question;
    struct decision decision;
    struct check_result *result;
};

static struct sitting sit(struct verifier *verifier, struct rebuilt_cluster *rebuilt,
                          const struct recorded_decision *recorded_decision)
{
    uint32_t pod = recorded_decision->moment->change.id;
    struct profile_ref profile_ref = rebuilt_cluster_profile(rebuilt, rebuilt->cluster->pods.at[pod].shape);
    return (struct sitting){ .verifier = verifier,
                             .recorded_decision = recorded_decision,
                             .catalog = &verifier->trace->catalog,
                             .profile_ref = profile_ref,
                             .question = { .pod = pod,
                                           .profile = profile_ref.profile_index,
                                           .scan_start = recorded_decision->scan_start,
                                           .sample_percent = setting_or(verifier->settings,
                                                                        SET_PERCENTAGE_OF_NODES, -1) } };
}

void decide_as_recorded(struct verifier *verifier, struct rebuilt_cluster *rebuilt,
                        const struct recorded_decision *recorded_decision, struct decision *decision)
{
    struct sitting sitting = sit(verifier, rebuilt, recorded_decision);
    decide(sitting.profile_ref.framework, &sitting.question, false, decision);
}

static void find_victims(struct sitting *sitting, const index_vec *suspects)
{
    struct preemption_options options = {
        .now = sitting->verifier->trace->origin + sitting->recorded_decision->moment->received,
        .every_node = suspects != NULL,
        .suspects = suspects,
    };
    preempt(sitting->profile_ref.framework, &sitting->question, &options, &sitting->verifier->preemption);
}

static struct text own_message(struct sitting *sitting)
{
    struct text message = { 0 };
    find_victims(sitting, NULL);
    refusal_message(sitting->profile_ref.framework, &sitting->verifier->preemption, &message);
    return message;
}

static json_t *score_json(const struct kube_config *config, int32_t score)
{
    return config->score_unit ? json_real(kube_config_points(config, score)) : json_integer(score);
}

json_t *decision_json(struct verifier *verifier, struct rebuilt_cluster *rebuilt,
                      const struct recorded_decision *recorded_decision, const struct decision *decision)
{
    struct sitting sitting = sit(verifier, rebuilt, recorded_decision);
    const struct recorded_pod *pod = &verifier->trace->history.pods.at[sitting.question.pod];
    json_t *scores = json_object();
    json_t *line =
        json_pack("{soso}", "pod",
                  json_string_nocheck(catalog_full_name(sitting.catalog, pod->namespace, pod->name).text),
                  "scores", scores);
    for (size_t i = 0; decision->totals && i < decision->feasible_count; i++) {
        json_t *node = json_object();
        EACH (plugin, sitting.profile_ref.profile->order[AT_SCORE])
            if (decision->scores[*plugin])
                json_object_set_new(node, sitting.profile_ref.profile->plugins[*plugin].plugin->name,
                                    score_json(sitting.profile_ref.config, decision->scores[*plugin][i]));
        json_object_set_new(node, "total", score_json(sitting.profile_ref.config, decision->totals[i]));
        json_object_set_new(scores, catalog_node_name(sitting.catalog, decision->feasible[i]), node);
    }
    if (recorded_decision->act == ACT_BINDING)
        json_object_set_new(line, "node", json_string(catalog_node_name(sitting.catalog, pod->node)));
    if (recorded_decision->act == ACT_BINDING || !decision->refusal)
        json_object_set_new(line, "feasible", json_integer((json_int_t)decision->feasible_count));
    if (decision->refusal) {
        struct text message = own_message(&sitting);
        json_object_set_new(line, "message", json_string(text_string(&message)));
        text_release(&message);
    }
    return line;
}

static size_t no_better_than(const struct decision *decision, size_t position)
{
    size_t count = 0;
    for (size_t i = 0; i < decision->feasible_count; i++)
        count += !decision->totals || decision->totals[i] <= decision->totals[position];
    return count;
}

static void explain_score(const struct sitting *sitting, uint32_t node)
{
    const struct decision *decision = &sitting->decision;
    struct check_result *result = sitting->result;
    uint32_t loser = decision_position(decision, node);
    uint32_t winner = decision_position(decision, decision->node);
    const char *recorded = catalog_node_name(sitting->catalog, node);
    const char *preferred = catalog_node_name(sitting->catalog, decision->node);
    const struct kube_config *config = sitting->profile_ref.config;
    int32_t margin = 0;
    uint32_t plugin = loser == NONE ? NONE : decision_margin(decision, winner, loser, &margin);
    if (plugin == NONE || !decision->totals) {
        result->plugin = preemption_plugin.name;
        text_format(&result->account, "went to %s, but %s, to which it was nominated, could take it",
                    recorded, preferred);
        return;
    }
    result->plugin = sitting->profile_ref.profile->plugins[plugin].plugin->name;
    text_format(&result->account, "went to %s, which scores %.9g; %s scores %.9g, and %s gives it %.9g more",
                recorded, kube_config_points(config, decision->totals[loser]), preferred,
                kube_config_points(config, decision->totals[winner]), result->plugin,
                kube_config_points(config, margin));
}

static enum finding explain_filter(const struct sitting *sitting, uint32_t node, filter_status refused)
{
    struct check_result *result = sitting->result;
    text_format(&result->account, "went to %s, ", catalog_node_name(sitting->catalog, node));
    if (!refused) {
        text_format(&result->account, "which the input does not show at that time");
        return FINDING_IMPOSSIBLE;
    }
    result->plugin = sitting->profile_ref.profile->plugins[filter_status_plugin(refused)].plugin->name;
    text_format(&result->account, "which %s refuses: ", result->plugin);
    framework_describe(sitting->profile_ref.framework, refused, &result->account);
    return FINDING_IMPOSSIBLE;
}

/* A sample may be any K of the feasible nodes, so a node can win if K of them are no better than it. */
static enum finding rule_on_binding(struct sitting *sitting, const struct cluster *cluster)
{
    struct decision *decision = &sitting->decision;
    uint32_t node = sitting->recorded_decision->moment->change.node;
    uint32_t position = decision_position(decision, node);
    if (position != NONE && no_better_than(decision, position) == decision->feasible_count)
        return FINDING_EXACT;
    size_t sample = framework_sample_size(sitting->profile_ref.profile, sitting->question.sample_percent,
                                          cluster->node_count);
    if (decision->feasible_count == sample && sample < cluster->node_count) {
        sitting->question.sample_percent = 100;
        decide(sitting->profile_ref.framework, &sitting->question, false, decision);
        position = decision_position(decision, node);
        if (position != NONE && no_better_than(decision, position) >= sample)
            return FINDING_SAMPLED;
    }
    if (position == NONE) {
        filter_status refused = framework_examine(sitting->profile_ref.framework, sitting->question.pod,
                                                  sitting->question.profile)
                                    ->statuses[node];
        if (refused || !cluster->nodes[node])
            return explain_filter(sitting, node, refused);
        if (sample == 1) /* with no scores, the first node found is taken */
            return FINDING_SAMPLED;
        decide(sitting->profile_ref.framework, &sitting->question, false, decision);
    }
    if (sitting->result->explains)
        explain_score(sitting, node);
    return FINDING_DIFFERENT;
}

static enum finding rule_on_refusal(struct sitting *sitting)
{
    const char *recorded =
        catalog_text(sitting->catalog, sitting->recorded_decision->moment->event->write->message);
    struct check_result *result = sitting->result;
    struct text message = own_message(sitting);
    bool agrees = !*recorded || same(recorded, text_string(&message));
    if (!agrees && result->explains) {
        struct reason cause = framework_cause(sitting->profile_ref.framework, sitting->decision.refusal);
        result->plugin = cause.cause == CAUSE_CONSTRAINT ? cause.detail : resources_fit_plugin.name;
        text_format(&result->account, "was refused with \"%s\"; podsim says \"%s\"", recorded,
                    text_string(&message));
    }
    text_release(&message);
    return agrees ? FINDING_EXACT : FINDING_DIFFERENT;
}

static bool has_the_victims(const struct sitting *sitting, const struct candidate *candidate)
{
    const struct nomination *nomination = sitting->recorded_decision->nomination;
    size_t marked = 0;
    for (size_t i = 0; i < candidate->victim_count; i++) {
        uint32_t victim = sitting->verifier->preemption.victims.at[candidate->first_victim + i];
        if (!may_be_victim(sitting->verifier, nomination, victim))
            return false;
        marked += index_vec_has(&nomination->marked, victim);
    }
    return nomination->contested || marked == nomination->marked.len;
}

static void explain_victims(const struct sitting *sitting)
{
    const struct preemption *preemption = &sitting->verifier->preemption;
    struct text *account = &sitting->result->account;
    sitting->result->plugin = preemption_plugin.name;
    text_format(account, "preempted %zu pods on %s; podsim would preempt ",
                sitting->recorded_decision->nomination->marked.len,
                catalog_node_name(sitting->catalog, sitting->recorded_decision->nomination->node));
    for (size_t i = 0; preemption->chosen && i < preemption->chosen->victim_count; i++) {
        const struct recorded_pod *victim =
            &sitting->verifier->trace->history.pods
                 .at[preemption->victims.at[preemption->chosen->first_victim + i]];
        text_format(account, "%s%s", i ? ", " : "", catalog_text(sitting->catalog, victim->name));
    }
    text_format(account, "%s%s", preemption->chosen ? " on " : "nothing",
                preemption->chosen ? catalog_node_name(sitting->catalog, preemption->chosen->node) : "");
}

static enum finding rule_on_preemption(struct sitting *sitting)
{
    const struct preemption *preemption = &sitting->verifier->preemption;
    const struct nomination *nomination = sitting->recorded_decision->nomination;
    for (sitting->question.seed = 0; sitting->question.seed < VICTIM_ORDERS; sitting->question.seed++) {
        find_victims(sitting, &nomination->marked);
        EACH (candidate, preemption->candidates) {
            if (candidate->node != nomination->node || !has_the_victims(sitting, candidate))
                continue;
            size_t no_better = 0;
            EACH (other, preemption->candidates)
                no_better += candidate_compare(other, candidate) >= 0;
            if (no_better == preemption->candidates.len)
                return FINDING_EXACT;
            if (no_better >= preemption->sample)
                return FINDING_SAMPLED;
        }
    }
    explain_victims(sitting);
    return FINDING_DIFFERENT;
}

void check_decision(struct verifier *verifier, struct rebuilt_cluster *rebuilt,
                    const struct recorded_decision *recorded_decision, struct check_result *result)
{
    struct sitting sitting = sit(verifier, rebuilt, recorded_decision);
    sitting.result = result;
    decide(sitting.profile_ref.framework, &sitting.question, false, &sitting.decision);
    if (recorded_decision->act == ACT_BINDING) {
        result->finding = rule_on_binding(&sitting, rebuilt->cluster);
    } else if (!sitting.decision.refusal) {
        result->finding = FINDING_IMPOSSIBLE;
        text_format(&result->account, "was refused, but %s passes every filter",
                    catalog_node_name(sitting.catalog, sitting.decision.node));
    } else {
        result->finding =
            recorded_decision->act == ACT_REFUSAL ? rule_on_refusal(&sitting) : rule_on_preemption(&sitting);
    }
}
