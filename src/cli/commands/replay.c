/* replay.c - podsim replay */
#include "base/parallel.h"
#include "cli/command_line.h"
#include "cli/inputs.h"
#include "cli/loaded_inputs.h"
#include "cli/progress_bar.h"
#include "cli/report_output.h"
#include "cli/what_ifs.h"
#include "report/export/export.h"
#include "report/render/format.h"
#include "report/text/summary.h"
#include "results/background_writer.h"

/* Without a writer, the database is in memory and gets only the totals that the summary needs, unless a page
 * will show the pods. */
static int64_t store(struct invocation *call, const struct loaded_inputs *loaded, struct database *database,
                     struct background_writer *writer, const struct run *run, const struct metrics *metrics)
{
    char *command = command_line(call);
    struct run_heading heading = { flag_text(call, "name", loaded->policy_name), loaded->policy_name,
                                   loaded->policy->resolved, loaded->inputs, command };
    bool totals_only = !writer && !flag_given(call, "html");
    if (!writer)
        database_open(database, NULL, ACCESS_WRITE, &call->err);
    int64_t run_id = writer ? background_writer_commit(writer, metrics, &heading, &call->err)
                            : results_store(database, run, metrics, &heading, totals_only, &call->progress);
    if (totals_only && run_id)
        results_add_for_summary(database, run_id, run);
    free(command);
    return run_id;
}

static void print_run(const struct invocation *call, struct database *database, const struct subject *subject,
                      int64_t run_id)
{
    if (flag_given(call, "json")) {
        export_json(stdout, database, subject);
        return;
    }
    print_summary(stdout, database, run_id, flag_given(call, "verbose"));
    if (flag_given(call, "output"))
        print_labelled(stdout, "Stored", "as run %lld in %s", (long long)run_id, database->path);
    else
        print_labelled(stdout, "Not stored",
                       "add -o FILE to keep the results for `podsim explain`, reports and SQL");
}

static int report_run(struct invocation *call, struct database *database, int64_t run_id)
{
    const char *page = flag_text(call, "html", NULL);
    struct subject subject = { 0 };
    subject_add_run(&subject, database, run_id);
    subject_complete(&subject, database);
    if (!page || !same(page, "-"))
        print_run(call, database, &subject, run_id);
    int status = page ? save_run_page(call, page, database, &subject) : 0;
    subject_release(&subject);
    return database->failed ? -1 : status;
}

static int conclude(struct invocation *call, const struct loaded_inputs *loaded, struct database *database,
                    struct background_writer *writer, const struct run *run)
{
    if (writer)
        background_writer_catch_up(writer, run);
    struct metrics metrics = metrics_on_threads(run, parallel_processors());
    int64_t run_id = store(call, loaded, database, writer, run, &metrics);
    progress_bar_clear(&call->progress);
    int status =
        (run_id && report_run(call, database, run_id)) || database->failed ? -1 : check_rules(call, &metrics);
    metrics_release(&metrics);
    return status;
}

static int replay(struct invocation *call, const struct loaded_inputs *loaded, struct replay_options *options)
{
    const char *path = flag_text(call, "output", NULL);
    struct database database = { 0 };
    struct background_writer *writer = path ? background_writer_create(&database, path) : NULL;
    if (writer)
        options->watcher = background_writer_watcher(writer);
    struct run *run = policy_run(loaded->policy, loaded->trace, options, &call->err);
    int status =
        run ? conclude(call, loaded, &database, writer, run) : error_place(&call->err, "%s", loaded->inputs);
    background_writer_destroy(writer);
    database_close(&database);
    run_destroy(run);
    return status;
}

static int run_replay(struct invocation *call)
{
    struct replay_options options = { .until = NEVER,
                                      .reference = flag_given(call, "reference"),
                                      .reschedule = flag_given(call, "reschedule"),
                                      .has_spare_processor = parallel_processors() > 1,
                                      .progress = call->progress };
    int64_t seed = 1;
    if (flag_integer(call, "seed", 0, INT64_MAX, &seed) || flag_duration(call, "until", &options.until) ||
        check_rules(call, NULL) || check_results_file(call, flag_text(call, "output", NULL)) ||
        check_report_flags(call))
        return -1;
    options.seed = (uint64_t)seed;
    struct loaded_inputs loaded;
    int status = loaded_inputs_load(&loaded, call) ? -1 : replay(call, &loaded, &options);
    loaded_inputs_release(&loaded);
    return status;
}

const struct command replay_command = {
    .name = "replay",
    .operands = "INPUT...",
    .purpose = "Simulate a trace under a scheduling policy, and summarise what happened",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .flags =
        (const struct flag[]){
            POLICY_FLAGS,
            IGNORE_FLAG,
            FROM_FLAG,
            WHAT_IF_FLAGS,
            { "output", 'o', "FILE", "add the run to this SQLite file" },
            { "name", 0, "RUN", "name the stored run (default: the policy's name)" },
            { "seed", 0, "N", "the seed for random tie-breaking (default: 1)" },
            { "until", 0, "DURATION", "simulate exactly this much time" },
            { "reschedule", 0, NULL, "also schedule the pods that are already on nodes" },
            { "reference", 0, NULL, "turn podsim's caches off: slower, with the same results" },
            VERBOSE_FLAG,
            { "json", 0, NULL, "print the summary as one JSON object" },
            { "html", 0, "FILE", "also write a self-contained HTML page, with a time slider" },
            { "fail-if", 0, "RULE", "exit with 1 if a rule such as 'pending.p99 > 30s' holds" },
            { 0 },
        },
    .examples = "  podsim replay audit.log.gz -p recorded -o results.db --html run.html\n"
                "  podsim replay audit.log.gz nodes.yaml -p binpack --set scheduler.qps=200 -o results.db\n",
    .run = run_replay,
};
