/* fit_report.h - the answer of podsim fit: for a terminal, for a pull request, and for programs */
#ifndef REPORT_FIT_FIT_REPORT_H
#define REPORT_FIT_FIT_REPORT_H

#include <stdio.h>

#include "analysis/fit/fit.h"

void print_fit(FILE *out, const struct fit_result *fit, bool all_nodes);
void print_fit_markdown(FILE *out, const struct fit_result *fit);
void print_fit_json(FILE *out, const struct fit_result *fit);

#endif
