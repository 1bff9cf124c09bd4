/* rewrite.h - makes the writes of a new trace from an existing one, for --from, --until and --anonymize */
#ifndef INPUT_HISTORY_REWRITE_H
#define INPUT_HISTORY_REWRITE_H

#include "input/history/history_builder.h"
#include "model/earlier_work.h"

typedef VEC(struct write) write_list;

/* Return a snapshot of the cluster at `from`, followed by the writes up to `until`.  Both times count from
 * the trace's origin.  In the result, manifests' times count from `from`.  The trace's history must be built
 * already, and the caller releases the list. */
write_list window_writes(struct reader *reader, const sorted_writes *sorted, usec from, usec until,
                         const struct earlier_state *earlier);

/* Whether the write is a manifest's job, or a pod with a run time.  If one comes before `from`, window_writes
 * needs `earlier` to know how much of it is left. */
bool is_finite_work(const struct write *write);

/* Add what is left of such work to `writes`.  `moved` is its write, already moved to time 0. */
void add_remaining_work(struct reader *reader, struct write moved, const struct earlier_work *work,
                        bool recorded, write_list *writes);

/* Replace each word of each name with a numbered placeholder.  Equal words get the same placeholder. */
void anonymize_writes(struct decoder *decoder, write_list *writes, struct trace_usage *usage,
                      reported_events *events);

#endif
