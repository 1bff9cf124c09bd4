/* command.h - what every command is made of: its options, its help, and how it ends */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "analysis/common/gate.h"
#include "base/duration.h"
#include "base/progress.h"
#include "base/vec.h"
#include "results/metrics/metrics.h"

enum { EXIT_DONE, EXIT_CONDITION, EXIT_BAD_INPUT, EXIT_CANNOT_TELL };

static inline int exit_status_of(enum answer answer)
{
    return answer == ANSWER_YES ? EXIT_DONE : answer == ANSWER_NO ? EXIT_CONDITION : EXIT_CANNOT_TELL;
}

struct flag {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* its name in the help; NULL for a switch */
    const char *help;
};

typedef VEC(const char *) arguments;

struct invocation {
    const struct command *command;
    arguments operands;
    arguments *given; /* by flag: each value, or the flag's name for a switch */
    struct progress progress;
    struct error err;
};

struct command {
    const char *name, *operands, *purpose;
    size_t fewest_operands, most_operands;
    const struct flag *flags; /* a NULL name ends them */
    const char *examples;
    int (*run)(struct invocation *call); /* an exit status, or -1 with `err` set */
};

extern const struct command replay_command, compare_command, sweep_command, merge_command, fit_command,
    size_command, survive_command, verify_command, explain_command, inspect_command, import_command,
    report_command, generate_command, policies_command, lesson_command, advise_command;

/* Parse the arguments after the command's name, run it, print any error, and return the exit status. */
int command_main(const struct command *command, int argc, char **argv);

const arguments *flag_values(const struct invocation *call, const char *name);

/* The last value given, or `fallback`. */
const char *flag_text(const struct invocation *call, const char *name, const char *fallback);

static inline bool flag_given(const struct invocation *call, const char *name)
{
    return flag_values(call, name)->len;
}

/* Each leaves *out alone if the flag is not given.  Return 0, or -1 with the invocation's error set. */
int flag_integer(struct invocation *call, const char *name, int64_t least, int64_t most, int64_t *out);
int flag_duration(struct invocation *call, const char *name, usec *out);

/* Check every --fail-if.  If `metrics` is NULL, check only its syntax.  Return an exit status, or -1 with the
 * error set. */
int check_rules(struct invocation *call, const struct metrics *metrics);

/* Say on standard error why a rule failed or could not be judged.  `value` describes the metric's value. */
void report_gate(const char *rule, const struct gate_result *result, const char *value);

/* Refuse an output that is one of the inputs.  Return 0, or -1 with the error set. */
int check_output(struct invocation *call, const char *path);

/* The same, and refuse a file that is not podsim's results.  Call it before the work starts, so that a
 * mistake costs no time. */
int check_results_file(struct invocation *call, const char *path);

#endif
