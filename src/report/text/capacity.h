/* capacity.h - what-ifs, pools and cost in a run's summary */
#ifndef REPORT_TEXT_CAPACITY_H
#define REPORT_TEXT_CAPACITY_H

#include "report/render/format.h"
#include "results/db/database.h"

/* Each prints nothing where the run has nothing to tell. */
void print_what_ifs(FILE *out, struct database *database, int64_t run_id);
void print_pools(FILE *out, struct database *database, int64_t run_id);

/* A blank line and the warnings and guesses, if there are any. */
void print_closing_notes(FILE *out, const struct notes *notes);

/* Money or hours: two decimals, or as many more as give three digits. */
struct brief cost_text(double amount);

#endif
