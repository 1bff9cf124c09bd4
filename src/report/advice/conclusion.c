#include "report/advice/conclusion.h"

#include <ctype.h>

#include "report/render/format.h"

enum advice_answer advice_answer(const struct findings *findings)
{
    if (findings->advice.len)
        return ADVICE_GIVEN;
    if (findings_count_gaps(findings, GAP_NO_REMEDY))
        return ADVICE_NO_REMEDY;
    return findings->gaps.len ? ADVICE_CANNOT_TELL : ADVICE_NOTHING_TO_CHANGE;
}

static void describe_items(const struct findings *findings, struct text *out)
{
    const char *first = findings->advice.at[0].title;
    size_t count = findings->advice.len;
    size_t savers = 0;
    double saving = 0;
    EACH (item, findings->advice) {
        savers += item->saving_per_month > 0;
        saving += item->saving_per_month;
    }
    text_format(out, "Replays show %s worth making%s %c%s.", counted_text((double)count, "change").text,
                count == 1 ? ":" : ". The most valuable is to", tolower((unsigned char)*first), first + 1);
    if (savers && count == 1)
        text_format(out, " It saves %s a month.", count_text(saving).text);
    else if (savers)
        text_format(out, " %s of them save%s %s a month.", count_text((double)savers).text,
                    savers == 1 ? "s" : "", count_text(saving).text);
}

void describe_conclusion(const struct findings *findings, struct text *out)
{
    size_t faults = findings_count_gaps(findings, GAP_NO_REMEDY);
    size_t doubts = findings_count_gaps(findings, GAP_CANNOT_TELL);
    struct phrase questions = counted_text((double)doubts, "question");
    switch (advice_answer(findings)) {
    case ADVICE_NOTHING_TO_CHANGE:
        text_format(out, "There is nothing to change in what podsim looked at.");
        return;
    case ADVICE_CANNOT_TELL:
        text_format(out, "Cannot tell: no replay shows a change worth making, but %s stay%s open.",
                    questions.text, doubts == 1 ? "s" : "");
        return;
    case ADVICE_NO_REMEDY:
        text_format(out, "Replays show %s, but no change that podsim can prove to help.",
                    counted_text((double)faults, "fault").text);
        break;
    case ADVICE_GIVEN:
        describe_items(findings, out);
        if (faults)
            text_format(out, " podsim has no proven cure for %s.",
                        counted_text((double)faults, "further fault").text);
        break;
    }
    if (doubts)
        text_format(out, " %s stay%s open.", questions.text, doubts == 1 ? "s" : "");
}

const char *gap_label(enum gap_kind kind)
{
    return kind == GAP_NO_REMEDY ? "No cure" : "Cannot tell";
}

void describe_application(const struct advice *item, const struct delivery *delivery, struct text *out)
{
    if (item->how && *item->how)
        text_format(out, "%s", item->how);
    if (delivery->policy_files)
        text_format(out, "%sSee %s.", out->len ? " " : "", delivery->policy_files);
}

void describe_files(const struct advice_report *report, struct text *out)
{
    bool has_patch = false;
    bool has_file = false;
    size_t policies = 0;
    EACH (item, report->findings->advice) {
        has_patch |= item->remedy.patch != NULL;
        policies += item->remedy.policy != NULL;
        has_file |= item->remedy.patch || item->remedy.files[0].name;
    }
    if (has_file && !report->folder)
        text_format(out, "--write DIR writes each change as a file to apply, and adds the command that "
                         "replays it.");
    else if (has_patch)
        text_format(out,
                    "N.sh patches the cluster of kubectl's current context. N.yaml is the same patch for "
                    "podsim or Kustomize, and not for `kubectl apply`. If Helm or Git holds the object, "
                    "make the change there.");
    if (policies > 1)
        text_format(out, "%sEach change to the policy starts from your own, so make one and ask again.",
                    out->len ? " " : "");
    if (report->stale_files)
        text_format(out, "%s%s also holds %s of earlier advice, which this list does not include.",
                    out->len ? " " : "", report->folder,
                    counted_text((double)report->stale_files, "file").text);
}
