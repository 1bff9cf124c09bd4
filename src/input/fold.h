/* fold.h - writes into history, and history into demand
 *
 * The steps run in this order.  What they do not understand they count in the trace's notes; they fail only
 * through the decoder, on a stored object that is damaged. */
#ifndef INPUT_FOLD_H
#define INPUT_FOLD_H

#include "input/admission.h"

/* Fix the origin and the end, sort the writes and drop duplicates, so that the order of the input is lost. */
void fold_timeline(struct trace *trace);

void fold_objects(struct trace *trace, struct decoder *decoder);
void fold_pods(struct admission *admission);

void distil_demand(struct admission *admission);

/* The last part of that: it needs every shape. */
void distil_claims(struct trace *trace);

#endif
