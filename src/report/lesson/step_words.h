/* step_words.h - a step in words: what happened, and why */
#ifndef REPORT_LESSON_STEP_WORDS_H
#define REPORT_LESSON_STEP_WORDS_H

#include <stdio.h>

#include "analysis/explain/past.h"
#include "analysis/lesson/lesson.h"
#include "analysis/lesson/steps.h"

/* A run, ready to be told.  It must not move once it is open. */
struct telling {
    struct playing *playing;
    struct steps steps;
    struct past past;
};

/* Failure is the playing's database's; close the telling either way. */
void telling_open(struct telling *telling, struct playing *playing, struct grants grants);
void telling_close(struct telling *telling);

/* Seconds, to STEP_RESOLUTION and with no idle zeros: "70 s", "0.5 s". */
struct brief step_time_text(usec time);

/* One sentence, without its time or a full stop. */
void step_headline(const struct steps *steps, moment told, struct text *out);

/* Labelled lines, and each node's scores or refusal; nothing for a step that is no decision. */
void print_step_reasons(FILE *out, struct telling *telling, moment told);

/* What became of a pod: "node-1 after 40 s". */
void pod_course(const struct steps *steps, uint32_t pod, struct text *out);

#endif
