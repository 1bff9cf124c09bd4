/* history_builder.h - writes into history, and history into demand
 *
 * The steps run in this order.  What they do not understand they count in the trace's notes; they fail only
 * through the decoder, on a stored object that is damaged. */
#ifndef INPUT_HISTORY_HISTORY_BUILDER_H
#define INPUT_HISTORY_HISTORY_BUILDER_H

#include "input/history/admission.h"
#include "input/objects/reader.h"

/* The writes in the order in which they are folded.  The trace's own stay as they were read, so that a trace
 * file can later be given more input; where one must be completed, the script points to a copy. */
typedef VEC(const struct write *) sorted_writes;

/* A copy that lives as long as the trace. */
static inline struct write *write_copy(struct trace *trace, const struct write *write)
{
    return arena_copy(&trace->catalog.arena, write, sizeof *write);
}

/* Fix the origin and the end, sort the writes and drop duplicates, so that the order of the input is lost.
 * The caller releases the script.  Return 0, or -1 with err set if the span is too long. */
int history_sort_writes(struct trace *trace, sorted_writes *sorted, struct error *err);

/* Complete the script from what other writes show. */
void history_name_pods(struct trace *trace, sorted_writes *sorted); /* of pods created under generateName */
void history_apply_changes(struct reader *reader,
                           sorted_writes *sorted); /* patches, and how objects stood at the start */
void history_expand_selector_deletions(struct reader *reader,
                                       sorted_writes *sorted); /* deletions by selector */

void history_add_objects(struct trace *trace, const sorted_writes *sorted, struct decoder *decoder);
void history_add_pods(struct admission *admission, const sorted_writes *sorted);

#define GIVEN_TWICE_NOTE                                                                                     \
    "objects are given twice for one instant, and the later one counts; rename one, or give it podsim/at"

/* Count a note on the object of a write, in the trace's history. */
void history_note(struct trace *trace, enum note_id kind, const struct write *write, const char *text);

/* Equal for writes to one kind, namespace and name. */
uint64_t write_identity(const struct write *write);

#endif
