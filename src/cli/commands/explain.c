/* explain.c - podsim explain */
#include <math.h>

#include "cli/loaded_inputs.h"
#include "report/render/subject.h"
#include "report/text/explanation.h"

/* A duration or a number of seconds from the trace's start, or a time of day as the log gives it. */
static int read_instant(struct invocation *call, struct explanation *explanation)
{
    const char *text = flag_text(call, "at", NULL);
    double number;
    usec wall_clock;
    if (text && parse_real(text, &number) && fabs(number) < seconds(LONGEST))
        explanation->at = llround(number * (double)SECOND);
    else if (text && timestamp_parse(text, &wall_clock))
        explanation->at = wall_clock - stored_origin(explanation->database, explanation->run_id);
    else
        return flag_duration(call, "at", &explanation->at);
    return 0;
}

static int run_explain(struct invocation *call)
{
    if (flag_given(call, "json") && (flag_given(call, "at") || flag_given(call, "all-nodes")))
        return error_set(&call->err, "--json does not list nodes; leave out --at and --all-nodes");
    struct database database;
    database_open(&database, call->operands.at[0], ACCESS_READ, &call->err);
    struct explanation explanation = { stdout,
                                       &database,
                                       database_find_run(&database, flag_text(call, "run", NULL)),
                                       NEVER,
                                       flag_given(call, "all-nodes"),
                                       grants_of(call),
                                       flag_given(call, "json") };
    int status = explanation.run_id ? read_instant(call, &explanation) : -1;
    if (status == 0)
        print_explanation(&explanation, call->operands.len > 1 ? call->operands.at[1] : NULL);
    return database_close(&database) ? -1 : status;
}

const struct command explain_command = {
    .name = "explain",
    .operands = "RESULTS [NAMESPACE[/NAME]]",
    .purpose = "Explain why a pod, a workload or a namespace waited",
    .fewest_operands = 1,
    .most_operands = 2,
    .flags =
        (const struct flag[]){
            { "run", 0, "RUN", "a run's name or number (default: the latest)" },
            { "at", 0, "TIME", "check the nodes at this instant: 90s, or 2026-01-31T12:00:00Z" },
            { "all-nodes", 0, NULL, "list every node, not the first few" },
            { "json", 0, NULL, "print the pods and the causes of their waits as one JSON object" },
            PLUGIN_FLAG,
            { 0 },
        },
    .examples = "  podsim explain results.db\n"
                "  podsim explain results.db shop/web-7fff8c6496-hbkpc\n"
                "  podsim explain results.db shop/web --run binpack --at 2m\n",
    .run = run_explain,
};
