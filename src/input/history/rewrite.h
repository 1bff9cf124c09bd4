/* rewrite.h - a folded trace told again, as the writes of a new one: only a window of it, or without its
 * names
 */
#ifndef INPUT_HISTORY_REWRITE_H
#define INPUT_HISTORY_REWRITE_H

#include "input/history/history_builder.h"

typedef VEC(struct write) write_list;

/* An inventory of the instant `from`, and then the script up to `until`; both count from the trace's origin.
 * Manifests' times come to count from `from`. */
write_list window_writes(struct reader *reader, const sorted_writes *sorted, usec from, usec until);

/* Replace every word of every name by a number, equal words by equal numbers. */
void anonymize_writes(struct decoder *decoder, write_list *writes);

#endif
