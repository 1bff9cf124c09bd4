#include "report/fit/sentences.h"

#include <math.h>

#include "report/render/format.h"

enum { MOST_OWNERS_SHOWN = 8, HOURS_IN_MONTH = 730 };

static struct phrase pods_text(int64_t count)
{
    return counted_text((double)count, "pod");
}

struct brief rounded_duration_text(usec duration)
{
    return duration_text(round_down(MAX(duration, SECOND) + SECOND / 2, SECOND));
}

bool item_is_untouched(const struct fit_item *item)
{
    bool is_same =
        item->effect == APPLY_UNCHANGED || (item->effect == APPLY_CONFIGURED && item->type == ITEM_SERVICE &&
                                            item->had == item->pods && !item->replaced);
    return is_same && item->outcome <= ITEM_MAKES_NO_PODS;
}

void describe_effect(const struct fit_item *item, struct text *out)
{
    bool is_scaled = item->type == ITEM_SERVICE && item->had != item->pods && !same(item->kind, "DaemonSet");
    if (item->effect == APPLY_CREATED || item->effect == APPLY_REFUSED) {
        text_format(out, item->effect == APPLY_CREATED ? "new" : "refused");
        return;
    }
    if (item->effect == APPLY_NEW_TEMPLATE)
        text_format(out, "new template%s", is_scaled ? ", " : "");
    if (is_scaled)
        text_format(out, "scaled from %s to %s", count_text((double)item->had).text,
                    count_text((double)item->pods).text);
    else if (item->effect != APPLY_NEW_TEMPLATE)
        text_format(out, item->type == ITEM_SERVICE || item->effect == APPLY_UNCHANGED ? "pods unchanged"
                                                                                       : "updated");
}

static void describe_room(const struct fit_item *item, struct text *out)
{
    text_format(out, "room for %s of %s", count_text((double)item->placed).text, pods_text(item->pods).text);
    if (item->overlap > 1)
        text_format(out, ", as %s runs overlap", count_text((double)item->overlap).text);
}

static void describe_rollout(const struct fit_item *item, struct text *out)
{
    text_format(out, "%s ready", pods_text(item->pods).text);
    if (item->took >= MILLISECOND)
        text_format(out, " in %s", rounded_duration_text(item->took).text);
    if (item->replaced)
        text_format(out, "; it replaces %s, with %s available at the lowest", pods_text(item->replaced).text,
                    item->lowest_ready ? count_text((double)item->lowest_ready).text : "none");
}

static void describe_completion(const struct fit_item *item, struct text *out)
{
    if (item->type == ITEM_SERVICE) {
        describe_rollout(item, out);
    } else {
        describe_room(item, out);
        text_format(out, "%s", item->placed < item->pods ? " at a time" : "");
        if (item->type != ITEM_CRON_JOB && item->effect != APPLY_UNCHANGED)
            text_format(out, "; starts %s %s", item->took < MINUTE ? "within" : "after",
                        rounded_duration_text(item->took).text);
        if (item->finished != NEVER)
            text_format(out, " and finishes after %s", rounded_duration_text(item->finished).text);
        if (item->replaced)
            text_format(out, "; it replaces %s", pods_text(item->replaced).text);
    }
    if (item->obstacle) {
        text_format(out, "; a pod waits up to %s: ", rounded_duration_text(item->longest_wait).text);
        describe_obstacle(item->obstacle, out);
    }
}

static void describe_deadline(const struct fit_item *item, struct text *out)
{
    if (item->type == ITEM_SERVICE)
        text_format(out, "makes no progress for %s, which passes its progressDeadlineSeconds of %s",
                    rounded_duration_text(item->longest_wait).text,
                    rounded_duration_text(item->deadline).text);
    else if (item->deadline != NEVER)
        text_format(out, "fails at its activeDeadlineSeconds of %s",
                    rounded_duration_text(item->deadline).text);
    else
        text_format(out, "fails before it has finished");
}

bool item_was_already_short(const struct fit_item *item)
{
    return item->outcome == ITEM_LACKS_ROOM &&
           (item->effect == APPLY_UNCHANGED ||
            (item->effect == APPLY_CONFIGURED && item->type == ITEM_SERVICE && item->had >= item->pods &&
             item->had_placed < item->pods));
}

