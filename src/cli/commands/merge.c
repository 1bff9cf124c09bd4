/* merge.c - podsim merge */
#include "analysis/sweep/sweep.h"
#include "cli/report_output.h"

static int run_merge(struct invocation *call)
{
    const char *path = flag_text(call, "output", NULL);
    struct brief digest;
    struct database database;
    if (check_results_file(call, path) || check_report_flags(call) ||
        shards_check(call->operands.at, call->operands.len, &digest, &call->err))
        return -1;
    database_open(&database, path, ACCESS_WRITE, &call->err);
    int64_t id = shards_merge(call->operands.at, call->operands.len, digest.text, &database);
    int status = id ? write_reports(call, &database, (struct subject){ .sweep_id = id }) : -1;
    return database_close(&database) ? -1 : status;
}

const struct command merge_command = {
    .name = "merge",
    .operands = "SHARD...",
    .purpose = "Join the shards of a sweep, and show its trade-offs",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .flags =
        (const struct flag[]){
            { "output", 'o', "FILE", "add the whole sweep to this SQLite file" },
            REPORT_FLAGS,
            { 0 },
        },
    .examples = "  podsim merge shard-*.db -o sweep.db --html sweep.html\n",
    .run = run_merge,
};
