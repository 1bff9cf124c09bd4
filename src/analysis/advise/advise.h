/* advise.h - run every check on an input, and rank what they find */
#ifndef ANALYSIS_ADVISE_ADVISE_H
#define ANALYSIS_ADVISE_ADVISE_H

#include "analysis/advise/check.h"

/* Return 0, or -1 with the request's error set.  Release the findings in both cases. */
int advise(const struct advice_request *request, struct findings *findings);

#endif
