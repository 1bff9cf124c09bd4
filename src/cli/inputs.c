#include "cli/inputs.h"

#include <sys/stat.h>

#include "analysis/common/warm_up.h"
#include "base/text.h"
#include "cli/prometheus_options.h"
#include "input/load.h"
#include "results/db/database.h"

/* Called after loading has failed.  The readers can only say that a results file is not text, which does not
 * help. */
static void explain_results_as_input(struct invocation *call)
{
    EACH (path, call->operands) {
        struct database database;
        struct error ignored;
        struct stat file;
        if (stat(*path, &file) || !S_ISREG(file.st_mode) || !starts_with(call->err.message, *path))
            continue;
        if (database_open(&database, *path, ACCESS_READ, &ignored) == 0)
            error_format(
                &call->err,
                "%s: this file holds results, not a trace; give the trace, or read it with `podsim report`, "
                "`podsim explain` or `podsim compare --run`",
                *path);
        database_close(&database);
    }
}

struct permissions grants_of(const struct invocation *call)
{
    const arguments *files = flag_values(call, "plugin");
    const arguments *hosts = flag_values(call, "allow-host");
    return (struct permissions){ { files->at, files->len }, { hosts->at, hosts->len } };
}

word_list inputs_ignored(const struct invocation *call)
{
    const arguments *ignored = flag_values(call, "ignore");
    return (word_list){ ignored->at, ignored->len };
}

static int find_earlier_state(void *context, struct trace *trace, usec from, struct earlier_state *out,
                              struct error *err)
{
    const struct invocation *call = context;
    const arguments *settings = flag_values(call, "set");
    const char *spec =
        flag_text(call, "policy", call->command == &replay_command ? "default" : warm_up_policy(trace));
    struct policy *policy = policy_load(spec, settings->at, settings->len, grants_of(call), trace, err);
    int status = policy ? warm_up(policy, trace, from, out, err) : -1;
    if (status == 0 && !policy->recorded)
        notes_add(
            &trace->reading_notes, NOTE_GUESS, 1, spec,
            "inputs do not record which jobs were running or waiting at --from, so podsim ran a policy up "
            "to that time to find out");
    policy_destroy(policy);
    return status;
}

struct trace *inputs_load(struct invocation *call, bool ends_at_until)
{
    bool fetches = flag_given(call, "prometheus"); /* --from and --until then say what to fetch */
    const char *from = fetches ? NULL : flag_text(call, "from", NULL);
    struct load_options options = { .until = NEVER,
                                    .ends_at_until = ends_at_until,
                                    .looks_back = ends_at_until,
                                    .ignored = inputs_ignored(call),
                                    .find_earlier_state = find_earlier_state,
                                    .context = call,
                                    .anonymize = flag_given(call, "anonymize"),
                                    .one_thread = same(flag_text(call, "jobs", ""), "1"),
                                    .progress = call->progress };
    options.dated = from && timestamp_parse(from, &options.from);
    if (from && !options.dated && duration_parse(from, &options.from, &call->err)) {
        error_format(&call->err,
                     "--from is \"%.60s\"; write a duration such as 90m, or a time with its zone such as "
                     "2026-01-31T12:00:00Z",
                     from);
        return NULL;
    }
    if (!fetches && flag_duration(call, "until", &options.until))
        return NULL;
    struct prometheus_options prometheus = { 0 };
    struct trace *trace =
        call->command == &import_command && prometheus_options_read(call, &prometheus, &options)
            ? NULL
            : trace_load_with(call->operands.at, call->operands.len, &options, &call->err);
    prometheus_options_release(&prometheus);
    if (!trace)
        explain_results_as_input(call);
    return trace;
}
