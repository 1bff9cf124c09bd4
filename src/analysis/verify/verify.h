/* verify.h - would the policy have done what the recorded scheduler did?
 *
 * Each binding, refusal and preemption is judged from the recorded state before it, so one difference does
 * not spoil the rest.  What is random or racy upstream is allowed for, and counted apart. */
#ifndef ANALYSIS_VERIFY_VERIFY_H
#define ANALYSIS_VERIFY_VERIFY_H

#include "analysis/verify/verification.h"

/* Return 0, or -1 with err set if the trace has no pods or no nodes, or a plugin or extender fails.  Release
 * the verification either way. */
int verify(const struct policy *policy, const struct trace *trace, const struct verify_options *options,
           struct verification *out, struct error *err);

#endif
