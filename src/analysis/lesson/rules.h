/* rules.h - what an attempt at an exercise must keep to, besides meeting the goal
 *
 * An attempt may change only what the lesson's mayChange lists, and may never overcommit a node.  Each check
 * describes the first breach that it finds in `breach`, which must be empty, as in "it changes the policy".
 */
#ifndef ANALYSIS_LESSON_RULES_H
#define ANALYSIS_LESSON_RULES_H

#include <jansson.h>

#include "analysis/lesson/lesson.h"

struct exercise_rules {
    const struct lesson *lesson;
    /* The rest is zero if the lesson has no mayChange. */
    struct lesson_run unchanged;
    json_t *manifests;
    uint64_t usage_digest;
};

/* The lesson must outlive the rules.  Return 0, or -1 with err set.  Close the rules in both cases. */
int rules_open(struct exercise_rules *rules, const struct lesson *lesson, struct permissions permissions,
               struct error *err);
void rules_close(struct exercise_rules *rules);

/* Check the scenario and the table of usage, which needs no run.  Return 0, or -1 with err set if they cannot
 * be read. */
int rules_check_files(const struct exercise_rules *rules, const struct lesson *attempt, struct text *breach,
                      struct error *err);

/* Check the run's length, policy and settings, and the load on its nodes. */
void rules_check_run(const struct exercise_rules *rules, const struct lesson *attempt,
                     const struct variation *variation, const struct lesson_run *lesson_run,
                     struct text *breach);

#endif
