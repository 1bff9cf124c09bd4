/* advice_json.c - advise's answer for a program */
#include "report/advice/conclusion.h"
#include "report/render/escape.h"
#include "report/text/inspection.h"
#include "report/text/release.h"

static json_t *text_or_null(const char *text)
{
    return text && *text ? json_text(text) : json_null();
}

static json_t *item_json(const struct advice *item, const struct delivery *delivery)
{
    json_t *subjects = json_pack("[o]", json_text(item->subject));
    json_t *effects = json_array();
    EACH (subject, item->other_subjects)
        json_array_append_new(subjects, json_text(*subject));
    for (const struct effect *effect = item->effects;
         effect < item->effects + MOST_EFFECTS && effect->measure; effect++)
        json_array_append_new(effects,
                              json_pack("{sososo}", "measure", json_text(effect->measure), "before",
                                        json_text(effect->before), "after", json_text(effect->after)));
    json_t *tree = json_pack("{sosossso}", "subject", json_text(item->subject), "subjects", subjects, "check",
                             item->check, "title", json_text(item->title));
    json_object_update_new(
        tree, json_pack("{sososososfso}", "text", json_text(item->text), "effects", effects, "worse",
                        text_or_null(item->drawback), "how", text_or_null(item->how), "value", item->value,
                        "saving_per_month",
                        item->saving_per_month > 0 ? json_real(item->saving_per_month) : json_null()));
    json_object_update_new(tree,
                           json_pack("{sososososo}", "policy", text_or_null(delivery->policy), "patch",
                                     text_or_null(delivery->patch), "script", text_or_null(delivery->script),
                                     "command_before", text_or_null(delivery->before), "command",
                                     text_or_null(delivery->after)));
    return tree;
}

static json_t *gaps_json(const struct findings *findings, enum gap_kind kind)
{
    json_t *gaps = json_array();
    EACH (gap, findings->gaps)
        if (gap->kind == kind)
            json_array_append_new(gaps, json_pack("{sossso}", "subject", text_or_null(gap->subject), "check",
                                                  gap->check, "text", json_text(gap->text)));
    return gaps;
}

void print_advice_json(FILE *out, const struct advice_report *report)
{
    static const char *const answers[] = { [ADVICE_GIVEN] = "advice",
                                           [ADVICE_NO_REMEDY] = "no cure",
                                           [ADVICE_CANNOT_TELL] = "cannot tell",
                                           [ADVICE_NOTHING_TO_CHANGE] = "nothing to change" };
    const struct findings *findings = report->findings;
    json_t *items = json_array();
    json_t *looked_at = json_array();
    for (size_t i = 0; i < findings->advice.len; i++)
        json_array_append_new(items, item_json(&findings->advice.at[i], &report->deliveries[i]));
    EACH (line, findings->looked_at)
        json_array_append_new(looked_at,
                              json_pack("{ssso}", "check", line->check, "text", json_text(line->text)));
    json_t *tree = json_pack("{sssososososIso}", "answer", answers[advice_answer(findings)], "advice", items,
                             "no_cure", gaps_json(findings, GAP_NO_REMEDY), "cannot_tell",
                             gaps_json(findings, GAP_CANNOT_TELL), "looked_at", looked_at, "replays",
                             (json_int_t)findings->replays, "policy", json_text(report->policy));
    add_release_json(tree, report->settings);
    add_notes_json(tree, &findings->notes);
    print_json(out, tree, true);
}
