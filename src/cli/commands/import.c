/* import.c - podsim import */
#include "base/embedded.h"
#include "cli/inputs.h"
#include "cli/output_file.h"
#include "cli/progress_bar.h"
#include "cli/prometheus_options.h"
#include "input/readers/trace_file.h"
#include "report/text/inspection.h"

/* A file in a folder that is given is an input too. */
static int check_folders(struct invocation *call, const char *path)
{
    char *output = realpath(path, NULL);
    bool inside = false;
    EACH (operand, call->operands) {
        char *folder = output ? realpath(*operand, NULL) : NULL;
        inside |= folder && starts_with(output, folder) && output[strlen(folder)] == '/';
        free(folder);
    }
    free(output);
    return inside ? error_set(&call->err,
                              "%s: this file is also an input, because its folder is one, so podsim will not "
                              "overwrite it; choose a name outside that folder",
                              path)
                  : 0;
}

static int run_import(struct invocation *call)
{
    const char *path = flag_text(call, "output", NULL);
    if (flag_given(call, "audit-policy")) {
        fputs(embedded_text("traces/audit-policy.yaml"), stdout);
        return EXIT_DONE;
    }
    if (call->operands.len == 0 && !flag_given(call, "prometheus"))
        return error_set(&call->err, "import takes INPUT... or --prometheus URL; see `podsim import --help`");
    if (!path)
        return error_set(&call->err, "import needs a file to write; add -o trace.h5");
    if (same(path, "-"))
        return error_set(&call->err, "a trace file cannot go to standard output; give -o a file name");
    struct trace *trace =
        output_check(call, path, NULL) || check_folders(call, path) ? NULL : inputs_load(call, true);
    int status = trace ? 0 : -1;
    if (trace && trace->writes.len == 0 && call->operands.len)
        status = error_set(
            &call->err,
            "%s: the input has no pods, nodes or workloads; `podsim inspect` says what it does hold",
            call->operands.at[0]);
    if (status == 0)
        status = output_check(call, path, trace_file_loss(path, trace, TRACE_IMPORTED));
    if (status == 0)
        status = trace_file_write(trace, TRACE_IMPORTED, path, &call->err);
    progress_bar_clear(&call->progress);
    if (status == 0) {
        print_inspection(stdout, trace);
        print_labelled(stdout, "Stored", "in %s", path);
    }
    trace_destroy(trace);
    return status;
}

const struct command import_command = {
    .name = "import",
    .operands = "INPUT...",
    .purpose = "Store a trace as a compact HDF5 file that every command accepts",
    .most_operands = SIZE_MAX,
    .flags =
        (const struct flag[]){
            { "output", 'o', "FILE", "the trace file to write" },
            FORCE_FLAG,
            WINDOW_FLAGS,
            { "anonymize", 0, NULL, "replace names, so that the trace can be shared" },
            PROMETHEUS_FLAGS,
            { "audit-policy", 0, NULL, "print the smallest audit policy that gives a full trace, and exit" },
            { 0 },
        },
    .examples = "  podsim import logs/ cluster.yaml -o trace.h5\n"
                "  podsim import logs/ --from 2026-01-31T09:00:00Z --until 2h --anonymize -o incident.h5\n"
                "  podsim import --prometheus http://localhost:9090 --from -7d --until 7d -o week.h5\n"
                "  podsim import --audit-policy >audit-policy.yaml\n",
    .run = run_import,
};
