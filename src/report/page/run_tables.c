/* run_tables.c - what the runs' own tables say, with the runs side by side or one under another */
#include <math.h>

#include "report/page/sections.h"
#include "report/render/drain_opening.h"
#include "report/render/escape.h"
#include "report/render/format.h"
#include "results/metrics/metric_info.h"

enum { MOST_CAUSES = 10 };

static void add_run_headings(const struct report *report, struct table *table, const char *alone,
                             bool is_number)
{
    EACH (run, report->runs)
        table_heading(table, report->runs.len > 1 ? run->name : alone, is_number)->colour =
            report->runs.len > 1 ? colour_of(report, run) : COLOUR_NONE;
}

/* In `sql`, %s stands for the list of the runs' ids. */
static sqlite3_stmt *query_of_runs(const struct report *report, const char *sql)
{
    struct text whole = { 0 };
    const char *gap = strstr(sql, "%s");
    text_append(&whole, sql, (size_t)(gap - sql));
    EACH (run, report->runs)
        text_format(&whole, "%s%lld", run == report->runs.at ? "" : ", ", (long long)run->id);
    text_format(&whole, "%s", gap + 2);
    sqlite3_stmt *query = database_query(report->database, whole.at, 0);
    text_release(&whole);
    return query;
}

static void add_metric_row(const struct report *report, struct table *table, const char *label,
                           const char *metric)
{
    table_add(table, "%s", label);
    EACH (run, report->runs) {
        double value = stored_metric(report->database, run->id, metric);
        table_add(table, "%s", isnan(value) ? "–" : amount_text(value, metric_info_of(metric).unit).text);
    }
}

static bool run_holds_jobs(const struct report *report, const struct shown_run *run)
{
    return stored_metric(report->database, run->id, "wait.mean") >
           fmax(0, stored_metric(report->database, run->id, "pending.mean"));
}

static void write_tiles(struct report *report)
{
    static const char *const tiles[][2] = {
        { "Pods", "pods" },
        { "Never placed", "pods.never_placed" },
        { "Median wait", "wait.p50" },
        { "p99 wait", "wait.p99" },
        { "Median Pending", "pending.p50" },
        { "p99 Pending", "pending.p99" },
        { "Mean job wait", "job_wait.mean" },
        { "Time to finish", "makespan" },
        { "CPU requested", "utilisation.cpu" },
        { "Evictions", "evictions" },
        { "Node cost", "cost" },
    };
    FILE *out = document_content(&report->document);
    bool holds = run_holds_jobs(report, &report->runs.at[0]);
    fputs("<dl class=\"tiles\">", out);
    for (size_t i = 0; i < ARRAY_LEN(tiles); i++) {
        double value = stored_metric(report->database, report->runs.at[0].id, tiles[i][1]);
        /* It would be read as the time of the upgrade or the drain. */
        if (same(tiles[i][1], "makespan") && has_drains(report->database, report->runs.at[0].id))
            continue;
        if (!isnan(value) && (holds || !starts_with(tiles[i][1], "wait.")))
            fprintf(out, "<div><dt>%s</dt><dd>%s</dd></div>", tiles[i][0],
                    amount_text(value, metric_info_of(tiles[i][1]).unit).text);
    }
    fputs("</dl>\n", out);
}

/* The compared metrics that have all the `traits`, except those that are 0 in every run. */
static void write_metrics(struct report *report, unsigned traits, enum table_look look)
{
    struct table table = { 0 };
    table_heading(&table, "Metric", false);
    add_run_headings(report, &table, "Value", true);
    add_metric_row(report, &table, "pods", "pods");
    struct compared_metrics compared = compared_metrics();
    EACH (info, compared) {
        sqlite3_stmt *query = query_of_runs(
            report, "SELECT metric FROM summary WHERE run_id IN (%s) GROUP BY metric HAVING max(value <> 0)");
        while (database_step(report->database, query)) {
            const char *metric = column_text(query, 0);
            if (!metric_info_covers(info, metric) || (info->traits & traits) != traits)
                continue;
            const char *resource = metric + strlen(info->metric);
            struct text label = { 0 };
            text_format(&label, "%s%s%s", resource, *resource ? " " : "", info->label);
            add_metric_row(report, &table, label.at, metric);
            text_release(&label);
        }
    }
    document_table(&report->document, look == TABLE_FOLDED ? "All metrics" : NULL, &table, look);
}

