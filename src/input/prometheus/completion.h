/* completion.h - completes objects from metrics with what the rest of the input shows, and counts what they
 * still lack
 *
 * This works on writes, so it also serves a trace file that was imported from metrics alone.  Doing it again
 * changes nothing. */
#ifndef INPUT_PROMETHEUS_COMPLETION_H
#define INPUT_PROMETHEUS_COMPLETION_H

#include "input/objects/reader.h"
#include "model/metrics_mark.h"

/* Change the trace's writes, before they are sorted.  No object is then shown by both metrics and other
 * input. */
void complete_metrics(struct reader *reader);

/* Add to the history's notes. */
void note_what_metrics_lack(struct trace *trace);

sym annotations_with_mark(struct decoder *decoder, sym annotations, enum metrics_mark mark);

#endif
