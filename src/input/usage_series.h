/* usage_series.h - puts the rows of usage on the trace's clock, as a series for each workload */
#ifndef INPUT_USAGE_SERIES_H
#define INPUT_USAGE_SERIES_H

#include "model/trace.h"

/* Call this once the trace has its origin and its end.  A trace without a log then lasts to the last row. */
void usage_build_series(struct trace *trace);

/* Replace the rows with those of a trace that starts at `from` and ends at `until`.  The series must have
 * been built. */
void usage_select_window(struct trace *trace, usec from, usec until);

void usage_copy_rows(const struct trace *from, struct trace *to);

#endif