static void describe_lack_of_room(const struct fit_item *item, struct text *out)
{
    if (item_was_already_short(item))
        text_format(out, "was already short of pods: there is ");
    else if (item->effect == APPLY_NEW_TEMPLATE)
        text_format(out, "never finishes rolling out: there is ");
    else
        text_format(out, "has ");
    describe_room(item, out);
}

void describe_outcome(const struct fit_item *item, struct text *out)
{
    static const char *const plain[] = {
        [ITEM_MAKES_NO_PODS] = "creates no pods here: it is suspended, has finished or runs elsewhere",
        [ITEM_HELD_BACK] = "does not roll out: it is paused, or its update strategy is OnDelete",
        [ITEM_ALREADY_UNREADY] = "has pods that were already not ready, and stay so",
        [ITEM_NOT_TRIED] = "was not tried in full",
        [ITEM_NEVER_READY] = "never finishes rolling out: its pods get nodes, but do not become ready",
        [ITEM_OLD_PODS_STAY] =
            "never finishes rolling out: an old pod never stops, as on an unreachable node",
    };
    switch (item->outcome) {
    case ITEM_COMPLETES:
        describe_completion(item, out);
        break;
    case ITEM_REFUSED:
        text_format(out, "is refused by the API server: %s", item->applied->refusal);
        break;
    case ITEM_LACKS_ROOM:
        describe_lack_of_room(item, out);
        break;
    case ITEM_PAST_DEADLINE:
        describe_deadline(item, out);
        break;
    case ITEM_FALLS_BEHIND:
        text_format(out, "falls behind its schedule: there is ");
        describe_room(item, out);
        break;
    default:
        text_format(out, "%s", plain[item->outcome]);
    }
}

void describe_obstacle(const struct obstacle *obstacle, struct text *out)
{
    enum cause cause = obstacle->reason.cause;
    bool is_resource = cause == CAUSE_SHORTAGE || cause == CAUSE_FRAGMENTATION || cause == CAUSE_OVERSIZED;
    if (obstacle->victims) {
        text_format(out, "it would preempt %s", pods_text((int64_t)obstacle->victims).text);
        return;
    }
    text_format(out, "%s", cause_name(cause));
    if (obstacle->reason.detail)
        text_format(out, "%s%s", is_resource ? " of " : " ", obstacle->reason.detail);
    if (obstacle->diagnosis.amounts.len)
        text_format(out, "; %s", text_string(&obstacle->diagnosis.amounts));
    if (obstacle->autoscaler)
        text_format(out, "; no node is added, because %s", obstacle->autoscaler);
}

void describe_copies(const struct headroom *headroom, struct text *out)
{
    text_format(out, "there is room for %s%s %s of %s", headroom->unbounded ? "at least " : "",
                count_text((double)headroom->copies).text, headroom->copies == 1 ? "copy" : "copies",
                pods_text(headroom->copy_size).text);
}

struct speaker {
    say_function *say;
    void *context;
    struct text text;
};

static void say_text(struct speaker *speaker, const char *label)
{
    if (speaker->text.len)
        speaker->say(speaker->context, label, text_string(&speaker->text));
    text_reset(&speaker->text);
}

static void describe_added_nodes(const struct fit_result *fit, struct text *out)
{
    double per_hour = 0;
    int64_t removed = 0;
    EACH (nodes, fit->added_nodes) {
        text_format(out, "%s%s %s%s in %s", out->len ? ", " : "", count_text((double)nodes->count).text,
                    nodes->is_spot ? "spot " : "", nodes->type.text, nodes->pool.text);
        per_hour += nodes->per_hour * (double)nodes->count;
        removed += nodes->removed;
    }
    if (fit->added_nodes.len && isnan(per_hour))
        text_format(out, "; give --prices for their cost");
    else if (fit->added_nodes.len)
        text_format(out, ": %s an hour, %s a month", cost_text(per_hour).text,
                    cost_text(per_hour * HOURS_IN_MONTH).text);
    if (removed)
        text_format(out, "; the autoscaler later removes %s of them", count_text((double)removed).text);
}

