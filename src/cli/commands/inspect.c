/* inspect.c - podsim inspect */
#include "cli/inputs.h"
#include "cli/progress_bar.h"
#include "report/text/inspection.h"

static int run_inspect(struct invocation *call)
{
    struct trace *trace = inputs_load(call, true);
    if (!trace)
        return -1;
    progress_bar_clear(&call->progress);
    (flag_given(call, "json") ? print_inspection_json : print_inspection)(stdout, trace);
    trace_destroy(trace);
    return EXIT_DONE;
}

const struct command inspect_command = {
    .name = "inspect",
    .operands = "INPUT...",
    .purpose = "Show what a trace contains, what was skipped and what was guessed",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .flags = (const struct flag[]){ { "json", 0, NULL, "print one JSON object" }, WINDOW_FLAGS, { 0 } },
    .examples = "  podsim inspect audit.log.gz\n"
                "  kubectl get nodes,pods -A -o json | podsim inspect - --json\n",
    .run = run_inspect,
};
