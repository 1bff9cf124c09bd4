/* report.c - podsim report */
#include "cli/command.h"
#include "report/summary.h"

static int run_report(struct invocation *call)
{
    struct database database;
    database_open(&database, call->operands.at[0], ACCESS_READ, &call->err);
    int64_t run_id = database_find_run(&database, flag_text(call, "run", NULL));
    if (run_id)
        print_summary(stdout, &database, run_id);
    return database_close(&database);
}

const struct command report_command = {
    .name = "report",
    .operands = "RESULTS",
    .purpose = "Print the summary of a stored run",
    .fewest_operands = 1,
    .most_operands = 1,
    .flags = (const struct flag[]){ { "run", 0, "RUN", "by name or number (the latest)" }, { 0 } },
    .examples = "  podsim report results.db --run binpack\n",
    .run = run_report,
};
