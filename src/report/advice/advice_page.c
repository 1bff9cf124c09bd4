/* advice_page.c - advise's answer as an HTML page or as Markdown */
#include "report/advice/conclusion.h"
#include "report/render/format.h"
#include "report/text/capacity.h"

static void write_overview(struct document *document, const struct findings *findings)
{
    struct table table = { 0 };
    table_heading(&table, "Change", false);
    table_heading(&table, "Before", false);
    table_heading(&table, "After", false);
    EACH (item, findings->advice) {
        const struct effect *effect = item->effects;
        struct table_cell *change = table_add(&table, "%td. %s", item - findings->advice.at + 1, item->title);
        text_format(&change->detail, "%s", effect->measure ? effect->measure : "");
        table_add(&table, "%s", effect->measure ? effect->before : "");
        table_add(&table, "%s", effect->measure ? effect->after : "");
    }
    document_table(document, NULL, &table, TABLE_SHOWN);
}

static void write_command(struct document *document, const char *label, const char *lead, const char *command)
{
    if (!command)
        return;
    document_paragraph(document, COLOUR_NONE, label, "%s", lead);
    document_command(document, command);
}

static void write_item(struct document *document, const struct advice *item, const struct delivery *delivery)
{
    struct table table = { 0 };
    struct text how = { 0 };
    document_paragraph(document, COLOUR_NONE, NULL, "%s", item->text);
    table_heading(&table, "In the replays", false);
    table_heading(&table, "Before", false);
    table_heading(&table, "After", false);
    for (size_t i = 0; i < MOST_EFFECTS && item->effects[i].measure; i++) {
        table_add(&table, "%s", item->effects[i].measure);
        table_add(&table, "%s", item->effects[i].before);
        table_add(&table, "%s", item->effects[i].after);
    }
    document_table(document, NULL, &table, TABLE_SHOWN);
    document_paragraph(document, COLOUR_NONE, "Worse", "%s",
                       item->drawback && *item->drawback ? item->drawback : NO_DRAWBACK);
    describe_application(item, delivery, &how);
    if (how.len)
        document_paragraph(document, COLOUR_NONE, "Apply", "%s", how.at);
    write_command(document, how.len ? NULL : "Apply", "This changes the cluster.", delivery->apply);
    write_command(document, "Before", "This replays the input as it is.", delivery->before);
    write_command(document, delivery->before ? "After" : "Shown by", "This replays the change.",
                  delivery->after);
    text_release(&how);
}

static void write_coverage(struct document *document, const struct findings *findings)
{
    struct table table = { 0 };
    table_heading(&table, "Check", false);
    table_heading(&table, "Looked at", false);
    EACH (line, findings->looked_at) {
        table_add(&table, "%s", line->check);
        table_add(&table, "%s", line->text);
    }
    document_table(document, NULL, &table, TABLE_SHOWN);
}

void write_advice_page(FILE *out, enum markup markup, const struct advice_report *report, const char *command)
{
    const struct findings *findings = report->findings;
    struct text text = { 0 };
    text_format(&text, "%s · %s under the policy %s", report->inputs,
                counted_text((double)findings->replays, "replay").text, report->policy);
    struct document document = document_open(out, markup, "What should change?", text_string(&text));
    document_section(&document, "summary", "Summary", NULL);
    text_reset(&text);
    describe_conclusion(findings, &text);
    document_paragraph(&document,
                       advice_answer(findings) == ADVICE_NOTHING_TO_CHANGE ? COLOUR_RUNNING : COLOUR_WAITING,
                       NULL, "%s", text_string(&text));
    write_overview(&document, findings);
    for (size_t i = 0; i < findings->advice.len; i++) {
        struct brief id;
        snprintf(id.text, sizeof id.text, "change-%zu", i + 1);
        text_reset(&text);
        text_format(&text, "%zu. %s", i + 1, findings->advice.at[i].title);
        document_section(&document, id.text, text.at, NULL);
        write_item(&document, &findings->advice.at[i], &report->deliveries[i]);
    }
    document_section(&document, "open", "Still open", NULL);
    EACH (gap, findings->gaps)
        document_paragraph(&document, COLOUR_NONE, gap_label(gap->kind), "%s", gap->text);
    document_section(&document, "checks", "What was checked", NULL);
    write_coverage(&document, findings);
    document_section(&document, "guesses", "Warnings and guesses", NULL);
    write_closing_notes(&document, &findings->notes);
    document_section(&document, "reproduce", "Reproduce", NULL);
    document_command(&document, command);
    text_reset(&text);
    describe_files(report, &text);
    if (text.len)
        document_paragraph(&document, COLOUR_NONE, "Files", "%s", text.at);
    document_close(&document, NULL);
    text_release(&text);
}
