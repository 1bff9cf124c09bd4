/* document.h - sections, paragraphs and tables, written as HTML or as Markdown
 *
 * Every text given here is plain, and is escaped on its way out.  A section's heading is written with its
 * first content, so an empty section does not appear.  reports/page/style/ styles the HTML. */
#ifndef REPORT_RENDER_DOCUMENT_H
#define REPORT_RENDER_DOCUMENT_H

#include <stdio.h>

#include "base/text.h"
#include "base/vec.h"
#include "report/render/capture.h"

enum markup { MARKUP_HTML, MARKUP_MARKDOWN };

/* The style sheet's colours: one for each of eight runs, and some with a fixed meaning. */
enum colour {
    COLOUR_NONE,
    COLOUR_FIRST_RUN,
    COLOUR_CREATED = COLOUR_FIRST_RUN + 8,
    COLOUR_SCHEDULED,
    COLOUR_RUNNING,
    COLOUR_WAITING,
    COLOUR_FAILED,
};

static inline enum colour run_colour(size_t position)
{
    return (enum colour)(COLOUR_FIRST_RUN + position % (COLOUR_CREATED - COLOUR_FIRST_RUN));
}

struct document {
    FILE *out;
    enum markup markup;
    const char *id, *heading, *lead; /* of a section that has had no content yet */
    bool in_section;
};

/* Start a self-contained page.  An HTML page begins with PAGE_SIGNATURE. */
#define PAGE_SIGNATURE "<!DOCTYPE html><!-- podsim -->"
struct document document_open(FILE *out, enum markup markup, const char *title, const char *subtitle);

/* `scripts`, which may be NULL, names a folder of embedded scripts to run after those of
 * reports/page/common/. */
void document_close(struct document *document, const char *scripts);

/* End any section and start another.  The texts must last until the next; `lead` may be NULL. */
void document_section(struct document *document, const char *id, const char *heading, const char *lead);

/* Write the section's heading if it is due, and return the stream for content that the caller marks up
 * itself. */
FILE *document_content(struct document *document);

/* A paragraph that starts with `label`, if not NULL, in bold beside a swatch of `colour`. */
PRINTF_LIKE(4)
void document_paragraph(struct document *document, enum colour colour, const char *label, const char *format,
                        ...);

/* Close a capture of what print_labelled printed, and write its labels and texts. */
void document_labelled(struct document *document, struct capture *lines);

void document_command(struct document *document, const char *command);

/* A key to a colour, for HTML; nothing for COLOUR_NONE. */
void put_swatch(FILE *out, enum colour colour);

enum tone { TONE_PLAIN, TONE_QUIET, TONE_GOOD, TONE_BAD };

struct table_cell {
    struct text text;
    struct text detail; /* set smaller, or in brackets */
    bool is_number;     /* a column is aligned as its heading says */
    enum tone tone;     /* of the text, which must say the same in words */
    enum colour colour; /* of its bar if it has one, else of a swatch */
    bool has_bar;
    double bar; /* from 0 to 1 */
};

/* Cells go in by rows, the headings first.  A zeroed table is empty and ready. */
struct table {
    size_t columns;
    VEC(struct table_cell) cells;
};

/* Each returns the new cell, which is valid until the next is added. */
struct table_cell *table_heading(struct table *table, const char *text, bool is_number);
PRINTF_LIKE(2) struct table_cell *table_add(struct table *table, const char *format, ...);

void table_release(struct table *table);

enum table_look { TABLE_SHOWN, TABLE_FOLDED };

/* Write the table, unless it has only headings, and release it.  A folded one needs a caption. */
void document_table(struct document *document, const char *caption, struct table *table,
                    enum table_look look);

#endif