/* Describe the victims of one owner, and return the first of the next. */
static const struct victim *describe_victims(const struct victim *first, const struct victim *end,
                                             struct text *out)
{
    const struct victim *victim = first;
    int64_t lost = 0;
    usec longest = 0;
    for (; victim < end && same(victim->owner.text, first->owner.text); victim++) {
        lost += victim->away == NEVER;
        longest = victim->away == NEVER ? longest : MAX(longest, victim->away);
    }
    int64_t count = victim - first;
    text_format(out, "%s: %s", first->owner.text, pods_text(count).text);
    if (lost == count)
        text_format(out, ", which never come%s back", count == 1 ? "s" : "");
    else if (lost)
        text_format(out, ", of which %s never come%s back", count_text((double)lost).text,
                    lost == 1 ? "s" : "");
    else
        text_format(out, ", back within %s", rounded_duration_text(longest).text);
    return victim;
}

static void say_victims(const struct fit_result *fit, struct speaker *speaker)
{
    const struct victim *victim = fit->victims.at;
    const struct victim *end = victim ? victim + fit->victims.len : NULL;
    for (int shown = 0; victim != end && shown < MOST_OWNERS_SHOWN; shown++) {
        const char *label = victim->is_preempted ? "Preempts" : "Evicts";
        victim = describe_victims(victim, end, &speaker->text);
        say_text(speaker, label);
    }
    if (victim != end)
        text_format(&speaker->text, "%s more; --json lists them all", pods_text(end - victim).text);
    say_text(speaker, "Preempts");
}

static void describe_autoscaled(const struct autoscaled *autoscaled, struct text *out)
{
    text_format(out, "%s %s ", autoscaled->kind, autoscaled->name.text);
    if (autoscaled->reachable >= autoscaled->most)
        text_format(out, "can reach its maximum of %s", pods_text(autoscaled->most).text);
    else
        text_format(out, "can reach only %s of its maximum of %s",
                    count_text((double)autoscaled->reachable).text, pods_text(autoscaled->most).text);
    if (autoscaled->victims)
        text_format(out, ", by preempting %s", pods_text(autoscaled->victims).text);
    if (autoscaled->obstacle) {
        text_format(out, ": ");
        describe_obstacle(autoscaled->obstacle, out);
    }
}

static void say_autoscaled(const struct headroom *headroom, struct speaker *speaker)
{
    int64_t others = 0;
    EACH (each, headroom->autoscaled) {
        if (each->is_in_change || each->reachable < each->most)
            describe_autoscaled(each, &speaker->text);
        else
            others++;
        say_text(speaker, "Autoscaling");
    }
    if (others)
        text_format(&speaker->text, "%s outside the manifests can reach %s maximum",
                    counted_text((double)others, "workload").text, others == 1 ? "its" : "their");
    if (headroom->untried)
        text_format(&speaker->text, "%s%s not tried", others ? "; " : "",
                    counted_text((double)headroom->untried, "further autoscaled workload").text);
    say_text(speaker, "Autoscaling");
}

static void say_copies(const struct headroom *headroom, struct speaker *speaker)
{
    if (!headroom->copy_size || (headroom->unbounded && headroom->copies == 1))
        return;
    describe_copies(headroom, &speaker->text);
    if (headroom->further && !(headroom->limit->obstacle && headroom->limit->obstacle->victims))
        text_format(&speaker->text, ", and for %s of the next", pods_text(headroom->further).text);
    say_text(speaker, "Copies");
    if (!headroom->limit)
        return;
    text_format(&speaker->text, "%s %s: ", headroom->limit->kind, headroom->limit->name.text);
    if (headroom->limit->obstacle)
        describe_obstacle(headroom->limit->obstacle, &speaker->text);
    else
        describe_outcome(headroom->limit, &speaker->text);
    say_text(speaker, "Limited by");
}

void describe_consequences(const struct fit_result *fit, say_function *say, void *context)
{
    struct speaker speaker = { say, context, { 0 } };
    describe_added_nodes(fit, &speaker.text);
    say_text(&speaker, "Adds nodes");
    say_victims(fit, &speaker);
    say_autoscaled(&fit->headroom, &speaker);
    say_copies(&fit->headroom, &speaker);
    text_format(&speaker.text, "%s with %s", counted_text((double)fit->nodes, "node").text,
                pods_text((int64_t)fit->pods).text);
    if (fit->pending)
        text_format(&speaker.text, ", %s of them already Pending", count_text((double)fit->pending).text);
    if (fit->only_namespace)
        text_format(&speaker.text, ", all in the namespace %s", fit->only_namespace);
    text_format(&speaker.text, ", under the policy %s", text_string(&fit->replay.policy_name));
    say_text(&speaker, "Cluster");
    text_release(&speaker.text);
}
