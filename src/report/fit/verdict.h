/* verdict.h - the sentences that open every format of podsim fit, and that can stand alone */
#ifndef REPORT_FIT_VERDICT_H
#define REPORT_FIT_VERDICT_H

#include "analysis/fit/fit.h"

/* Append the answer, its reason, and the consequences that a reader must not miss. */
void describe_fit_verdict(const struct fit_result *fit, struct text *out);

#endif
