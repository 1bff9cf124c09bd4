/* fit.h - the answer of podsim fit */
#ifndef REPORT_TEXT_FIT_H
#define REPORT_TEXT_FIT_H

#include <stdio.h>

#include "analysis/capacity/fit.h"

/* `copies` is how many were asked for. */
void print_fit(FILE *out, const struct fit_result *fit, int64_t copies, bool all_nodes);
void print_fit_json(FILE *out, const struct fit_result *fit, int64_t copies);

#endif
