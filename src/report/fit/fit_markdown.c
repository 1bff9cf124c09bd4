#include "report/fit/fit_report.h"
#include "report/fit/sentences.h"
#include "report/fit/verdict.h"
#include "report/render/document.h"
#include "report/render/escape.h"
#include "report/render/format.h"

/* A comment on a pull request may have 65,536 characters. */
enum { MOST_ROWS = 50, MOST_REFUSALS = 10 };

static void print_finding(void *context, const char *label, const char *text)
{
    fprintf(context, "- **%s**: ", label);
    put_markdown(context, text);
    fputc('\n', context);
}

static void add_row(struct table *table, const struct fit_item *item)
{
    table_add(table, "%s %s", item->kind, item->name.text);
    describe_effect(item, &table_add(table, "%s", "")->text);
    describe_outcome(item, &table_add(table, "%s", "")->text);
}

/* The items that fail come first, so that they are not left off. */
static void print_items(struct document *document, const struct fit_result *fit)
{
    struct table table = { 0 };
    size_t rows = 0;
    size_t untouched = 0;
    table_heading(&table, "Workload", false);
    table_heading(&table, "Change", false);
    table_heading(&table, "Result", false);
    EACH (item, fit->items)
        if (item_fails(item) && rows++ < MOST_ROWS)
            add_row(&table, item);
    EACH (item, fit->items) {
        untouched += item_is_untouched(item);
        if (!item_fails(item) && !item_is_untouched(item) && rows++ < MOST_ROWS)
            add_row(&table, item);
    }
    document_table(document, NULL, &table, TABLE_SHOWN);
    if (rows > MOST_ROWS)
        document_paragraph(document, COLOUR_NONE, NULL, "The table leaves out %s.",
                           counted_text((double)(rows - MOST_ROWS), "further workload").text);
    if (untouched)
        document_paragraph(document, COLOUR_NONE, NULL, "The pods of %s stay as they are.",
                           counted_text((double)untouched, "workload").text);
}

static void print_refusals(struct document *document, const struct fit_result *fit)
{
    struct text line = { 0 };
    size_t shown = 0;
    EACH (item, fit->items) {
        if (!item_fails(item) || !item->obstacle || shown++ >= MOST_REFUSALS)
            continue;
        text_reset(&line);
        describe_obstacle(item->obstacle, &line);
        document_paragraph(document, COLOUR_NONE, "Why not", "%s %s: %s", item->kind, item->name.text,
                           text_string(&line));
        if (item->obstacle->diagnosis.message.len)
            put_markdown_code(document->out, text_string(&item->obstacle->diagnosis.message));
    }
    text_release(&line);
}

/* The warnings that decide the answer are not folded away. */
static void print_notes(FILE *out, const struct notes *notes, bool omissions)
{
    struct text line = { 0 };
    bool is_open = false;
    EACH (note, *notes) {
        if (note->kind == NOTE_SKIPPED || note_is_omission(note->id) != omissions)
            continue;
        if (!omissions && !is_open)
            fputs("\n<details><summary>Warnings and guesses</summary>\n\n", out);
        is_open = !omissions;
        text_reset(&line);
        text_format(&line, "%s × %s", count_text((double)note->count).text, note->text);
        if (*note->example)
            text_format(&line, " (such as %s)", note->example);
        print_finding(out, note->kind == NOTE_GUESS ? "Guess" : "Warning", text_string(&line));
    }
    if (is_open)
        fputs("\n</details>\n", out);
    text_release(&line);
}

void print_fit_markdown(FILE *out, const struct fit_result *fit)
{
    struct document document = { .out = out, .markup = MARKUP_MARKDOWN };
    struct text verdict = { 0 };
    describe_fit_verdict(fit, &verdict);
    fprintf(out, "### podsim fit: %s\n", answer_name(fit->answer));
    document_paragraph(&document, COLOUR_NONE, NULL, "%s", text_string(&verdict));
    text_release(&verdict);
    print_items(&document, fit);
    print_refusals(&document, fit);
    fputc('\n', out);
    describe_consequences(fit, print_finding, out);
    print_notes(out, &fit->notes, true);
    print_notes(out, &fit->notes, false);
}