/* A change that all the runs share is said once. */
void write_what_ifs(struct report *report)
{
    sqlite3_stmt *query = query_of_runs(report, "SELECT text, count(DISTINCT run_id), group_concat(name, ', "
                                                "') FROM what_ifs JOIN runs USING (run_id) "
                                                "WHERE run_id IN (%s) GROUP BY text");
    while (database_step(report->database, query))
        document_paragraph(&report->document, COLOUR_CREATED,
                           column_index(query, 1) < report->runs.len ? column_text(query, 2) : NULL, "%s",
                           column_text(query, 0));
}

/* A comparison's verdict has the figures already. */
void write_figures(struct report *report)
{
    if (!report->runs.len || report->subject->comparison_id)
        return;
    bool html = report->document.markup == MARKUP_HTML;
    if (html && report->runs.len == 1)
        write_tiles(report);
    else if (html)
        write_metrics(report, METRIC_HEADLINE, TABLE_SHOWN);
    write_metrics(report, 0, html ? TABLE_FOLDED : TABLE_SHOWN);
    EACH (run, report->runs) {
        double pending = stored_metric(report->database, run->id, "outcome.pending");
        if (pending > 0)
            document_paragraph(&report->document, COLOUR_NONE, report->runs.len > 1 ? run->name : NULL,
                               "The waits are lower bounds: the run ended with %s still Pending.",
                               counted_text(pending, "pod").text);
    }
    if (report->runs.len > 1)
        document_paragraph(&report->document, COLOUR_NONE, NULL,
                           "These are single runs, so random tie-breaking may explain their differences. To "
                           "find out, use podsim compare.");
}

void write_gpus(struct report *report)
{
    struct table table = { 0 };
    table_heading(&table, "Requested so far", false);
    add_run_headings(report, &table, "Allocated", true);
    sqlite3_stmt *query = query_of_runs(
        report, "SELECT arrived_percent, run_id, allocated_percent, fragmented_percent FROM gpu_curve WHERE "
                "run_id IN (%s) AND arrived_percent % 10 = 0 ORDER BY 1");
    for (int arrived = -1; database_step(report->database, query);) {
        if (arrived != sqlite3_column_int(query, 0)) {
            table_add(&table, "%d%%", arrived = sqlite3_column_int(query, 0));
            vec_extend(table.cells, table.cells.len + report->runs.len);
        }
        for (size_t i = 0; i < report->runs.len; i++) {
            struct table_cell *cell = vec_address(table.cells, table.cells.len - report->runs.len + i);
            if (report->runs.at[i].id == sqlite3_column_int64(query, 1)) {
                text_format(&cell->text, "%.2f%%", sqlite3_column_double(query, 2));
                text_format(&cell->detail, "%.2f%% fragmented", sqlite3_column_double(query, 3));
            }
        }
    }
    document_table(&report->document, "GPUs allocated as pods arrive", &table,
                   report->document.markup == MARKUP_HTML ? TABLE_FOLDED : TABLE_SHOWN);
}

enum cause_column { CAUSE_NAME, CAUSE_RUN, CAUSE_SECONDS, CAUSE_SHARE, CAUSE_BAR };

/* A cause's whole row is added with its first figure, because some runs may have no figure for it. */
static void add_cause_figure(const struct report *report, struct table *table, sqlite3_stmt *figure)
{
    if (table->cells.len == table->columns ||
        !same(text_string(&table->cells.at[table->cells.len - table->columns].text),
              column_text(figure, CAUSE_NAME))) {
        table_add(table, "%s", column_text(figure, CAUSE_NAME));
        EACH (run, report->runs)
            table_add(table, "–");
    }
    EACH (run, report->runs) {
        if (run->id != sqlite3_column_int64(figure, CAUSE_RUN))
            continue;
        struct table_cell *cell =
            &table->cells.at[table->cells.len - report->runs.len] + (run - report->runs.at);
        text_reset(&cell->text);
        text_format(&cell->text, "%s", seconds_text(sqlite3_column_double(figure, CAUSE_SECONDS)).text);
        text_format(&cell->detail, "%.1f%%", 100 * sqlite3_column_double(figure, CAUSE_SHARE));
        cell->has_bar = true;
        cell->bar = sqlite3_column_double(figure, CAUSE_BAR);
        cell->colour = colour_of(report, run);
    }
}

