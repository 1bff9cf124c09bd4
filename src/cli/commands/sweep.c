/* sweep.c - podsim sweep */
#include "analysis/sweep/sweep.h"

#include "cli/batch.h"
#include "cli/command_line.h"
#include "cli/loaded_inputs.h"
#include "cli/progress_bar.h"
#include "cli/report_output.h"
#include "cli/what_ifs.h"

enum { DEFAULT_SEEDS = 3, MOST_SHARDS = 100000, MOST_RUNS = 1000000 };

static int flag_shard(struct invocation *call, struct sweep *sweep)
{
    const char *text = flag_text(call, "shard", NULL);
    if (!text)
        return 0;
    char *index = mem_string(text);
    char *slash = strchr(index, '/');
    if (slash)
        *slash = '\0';
    bool parsed = slash && parse_integer(index, &sweep->shard) && parse_integer(slash + 1, &sweep->shards);
    free(index);
    if (!parsed || sweep->shards < 1 || sweep->shards > MOST_SHARDS || sweep->shard < 0 ||
        sweep->shard > sweep->shards)
        return error_set(
            &call->err,
            "--shard is \"%s\"; write I/N, as in 2/4, with I from 0 to N-1 or from 1 to N, and N up to %d",
            text, MOST_SHARDS);
    return flag_given(call, "output")
               ? 0
               : error_set(&call->err,
                           "--shard needs a file that `podsim merge` can read later; give -o FILE");
}

static int run_and_print(struct invocation *call, const struct sweep *sweep)
{
    struct database database;
    int64_t found = 0;
    int64_t id = database_open(&database, flag_text(call, "output", NULL), ACCESS_WRITE, &call->err)
                     ? 0
                     : sweep_run(sweep, &database, &found);
    progress_bar_clear(&call->progress);
    if (id && found)
        fprintf(stderr, "podsim: resumed; %s had %s of the runs already\n", database.path,
                count_text((double)found).text);
    int status = id ? write_reports(call, &database, (struct subject){ .sweep_id = id }) : -1;
    return database_close(&database) ? -1 : status;
}

/* Every shard loads every point, so that all of them refuse a bad value and agree on what the sweep is. */
static int load_and_run(struct invocation *call, struct sweep sweep)
{
    struct loaded_inputs loaded;
    struct policy **policies = NEW(struct policy *, sweep.grid->points);
    char *command = command_line(call);
    int status = loaded_inputs_load_trace(&loaded, call);
    for (size_t point = 0; point < sweep.grid->points && status == 0; point++) {
        char *spec = grid_spec(sweep.grid, point);
        policies[point] = loaded_inputs_policy(&loaded, call, spec, &(arguments){ 0 });
        status = policies[point] ? 0 : -1;
        free(spec);
    }
    if (status == 0)
        plugins_warn_of_unused(policies, sweep.grid->points);
    sweep.policies = policies;
    sweep.trace = loaded.trace;
    sweep.inputs = loaded.inputs;
    sweep.command = command;
    status = status ? -1 : run_and_print(call, &sweep);
    for (size_t point = 0; point < sweep.grid->points; point++)
        policy_destroy(policies[point]);
    free(policies);
    free(command);
    loaded_inputs_release(&loaded);
    return status;
}

static int run_sweep(struct invocation *call)
{
    const arguments *policies = flag_values(call, "policy");
    const arguments *settings = flag_values(call, "set");
    const arguments *goals = flag_values(call, "goal");
    struct batch_options options;
    struct grid grid;
    struct sweep sweep = { .grid = &grid, .goals = { goals->at, goals->len }, .progress = call->progress };
    if (batch_options_read(call, DEFAULT_SEEDS, &options) || flag_shard(call, &sweep) ||
        flag_least_change(call, &sweep.least_change) ||
        check_results_file(call, flag_text(call, "output", NULL)) || check_report_flags(call))
        return -1;
    sweep.replay = options.replay;
    sweep.seeds = options.seeds;
    sweep.threads = options.threads;
    int status = grid_parse(&grid, policies->at, policies->len, settings->at, settings->len, &call->err);
    if (status == 0 && (int64_t)grid.points * sweep.seeds > MOST_RUNS)
        status =
            error_set(&call->err, "the sweep would make over %d runs; give fewer values or seeds", MOST_RUNS);
    status = status ? -1 : load_and_run(call, sweep);
    grid_release(&grid);
    return status;
}

const struct command sweep_command = {
    .name = "sweep",
    .operands = "INPUT...",
    .purpose = "Try every combination of some settings, as in --set KEY=A,B,C, and show the trade-offs",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .flags =
        (const struct flag[]){
            POLICY_FLAGS,
            IGNORE_FLAG,
            WHAT_IF_FLAGS,
            { "goal", 0, "[max:]METRIC", "rank by this metric or setting; repeat it for several goals" },
            { "seeds", 0, "N", "run each combination with this many seeds (default: 3)" },
            BATCH_FLAGS,
            { "output", 'o', "FILE", "keep the sweep in this SQLite file; the same command resumes it" },
            { "shard", 0, "I/N", "run only part I of N; `podsim merge` joins the parts" },
            REPORT_FLAGS,
            { 0 },
        },
    .examples =
        "  podsim sweep audit.log.gz --set scheduler.qps=5,20,50 --set scheduler.burst=10,100 -o sweep.db\n"
        "  podsim sweep audit.log.gz --set scheduler.qps=5,20,50 --goal wait.mean --goal scheduler.qps\n"
        "  podsim sweep trace.h5 -p default -p binpack --set scheduler.qps=5,50 --shard 0/4 -o shard-0.db\n",
    .run = run_sweep,
};
