/* omissions.h - the parts of the question that a run left out: see note_is_omission */
#ifndef RUN_OMISSIONS_H
#define RUN_OMISSIONS_H

#include "run/run.h"

/* Those of the trace and of the run itself.  The caller releases the notes. */
struct notes run_omissions(const struct run *run);

/* Add an omission to a run that ended before one of its what-ifs. */
void run_note_missed_what_if(struct run *run);

#endif