static void write_causes_in(struct report *report, const char *source, const char *heading)
{
    struct table table = { 0 };
    table_heading(&table, heading, false);
    add_run_headings(report, &table, "Total time", false);
    struct text sql = { 0 };
    text_format(
        &sql,
        "WITH figures AS (SELECT cause || coalesce(': ' || detail, '') AS name, run_id, sum(seconds) AS time,"
        "    sum(seconds) / sum(sum(seconds)) OVER (PARTITION BY run_id) AS share"
        "  FROM %s WHERE run_id IN (%%s) AND seconds > 0 GROUP BY 1, 2), "
        "longest AS (SELECT name, max(time) AS most FROM figures GROUP BY name HAVING max(share) >= 0.001"
        "  ORDER BY most DESC LIMIT %d) "
        "SELECT name, run_id, time, share, time / max(time) OVER () FROM figures JOIN longest USING (name) "
        "ORDER BY most DESC, name",
        source, MOST_CAUSES);
    for (sqlite3_stmt *query = query_of_runs(report, sql.at); database_step(report->database, query);)
        add_cause_figure(report, &table, query);
    text_release(&sql);
    document_table(&report->document, NULL, &table, TABLE_SHOWN);
}

/* A query's rows for each run in turn, under its own column names.  ?2 is a limit that suits the number of
 * runs. `kinds` has a letter for each column: t for text, s for seconds, n for a number. */
static void write_listing(struct report *report, const char *caption, const char *kinds, const char *sql)
{
    struct table table = { 0 };
    bool several = report->runs.len > 1;
    EACH (run, report->runs) {
        sqlite3_stmt *query = database_query(report->database, sql, run->id);
        sqlite3_bind_int(query, 2, several ? 4 : 10);
        if (several && run == report->runs.at)
            table_heading(&table, "Run", false);
        for (int column = 0; query && kinds[column] && run == report->runs.at; column++)
            table_heading(&table, sqlite3_column_name(query, column), kinds[column] != 't');
        while (database_step(report->database, query)) {
            if (several)
                table_add(&table, "%s", run->name)->colour = colour_of(report, run);
            for (int column = 0; kinds[column]; column++)
                table_add(
                    &table, "%s",
                    kinds[column] == 't' || !*column_text(query, column)
                        ? column_text(query, column)
                        : amount_text(sqlite3_column_double(query, column), kinds[column] == 's' ? "s" : "")
                              .text);
        }
    }
    document_table(&report->document, caption, &table, TABLE_SHOWN);
}

void write_causes(struct report *report)
{
    write_causes_in(report, "cause_totals", "Why pods waited");
    write_causes_in(report, "job_causes", "Why jobs waited");
    write_listing(report, "What the autoscaler did not do", "ttnt",
                  "SELECT iif(goal = 'add node', 'add a node for a pod', 'remove a node') AS Action, reason "
                  "AS Because, "
                  "count(*) AS Times, min(iif(goal = 'add node', namespace || '/' || name, node)) AS \"Such "
                  "as\" FROM obstacles "
                  "WHERE run_id = ?1 AND actor = 'autoscaler' AND goal <> 'evict' GROUP BY 1, 2 ORDER BY 1, "
                  "3 DESC LIMIT 2 * ?2");
}

void write_evictions(struct report *report)
{
    write_listing(
        report, NULL, "tns",
        "SELECT cause AS Cause, count(*) AS Pods, sum(ran_s) AS \"Time they had run\" FROM evictions "
        "WHERE run_id = ?1 GROUP BY cause ORDER BY 2 DESC LIMIT 3 * ?2");
    write_listing(
        report, "Loops", "tnts",
        "WITH chains AS (SELECT min(pod_id) AS pod_id, count(*) AS evictions, sum(loop) AS "
        "loops,"
        "    group_concat(DISTINCT cause) AS causes, sum(recovery_s) AS down FROM replacements WHERE run_id "
        "= ?1"
        "  GROUP BY chain_id HAVING loops > 0 ORDER BY loops DESC, down DESC LIMIT ?2) "
        "SELECT namespace || '/' || name AS \"Pod and its replacements\", chains.evictions AS Evictions,"
        "  causes AS Cause, down AS \"Time not running\" "
        "FROM chains JOIN evictions USING (pod_id) WHERE run_id = ?1 ORDER BY loops DESC, down DESC");
    write_listing(report, "Evictions that were refused", "ttn",
                  "SELECT cause AS \"Requested by\", reason AS \"Refused because of\", count(*) AS Pods FROM "
                  "eviction_refusals "
                  "WHERE run_id = ?1 GROUP BY 1, 2 ORDER BY 3 DESC LIMIT ?2");
    write_listing(report, "PodDisruptionBudgets that refused evictions", "ttn",
                  "SELECT budget AS Budget, reason AS Because, count(DISTINCT pod_id) AS Pods FROM obstacles "
                  "WHERE run_id = ?1 "
                  "AND goal = 'evict' AND budget NOT NULL GROUP BY 1, 2 ORDER BY reason LIKE '%until%', 3 "
                  "DESC LIMIT ?2");
    write_listing(report, "Descheduler plugins that evicted nothing, or that loop", "tt",
                  "SELECT DISTINCT actor AS Plugin, reason AS Because FROM obstacles WHERE run_id = ?1 AND "
                  "(goal = 'end loop' OR (goal = 'evict' AND pod_id IS NULL)) LIMIT ?2");
}

