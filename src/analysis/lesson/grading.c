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

int lesson_grade(const struct lesson *lesson, const struct variation *variation,
                 struct lesson_run *lesson_run, struct grades *out, struct error *err)
{
    *out = (struct grades){ 0 };
    if (*lesson->answer && evaluate(lesson_run, lesson->answer, &out->answer, err))
        return error_place(err, "%s/lesson.yaml: answer", lesson->folder);
    if (*lesson->goal && test(lesson_run, lesson->goal, &out->solved, err))
        return error_place(err, "%s/lesson.yaml: goal", lesson->folder);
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
