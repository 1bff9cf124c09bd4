/* history_builder.h - the steps that build a trace's history from its writes
 *
 * Call the steps in the order in which they are declared.  A step counts what it cannot interpret in the
 * trace's notes.  After the sort, a step fails only if a stored object is damaged, and it reports that
 * through the decoder. */
#ifndef INPUT_HISTORY_HISTORY_BUILDER_H
#define INPUT_HISTORY_HISTORY_BUILDER_H

#include "input/history/admission.h"
#include "input/objects/reader.h"

/* The writes in the order in which they are applied.  The trace's own writes stay as they were read, so that
 * a trace file can be combined with more input later.  When a step completes a write, this list points to a
 * modified copy. */
typedef VEC(const struct write *) sorted_writes;

/* A copy that lives as long as the trace. */
static inline struct write *write_copy(struct trace *trace, const struct write *write)
{
    return arena_copy(&trace->catalog.arena, write, sizeof *write);
}

/* Set the trace's origin and end, sort its writes and drop duplicates, so that the order of the input does
 * not matter.  load.h explains `looks_back`.  The caller releases `sorted`.  Return 0, or -1 with err set if
 * the input spans too long a time. */
int history_sort_writes(struct trace *trace, bool looks_back, sorted_writes *sorted, struct error *err);

/* Give the role of a scheduler to the clients that bind pods, whatever their names. */
void history_mark_schedulers(struct trace *trace, sorted_writes *sorted);

/* Find the names of pods that were created with generateName and logged without a response. */
void history_name_pods(struct trace *trace, sorted_writes *sorted);

/* Turn patches into whole objects, and work out each object's state at the start of the log. */
void history_apply_changes(struct reader *reader, sorted_writes *sorted);

/* Replace each deletion by selector with a deletion of each object that matches. */
void history_expand_selector_deletions(struct reader *reader, sorted_writes *sorted);

/* Once the history has its pods: move the allocations of ResourceClaims to them. */
void history_add_devices(struct trace *trace, struct decoder *decoder);

/* Fill in the history: first the versions of all objects except pods, and then the pods. */
void history_add_objects(struct trace *trace, const sorted_writes *sorted, struct decoder *decoder);
void history_add_pods(struct admission *admission, const sorted_writes *sorted);

#define GIVEN_TWICE_NOTE                                                                                     \
    "objects are given twice for one instant, and podsim uses the later one; rename one, or give it a "      \
    "different podsim/at"

/* Count a note in the trace's history_notes, with the write's object as the example. */
void history_note(struct trace *trace, enum note_id kind, const struct write *write, const char *text);

/* A hash of the write's kind, namespace and name. */
uint64_t write_identity(const struct write *write);

#endif
