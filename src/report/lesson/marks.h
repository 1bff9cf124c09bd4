/* marks.h - whether an exercise is solved: for one student, and as a table for a class */
#ifndef REPORT_LESSON_MARKS_H
#define REPORT_LESSON_MARKS_H

#include <stdio.h>

#include "analysis/lesson/marking.h"

/* What the exercise lets a student change, in words; nothing if the lesson does not say. */
void allowed_changes_text(const struct lesson *lesson, struct text *out);
void print_allowed_changes(FILE *out, const struct lesson *lesson);

void print_own_mark(FILE *out, const struct lesson *lesson, const struct mark *mark);

void print_marks(FILE *out, const struct lesson *exercise, const struct marks *marks);
void print_marks_csv(FILE *out, const struct marks *marks);
void print_marks_json(FILE *out, const struct marks *marks);

#endif
