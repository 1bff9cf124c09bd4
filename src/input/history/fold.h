/* fold.h - writes into history, and history into demand
 *
 * The steps run in this order.  What they do not understand they count in the trace's notes; they fail only
 * through the decoder, on a stored object that is damaged. */
#ifndef INPUT_HISTORY_FOLD_H
#define INPUT_HISTORY_FOLD_H

#include "input/history/admission.h"
#include "input/objects/reader.h"

/* The writes in the order in which they are folded.  The trace's own stay as they were read, so that a trace
 * file can later be given more input; where one must be completed, the script points to a copy. */
typedef VEC(const struct write *) script;

/* A copy that lives as long as the trace. */
static inline struct write *write_copy(struct trace *trace, const struct write *write)
{
    return arena_copy(&trace->catalog.arena, write, sizeof *write);
}

/* Fix the origin and the end, sort the writes and drop duplicates, so that the order of the input is lost.
 * The caller releases the script.  Return 0, or -1 with err set if the span is too long. */
int fold_timeline(struct trace *trace, script *lines, struct error *err);

/* Complete the script from what other writes show. */
void fold_names(struct trace *trace, script *lines);        /* of pods created under generateName */
void fold_changes(struct reader *reader, script *lines);    /* patches, and how objects stood at the start */
void fold_selections(struct reader *reader, script *lines); /* deletions by selector */

void fold_objects(struct trace *trace, const script *lines, struct decoder *decoder);
void fold_pods(struct admission *admission, const script *lines);

void distil_demand(struct admission *admission, const struct places *places);

/* The last part of that: it needs every shape. */
void distil_claims(struct trace *trace);

#define GIVEN_TWICE_NOTE                                                                                     \
    "objects are given twice for one instant, and the later one counts; rename one, or give it podsim/at"

/* Count a note on the object of a write, in the trace's history. */
void fold_note(struct trace *trace, enum note_kind kind, const struct write *write, const char *text);

/* Equal for writes to one kind, namespace and name. */
uint64_t write_identity(const struct write *write);

#endif
