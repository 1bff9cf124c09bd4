#include <math.h>

#include "report/fit/fit_report.h"
#include "report/fit/sentences.h"
#include "report/fit/verdict.h"
#include "report/render/escape.h"
#include "report/text/inspection.h"
#include "report/text/release.h"

static json_t *seconds_json(usec duration)
{
    return duration == NEVER ? json_null() : json_real(seconds(duration));
}

static json_t *obstacle_json(const char *kind, const char *name, const struct obstacle *obstacle)
{
    if (!obstacle)
        return json_null();
    const char *detail = obstacle->reason.detail;
    return json_pack("{sososssosososI}", "kind", json_text(kind), "name", json_text(name), "cause",
                     cause_name(obstacle->reason.cause), "detail", detail ? json_text(detail) : json_null(),
                     "amounts", json_text(text_string(&obstacle->diagnosis.amounts)), "message",
                     json_text(text_string(&obstacle->diagnosis.message)), "would_preempt",
                     (json_int_t)obstacle->victims);
}

static const char *outcome_text(enum item_outcome outcome)
{
    static const char *const names[] = {
        [ITEM_COMPLETES] = "completes",         [ITEM_MAKES_NO_PODS] = "no pods",
        [ITEM_HELD_BACK] = "held back",         [ITEM_ALREADY_UNREADY] = "already unready",
        [ITEM_NOT_TRIED] = "not tried",         [ITEM_REFUSED] = "refused",
        [ITEM_LACKS_ROOM] = "lacks room",       [ITEM_NEVER_READY] = "never ready",
        [ITEM_OLD_PODS_STAY] = "old pods stay", [ITEM_PAST_DEADLINE] = "past deadline",
        [ITEM_FALLS_BEHIND] = "falls behind",
    };
    return names[outcome];
}

/* Every item that fails has one, even if no pod of it waits. */
static json_t *refusal_json(const struct fit_item *item)
{
    if (!item || item->obstacle)
        return item ? obstacle_json(item->kind, item->name.text, item->obstacle) : json_null();
    struct obstacle stand_in = { 0 };
    describe_outcome(item, &stand_in.diagnosis.message);
    json_t *refusal = obstacle_json(item->kind, item->name.text, &stand_in);
    json_object_set_new(refusal, "cause", json_string(outcome_text(item->outcome)));
    text_release(&stand_in.diagnosis.message);
    return refusal;
}

static json_t *item_json(const struct fit_item *item)
{
    struct text effect = { 0 };
    struct text outcome = { 0 };
    bool is_timed = item->type != ITEM_CRON_JOB && (item->outcome == ITEM_COMPLETES);
    describe_effect(item, &effect);
    describe_outcome(item, &outcome);
    json_t *object = json_pack(
        "{sososssssosIsIsIsoso}", "kind", json_text(item->kind), "name", json_text(item->name.text), "change",
        text_string(&effect), "outcome", outcome_text(item->outcome), "text",
        json_text(text_string(&outcome)), "pods", (json_int_t)item->pods, "placed", (json_int_t)item->placed,
        "replaced", (json_int_t)item->replaced, "seconds", seconds_json(is_timed ? item->took : NEVER),
        "refusal", refusal_json(item_fails(item) ? item : NULL));
    if (item->type == ITEM_SERVICE)
        json_object_set_new(object, "lowest_ready", json_integer(item->lowest_ready));
    if (item->type == ITEM_CRON_JOB)
        json_object_set_new(object, "overlapping_runs", json_integer(item->overlap));
    text_release(&effect);
    text_release(&outcome);
    return object;
}

static void add_consequences(json_t *tree, const struct fit_result *fit)
{
    json_t *nodes = member_or_create(tree, "added_nodes", json_array);
    json_t *victims = member_or_create(tree, "evicted", json_array);
    json_t *autoscaled = member_or_create(tree, "autoscaled", json_array);
    EACH (added, fit->added_nodes)
        json_array_append_new(
            nodes,
            json_pack("{sososssIsIso}", "pool", json_text(added->pool.text), "instance_type",
                      json_text(added->type.text), "capacity_type", added->is_spot ? "spot" : "on-demand",
                      "count", (json_int_t)added->count, "removed_later", (json_int_t)added->removed,
                      "price_per_hour", isnan(added->per_hour) ? json_null() : json_real(added->per_hour)));
    EACH (victim, fit->victims)
        json_array_append_new(victims, json_pack("{sososososo}", "name", json_text(victim->name.text),
                                                 "owner", json_text(victim->owner.text), "node",
                                                 json_text(victim->node), "cause", json_text(victim->cause),
                                                 "back_after_seconds", seconds_json(victim->away)));
    EACH (each, fit->headroom.autoscaled)
        json_array_append_new(
            autoscaled,
            json_pack("{sososIsIsIsbso}", "kind", json_text(each->kind), "name", json_text(each->name.text),
                      "replicas", (json_int_t)each->replicas, "max_replicas", (json_int_t)each->most,
                      "reachable", (json_int_t)each->reachable, "reaches_max", each->reachable >= each->most,
                      "refusal", obstacle_json(each->kind, each->name.text, each->obstacle)));
}

void print_fit_json(FILE *out, const struct fit_result *fit)
{
    const struct headroom *headroom = &fit->headroom;
    struct text verdict = { 0 };
    json_t *items = json_array();
    describe_fit_verdict(fit, &verdict);
    EACH (item, fit->items)
        json_array_append_new(items, item_json(item));
    json_t *tree =
        json_pack("{sbsssososIsbsIsIsIsososo}", "fits", fit->answer == ANSWER_YES, "answer",
                  answer_name(fit->answer), "text", json_text(text_string(&verdict)), "seconds",
                  seconds_json(headroom->copies ? fit->took : NEVER), "copies", (json_int_t)headroom->copies,
                  "unbounded", headroom->unbounded, "pods", (json_int_t)fit->wanted, "placed",
                  (json_int_t)fit->placed, "replaced", (json_int_t)fit->replaced, "manifests", items, "limit",
                  refusal_json(headroom->limit), "policy", json_text(text_string(&fit->replay.policy_name)));
    add_consequences(tree, fit);
    add_release_json(tree, &fit->replay.policy->settings);
    add_notes_json(tree, &fit->notes);
    print_json(out, tree, true);
    text_release(&verdict);
}
