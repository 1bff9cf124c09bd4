#include "report/render/document.h"

#include "base/embedded.h"
#include "report/render/escape.h"
#include "report/render/format.h"

enum { WRAPPED_CHARACTERS = 16, PHONE_CHARACTERS = 46, PAPER_CHARACTERS = 125 };

static bool is_html(const struct document *document)
{
    return document->markup == MARKUP_HTML;
}

/* Plain text between two pieces of markup. */
static void enclose(const struct document *document, const char *before, const char *text, const char *after)
{
    fputs(before, document->out);
    (is_html(document) ? put_html : put_markdown)(document->out, text);
    fputs(after, document->out);
}

static void put_embedded(FILE *out, const char *folder, const char *suffix)
{
    for (struct embedded_walk walk = { .prefix = folder, .suffix = suffix }; embedded_next(&walk);)
        fputs(walk.file->text, out);
}

struct document document_open(FILE *out, enum markup markup, const char *title, const char *subtitle)
{
    struct document document = { .out = out, .markup = markup };
    if (markup == MARKUP_MARKDOWN) {
        enclose(&document, "# ", title, "\n\n");
        enclose(&document, "*", subtitle, "*\n");
        return document;
    }
    fprintf(out, PAGE_SIGNATURE "\n<html lang=\"en\">\n<head>\n%s", embedded_text("reports/page/head.html"));
    enclose(&document, "<title>", title, " · podsim</title>\n");
    fputs("<style>\n", out);
    put_embedded(out, "reports/page/style/", ".css");
    fputs("</style>\n</head>\n<body>\n", out);
    enclose(&document, "<header><p class=\"brand\">podsim</p><h1>", title, "</h1>");
    enclose(&document, "<p>", subtitle, "</p></header>\n<main>\n");
    return document;
}

void document_close(struct document *document, const char *scripts)
{
    document_section(document, NULL, NULL, NULL);
    if (!is_html(document))
        return;
    fputs("</main>\n<script>\n\"use strict\";\n", document->out);
    put_embedded(document->out, "reports/page/common/", ".js");
    if (scripts)
        put_embedded(document->out, scripts, ".js");
    fputs("</script>\n</body>\n</html>\n", document->out);
}

void document_section(struct document *document, const char *id, const char *heading, const char *lead)
{
    if (document->in_section && is_html(document))
        fputs("</section>\n", document->out);
    *document = (struct document){ document->out, document->markup, id, heading, lead, false };
}

FILE *document_content(struct document *document)
{
    if (document->in_section || !document->heading)
        return document->out;
    document->in_section = true;
    if (is_html(document)) {
        enclose(document, "<section id=\"", document->id, "\">");
        enclose(document, "<h2>", document->heading, "</h2>\n");
        if (document->lead)
            enclose(document, "<p class=\"lead\">", document->lead, "</p>\n");
    } else {
        enclose(document, "\n## ", document->heading, "\n");
        if (document->lead)
            enclose(document, "\n", document->lead, "\n");
    }
    return document->out;
}

void put_swatch(FILE *out, enum colour colour)
{
    if (colour != COLOUR_NONE)
        fprintf(out, "<i class=\"swatch c%d\"></i>", colour);
}

void document_paragraph(struct document *document, enum colour colour, const char *label, const char *format,
                        ...)
{
    FILE *out = document_content(document);
    struct text text = { 0 };
    va_list args;
    va_start(args, format);
    text_vformat(&text, format, args);
    va_end(args);
    if (is_html(document)) {
        fprintf(out, colour == COLOUR_NONE ? "<p>" : "<p class=\"keyed c%d\">", colour);
        if (label)
            enclose(document, "<strong>", label, ":</strong> ");
        enclose(document, "", text_string(&text), "</p>\n");
    } else {
        fputc('\n', out);
        if (label)
            enclose(document, "**", label, "**: ");
        enclose(document, "", text_string(&text), "\n");
    }
    text_release(&text);
}

static void put_labelled(void *document, const char *label, const char *text)
{
    if (!is_html(document)) {
        document_paragraph(document, COLOUR_NONE, *label ? label : NULL, "%s", text);
        return;
    }
    if (*label)
        enclose(document, "<dt>", label, "</dt>");
    enclose(document, "<dd>", text, "</dd>\n");
}

void document_labelled(struct document *document, struct capture *lines)
{
    char *printed = capture_close(lines);
    bool is_list = *printed && is_html(document);
    if (is_list)
        fputs("<dl class=\"findings\">\n", document_content(document));
    visit_labelled(printed, put_labelled, document);
    fputs(is_list ? "</dl>\n" : "", document->out);
    free(printed);
}

void document_command(struct document *document, const char *command)
{
    FILE *out = document_content(document);
    if (is_html(document))
        enclose(document, "<pre><code>", command, "</code></pre>\n");
    else
        put_markdown_code(out, command);
}

struct table_cell *table_add(struct table *table, const char *format, ...)
{
    struct table_cell cell = { 0 };
    va_list args;
    va_start(args, format);
    text_vformat(&cell.text, format, args);
    va_end(args);
    vec_push(table->cells, cell);
    return &vec_last(table->cells);
}

