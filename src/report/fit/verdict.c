#include "report/fit/verdict.h"

#include <math.h>

#include "report/fit/sentences.h"
#include "report/render/causes.h"

/* A workload that was already short of pods says less about the change than one that it breaks. */
static const struct fit_item *main_failure(const struct fit_result *fit, int64_t *failures)
{
    const struct fit_item *first = NULL;
    EACH (item, fit->items) {
        *failures += item_fails(item);
        if (item_fails(item) && (!first || (item_was_already_short(first) && !item_was_already_short(item))))
            first = item;
    }
    return first;
}

static void describe_failure(const struct fit_result *fit, const struct fit_item *item, struct text *out)
{
    const struct obstacle *obstacle = item->obstacle;
    text_format(out, "%s %s ", item->kind, item->name.text);
    describe_outcome(item, out);
    if (obstacle && cause_blocks_pods(cause_name(obstacle->reason.cause))) {
        text_format(out, ", because ");
        describe_cause(cause_name(obstacle->reason.cause),
                       obstacle->reason.detail ? obstacle->reason.detail : "", out);
    }
    text_format(out, ".");
    if (obstacle && obstacle->diagnosis.nodes.len && !obstacle->diagnosis.has_device_claims &&
        !fit->replay.run->scales_nodes && catalog_count(&fit->replay.trace->catalog, KIND_NODE_POOL))
        text_format(out, " That is on the present nodes: give -p karpenter to let Karpenter add more.");
}

static void describe_no(const struct fit_result *fit, struct text *out)
{
    int64_t failures = 0;
    const struct fit_item *item = main_failure(fit, &failures);
    text_format(out, "No: ");
    if (item) {
        describe_failure(fit, item, out);
    } else if (fit->headroom.copies) {
        describe_copies(&fit->headroom, out);
        text_format(out, ", not %s.", count_text((double)fit->copies_wanted).text);
    } else {
        text_format(out, "the manifests' nodes evict pods that never come back.");
    }
    if (failures > 1)
        text_format(out, " %s more fail%s too.", count_text((double)failures - 1).text,
                    failures == 2 ? "s" : "");
}

/* A note's text starts with a plural, and has its cure after a semicolon. */
static void describe_doubt(const struct notes *notes, struct text *out)
{
    EACH (note, *notes) {
        if (!note_is_omission(note->id))
            continue;
        const char *name = note->id == NOTE_UNMODELLED_FIELD ? strchr(note->example, ' ') : NULL;
        text_format(out, "Cannot tell: some %.*s", (int)strcspn(note->text, ";"), note->text);
        if (*note->example)
            text_format(out, " (such as %s)", name ? name + 1 : note->example);
        text_format(out, ". Nothing else fails. The warnings say how to get an answer.");
        return;
    }
}

static void describe_only_item(const struct fit_item *item, struct text *out)
{
    text_format(out, "%s %s ", item->kind, item->name.text);
    if (item->type != ITEM_SERVICE) {
        text_format(out, "has ");
        describe_outcome(item, out);
    } else if (item->pods == 0) {
        text_format(out, "has no pods after the change");
    } else {
        text_format(out, "rolls out%s%s", item->took ? " in " : "",
                    item->took ? rounded_duration_text(item->took).text : "");
        if (item->replaced)
            text_format(out, ", with %s of its %s available at the lowest",
                        item->lowest_ready ? count_text((double)item->lowest_ready).text : "none",
                        counted_text((double)MAX(item->had, item->lowest_ready), "pod").text);
    }
}

static void describe_rollouts(const struct fit_result *fit, struct text *out)
{
    const struct fit_item *last = NULL;
    int64_t rollouts = 0;
    int64_t jobs = 0;
    EACH (item, fit->items) {
        if (item_is_untouched(item) || item->outcome != ITEM_COMPLETES)
            continue;
        ++*(item->type == ITEM_SERVICE ? &rollouts : &jobs);
        last = item;
    }
    struct brief took = rounded_duration_text(fit->took);
    if (!last)
        text_format(out, "the manifests start no rollout");
    else if (rollouts + jobs == 1 && last->type != ITEM_PODS)
        describe_only_item(last, out);
    else if (rollouts)
        text_format(out, "%s complete%s%s%s%s", counted_text((double)rollouts, "rollout").text,
                    rollouts == 1 ? "s" : "", jobs ? " and the other pods start" : "",
                    fit->took ? " in " : "", fit->took ? took.text : "");
    else if (fit->took)
        text_format(out, "there is room for the pods, which start %s %s",
                    fit->took < MINUTE ? "within" : "after", took.text);
    else
        text_format(out, "there is room for the pods");
}

/* The victims that never come back go before the good news. */
static void describe_losses(const struct fit_result *fit, struct text *out)
{
    const struct victim *first = NULL;
    int64_t lost = 0;
    bool has_other_owners = false;
    EACH (victim, fit->victims) {
        if (victim->away != NEVER)
            continue;
        lost++;
        first = first ? first : victim;
        has_other_owners |= !same(victim->owner.text, first->owner.text);
    }
    if (first)
        text_format(out, ", but only by preempting %s of %s%s, which never come%s back",
                    counted_text((double)lost, "pod").text, first->owner.text,
                    has_other_owners ? " and others" : "", lost == 1 ? "s" : "");
}

static void describe_costs(const struct fit_result *fit, struct text *out)
{
    int64_t nodes = 0;
    int64_t returning = 0;
    double per_hour = 0;
    EACH (added, fit->added_nodes) {
        nodes += added->count;
        per_hour += added->per_hour * (double)added->count;
    }
    EACH (victim, fit->victims)
        returning += victim->away != NEVER;
    if (nodes && isnan(per_hour))
        text_format(out, " That takes %s.", counted_text((double)nodes, "new node").text);
    else if (nodes)
        text_format(out, " That takes %s, at %s an hour.", counted_text((double)nodes, "new node").text,
                    cost_text(per_hour).text);
    if (returning)
        text_format(out, " It evicts %s, which come%s back.", counted_text((double)returning, "pod").text,
                    returning == 1 ? "s" : "");
}

static void describe_yes(const struct fit_result *fit, struct text *out)
{
    text_format(out, "Yes");
    describe_losses(fit, out);
    text_format(out, ": ");
    describe_rollouts(fit, out);
    text_format(out, ".");
    describe_costs(fit, out);
    EACH (each, fit->headroom.autoscaled) {
        if (!each->is_in_change || each->reachable >= each->most)
            continue;
        text_format(out, " %s could scale to only %s of its maximum of %s.", each->name.text,
                    count_text((double)each->reachable).text, counted_text((double)each->most, "pod").text);
        break;
    }
    if (fit->pods == 0 && fit->wanted)
        text_format(out, " The cluster's input shows no pods, so its nodes count as empty.");
}

void describe_fit_verdict(const struct fit_result *fit, struct text *out)
{
    if (fit->answer == ANSWER_YES)
        describe_yes(fit, out);
    else if (fit->answer == ANSWER_NO)
        describe_no(fit, out);
    else
        describe_doubt(&fit->notes, out);
}
