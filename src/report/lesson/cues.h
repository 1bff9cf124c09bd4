/* cues.h - what a scenario asks for and when, which gives away nothing that the policy does */
#ifndef REPORT_LESSON_CUES_H
#define REPORT_LESSON_CUES_H

#include "analysis/lesson/steps.h"
#include "base/text.h"

struct cue {
    usec time;
    size_t order;
    struct text text;
};

typedef VEC(struct cue) cue_list;

/* In order of time.  The nodes that are there from the start have none. */
cue_list cues_of(const struct steps *steps);
void cues_release(cue_list *cues);

#endif
