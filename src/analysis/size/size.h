/* size.h - how many nodes of each type a pool needs to meet a target
 *
 * Each trial replays the trace with a given number of nodes of one type in the pool.  A first replay, with
 * ample nodes, shows the pods that no number can serve, and gives a lower bound.  The search goes up from
 * that bound, and assumes that more nodes never make the result worse.  If its result is above the bound, a
 * second search places the largest pods first. */
#ifndef ANALYSIS_SIZE_SIZE_H
#define ANALYSIS_SIZE_SIZE_H

#include "analysis/size/sizing.h"

/* Return 0, or -1 with err set.  Release the sizing either way. */
int size_pool(const struct size_request *request, struct sizing *out, struct error *err);
void sizing_release(struct sizing *sizing);

/* Cannot tell if the best size rests on an incomplete input, or if a type that meets the target lacks a
 * price. */
enum answer sizing_answer(const struct sizing *sizing);

#endif
