/* demand_build.h - builds a trace's demand from its history
 *
 * History mixes what users asked for with what the recorded scheduler did.  The demand keeps only what was
 * asked for, so that any policy can be replayed on it. */
#ifndef INPUT_DEMAND_DEMAND_BUILD_H
#define INPUT_DEMAND_DEMAND_BUILD_H

#include "input/history/admission.h"
#include "input/objects/places.h"

/* Fill in the demand of the admission's trace, whose history must be complete.  Guesses and warnings go to
 * the trace's demand_notes.  A failure is reported through the admission's decoder.  `until` is when runs
 * will end, or NEVER. */
void demand_build(struct admission *admission, const struct places *places, usec until);

#endif
