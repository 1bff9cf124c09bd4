/* capacity.h - what-ifs, pools and cost in a run's summary */
#ifndef REPORT_TEXT_CAPACITY_H
#define REPORT_TEXT_CAPACITY_H

#include "report/render/document.h"
#include "report/render/format.h"
#include "report/text/metric_lines.h"

/* Each prints nothing if the run has nothing of the kind. */
void print_what_ifs(FILE *out, struct database *database, int64_t run_id);
void print_pools(const struct summary *summary);

/* A blank line and the warnings and guesses, if there are any. */
void print_closing_notes(FILE *out, const struct notes *notes);
void write_closing_notes(struct document *document, const struct notes *notes);

#endif
