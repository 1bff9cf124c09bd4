#include "cli/command.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/suggest.h"
#include "base/text.h"
#include "cli/progress_bar.h"
#include "results/db/database.h"

enum { FIRST_FLAG = 256 };

static size_t flag_count(const struct command *command)
{
    size_t count = 0;
    while (command->flags[count].name)
        count++;
    return count;
}

const arguments *flag_values(const struct invocation *call, const char *name)
{
    size_t index = 0;
    while (call->command->flags[index].name && !same(call->command->flags[index].name, name))
        index++;
    return &call->given[index]; /* one past the last is always empty */
}

const char *flag_text(const struct invocation *call, const char *name, const char *fallback)
{
    const arguments *values = flag_values(call, name);
    return values->len ? vec_last(*values) : fallback;
}

int flag_integer(struct invocation *call, const char *name, int64_t least, int64_t most, int64_t *out)
{
    const char *text = flag_text(call, name, NULL);
    if (text && (!parse_integer(text, out) || *out < least || *out > most))
        return error_set(&call->err, "--%s is \"%s\"; write a whole number from %lld to %lld", name, text,
                         (long long)least, (long long)most);
    return 0;
}

int flag_duration(struct invocation *call, const char *name, usec *out)
{
    const char *text = flag_text(call, name, NULL);
    return text && duration_parse(text, out, &call->err) ? error_place(&call->err, "--%s", name) : 0;
}

void report_gate(const char *rule, const struct gate_result *result, const char *value)
{
    if (result->answer == ANSWER_YES)
        return;
    fflush(stdout);
    fprintf(stderr, "podsim: %s %s: %s%s%s\n",
            result->answer == ANSWER_NO ? "failed, as" : "cannot tell whether", rule,
            result->has_value ? value : "", result->has_value && *result->reason ? ", and " : "",
            result->reason);
}

int check_rules(struct invocation *call, const struct metrics *metrics)
{
    enum answer answer = ANSWER_YES;
    const arguments *rules = flag_values(call, "fail-if");
    EACH (text, *rules) {
        struct rule rule;
        struct gate_result result = { .answer = ANSWER_YES };
        char value[64];
        if (rule_parse(*text, &rule, &call->err) ||
            (metrics && gate_judge_run(&rule, metrics, &result, &call->err)))
            return error_place(&call->err, "--fail-if");
        if (metrics && metrics_find(metrics, "snapshot") && !flag_given(call, "until"))
            gate_doubt_totals(&rule, &result);
        snprintf(value, sizeof value, "the value is %.10g", result.value.value);
        report_gate(*text, &result, value);
        answer = answer_to_both(answer, result.answer);
    }
    return exit_status_of(answer);
}

int check_output(struct invocation *call, const char *path)
{
    struct stat output;
    struct stat input;
    if (path && !*path)
        return error_set(&call->err, "the name of the output file is empty; give a file name");
    EACH (operand, call->operands)
        if (path && !stat(path, &output) && !stat(*operand, &input) && output.st_dev == input.st_dev &&
            output.st_ino == input.st_ino)
            return error_set(
                &call->err,
                "%s: this file is also an input, so podsim will not overwrite it; choose another name", path);
    return 0;
}

int check_results_file(struct invocation *call, const char *path)
{
    struct database database;
    if (!path || check_output(call, path))
        return path ? -1 : 0;
    if (access(path, F_OK))
        return 0;
    database_open(&database, path, ACCESS_WRITE, &call->err);
    return database_close(&database);
}

static void print_help(const struct command *command)
{
    printf("Usage: podsim %s %s%s[OPTION]...\n\n%s.\n\n", command->name, command->operands,
           *command->operands ? " " : "", command->purpose);
    for (const struct flag *flag = command->flags; flag->name; flag++) {
        char left[64];
        snprintf(left, sizeof left, "%c%c%c --%s %s", flag->letter ? '-' : ' ',
                 flag->letter ? flag->letter : ' ', flag->letter ? ',' : ' ', flag->name,
                 flag->value ? flag->value : "");
        printf("  %-30s %s\n", left, flag->help);
    }
    printf("\nExamples:\n%s\nThe manual is podsim-%s(1).\n", command->examples, command->name);
}

