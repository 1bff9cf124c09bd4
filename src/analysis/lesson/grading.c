#include "analysis/lesson/grading.h"

#include <ctype.h>
#include <math.h>

/* The lesson's SQL is wrapped in brackets as one expression, so it can read the run but do nothing else. */
static int evaluate(struct lesson_run *lesson_run, const char *expression, struct text *value,
                    struct error *err)
{
    sqlite3 *handle = lesson_run->database.handle;
    sqlite3_stmt *query = NULL;
    char *sql = sqlite3_mprintf("SELECT coalesce(iif(typeof(it) = 'real', rtrim(rtrim(printf('%%.2f', it), "
                                "'0'), '.'), it), 'never') FROM (SELECT (%s) AS it)",
                                expression);
    int status = 0;
    if (sqlite3_prepare_v2(handle, sql, -1, &query, NULL) == SQLITE_OK && sqlite3_step(query) == SQLITE_ROW)
        text_format(value, "%s", column_text(query, 0));
    else
        status = error_set(err, "%s; write one SQL expression over the tables of podsim-results(5)",
                           sqlite3_errmsg(handle));
    sqlite3_finalize(query);
    sqlite3_free(sql);
    return status;
}

static int test(struct lesson_run *lesson_run, const char *condition, bool *holds, struct error *err)
{
    struct text value = { 0 };
    double number = 0;
    int status = evaluate(lesson_run, condition, &value, err);
    *holds = parse_real(text_string(&value), &number) && number != 0;
    text_release(&value);
    return status;
}

static int test_claim(const struct lesson *lesson, const struct claim *claim, struct permissions permissions,
                      bool *holds, struct error *err)
{
    struct lesson_run lesson_run;
    struct variation variation = { *claim->policy ? claim->policy : NULL, .permissions = permissions,
                                   .until = NEVER };
    int status =
        lesson_execute(lesson, &variation, &lesson_run, err) || test(&lesson_run, claim->holds, holds, err);
    lesson_run_release(&lesson_run);
    return status ? -1 : 0;
}

static const struct note *first_omission(const struct lesson_run *lesson_run)
{
    const struct trace *trace = lesson_run->trace;
    const struct notes *lists[] = { &trace->reading_notes, &trace->history_notes, &trace->demand_notes,
                                    &lesson_run->policy->notes, &lesson_run->run->notes };
    for (size_t i = 0; i < ARRAY_LEN(lists); i++)
        EACH (note, *lists[i])
            if (note_is_omission(note->id))
                return note;
    return NULL;
}

int lesson_mark(const struct exercise_rules *rules, const struct lesson *attempt,
                const struct variation *variation, struct lesson_run *lesson_run, struct mark *out,
                struct error *err)
{
    bool meets_goal = false;
    *out = (struct mark){ .result = MARK_NOT_SOLVED };
    if (test(lesson_run, rules->lesson->goal, &meets_goal, err))
        return error_place(err, "%s/lesson.yaml: goal", rules->lesson->folder);
    if (rules_check_files(rules, attempt, &out->reason, err))
        return -1;
    if (!out->reason.len)
        rules_check_run(rules, attempt, variation, lesson_run, &out->reason);
    if (out->reason.len || !meets_goal)
        return 0;
    const struct note *omission = first_omission(lesson_run);
    out->result = omission ? MARK_CANNOT_TELL : MARK_SOLVED;
    if (omission)
        text_format(&out->reason, "%s × %s", count_text((double)omission->count).text, omission->text);
    return 0;
}

/* A student's copy is held to the exercise of its original. */
static int mark_own_work(const struct lesson *lesson, const struct variation *variation,
                         struct lesson_run *lesson_run, struct mark *out, struct error *err)
{
    struct lesson original = { 0 };
    struct exercise_rules rules = { 0 };
    int status = (*lesson->original && lesson_load_original(&original, lesson, err)) ||
                 rules_open(&rules, *lesson->original ? &original : lesson, variation->permissions, err) ||
                 lesson_mark(&rules, lesson, variation, lesson_run, out, err);
    if (status == 0 && !same(rules.lesson->goal, lesson->goal)) {
        out->result = MARK_NOT_SOLVED;
        text_reset(&out->reason);
        text_format(&out->reason, "it changes the exercise's goal");
    }
    rules_close(&rules);
    lesson_release(&original);
    return status ? -1 : 0;
}

int lesson_grade(const struct lesson *lesson, const struct variation *variation,
                 struct lesson_run *lesson_run, struct grades *out, struct error *err)
{
    *out = (struct grades){ 0 };
    if (*lesson->answer && evaluate(lesson_run, lesson->answer, &out->answer, err))
        return error_place(err, "%s/lesson.yaml: answer", lesson->folder);
    if (*lesson->goal && mark_own_work(lesson, variation, lesson_run, &out->mark, err))
        return -1;
    for (size_t i = 0; variation_is_none(variation) && i < lesson->claims.len; i++) {
        vec_push(out->claims, false);
        if (test_claim(lesson, &lesson->claims.at[i], variation->permissions, &out->claims.at[i], err))
            return error_place(err, "%s/lesson.yaml: claim %zu", lesson->folder, i + 1);
    }
    return 0;
}

void grades_release(struct grades *grades)
{
    text_release(&grades->answer);
    text_release(&grades->mark.reason);
    vec_release(grades->claims);
}

static void squeeze(const char *text, struct text *out)
{
    for (; *text; text++)
        if (!isspace((unsigned char)*text))
            text_format(out, "%c", tolower((unsigned char)*text));
}

static bool parse_amount(const char *text, double *amount)
{
    struct error ignored;
    usec duration = 0;
    if (parse_real(text, amount))
        return true;
    bool parsed = duration_parse(text, &duration, &ignored) == 0;
    *amount = seconds(duration);
    return parsed;
}

bool answer_is_right(const struct grades *grades, const char *typed)
{
    struct text right = { 0 };
    struct text given = { 0 };
    double numbers[2];
    squeeze(text_string(&grades->answer), &right);
    squeeze(typed, &given);
    bool is_right =
        parse_real(text_string(&right), &numbers[0]) && parse_amount(text_string(&given), &numbers[1])
            ? fabs(numbers[0] - numbers[1]) < 0.005
            : same(text_string(&right), text_string(&given));
    text_release(&right);
    text_release(&given);
    return is_right;
}
