/* answer.h - yes, no, or cannot tell
 *
 * podsim says yes only where it has shown that.  A no stands even if part of the question was left out. */
#ifndef ANALYSIS_COMMON_ANSWER_H
#define ANALYSIS_COMMON_ANSWER_H

#include <stdbool.h>

enum answer { ANSWER_YES, ANSWER_NO, ANSWER_CANNOT_TELL };

/* `holds` is what the simulation shows.  `in_doubt` means that something was left out of it. */
static inline enum answer answer_of(bool holds, bool in_doubt)
{
    return !holds ? ANSWER_NO : in_doubt ? ANSWER_CANNOT_TELL : ANSWER_YES;
}

/* The answer to whether two things both hold. */
static inline enum answer answer_to_both(enum answer a, enum answer b)
{
    return answer_of(a != ANSWER_NO && b != ANSWER_NO, a != ANSWER_YES || b != ANSWER_YES);
}

static inline const char *answer_name(enum answer answer)
{
    return answer == ANSWER_YES ? "yes" : answer == ANSWER_NO ? "no" : "cannot tell";
}

#define OMISSIONS_REASON "podsim left out part of the question, as the warnings say"

#endif
