/* import.c - podsim import */
#include "cli/command.h"
#include "cli/progress_bar.h"
#include "input/load.h"
#include "input/trace_file.h"
#include "report/inspection.h"

static int run_import(struct invocation *call)
{
    const char *path = flag_text(call, "output", NULL);
    if (!path)
        return error_set(&call->err, "import needs a file to write; add -o trace.h5");
    struct trace *trace = check_output(call, path) ? NULL
                                                   : trace_load(call->operands.at, call->operands.len,
                                                                &call->progress, &call->err);
    int status = trace ? 0 : -1;
    if (trace && trace->writes.len == 0)
        status = error_set(
            &call->err,
            "%s: the input has no pods, nodes or workloads; `podsim inspect` says what it does hold",
            call->operands.at[0]);
    if (status == 0)
        status = trace_file_write(trace, path, &call->err);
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
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .flags = (const struct flag[]){ { "output", 'o', "FILE", "the trace file to write" }, { 0 } },
    .examples = "  podsim import logs/ nodes.yaml -o trace.h5\n",
    .run = run_import,
};
