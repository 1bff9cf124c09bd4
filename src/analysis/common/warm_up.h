/* warm_up.h - run a scenario up to --from, to find the work that is in progress then */
#ifndef ANALYSIS_COMMON_WARM_UP_H
#define ANALYSIS_COMMON_WARM_UP_H

#include "model/earlier_work.h"
#include "policy/component/policy.h"

/* The state just before `from`.  Return 0, or -1 with err set. */
int warm_up(const struct policy *policy, const struct trace *trace, usec from, struct earlier_state *out,
            struct error *err);

/* The bundled policy to use if the user names none: the recording, or a scheduler that suits the input. */
const char *warm_up_policy(const struct trace *trace);

#endif
