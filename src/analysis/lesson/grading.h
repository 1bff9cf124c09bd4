/* grading.h - computing a lesson's answer, and checking its goal and claims, from runs of the lesson */
#ifndef ANALYSIS_LESSON_GRADING_H
#define ANALYSIS_LESSON_GRADING_H

#include "analysis/lesson/rules.h"

enum mark_result { MARK_SOLVED, MARK_NOT_SOLVED, MARK_CANNOT_TELL, MARK_CANNOT_RUN, MARK_RESULTS };

struct mark {
    enum mark_result result;
    struct text reason; /* empty if the exercise is solved, or if only its goal is missed */
};

/* Mark a run of `attempt`.  It solves the exercise if it keeps the rules and meets the goal.  Return 0, or -1
 * with err set.  The caller releases the reason in both cases. */
int lesson_mark(const struct exercise_rules *rules, const struct lesson *attempt,
                const struct variation *variation, struct lesson_run *lesson_run, struct mark *out,
                struct error *err);

struct grades {
    struct text answer; /* the prediction's answer: a number to two decimals, a name or "never"; or empty */
    struct mark mark;   /* only if the lesson has an exercise */
    VEC(bool) claims;   /* whether each claim holds; empty if the claims were not checked */
};

/* Claims describe the unmodified lesson.  So each claim gets its own run, and no claim is checked if the
 * student varies the lesson.  Return 0, or -1 with err set.  Release the grades in both cases. */
int lesson_grade(const struct lesson *lesson, const struct variation *variation,
                 struct lesson_run *lesson_run, struct grades *out, struct error *err);
void grades_release(struct grades *grades);

/* Letter case and spaces do not matter, and a number of seconds may be written as a duration. */
bool answer_is_right(const struct grades *grades, const char *typed);

static inline bool variation_is_none(const struct variation *variation)
{
    return !variation->policy && !variation->overrides.len && variation->until == NEVER &&
           !variation->realistic;
}

#endif
