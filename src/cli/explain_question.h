/* explain_question.h - what the operands and the time options of `explain` ask */
#ifndef CLI_EXPLAIN_QUESTION_H
#define CLI_EXPLAIN_QUESTION_H

#include "analysis/explain/time_span.h"
#include "base/text.h"
#include "cli/command.h"

struct explain_question {
    arguments files;
    bool is_results;     /* `files` is one results file */
    struct text subject; /* empty if there is none */
    struct typed_time from, to, at;
    struct time_zone zone;
    usec until; /* --until as the length of a replay; NEVER if it is absent or ends a span */
};

/* Return 0, or -1 with the invocation's error set.  Release the question either way. */
int explain_question_read(struct explain_question *question, struct invocation *call);
void explain_question_release(struct explain_question *question);

static inline bool explain_question_has_span(const struct explain_question *question)
{
    return question->from.form != TIME_ABSENT || question->to.form != TIME_ABSENT;
}

#endif