/* `word` is the argument that getopt_long stopped at, and `code` what it returned. */
static int bad_flag(struct invocation *call, const char *word, int code)
{
    const char *command = call->command->name;
    if (code == ':')
        return error_set(&call->err, "%s needs a value; see `podsim %s --help`", word, command);
    struct suggestion nearest = { 0 };
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    const char *typed = name + strspn(name, "-");
    for (const struct flag *flag = call->command->flags; flag->name; flag++) {
        if (starts_with(name, "--") && same(typed, flag->name))
            return error_set(&call->err, "%s takes no value; leave out the \"=\" and what follows it", name);
        suggestion_consider(&nearest, typed, flag->name);
    }
    suggestion_consider(&nearest, typed, "help");
    if (nearest.word && strlen(typed) > 1)
        return error_set(&call->err, "%s has no option %s; did you mean --%s?", command, name, nearest.word);
    return error_set(&call->err, "%s has no option %s; `podsim %s --help` lists them", command, name,
                     command);
}

/* Return 0, 1 if help was asked for, or -1 with the error set. */
static int parse(struct invocation *call, int argc, char **argv)
{
    const struct flag *flags = call->command->flags;
    size_t count = flag_count(call->command);
    struct option *options = NEW(struct option, count + 2);
    struct text letters = { 0 };
    text_format(&letters, "-:h");
    options[count] = (struct option){ "help", no_argument, NULL, 'h' };
    for (size_t i = 0; i < count; i++) {
        options[i] = (struct option){ flags[i].name, flags[i].value ? required_argument : no_argument, NULL,
                                      flags[i].letter ? flags[i].letter : FIRST_FLAG + (int)i };
        if (flags[i].letter)
            text_format(&letters, "%c%s", flags[i].letter, flags[i].value ? ":" : "");
    }
    int status = 0;
    for (int code, word = optind;
         status == 0 && (code = getopt_long(argc, argv, text_string(&letters), options, NULL)) != -1;
         word = optind) {
        size_t index = 0;
        while (index < count && options[index].val != code)
            index++;
        if (code == 1)
            vec_push(call->operands, optarg);
        else if (index < count)
            vec_push(call->given[index], flags[index].value ? optarg : flags[index].name);
        else
            status = code == 'h' ? 1 : bad_flag(call, argv[word], code);
    }
    for (int rest = optind; rest < argc; rest++)
        vec_push(call->operands, argv[rest]);
    free(options);
    text_release(&letters);
    return status;
}

static int run(struct invocation *call, int argc, char **argv)
{
    const struct command *command = call->command;
    int status = parse(call, argc, argv);
    if (status > 0)
        print_help(command);
    if (status)
        return MIN(status, EXIT_DONE);
    if (call->operands.len < command->fewest_operands || call->operands.len > command->most_operands)
        return error_set(&call->err, "%s takes %s; see `podsim %s --help`", command->name,
                         *command->operands ? command->operands : "only options", command->name);
    status = command->run(call);
    if (status >= 0 && (fflush(stdout) || ferror(stdout)))
        return error_set(&call->err, "standard output cannot be written: %s", strerror(errno));
    return status;
}

int command_main(const struct command *command, int argc, char **argv)
{
    struct progress_bar bar;
    size_t count = flag_count(command);
    struct invocation call = { .command = command,
                               .given = NEW(arguments, count + 1),
                               .progress = progress_bar_start(&bar) };
    int status = run(&call, argc, argv);
    progress_bar_clear(&call.progress);
    if (status < 0)
        fprintf(stderr, "podsim: %s\n", call.err.message);
    for (size_t i = 0; i < count; i++)
        vec_release(call.given[i]);
    free(call.given);
    vec_release(call.operands);
    return status < 0 ? EXIT_BAD_INPUT : status;
}
