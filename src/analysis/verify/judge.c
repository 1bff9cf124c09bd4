/* judge.c - walk the recording, and put each act to the policy before applying it */
#include "analysis/verify/judge.h"

enum { MOST_DISAGREEMENTS = 10, PROGRESS_EVERY = 1 << 12 };

struct walk {
    struct judge judge;
    struct panel panel;
    struct hindsight hindsight;
    uint32_t *scan_starts; /* by scheduler */
    const struct verify_options *options;
    struct verification *out;
};

static void hear(struct walk *walk, const struct hearing *hearing)
{
    struct verification *out = walk->out;
    struct ruling ruling = { .explains = out->disagreements.len < MOST_DISAGREEMENTS };
    rule_on(&walk->judge, &walk->panel, hearing, &ruling);
    if (ruling.finding >= FINDING_DIFFERENT && hindsight_allows(&walk->hindsight, &walk->judge, hearing))
        ruling.finding = FINDING_LAGGED;
    out->findings[hearing->act][ruling.finding]++;
    if (ruling.finding >= FINDING_DIFFERENT && ruling.explains)
        vec_push(out->disagreements,
                 (struct disagreement){ hearing->act, hearing->moment->change.id, hearing->moment->time,
                                        ruling.plugin, mem_string(text_string(&ruling.account)) });
    text_release(&ruling.account);
}

static void judge_answer(struct walk *walk, const struct moment *moment)
{
    const struct cluster *cluster = walk->panel.cluster;
    const struct recorded_pod *recorded = &walk->judge.trace->history.pods.at[moment->change.id];
    const struct pod *pod =
        moment->change.id < cluster->pods.len ? &cluster->pods.at[moment->change.id] : NULL;
    struct full_name name = catalog_full_name(cluster->catalog, recorded->namespace, recorded->name);
    if (!pod || !pod->shape || pod->node != NONE) {
        notes_add(&walk->out->notes, NOTE_SKIPPED, 1, name.text,
                  "refusals that were logged after their pod's binding or deletion");
        return;
    }
    struct seat seat = panel_seat(&walk->panel, pod->shape);
    if (!seat.is_named)
        notes_count(&walk->out->notes, NOTE_WARNING, name.text,
                    "decisions are by %s, which the policy lacks, and are judged by its first profile",
                    catalog_text(cluster->catalog, pod->shape->spec->scheduler));
    struct hearing hearing = { .act = moment->change.type == CHANGE_POD_BOUND ? ACT_BINDING : ACT_REFUSAL,
                               .moment = moment,
                               .scan_start = walk->scan_starts[seat.scheduler] };
    struct decision decision;
    decide_as_recorded(&walk->judge, &walk->panel, &hearing, &decision);
    walk->scan_starts[seat.scheduler] = decision.next_start;
    if (walk->options->on_decision)
        walk->options->on_decision(walk->options->context,
                                   decision_json(&walk->judge, &walk->panel, &hearing, &decision));
    hear(walk, &hearing);
    hearing.nomination = map_pointer(&walk->judge.nomination_of, (uintptr_t)moment->event);
    hearing.act = ACT_PREEMPTION;
    if (hearing.nomination)
        hear(walk, &hearing);
}

void judge_decisions(const struct policy *policy, struct run *history, const struct verify_options *options,
                     struct verification *out)
{
    const struct trace *trace = out->trace;
    struct walk walk = {
        .judge = { .trace = trace, .settings = &out->settings, .moments = timeline_of(trace) },
        .scan_starts = NEW(uint32_t, policy->schedulers.len),
        .options = options,
        .out = out
    };
    /* Some tens of milliseconds on an idle server, and more on a loaded one, whose requests are slower too.
     */
    walk.judge.lag = 100 * MILLISECOND + 20 * setting_duration(&out->settings, SET_API_LATENCY);
    out->lag = walk.judge.lag;
    find_nominations(&walk.judge);
    panel_init(&walk.panel, policy, &trace->catalog, trace->demand.claims.at, DECIDE_IN_DETAIL);
    panel_init(&walk.hindsight.panel, policy, &trace->catalog, trace->demand.claims.at, DECIDE_FAST);
    panel_report_to(&walk.panel, history);
    panel_report_to(&walk.hindsight.panel, history);
    EACH (moment, walk.judge.moments) {
        if (moment_is_answer(moment))
            judge_answer(&walk, moment);
        panel_apply(&walk.panel, &moment->change);
        hindsight_follow(&walk.hindsight, moment);
        if (walk.hindsight.inverses.len % PROGRESS_EVERY == 0)
            progress_report(&options->progress, "verifying",
                            (double)walk.hindsight.inverses.len / (double)walk.judge.moments.len);
    }
    panel_release(&walk.panel);
    panel_release(&walk.hindsight.panel);
    vec_release(walk.hindsight.inverses);
    release_nominations(&walk.judge);
    preemption_release(&walk.judge.preemption);
    vec_release(walk.judge.moments);
    free(walk.scan_starts);
}
