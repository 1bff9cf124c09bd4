/* inspection.h - what a trace holds, what was skipped and what was guessed */
#ifndef REPORT_TEXT_INSPECTION_H
#define REPORT_TEXT_INSPECTION_H

#include <jansson.h>

#include "model/trace.h"
#include "report/render/format.h"

void print_inspection(FILE *out, const struct trace *trace);
void print_inspection_json(FILE *out, const struct trace *trace);

/* Add the lists "warnings", "guesses" and "skipped" to an object. */
void add_notes_json(json_t *object, const struct notes *notes);

/* Print a tree and a newline, taking the reference. */
void print_json(FILE *out, json_t *tree, bool indented);

#endif
