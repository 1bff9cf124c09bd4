/* rulings.c - one recorded act against one state of the cluster */
#include "analysis/verify/judge.h"

/* Equally important pods may be given up in any order, so several orders are tried. */
enum { VICTIM_ORDERS = 16 };

struct sitting {
    struct judge *judge;
    const struct hearing *hearing;
    const struct catalog *catalog;
    struct seat seat;
    struct question question;
    struct decision decision;
    struct ruling *ruling;
};

static struct sitting sit(struct judge *judge, struct panel *panel, const struct hearing *hearing)
{
    uint32_t pod = hearing->moment->change.id;
    struct seat seat = panel_seat(panel, panel->cluster->pods.at[pod].shape);
    return (struct sitting){ .judge = judge,
                             .hearing = hearing,
                             .catalog = &judge->trace->catalog,
                             .seat = seat,
                             .question = { pod, seat.profile_index, hearing->scan_start,
                                           setting_or(judge->settings, SET_SAMPLE_PERCENT, -1), 0, 0 } };
}

void decide_as_recorded(struct judge *judge, struct panel *panel, const struct hearing *hearing,
                        struct decision *decision)
{
    struct sitting sitting = sit(judge, panel, hearing);
    decide(sitting.seat.decider, &sitting.question, false, decision);
}

static void find_victims(struct sitting *sitting, const index_vec *suspects)
{
    struct preemption_options options = { sitting->judge->trace->origin + sitting->hearing->moment->received,
                                          suspects, suspects };
    preempt(sitting->seat.decider, &sitting->question, &options, &sitting->judge->preemption);
}

static struct text own_message(struct sitting *sitting)
{
    struct text message = { 0 };
    find_victims(sitting, NULL);
    refusal_message(sitting->seat.decider, &sitting->judge->preemption, &message);
    return message;
}

static json_t *score_json(const struct kube_config *config, int32_t score)
{
    return config->score_unit ? json_real(kube_config_points(config, score)) : json_integer(score);
}

json_t *decision_json(struct judge *judge, struct panel *panel, const struct hearing *hearing,
                      const struct decision *decision)
{
    struct sitting sitting = sit(judge, panel, hearing);
    const struct recorded_pod *pod = &judge->trace->history.pods.at[sitting.question.pod];
    json_t *scores = json_object();
    json_t *line =
        json_pack("{soso}", "pod",
                  json_string_nocheck(catalog_full_name(sitting.catalog, pod->namespace, pod->name).text),
                  "scores", scores);
    for (size_t i = 0; decision->totals && i < decision->feasible_count; i++) {
        json_t *node = json_object();
        EACH (plugin, sitting.seat.profile->order[AT_SCORE])
            if (decision->scores[*plugin])
                json_object_set_new(node, sitting.seat.profile->plugins[*plugin].plugin->name,
                                    score_json(sitting.seat.config, decision->scores[*plugin][i]));
        json_object_set_new(node, "total", score_json(sitting.seat.config, decision->totals[i]));
        json_object_set_new(scores, catalog_node_name(sitting.catalog, decision->feasible[i]), node);
    }
    if (hearing->act == ACT_BINDING)
        json_object_set_new(line, "node", json_string(catalog_node_name(sitting.catalog, pod->node)));
    if (hearing->act == ACT_BINDING || !decision->refusal)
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
    struct ruling *ruling = sitting->ruling;
    uint32_t loser = decision_position(decision, node);
    uint32_t winner = decision_position(decision, decision->node);
    const char *recorded = catalog_node_name(sitting->catalog, node);
    const char *preferred = catalog_node_name(sitting->catalog, decision->node);
    const struct kube_config *config = sitting->seat.config;
    int32_t margin = 0;
    uint32_t plugin = loser == NONE ? NONE : decision_margin(decision, winner, loser, &margin);
    if (plugin == NONE || !decision->totals) {
        ruling->plugin = preemption_plugin.name;
        text_format(&ruling->account, "went to %s, but %s, to which it was nominated, could take it",
                    recorded, preferred);
        return;
    }
    ruling->plugin = sitting->seat.profile->plugins[plugin].plugin->name;
    text_format(&ruling->account, "went to %s, which scores %.9g; %s scores %.9g, and %s gives it %.9g more",
                recorded, kube_config_points(config, decision->totals[loser]), preferred,
                kube_config_points(config, decision->totals[winner]), ruling->plugin,
                kube_config_points(config, margin));
}

static enum finding explain_filter(const struct sitting *sitting, uint32_t node, verdict refused)
{
    struct ruling *ruling = sitting->ruling;
    text_format(&ruling->account, "went to %s, ", catalog_node_name(sitting->catalog, node));
    if (!refused) {
        text_format(&ruling->account, "which the input does not show at that time");
        return FINDING_IMPOSSIBLE;
    }
    ruling->plugin = sitting->seat.profile->plugins[verdict_plugin(refused)].plugin->name;
    text_format(&ruling->account, "which %s refuses: ", ruling->plugin);
    decider_describe(sitting->seat.decider, refused, &ruling->account);
    return FINDING_IMPOSSIBLE;
}

