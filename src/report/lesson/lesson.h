/* lesson.h - the parts of a lesson, for a terminal, as JSON, and as an interactive page */
#ifndef REPORT_LESSON_LESSON_H
#define REPORT_LESSON_LESSON_H

#include "analysis/lesson/grading.h"
#include "report/lesson/frame_text.h"
#include "report/lesson/node_diagram.h"

struct lesson_view {
    struct terminal terminal;
    const struct lesson *lesson;
    const struct variation *variation;
    const struct grades *grades;
    struct narration *narration;
};

/* The title, and the policy and conditions of the run. */
void print_lesson_heading(const struct lesson_view *view);

/* The story, the cluster, what arrives and the questions: nothing that gives the answer away. */
void print_lesson_opening(const struct lesson_view *view);

/* `node_diagram` must show the cluster after the previous step.  It is advanced by this one. */
void print_lesson_frame(const struct lesson_view *view, size_t index, struct node_diagram *node_diagram);

/* The nodes at the busiest moment, the timeline, and what was guessed. */
void print_lesson_outcome(const struct lesson_view *view);

/* The answer, and what the lesson shows. */
void print_lesson_conclusions(const struct lesson_view *view);

void print_lesson_json(const struct lesson_view *view);
void write_lesson_page(FILE *out, const struct lesson_view *view);

/* Text that the page and the terminal share. */
const char *lesson_title(const struct lesson *lesson);
void lesson_conditions(const struct lesson_view *view, struct text *out);
#define BROKEN_CLAIM "No longer true of this scenario"

#endif
