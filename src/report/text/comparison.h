/* comparison.h - a stored comparison as text: the answer first, and then what changed */
#ifndef REPORT_TEXT_COMPARISON_H
#define REPORT_TEXT_COMPARISON_H

#include <stdio.h>

#include "report/render/subject.h"

/* `verbose` adds the metrics that did not change, more detail and the timing assumptions.  Errors are left in
 * the database. */
void print_comparison(FILE *out, struct database *database, const struct subject *comparison, bool verbose);

#endif
