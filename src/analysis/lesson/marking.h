/* marking.h - mark a folder of submissions against the teacher's copy of an exercise
 *
 * Each submission runs in a process of its own, with limits on time and memory, so nothing in it can stop
 * the marking or affect another mark. */
#ifndef ANALYSIS_LESSON_MARKING_H
#define ANALYSIS_LESSON_MARKING_H

#include "analysis/lesson/grading.h"

struct marked_submission {
    char *name;
    struct mark mark; /* it has a reason unless it is solved */
};

struct marks {
    VEC(struct marked_submission) rows; /* in natural order of name */
    size_t counts[MARK_RESULTS];
};

/* Each entry of `folder` is a submission, unless it is hidden or the folder is itself one submission.  Return
 * 0, or -1 with err set if the exercise or the folder is at fault.  Release `out` in both cases. */
int mark_submissions(const struct lesson *exercise, const char *folder, struct marks *out, struct error *err);
void marks_release(struct marks *marks);

#endif
