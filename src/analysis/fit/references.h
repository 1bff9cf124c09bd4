/* references.h - the notes on what a change's pods name, and the cluster does not show
 *
 * An input without any object of a kind says nothing of that kind, so it gets no note. */
#ifndef ANALYSIS_FIT_REFERENCES_H
#define ANALYSIS_FIT_REFERENCES_H

#include "analysis/fit/items.h"

/* The items must have been judged. */
void note_missing_references(struct notes *notes, const struct change_replay *replay, const fit_items *items);

#endif
