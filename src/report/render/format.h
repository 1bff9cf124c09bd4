/* format.h - small pieces of text for a terminal
 *
 * Every function that prints text replaces control characters by "?", so that a name from a trace cannot
 * send commands to the terminal. */
#ifndef REPORT_RENDER_FORMAT_H
#define REPORT_RENDER_FORMAT_H

#include <stdio.h>

#include "base/duration.h"
#include "base/notes.h"

enum { LINE_WIDTH = 100, LABEL_WIDTH = 13 };

/* Like `struct brief`, for longer text. */
struct phrase {
    char text[96];
};

/* The offset to the millisecond, and the real time if there is one: "52.992 s (2026-01-31T12:00:52Z)". */
struct phrase instant_text(usec origin, usec offset);

/* "1 pod" or "1,200 pods", for a noun whose plural adds an s. */
struct phrase counted_text(double count, const char *noun);

/* A bar that fills `fraction` of `width` cells, padded to that width.  Any fraction above 0 is visible. */
void print_bar(FILE *out, double fraction, int width);

/* A label, then text that is wrapped at spaces, with later lines indented further.  Empty text prints
 * nothing. */
PRINTF_LIKE(3) void print_labelled(FILE *out, const char *label, const char *format, ...);

/* Undo print_labelled: call `visit` with each label and its whole text.  The label is empty where it was. */
typedef void labelled_visitor(void *context, const char *label, const char *text);
void visit_labelled(const char *printed, labelled_visitor *visit, void *context);

/* Like print_labelled, for a paragraph whose lines all start in one column. */
void print_prose(FILE *out, const char *label, const char *text);

/* A paragraph with no label or indent, so that it can be pasted into a message. */
void print_opening(FILE *out, const char *text);

/* Text on one line, padded to `width` characters. */
void print_cell(FILE *out, const char *text, int width);

/* A labelled command on one line however long it is, so that it can be pasted into a shell. */
void print_command(FILE *out, const char *command);

/* One counted note.  The first note of a kind gets that kind's label. */
void print_note(FILE *out, const struct note *note, bool first_of_kind);

/* Money or hours, with two decimals.  An amount below 1 gets enough decimals to show three digits. */
struct brief cost_text(double amount);

#endif
