/* grading.h - a lesson's answer, goal and claims, worked out from runs of it */
#ifndef ANALYSIS_LESSON_GRADING_H
#define ANALYSIS_LESSON_GRADING_H

#include "analysis/lesson/lesson.h"

struct grades {
    struct text answer; /* to the prediction: a number to two decimals, a name, or "never"; empty if none */
    bool solved;        /* the exercise's goal holds */
    VEC(bool) claims;   /* whether each holds; empty if they were not tried */
};

/* Claims are about the lesson as its files have it, so each gets a run of its own, and none is tried for a
 * variation.  Return 0, or -1 with err set; release the marks either way. */
int lesson_grade(const struct lesson *lesson, const struct variation *variation, struct playing *playing,
                 struct grades *out, struct error *err);
void grades_release(struct grades *grades);

/* Letter case and spaces do not matter, and a number of seconds may be written as a duration. */
bool answer_is_right(const struct grades *grades, const char *typed);

static inline bool variation_is_none(const struct variation *variation)
{
    return !variation->policy && !variation->overrides.len && variation->until == NEVER &&
           !variation->realistic;
}

#endif