struct table_cell *table_heading(struct table *table, const char *text, bool is_number)
{
    struct table_cell *cell = table_add(table, "%s", text);
    cell->is_number = is_number;
    table->columns++;
    return cell;
}

/* Only such a word may be broken.  If any could be, a browser would squeeze short columns to a few letters.
 */
static bool has_long_word(const struct text *text)
{
    for (const char *word = text_string(text); *word; word += strspn(word, " ")) {
        size_t size = strcspn(word, " ");
        if (size > WRAPPED_CHARACTERS)
            return true;
        word += size;
    }
    return false;
}

static void put_html_cell(const struct document *document, const struct table *table, size_t index,
                          bool is_wide)
{
    static const char *const tones[] = { "", "<span class=\"quiet\">", "<span class=\"good\">",
                                         "<span class=\"bad\">" };
    const struct table_cell *cell = &table->cells.at[index];
    const char *tag = index < table->columns ? "th" : "td";
    FILE *out = document->out;
    const struct table_cell *heading = &table->cells.at[index % table->columns];
    fprintf(out, "<%s", tag);
    if (has_long_word(&cell->text) || has_long_word(&cell->detail))
        fputs(heading->is_number ? " class=\"number long-word\"" : " class=\"long-word\"", out);
    else if (heading->is_number)
        fputs(" class=\"number\"", out);
    if (is_wide && cell != heading)
        enclose(document, " data-label=\"", text_string(&heading->text), "\"");
    fputc('>', out);
    if (!cell->has_bar)
        put_swatch(out, cell->colour);
    enclose(document, tones[cell->tone], text_string(&cell->text), cell->tone == TONE_PLAIN ? "" : "</span>");
    if (cell->detail.len)
        enclose(document, " <small>", text_string(&cell->detail), "</small>");
    if (cell->has_bar)
        fprintf(out,
                "<svg class=\"bar c%d\" aria-hidden=\"true\"><rect width=\"%.1f%%\" height=\"100%%\"/></svg>",
                cell->colour, 100 * cell->bar);
    fprintf(out, "</%s>", tag);
}

/* The characters that a row needs, if words may wrap and numbers may not. */
static size_t least_width(const struct table *table)
{
    size_t width = 0;
    for (size_t column = 0; column < table->columns; column++) {
        size_t widest = 0;
        for (size_t index = column; index < table->cells.len; index += table->columns) {
            const struct table_cell *cell = &table->cells.at[index];
            size_t size = MAX(cell->text.len, cell->detail.len);
            bool wraps = index == column || !table->cells.at[column].is_number;
            widest = MAX(widest, wraps ? MIN(size, WRAPPED_CHARACTERS) : size);
        }
        width += widest + 2;
    }
    return width;
}

/* Where a table would not fit, the style sheet sets each row as a block, with the headings beside the cells.
 */
static void put_html_rows(const struct document *document, const struct table *table)
{
    size_t width = least_width(table);
    fprintf(document->out, "<div class=\"table%s%s\"><table><thead>\n",
            width > PHONE_CHARACTERS ? " wider-than-phone" : "",
            width > PAPER_CHARACTERS ? " wider-than-paper" : "");
    for (size_t first = 0; first < table->cells.len; first += table->columns) {
        fputs("<tr>", document->out);
        for (size_t column = 0; column < table->columns; column++)
            put_html_cell(document, table, first + column, width > PHONE_CHARACTERS);
        fputs(first ? "</tr>\n" : "</tr></thead><tbody>\n", document->out);
    }
    fputs("</tbody></table></div>\n", document->out);
}

static void put_markdown_rows(const struct document *document, const struct table *table)
{
    for (size_t first = 0; first < table->cells.len; first += table->columns) {
        fputs(first ? "|" : "\n|", document->out);
        for (size_t column = 0; column < table->columns; column++) {
            const struct table_cell *cell = &table->cells.at[first + column];
            bool bold = cell->tone == TONE_GOOD || cell->tone == TONE_BAD;
            enclose(document, bold ? " **" : " ", text_string(&cell->text), bold ? "**" : "");
            if (cell->detail.len)
                enclose(document, " (", text_string(&cell->detail), ")");
            fputs(" |", document->out);
        }
        for (size_t column = 0; first == 0 && column < table->columns; column++)
            fprintf(document->out, "%s%s|", column ? "" : "\n|",
                    table->cells.at[column].is_number ? "--:" : "---");
        fputc('\n', document->out);
    }
}

void document_table(struct document *document, const char *caption, struct table *table, enum table_look look)
{
    bool html = is_html(document);
    bool folded = html && look == TABLE_FOLDED;
    if (table->cells.len > table->columns) {
        FILE *out = document_content(document);
        if (folded)
            enclose(document, "<details><summary>", caption, "</summary>\n");
        else if (caption)
            enclose(document, html ? "<h3>" : "\n### ", caption, html ? "</h3>\n" : "\n");
        (html ? put_html_rows : put_markdown_rows)(document, table);
        fputs(folded ? "</details>\n" : "", out);
    }
    table_release(table);
}

void table_release(struct table *table)
{
    EACH (cell, table->cells) {
        text_release(&cell->text);
        text_release(&cell->detail);
    }
    vec_release(table->cells);
    table->columns = 0;
}
