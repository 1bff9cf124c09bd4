/* explain.c - podsim explain */
#include "analysis/explain/span_waits.h"
#include "cli/explained_replay.h"
#include "cli/what_ifs.h"
#include "report/text/assumptions.h"
#include "report/text/explain/span.h"

#define FLAGS_FOR_RESULTS "run namespace from to until between at timezone tz all-nodes json plugin"

static int64_t open_results(struct invocation *call, const char *path, struct database *database)
{
    for (const struct flag *flag = call->command->flags; flag->name; flag++) {
        if (flag_given(call, flag->name) && !is_one_of(flag->name, FLAGS_FOR_RESULTS)) {
            error_format(
                &call->err,
                "%s: its runs are explained as they were stored; leave out --%s and choose one with --run, "
                "or give the input instead",
                path, flag->name);
            return 0;
        }
    }
    database_open(database, path, ACCESS_READ, &call->err);
    return database_find_run(database, flag_text(call, "run", NULL));
}

static struct run_clock clock_of(const struct explanation *explanation, struct time_zone zone)
{
    struct run_clock clock = { .zone = zone };
    sqlite3_stmt *query = database_query(
        explanation->database, "SELECT origin_us, end_s FROM runs WHERE run_id = ?1", explanation->run_id);
    while (database_step(explanation->database, query))
        clock =
            (struct run_clock){ sqlite3_column_int64(query, 0), MIN(column_time(query, 1), LONGEST), zone };
    return clock;
}

/* `run` is NULL for a run from a results file. */
static int answer(struct invocation *call, const struct explain_question *question,
                  struct explanation explanation, const struct run *run)
{
    struct database *database = explanation.database;
    struct run_clock clock = clock_of(&explanation, question->zone);
    struct time_span span;
    if (question->at.form != TIME_ABSENT && time_resolve(question->at, clock, &explanation.at, &call->err))
        return error_place(&call->err, "%s: --at", database->path);
    if (explain_question_has_span(question)) {
        if (time_span_resolve(question->from, question->to, clock, &span, &call->err) ||
            time_span_cut(&span, clock, &call->err))
            return error_place(&call->err, "%s", database->path);
        explanation.span = &span;
    }
    struct arena texts = { 0 };
    struct explained subject = explained_find(database, explanation.run_id, question->subject.at,
                                              flag_text(call, "namespace", NULL), &texts);
    if (explanation.span) {
        span_waits_compute(database, explanation.run_id, run, subject, &span);
        print_span(&explanation, subject);
    } else if (!database->failed) {
        print_explanation(&explanation, subject);
    }
    if (run && !explanation.as_json)
        print_stored_notes(stdout, database, explanation.run_id);
    arena_release(&texts);
    return 0;
}

static int explain(struct invocation *call, const struct explain_question *question)
{
    if (!question->is_results && flag_given(call, "run"))
        return error_set(&call->err, "--run chooses among the runs of a results file; for an input, give -p");
    struct database database = { 0 };
    struct explained_replay replay = { 0 };
    int64_t run_id = question->is_results ? open_results(call, question->files.at[0], &database)
                                          : explained_replay_make(&replay, question, call, &database);
    struct explanation explanation = { .out = stdout,
                                       .database = &database,
                                       .run_id = run_id,
                                       .at = NEVER,
                                       .all_nodes = flag_given(call, "all-nodes"),
                                       .permissions = grants_of(call),
                                       .as_json = flag_given(call, "json"),
                                       .replayed_as = replay.description.at,
                                       .starts_at_snapshot = replay.starts_at_snapshot };
    int status = run_id ? answer(call, question, explanation, replay.run) : -1;
    status = database_close(&database) ? -1 : status;
    explained_replay_release(&replay);
    return status;
}

static int run_explain(struct invocation *call)
{
    struct explain_question question;
    int status = explain_question_read(&question, call) ? -1 : explain(call, &question);
    explain_question_release(&question);
    return status;
}

const struct command explain_command = {
    .name = "explain",
    .operands = "INPUT...|RESULTS [NAMESPACE[/NAME]]",
    .purpose = "Explain why a pod, a workload or a namespace waited",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .flags =
        (const struct flag[]){
            { "namespace", 'n', "NAMESPACE", "the namespace of a name such as deploy/web" },
            { "from", 0, "TIME", "count only the waiting after 02:00, 2026-01-31T02:00:00Z or 90s" },
            { "to", 0, "TIME", "count only the waiting before this time" },
            { "until", 0, "TIME|DURATION", "like --to, but a duration counts from --from" },
            { "between", 0, "TIME TIME", "the same as --from and --to" },
            { "at", 0, "TIME", "check the nodes at this instant" },
            { "timezone", 0, "ZONE", "for clock times: Europe/Berlin, +02:00 or local (default: UTC)" },
            { "tz", 0, "ZONE", "the same as --timezone" },
            { "all-nodes", 0, NULL, "list every node, not the first few" },
            { "json", 0, NULL, "print the pods and the causes of their waits as one JSON object" },
            { "run", 0, "RUN", "a stored run's name or number (default: the latest)" },
            { "policy", 'p', "POLICY", "replay INPUT under this policy (default: recorded, for a log)" },
            { "set", 0, "KEY=VALUE", "override a setting; `podsim policies --settings` lists them" },
            PLUGIN_FLAG,
            { "allow-host", 0, "HOST", "allow calls to extenders on this host, besides localhost" },
            IGNORE_FLAG,
            WHAT_IF_FLAGS,
            { "seed", 0, "N", "the seed for random tie-breaking (default: 1)" },
            { "reschedule", 0, NULL, "also schedule the pods that are already on nodes" },
            { "reference", 0, NULL, "turn podsim's caches off: slower, with the same results" },
            { 0 },
        },
    .examples = "  podsim explain audit.log.gz shop/web --from 02:00 --to 04:00\n"
                "  podsim explain cluster.yaml deploy/web -n shop\n"
                "  podsim explain results.db shop/web-7fff8c6496-hbkpc --run binpack --at 2m\n",
    .run = run_explain,
};
