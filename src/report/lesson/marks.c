#include "report/lesson/marks.h"

#include "report/render/escape.h"
#include "report/render/format.h"
#include "report/text/inspection.h"

enum { WIDEST_NAME = 40, RESULT_WIDTH = 13 };

static const char *const result_names[MARK_RESULTS] = { "solved", "not solved", "cannot tell", "cannot run" };

void allowed_changes_text(const struct lesson *lesson, struct text *out)
{
    const struct allowed_changes *allowed = &lesson->may_change;
    if (allowed->policy)
        text_format(out, "the policy");
    EACH (key, allowed->settings)
        text_format(out, "%sthe setting%s %s", out->len ? "; " : "", strchr(*key, '*') ? "s" : "", *key);
    EACH (rule, allowed->objects) {
        int size = (int)strcspn(*rule, " ");
        const char *field = *rule + size + strspn(*rule + size, " ");
        text_format(out, "%s%s%s%s%.*s", out->len ? "; " : "", field, *field ? " of " : "",
                    memchr(*rule, '/', (size_t)size) ? "" : "any ", size, *rule);
    }
    if (allowed->stated && !out->len)
        text_format(out, "nothing");
}

void print_allowed_changes(FILE *out, const struct lesson *lesson)
{
    struct text allowed = { 0 };
    allowed_changes_text(lesson, &allowed);
    print_labelled(out, "May change", "%s", text_string(&allowed));
    text_release(&allowed);
}

void print_own_mark(FILE *out, const struct lesson *lesson, const struct mark *mark)
{
    static const char *const labels[MARK_RESULTS] = { "Solved", "Not yet", "Cannot tell", "Not yet" };
    print_prose(out, labels[mark->result], lesson->exercise);
    print_labelled(out, "Because", "%s", text_string(&mark->reason));
    if (mark->result == MARK_NOT_SOLVED)
        print_allowed_changes(out, lesson);
    if (mark->result == MARK_NOT_SOLVED && mark->reason.len && *lesson->original)
        print_labelled(out, "Original",
                       "the lesson %s; to write your own, delete `original` from lesson.yaml",
                       lesson->original);
}

static void print_row(FILE *out, const char *name, int width, const char *result, const char *reason)
{
    print_cell(out, name, width);
    fputs("  ", out);
    print_cell(out, result, *reason ? RESULT_WIDTH : 0);
    print_cell(out, reason, 0);
    fputc('\n', out);
}

void print_marks(FILE *out, const struct lesson *exercise, const struct marks *marks)
{
    struct text totals = { 0 };
    size_t width = strlen("Submission");
    print_labelled(out, "Lesson", "%s%s%s", exercise->title, exercise->number ? "" : ", from ",
                   exercise->number ? "" : exercise->folder);
    print_prose(out, "Exercise", exercise->exercise);
    print_allowed_changes(out, exercise);
    if (!exercise->may_change.stated)
        print_labelled(out, "May change",
                       "anything; to fix the rest, list what may in lesson.yaml's mayChange");
    EACH (row, marks->rows)
        width = MAX(width, MIN(strlen(row->name), (size_t)WIDEST_NAME));
    fputc('\n', out);
    print_row(out, "Submission", (int)width, "Result", "Reason");
    EACH (row, marks->rows)
        print_row(out, row->name, (int)width, result_names[row->mark.result], text_string(&row->mark.reason));
    for (enum mark_result result = 0; result < MARK_RESULTS; result++)
        if (marks->counts[result] || result == MARK_SOLVED)
            text_format(&totals, "%s%zu %s", result ? ", " : "", marks->counts[result], result_names[result]);
    fputc('\n', out);
    print_labelled(out, "Marked", "%s: %s", counted_text((double)marks->rows.len, "submission").text,
                   text_string(&totals));
    text_release(&totals);
}

void print_marks_csv(FILE *out, const struct marks *marks)
{
    fputs("submission,solved,result,reason\n", out);
    EACH (row, marks->rows) {
        put_csv(out, row->name);
        fprintf(out, ",%d,%s,", row->mark.result == MARK_SOLVED, result_names[row->mark.result]);
        put_csv(out, text_string(&row->mark.reason));
        fputc('\n', out);
    }
}

void print_marks_json(FILE *out, const struct marks *marks)
{
    json_t *rows = json_array();
    EACH (row, marks->rows)
        json_array_append_new(rows, json_pack("{so sb ss so}", "submission", json_text(row->name), "solved",
                                              row->mark.result == MARK_SOLVED, "result",
                                              result_names[row->mark.result], "reason",
                                              json_text(text_string(&row->mark.reason))));
    print_json(out, json_pack("{so}", "submissions", rows), true);
}