void write_stuck_jobs(struct report *report)
{
    write_listing(
        report, "Jobs that deadlocked or starved", "ttns",
        "SELECT namespace || '/' || name AS Job, iif(deadlocked, 'deadlocked', 'starved') AS Problem, "
        "size AS Pods,"
        "  wait_s AS Wait FROM jobs WHERE run_id = ?1 AND (deadlocked OR starved) "
        "ORDER BY deadlocked DESC, wait_s DESC LIMIT ?2");
}

/* Only the ids are sorted, which takes a third of the time; and the view `causes` would read every pod five
 * times. */
void write_worst_waits(struct report *report)
{
    write_listing(
        report, NULL, "tstt",
        "WITH worst AS (SELECT *, pending_s + coalesce(held_s, 0) AS wait_s FROM pods WHERE run_id = ?1 AND "
        "pod_id IN ("
        "  SELECT pod_id FROM pods WHERE run_id = ?1 AND pending_s + coalesce(held_s, 0) > 0"
        "  ORDER BY pending_s + coalesce(held_s, 0) DESC LIMIT ?2) LIMIT ?2), "
        "held AS (SELECT * FROM jobs WHERE run_id = ?1 AND coalesce(admitted_s, started_s) IS NULL AND"
        "  (namespace, gang) IN (SELECT namespace, name FROM job_causes WHERE run_id = ?1) ORDER BY wait_s "
        "DESC LIMIT ?2), "
        "waits AS (SELECT pod_id, cause || coalesce(': ' || detail, '') AS cause, seconds FROM blocks"
        "    WHERE run_id = ?1 AND pod_id IN (SELECT pod_id FROM worst)"
        "  UNION ALL SELECT pod_id, cause || coalesce(': ' || detail, ''), min(seconds, held_s) FROM worst w"
        "    JOIN jobs j ON (j.run_id, j.namespace, j.name) = (?1, w.namespace, w.job)"
        "    JOIN job_causes c ON (c.run_id, c.namespace, c.name) = (?1, j.namespace, j.gang) WHERE held_s > "
        "0"
        "  UNION ALL SELECT pod_id, 'being scheduled', scheduling_s FROM worst"
        "  UNION ALL SELECT pod_id, 'behind other pods', behind_s FROM worst"
        "  UNION ALL SELECT pod_id, 'back-off', backoff_s FROM worst"
        "  UNION ALL SELECT pod_id, 'request limit', request_limit_s FROM worst) "
        "SELECT namespace || '/' || name AS Pod, wait_s AS Wait, cause AS \"Main cause\", "
        "iif(scheduled_s IS NULL, 'never placed', coalesce(node, 'not named')) AS Node, pod_id "
        "FROM worst JOIN (SELECT pod_id, cause, max(seconds) FROM waits GROUP BY pod_id) USING (pod_id) "
        "UNION ALL SELECT namespace || '/' || name || ' (a job)', wait_s, (SELECT cause || coalesce(': ' || "
        "detail, '')"
        "  FROM job_causes c WHERE (c.run_id, c.namespace, c.name) = (?1, held.namespace, held.gang) ORDER "
        "BY seconds DESC),"
        "  'never admitted', NULL FROM held "
        "ORDER BY 2 DESC, 5 LIMIT ?2");
}

static void write_notes(struct report *report)
{
    struct table table = { 0 };
    table_heading(&table, "Kind", false);
    table_heading(&table, "What", false);
    add_run_headings(report, &table, "Times", true);
    sqlite3_stmt *notes =
        query_of_runs(report, "SELECT kind, text, example FROM notes WHERE run_id IN (%s) AND "
                              "kind <> 'skipped' GROUP BY kind, text ORDER BY kind DESC, max(count) DESC");
    while (database_step(report->database, notes)) {
        table_add(&table, "%s", column_text(notes, 0));
        struct table_cell *what = table_add(&table, "%s", column_text(notes, 1));
        if (*column_text(notes, 2))
            text_format(&what->detail, "such as %s", column_text(notes, 2));
        EACH (run, report->runs) {
            sqlite3_stmt *count = database_query(
                report->database, "SELECT total(count) FROM notes WHERE run_id = ?1 AND text = ?2", run->id);
            sqlite3_bind_text(count, 2, column_text(notes, 1), -1, SQLITE_STATIC);
            while (database_step(report->database, count))
                table_add(&table, "%s", count_text(sqlite3_column_double(count, 0)).text);
        }
    }
    if (table.cells.len == table.columns)
        document_paragraph(&report->document, COLOUR_NONE, NULL, "There were no guesses or warnings.");
    document_table(&report->document, NULL, &table, TABLE_SHOWN);
}

