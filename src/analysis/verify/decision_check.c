/* decision_check.c - checking one recorded decision against one state of the cluster */
#include "analysis/common/message_compare.h"
#include "analysis/verify/verifier.h"

/* Upstream may choose victims of equal importance in any order, so several orders are tried. */
enum { VICTIM_ORDERS = 16 };

struct decision_check {
    struct verifier *verifier;
    const struct recorded_decision *recorded_decision;
    const struct catalog *catalog;
    struct profile_ref profile_ref;
    struct question question;
    struct decision decision;
    struct check_result *result;
};

/* The version that the scheduler stated with the decision, which changes during an upgrade.  0 if it stated
 * none, or if the user has chosen one. */
static kube_version stated_version(const struct verifier *verifier,
                                   const struct recorded_decision *recorded_decision)
{
    return verifier->settings->origin[SET_KUBERNETES_VERSION] == FROM_TRACE
               ? recorded_decision->entry->event->write->release
               : 0;
}

static struct decision_check begin_check(struct verifier *verifier, struct rebuilt_cluster *rebuilt,
                                         const struct recorded_decision *recorded_decision,
                                         enum framework_mode mode)
{
    uint32_t pod = recorded_decision->entry->change.id;
    struct profile_ref profile_ref = rebuilt_cluster_profile(rebuilt, rebuilt->cluster->pods.at[pod].shape);
    kube_version stated = profile_ref.config->explains_only ? 0 : stated_version(verifier, recorded_decision);
    framework_set_version(profile_ref.framework, stated ? stated : profile_ref.config->release.version);
    framework_set_mode(profile_ref.framework, mode);
    return (struct decision_check){ .verifier = verifier,
                                    .recorded_decision = recorded_decision,
                                    .catalog = &verifier->trace->catalog,
                                    .profile_ref = profile_ref,
                                    .question = { .pod = pod,
                                                  .profile = profile_ref.profile_index,
                                                  .scan_start = recorded_decision->scan_start,
                                                  .sample_percent = setting_or(
                                                      verifier->settings, SET_PERCENTAGE_OF_NODES, -1) } };
}

static void find_victims(struct decision_check *check, const index_vec *preferred_victims)
{
    struct preemption_options options = {
        .now = check->verifier->trace->origin + check->recorded_decision->entry->received,
        .every_node = preferred_victims != NULL,
        .preferred_victims = preferred_victims,
    };
    preempt(check->profile_ref.framework, &check->question, &options, &check->verifier->preemption);
}

static struct text own_message(struct decision_check *check)
{
    struct text message = { 0 };
    find_victims(check, NULL);
    refusal_message(check->profile_ref.framework, &check->verifier->preemption, &message);
    return message;
}

static json_t *score_json(const struct kube_config *config, int32_t score)
{
    return config->score_unit ? json_real(kube_config_points(config, score)) : json_integer(score);
}

/* These plugins have nothing to score for most pods, but kube-scheduler logs a score of 0 for them. */
static bool is_logged_as_zero(const struct kube_plugin *plugin, struct kube_release release)
{
    return (plugin == &dynamic_resources_plugin && release_has(release, FEATURE_DEVICE_SCORE)) ||
           (plugin == &volume_binding_plugin && release_has(release, FEATURE_STORAGE_CAPACITY_SCORING));
}

static json_t *node_scores_json(const struct profile_ref *ref, const struct decision *decision,
                                size_t position)
{
    json_t *scores = json_object();
    EACH (index, ref->profile->order[AT_SCORE]) {
        const struct kube_plugin *plugin = ref->profile->plugins[*index].plugin;
        if (decision->scores[*index] || is_logged_as_zero(plugin, framework_release(ref->framework)))
            json_object_set_new(
                scores, plugin->name,
                score_json(ref->config, decision->scores[*index] ? decision->scores[*index][position] : 0));
    }
    json_object_set_new(scores, "total", score_json(ref->config, decision->totals[position]));
    return scores;
}

