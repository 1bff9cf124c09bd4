/* escape.h - users' text, written so that it stays text
 *
 * Names come from traces and command lines, and may hold anything.  Each function writes valid UTF-8: a
 * byte that is not becomes "?".  So does a control character, as base/unicode.h defines them, unless the
 * format can carry it safely. */
#ifndef REPORT_RENDER_ESCAPE_H
#define REPORT_RENDER_ESCAPE_H

#include <jansson.h>
#include <stdio.h>

#include "base/shell_word.h"
#include "base/text.h"

/* For an element's content or a quoted attribute.  Line breaks are kept. */
void put_html(FILE *out, const char *text);

/* For a paragraph, a heading or a table's cell.  Spaces at its start are dropped. */
void put_markdown(FILE *out, const char *text);

/* A block of code, after an empty line. */
void put_markdown_code(FILE *out, const char *text);

/* One quoted field.  Text that a spreadsheet would take for a formula gets an apostrophe in front, so write
 * numbers some other way. */
void put_csv(FILE *out, const char *text);

/* A new JSON string that a page's script will show, and that therefore keeps no control character. */
json_t *json_shown_text(const char *text);

/* Valid JSON, as the content of a script element. */
void put_script_json(FILE *out, const char *json);

/* What goes between the quotes of a Prometheus label's value. */
void put_label(FILE *out, const char *text);

/* A new JSON string; never NULL. */
json_t *json_text(const char *text);

#endif
