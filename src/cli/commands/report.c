/* report.c - podsim report */
#include "cli/report_output.h"

static int run_report(struct invocation *call)
{
    if (check_report_flags(call))
        return -1;
    struct database database;
    struct subject subject = { 0 };
    database_open(&database, call->operands.at[0], ACCESS_READ, &call->err);
    const arguments *runs = flag_values(call, "run");
    EACH (run, *runs)
        subject_add_run(&subject, &database, database_find_run(&database, *run));
    int status = write_reports(call, &database, subject);
    return database_close(&database) ? -1 : status;
}

const struct command report_command = {
    .name = "report",
    .operands = "RESULTS",
    .purpose = "Report stored runs, as text, a page with charts, or data",
    .fewest_operands = 1,
    .most_operands = 1,
    .flags =
        (const struct flag[]){
            { "run", 0, "RUN", "a run's name or number; may be repeated (default: the latest)" },
            REPORT_FLAGS,
            { "table", 0, "TABLE", "print this table of the results as CSV" },
            { 0 },
        },
    .examples = "  podsim report results.db --run binpack\n"
                "  podsim report results.db --html report.html\n"
                "  podsim report results.db --table throughput >throughput.csv\n",
    .run = run_report,
};