json_t *decision_json(struct verifier *verifier, struct rebuilt_cluster *rebuilt,
                      const struct recorded_decision *recorded_decision)
{
    struct decision_check check = begin_check(verifier, rebuilt, recorded_decision, DECIDE_IN_DETAIL);
    const struct decision *decision = &check.decision;
    decide(check.profile_ref.framework, &check.question, false, &check.decision);
    const struct recorded_pod *pod = &verifier->trace->history.pods.at[check.question.pod];
    json_t *scores = json_object();
    json_t *line =
        json_pack("{soso}", "pod",
                  json_string_nocheck(catalog_full_name(check.catalog, pod->namespace, pod->name).text),
                  "scores", scores);
    for (size_t i = 0; decision->totals && i < decision->feasible_count; i++)
        json_object_set_new(scores, catalog_node_name(check.catalog, decision->feasible[i]),
                            node_scores_json(&check.profile_ref, decision, i));
    if (recorded_decision->act == ACT_BINDING)
        json_object_set_new(line, "node", json_string(catalog_node_name(check.catalog, pod->node)));
    if (recorded_decision->act == ACT_BINDING || !decision->refusal)
        json_object_set_new(line, "feasible", json_integer((json_int_t)decision->feasible_count));
    if (decision->refusal) {
        struct text message = own_message(&check);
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

static void explain_score(const struct decision_check *check, uint32_t node)
{
    const struct decision *decision = &check->decision;
    struct check_result *result = check->result;
    uint32_t loser = decision_position(decision, node);
    uint32_t winner = decision_position(decision, decision->node);
    const char *recorded = catalog_node_name(check->catalog, node);
    const char *preferred = catalog_node_name(check->catalog, decision->node);
    const struct kube_config *config = check->profile_ref.config;
    int32_t margin = 0;
    uint32_t plugin = loser == NONE ? NONE : decision_margin(decision, winner, loser, &margin);
    if (plugin == NONE || !decision->totals) {
        result->plugin = preemption_plugin.name;
        text_format(&result->account, "went to %s, although it fits its nominated node, %s", recorded,
                    preferred);
        return;
    }
    result->plugin = check->profile_ref.profile->plugins[plugin].plugin->name;
    text_format(&result->account, "went to %s, which scores %.9g; %s scores %.9g, and %s gives it %.9g more",
                recorded, kube_config_points(config, decision->totals[loser]), preferred,
                kube_config_points(config, decision->totals[winner]), result->plugin,
                kube_config_points(config, margin));
}

static enum finding explain_filter(const struct decision_check *check, uint32_t node, filter_status refused)
{
    struct check_result *result = check->result;
    text_format(&result->account, "went to %s, ", catalog_node_name(check->catalog, node));
    if (!refused) {
        text_format(&result->account, "which the input does not show at that time");
        return FINDING_IMPOSSIBLE;
    }
    result->plugin = check->profile_ref.profile->plugins[filter_status_plugin(refused)].plugin->name;
    text_format(&result->account, "which %s refuses: ", result->plugin);
    framework_describe(check->profile_ref.framework, refused, &result->account);
    return FINDING_IMPOSSIBLE;
}

/* A sample may be any K of the feasible nodes.  So a node can win if K nodes, including itself, score no
 * higher. */
static enum finding check_binding(struct decision_check *check, const struct cluster *cluster)
{
    struct decision *decision = &check->decision;
    uint32_t node = check->recorded_decision->entry->change.node;
    uint32_t position = decision_position(decision, node);
    if (position != NONE && no_better_than(decision, position) == decision->feasible_count)
        return FINDING_EXACT;
    size_t sample = framework_sample_size(check->profile_ref.profile, check->question.sample_percent,
                                          cluster->node_count);
    if (decision->feasible_count == sample && sample < cluster->node_count) {
        check->question.sample_percent = 100;
        decide(check->profile_ref.framework, &check->question, false, decision);
        position = decision_position(decision, node);
        if (position != NONE && no_better_than(decision, position) >= sample)
            return FINDING_SAMPLED;
    }
    if (position == NONE) {
        filter_status refused =
            framework_examine(check->profile_ref.framework, check->question.pod, check->question.profile)
                ->statuses[node];
        if (refused || !cluster->nodes[node])
            return explain_filter(check, node, refused);
        if (sample == 1) /* with a sample of one, the first feasible node wins without scoring */
            return FINDING_SAMPLED;
        decide(check->profile_ref.framework, &check->question, false, decision);
    }
    if (check->result->explains)
        explain_score(check, node);
    return FINDING_DIFFERENT;
}

static enum finding check_refusal(struct decision_check *check)
{
    const char *recorded =
        catalog_text(check->catalog, check->recorded_decision->entry->event->write->message);
    struct check_result *result = check->result;
    struct text message = own_message(check);
    kube_version stated = stated_version(check->verifier, check->recorded_decision);
    bool agrees = !*recorded || same(recorded, text_string(&message)) ||
                  refusals_agree(text_string(&message), recorded, release_of(stated).version == stated);
    if (!agrees && result->explains) {
        struct reason cause = framework_cause(check->profile_ref.framework, check->decision.refusal);
        result->plugin = cause.cause == CAUSE_CONSTRAINT ? cause.detail : resources_fit_plugin.name;
        text_format(&result->account, "was refused with \"%s\"; podsim says \"%s\"", recorded,
                    text_string(&message));
    }
    text_release(&message);
    return agrees ? FINDING_EXACT : FINDING_DIFFERENT;
}

static bool has_the_victims(const struct decision_check *check, const struct candidate *candidate)
{
    const struct nomination *nomination = check->recorded_decision->nomination;
    size_t marked = 0;
    for (size_t i = 0; i < candidate->victim_count; i++) {
        uint32_t victim = check->verifier->preemption.victims.at[candidate->first_victim + i];
        if (!may_be_victim(check->verifier, nomination, victim))
            return false;
        marked += index_vec_has(&nomination->marked, victim);
    }
    return nomination->overlaps || marked == nomination->marked.len;
}

static void explain_victims(const struct decision_check *check)
{
    const struct preemption *preemption = &check->verifier->preemption;
    struct text *account = &check->result->account;
    size_t marked = check->recorded_decision->nomination->marked.len;
    check->result->plugin = preemption_plugin.name;
    text_format(account, "preempted %zu pod%s on %s; podsim would preempt ", marked, marked == 1 ? "" : "s",
                catalog_node_name(check->catalog, check->recorded_decision->nomination->node));
    for (size_t i = 0; preemption->chosen && i < preemption->chosen->victim_count; i++) {
        const struct recorded_pod *victim =
            &check->verifier->trace->history.pods
                 .at[preemption->victims.at[preemption->chosen->first_victim + i]];
        text_format(account, "%s%s", i ? ", " : "", catalog_text(check->catalog, victim->name));
    }
    text_format(account, "%s%s", preemption->chosen ? " on " : "nothing",
                preemption->chosen ? catalog_node_name(check->catalog, preemption->chosen->node) : "");
}

static enum finding check_preemption(struct decision_check *check)
{
    const struct preemption *preemption = &check->verifier->preemption;
    const struct nomination *nomination = check->recorded_decision->nomination;
    for (check->question.seed = 0; check->question.seed < VICTIM_ORDERS; check->question.seed++) {
        find_victims(check, &nomination->marked);
        EACH (candidate, preemption->candidates) {
            if (candidate->node != nomination->node || !has_the_victims(check, candidate))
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
    explain_victims(check);
    return FINDING_DIFFERENT;
}

void check_decision(struct verifier *verifier, struct rebuilt_cluster *rebuilt,
                    const struct recorded_decision *recorded_decision, struct check_result *result)
{
    struct decision_check check =
        begin_check(verifier, rebuilt, recorded_decision, result->explains ? DECIDE_IN_DETAIL : DECIDE_FAST);
    check.result = result;
    decide(check.profile_ref.framework, &check.question, false, &check.decision);
    result->next_start = check.decision.next_start;
    if (recorded_decision->act == ACT_BINDING) {
        result->finding = check_binding(&check, rebuilt->cluster);
    } else if (!check.decision.refusal) {
        result->finding = FINDING_IMPOSSIBLE;
        text_format(&result->account, "was refused, but %s passes every filter",
                    catalog_node_name(check.catalog, check.decision.node));
    } else {
        result->finding =
            recorded_decision->act == ACT_REFUSAL ? check_refusal(&check) : check_preemption(&check);
    }
}
