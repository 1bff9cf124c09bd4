#include "cli/explain_question.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/explain/explained.h"

static bool exists(const char *operand)
{
    return same(operand, "-") || access(operand, F_OK) == 0;
}

static const char *extension_of(const char *path)
{
    return strrchr(path, '.') ? strrchr(path, '.') + 1 : "";
}

/* A file that is absent or empty goes by its name, so that the message about it suits a results file. */
static bool is_results_file(const char *path)
{
    static const char signature[] = "SQLite format 3";
    char start[sizeof signature] = "";
    struct stat status;
    bool is_absent = stat(path, &status);
    if (!is_absent && !S_ISREG(status.st_mode))
        return false;
    FILE *file = is_absent ? NULL : fopen(path, "rb");
    size_t size = file ? fread(start, 1, sizeof start, file) : 0;
    if (file)
        fclose(file);
    if (size == sizeof start && memcmp(start, signature, size) == 0)
        return true;
    return !*start && is_one_of(extension_of(path), "db sqlite sqlite3");
}

/* A misspelt file should be reported as missing, and not be looked for among the pods. */
static bool is_file(const char *operand)
{
    return exists(operand) || *operand == '/' || *operand == '.' ||
           is_one_of(extension_of(operand), "yaml yml json jsonl log gz tgz tar zip txt csv swf h5 db");
}

static int read_operands(struct explain_question *question, const arguments *operands, struct error *err)
{
    arguments words = { 0 };
    question->is_results = is_results_file(operands->at[0]);
    EACH (operand, *operands) {
        bool names_file = question->is_results ? operand == operands->at : is_file(*operand);
        vec_push(*(names_file ? &question->files : &words), *operand);
    }
    if (!question->files.len && words.len) {
        vec_push(question->files, words.at[0]);
        vec_remove(words, 0);
    }
    int status = 0;
    if (words.len == 2 && is_explained_kind(words.at[0]))
        text_format(&question->subject, "%s/%s", words.at[0], words.at[1]);
    else if (words.len == 1)
        text_format(&question->subject, "%s", words.at[0]);
    else if (words.len && question->is_results)
        status = error_set(err, "explain takes one results file and one subject; leave out \"%s\" or \"%s\"",
                           words.at[0], words.at[1]);
    else if (words.len)
        status = error_set(
            err, "neither \"%s\" nor \"%s\" is a file, and explain takes one subject; check the paths",
            words.at[0], words.at[1]);
    vec_release(words);
    question->is_results |= question->files.len == 1 && is_results_file(question->files.at[0]);
    return status;
}

static int read_time(const char *flag, const char *text, struct typed_time *out, struct error *err)
{
    if (!text || typed_time_parse(text, out))
        return 0;
    return error_set(
        err,
        "--%s: \"%.60s\" is not a time; write 02:00, \"2026-01-31 02:00\", 2026-01-31T02:00:00+01:00, "
        "or a time since the start such as 90s, and give a zone's name with --timezone",
        flag, text);
}

static bool split_at(const char *text, const char *mark, struct explain_question *question)
{
    const char *at = strstr(text, mark);
    char first[64];
    if (!at)
        return false;
    snprintf(first, sizeof first, "%.*s", (int)(at - text), text);
    return typed_time_parse(first, &question->from) && typed_time_parse(at + strlen(mark), &question->to);
}

/* The end of `--between A B` or `--between A and B` is among the operands, and is taken out of them. */
static int read_between(struct explain_question *question, const char *text, arguments *operands,
                        struct error *err)
{
    if (split_at(text, "..", question) || split_at(text, ",", question) ||
        split_at(text, " and ", question) || split_at(text, " to ", question))
        return 0;
    for (size_t i = operands->len; i-- > 0 && operands->len > 1;) {
        if (exists(operands->at[i]) || !typed_time_parse(operands->at[i], &question->to))
            continue;
        vec_remove(*operands, i);
        if (i > 0 && operands->len > 1 && is_one_of(operands->at[i - 1], "and to"))
            vec_remove(*operands, i - 1);
        return read_time("between", text, &question->from, err);
    }
    if (strchr(text, '-') == strrchr(text, '-') && split_at(text, "-", question)) /* not a date */
        return 0;
    return error_set(
        err, "--between is \"%.60s\"; give two times, as in --between 02:00 04:00 or --between 90s..5m",
        text);
}

/* As in other commands, a duration after --until is a length.  With no start, it is the length of the replay.
 */
static int read_until(struct explain_question *question, const char *text, struct error *err)
{
    if (read_time("until", text, &question->to, err))
        return -1;
    if (question->to.form == TIME_AFTER_START)
        question->to.form = TIME_LENGTH;
    if (question->to.form == TIME_LENGTH && question->from.form == TIME_ABSENT && !question->is_results) {
        question->until = MAX(0, question->to.value);
        question->to = (struct typed_time){ 0 };
    }
    return 0;
}

static int check_flags(struct invocation *call)
{
    static const char *const clashes[][2] = {
        { "to", "until" }, { "between", "from" }, { "between", "to" }, { "between", "until" }
    };
    for (size_t i = 0; i < ARRAY_LEN(clashes); i++)
        if (flag_given(call, clashes[i][0]) && flag_given(call, clashes[i][1]))
            return error_set(&call->err, "--%s and --%s both bound the span; keep one", clashes[i][0],
                             clashes[i][1]);
    if (flag_given(call, "json") && (flag_given(call, "at") || flag_given(call, "all-nodes")))
        return error_set(&call->err, "--json does not list nodes; leave out --at and --all-nodes");
    return 0;
}

int explain_question_read(struct explain_question *question, struct invocation *call)
{
    struct error *err = &call->err;
    const char *zone = flag_text(call, "timezone", flag_text(call, "tz", "UTC"));
    *question = (struct explain_question){ .until = NEVER };
    if (check_flags(call))
        return -1;
    if (time_zone_choose(zone, &question->zone, err))
        return error_place(err, "--timezone");
    if (flag_given(call, "between") &&
        read_between(question, flag_text(call, "between", ""), &call->operands, err))
        return -1;
    if (read_operands(question, &call->operands, err) ||
        read_time("from", flag_text(call, "from", NULL), &question->from, err) ||
        read_time("to", flag_text(call, "to", NULL), &question->to, err) ||
        read_time("at", flag_text(call, "at", NULL), &question->at, err))
        return -1;
    return flag_given(call, "until") ? read_until(question, flag_text(call, "until", ""), err) : 0;
}

void explain_question_release(struct explain_question *question)
{
    vec_release(question->files);
    text_release(&question->subject);
}