/* A sample may be any K of the feasible nodes, so a node can win if K of them are no better than it. */
static enum finding rule_on_binding(struct sitting *sitting, const struct cluster *cluster)
{
    struct decision *decision = &sitting->decision;
    uint32_t node = sitting->hearing->moment->change.node;
    uint32_t position = decision_position(decision, node);
    if (position != NONE && no_better_than(decision, position) == decision->feasible_count)
        return FINDING_EXACT;
    size_t sample =
        decider_sample_size(sitting->seat.profile, sitting->question.sample_percent, cluster->node_count);
    if (decision->feasible_count == sample && sample < cluster->node_count) {
        sitting->question.sample_percent = 100;
        decide(sitting->seat.decider, &sitting->question, false, decision);
        position = decision_position(decision, node);
        if (position != NONE && no_better_than(decision, position) >= sample)
            return FINDING_SAMPLED;
    }
    if (position == NONE) {
        verdict refused =
            decider_examine(sitting->seat.decider, sitting->question.pod, sitting->question.profile)
                ->verdicts[node];
        if (refused || !cluster->nodes[node])
            return explain_filter(sitting, node, refused);
        if (sample == 1) /* with no scores, the first node found is taken */
            return FINDING_SAMPLED;
        decide(sitting->seat.decider, &sitting->question, false, decision);
    }
    if (sitting->ruling->explains)
        explain_score(sitting, node);
    return FINDING_DIFFERENT;
}

static enum finding rule_on_refusal(struct sitting *sitting)
{
    const char *recorded = catalog_text(sitting->catalog, sitting->hearing->moment->event->write->message);
    struct ruling *ruling = sitting->ruling;
    struct text message = own_message(sitting);
    bool agrees = !*recorded || same(recorded, text_string(&message));
    if (!agrees && ruling->explains) {
        struct reason cause = decider_cause(sitting->seat.decider, sitting->decision.refusal);
        ruling->plugin = cause.cause == CAUSE_CONSTRAINT ? cause.detail : resources_fit_plugin.name;
        text_format(&ruling->account, "was refused with \"%s\"; podsim says \"%s\"", recorded,
                    text_string(&message));
    }
    text_release(&message);
    return agrees ? FINDING_EXACT : FINDING_DIFFERENT;
}

static bool has_the_victims(const struct sitting *sitting, const struct candidate *candidate)
{
    const struct nomination *nomination = sitting->hearing->nomination;
    size_t marked = 0;
    for (size_t i = 0; i < candidate->victim_count; i++) {
        uint32_t victim = sitting->judge->preemption.victims.at[candidate->first_victim + i];
        if (!may_be_victim(sitting->judge, nomination, victim))
            return false;
        marked += index_vec_has(&nomination->marked, victim);
    }
    return nomination->contested || marked == nomination->marked.len;
}

static void explain_victims(const struct sitting *sitting)
{
    const struct preemption *preemption = &sitting->judge->preemption;
    struct text *account = &sitting->ruling->account;
    sitting->ruling->plugin = preemption_plugin.name;
    text_format(account, "preempted %zu pods on %s; podsim would preempt ",
                sitting->hearing->nomination->marked.len,
                catalog_node_name(sitting->catalog, sitting->hearing->nomination->node));
    for (size_t i = 0; preemption->chosen && i < preemption->chosen->victim_count; i++) {
        const struct recorded_pod *victim =
            &sitting->judge->trace->history.pods
                 .at[preemption->victims.at[preemption->chosen->first_victim + i]];
        text_format(account, "%s%s", i ? ", " : "", catalog_text(sitting->catalog, victim->name));
    }
    text_format(account, "%s%s", preemption->chosen ? " on " : "nothing",
                preemption->chosen ? catalog_node_name(sitting->catalog, preemption->chosen->node) : "");
}

static enum finding rule_on_preemption(struct sitting *sitting)
{
    const struct preemption *preemption = &sitting->judge->preemption;
    const struct nomination *nomination = sitting->hearing->nomination;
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

void rule_on(struct judge *judge, struct panel *panel, const struct hearing *hearing, struct ruling *ruling)
{
    struct sitting sitting = sit(judge, panel, hearing);
    sitting.ruling = ruling;
    decide(sitting.seat.decider, &sitting.question, false, &sitting.decision);
    if (hearing->act == ACT_BINDING) {
        ruling->finding = rule_on_binding(&sitting, panel->cluster);
    } else if (!sitting.decision.refusal) {
        ruling->finding = FINDING_IMPOSSIBLE;
        text_format(&ruling->account, "was refused, but %s passes every filter",
                    catalog_node_name(sitting.catalog, sitting.decision.node));
    } else {
        ruling->finding =
            hearing->act == ACT_REFUSAL ? rule_on_refusal(&sitting) : rule_on_preemption(&sitting);
    }
}
