/* format.h - small pieces of text for a terminal */
#ifndef REPORT_RENDER_FORMAT_H
#define REPORT_RENDER_FORMAT_H

#include <stdio.h>

#include "base/duration.h"
#include "base/notes.h"

enum { LINE_WIDTH = 100, LABEL_WIDTH = 13 };

/* Seconds from the trace's start, to the millisecond. */
struct brief instant_text(usec time);

/* A bar of `fraction` of `width` cells, padded to that width.  Anything above 0 shows. */
void print_bar(FILE *out, double fraction, int width);

/* A label, then text that is wrapped at spaces and indented under itself.  Control characters print as "?",
 * so that a name from a trace cannot drive the terminal. */
PRINTF_LIKE(3) void print_labelled(FILE *out, const char *label, const char *format, ...);

/* The same for a paragraph, whose lines all start in one column. */
void print_prose(FILE *out, const char *label, const char *text);

/* The same treatment of text, on one line, padded to `width` characters. */
void print_cell(FILE *out, const char *text, int width);

/* Labelled, and on one line however long, so that it can be pasted. */
void print_command(FILE *out, const char *command);

/* One counted note, under a label for its kind if it is the first of that kind. */
void print_note(FILE *out, const struct note *note, bool first_of_kind);

#endif
