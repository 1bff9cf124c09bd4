/* advice_text.c - advise's answer for a terminal */
#include "report/advice/conclusion.h"
#include "report/render/format.h"
#include "report/text/capacity.h"
#include "report/text/release.h"

enum { MOST_ITEMS = 10, MOST_GAPS_OF_CHECK = 2, MOST_NAMED = 4 };

/* A command stays on one line, so that it can be pasted. */
static void print_line(FILE *out, const char *label, const char *command)
{
    if (!command)
        return;
    print_cell(out, label, LABEL_WIDTH);
    print_cell(out, command, 0);
    fputc('\n', out);
}

static void print_item(FILE *out, size_t number, const struct advice *item, const struct delivery *delivery)
{
    struct text text = { 0 };
    text_format(&text, "%zu. %s", number, item->title);
    print_opening(out, text_string(&text));
    print_prose(out, "   Why", item->text);
    for (size_t i = 0; i < MOST_EFFECTS && item->effects[i].measure; i++)
        print_labelled(out, i ? "" : "   Effect", "%s: %s → %s", item->effects[i].measure,
                       item->effects[i].before, item->effects[i].after);
    print_prose(out, "   Worse", item->drawback && *item->drawback ? item->drawback : NO_DRAWBACK);
    text_reset(&text);
    describe_application(item, delivery, &text);
    print_line(out, "   Apply", delivery->apply);
    print_prose(out, delivery->apply ? "" : "   Apply", text_string(&text));
    print_line(out, "   Before", delivery->before);
    print_line(out, delivery->before ? "   After" : "   Shown by", delivery->after);
    fputc('\n', out);
    text_release(&text);
}

/* The gaps of one check follow one another, the worst first.  Return the index after them. */
static size_t print_gaps_of_check(FILE *out, const struct advice_report *report, enum gap_kind kind,
                                  size_t first)
{
    const struct findings *findings = report->findings;
    struct text names = { 0 };
    size_t shown = 0;
    size_t hidden = 0;
    size_t index = first;
    for (; index < findings->gaps.len && same(findings->gaps.at[index].check, findings->gaps.at[first].check);
         index++) {
        const struct gap *gap = &findings->gaps.at[index];
        if (gap->kind != kind)
            continue;
        if (!gap->subject || ++shown <= MOST_GAPS_OF_CHECK || report->verbose)
            print_prose(out, gap_label(kind), gap->text);
        else if (++hidden <= MOST_NAMED)
            text_format(&names, "%s%s", names.len ? ", " : "", gap->subject);
    }
    if (hidden)
        print_labelled(out, "", "and %s more, which --verbose lists: %s%s", count_text((double)hidden).text,
                       text_string(&names), hidden > MOST_NAMED ? " and others" : "");
    text_release(&names);
    return index;
}

static void print_gaps(FILE *out, const struct advice_report *report, enum gap_kind kind)
{
    for (size_t next = 0; next < report->findings->gaps.len;)
        next = print_gaps_of_check(out, report, kind, next);
}

void print_advice(FILE *out, const struct advice_report *report)
{
    const struct findings *findings = report->findings;
    size_t listed = report->verbose ? findings->advice.len : MIN(findings->advice.len, MOST_ITEMS);
    struct text text = { 0 };
    describe_conclusion(findings, &text);
    print_opening(out, text_string(&text));
    fputc('\n', out);
    for (size_t i = 0; i < listed; i++)
        print_item(out, i + 1, &findings->advice.at[i], &report->deliveries[i]);
    if (listed < findings->advice.len)
        fprintf(out, "--verbose lists %s of less value.\n\n",
                counted_text((double)(findings->advice.len - listed), "more change").text);
    print_gaps(out, report, GAP_NO_REMEDY);
    print_gaps(out, report, GAP_CANNOT_TELL);
    fputs(findings->gaps.len ? "\n" : "", out);

    EACH (line, findings->looked_at)
        print_labelled(out, line == findings->looked_at.at ? "Looked at" : "", "%s: %s", line->check,
                       line->text);
    print_labelled(out, "Replays", "%s, under the policy %s", count_text((double)findings->replays).text,
                   report->policy);
    print_release(out, report->settings);
    text_reset(&text);
    describe_files(report, &text);
    print_prose(out, "Files", text_string(&text));
    print_closing_notes(out, &findings->notes);
    text_release(&text);
}