/* A recording has no settings, apart from those that were measured from it. */
static void write_settings(struct report *report)
{
    struct table table = { 0 };
    table_heading(&table, "Setting", false);
    add_run_headings(report, &table, "Value", true);
    sqlite3_stmt *keys = query_of_runs(
        report, "SELECT DISTINCT key FROM settings JOIN runs USING (run_id) "
                "WHERE run_id IN (%s) AND (NOT recorded OR origin = 'trace' OR key = 'kubernetes.version')");
    while (database_step(report->database, keys)) {
        table_add(&table, "%s", column_text(keys, 0));
        EACH (run, report->runs) {
            struct table_cell *cell = table_add(&table, "%s", "");
            sqlite3_stmt *query =
                database_query(report->database,
                               "SELECT value, origin FROM settings JOIN runs USING (run_id) WHERE "
                               "run_id = ?1 AND key = ?2 AND (NOT recorded OR origin = 'trace' OR key = "
                               "'kubernetes.version')",
                               run->id);
            sqlite3_bind_text(query, 2, column_text(keys, 0), -1, SQLITE_STATIC);
            while (database_step(report->database, query)) {
                text_format(&cell->text, "%s", column_text(query, 0));
                text_format(&cell->detail, "%s", setting_origin_text(column_text(query, 1)));
            }
        }
    }
    document_table(&report->document, "Timing assumptions and other settings", &table, TABLE_SHOWN);
}

void write_assumptions(struct report *report)
{
    /* A sweep's first run stands for them all. */
    struct shown_run first = {
        .id =
            database_number(report->database,
                            "SELECT run_id FROM sweep_runs WHERE sweep_id = ?1 ORDER BY point, seed LIMIT 1",
                            report->subject->sweep_id)
    };
    struct report shown = *report;
    if (first.id) {
        shown.runs.at = &first;
        shown.runs.len = 1;
        document_paragraph(&shown.document, COLOUR_NONE, NULL,
                           "This section describes the sweep's first run.");
    }
    if (shown.runs.len) {
        write_notes(&shown);
        write_settings(&shown);
    }
    report->document = shown.document;
}

/* Results of format 1 do not store the command.  All of it can be rebuilt except --until and --reschedule. */
static void rebuild_command(const struct report *report, sqlite3_stmt *run, struct text *command)
{
    char *inputs = mem_string(column_text(run, 1));
    text_format(command, "podsim replay");
    for (char *rest = inputs; rest;)
        add_shell_word(command, strsep(&rest, " "));
    free(inputs);
    text_format(command, " -p");
    add_shell_word(command, column_text(run, 2));
    text_format(command, " --seed %s", column_text(run, 3));
    sqlite3_stmt *query = database_query(
        report->database, "SELECT key || '=' || value FROM settings WHERE run_id = ?1 AND origin = '--set'",
        sqlite3_column_int64(run, 4));
    while (database_step(report->database, query)) {
        text_format(command, " --set");
        add_shell_word(command, column_text(query, 0));
    }
}

void write_commands(struct report *report)
{
    struct text command = { 0 };
    sqlite3_stmt *query = query_of_runs(
        report,
        "SELECT command, inputs, policy, seed, run_id FROM runs WHERE run_id IN (%s)"
        "  GROUP BY coalesce(command, run_id) "
        "UNION ALL SELECT command, 0, 0, 0, 1e18 FROM sweeps WHERE sweep_id = ?2 "
        "UNION ALL SELECT command, 0, 0, 0, 1e18 FROM comparisons WHERE comparison_id = ?3 ORDER BY 5");
    sqlite3_bind_int64(query, 2, report->subject->sweep_id);
    sqlite3_bind_int64(query, 3, report->subject->comparison_id);
    while (database_step(report->database, query)) {
        if (command.len && same(column_text(query, 0), command.at))
            continue;
        text_reset(&command);
        text_format(&command, "%s", column_text(query, 0));
        if (!command.len)
            rebuild_command(report, query, &command);
        document_command(&report->document, text_string(&command));
    }
    text_release(&command);
}
