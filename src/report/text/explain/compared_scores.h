/* compared_scores.h - both policies' scores at the first decision in which they differ */
#ifndef REPORT_TEXT_EXPLAIN_COMPARED_SCORES_H
#define REPORT_TEXT_EXPLAIN_COMPARED_SCORES_H

#include <stdio.h>

#include "results/db/database.h"

/* Print the reason, and then each policy's table, with a column for each plugin.  A cell has a score for each
 * node that was chosen.  Unless `verbose`, there are no tables if both chose the same node, and plugins that
 * give only 0 are left out. */
void print_compared_scores(FILE *out, struct database *database, int64_t comparison_id, size_t position,
                           bool verbose);

#endif
