/* caveats.h - the notes on a change: what its replay cannot show, and what its author may not intend */
#ifndef ANALYSIS_FIT_CAVEATS_H
#define ANALYSIS_FIT_CAVEATS_H

#include "analysis/fit/items.h"

/* The items must have been judged. */
void note_caveats(struct notes *notes, const struct change_replay *replay, const fit_items *items);

#endif
