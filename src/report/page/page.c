#include "report/page/page.h"

#include <math.h>

#include "report/page/sections.h"
#include "report/render/format.h"

enum { MOST_NAMED = 4 };

/* clang-format off */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma): some leads run over two lines */
static const struct section {
    const char *id, *heading;
    void (*draw)(struct report *report);
    void (*write)(struct report *report);
    const char *lead;
} sections[] = {
    { "what-if",     "What if",      NULL,             write_what_ifs,    NULL },
    { "summary",     "Summary",      NULL,             write_openings,    NULL },
    { "verdict",     "Verdict",      NULL,             write_verdict,     NULL },
    { "conclusion",  "Conclusion",   NULL,             write_sweep_conclusion, NULL },
    { "settings",    "What each setting does", draw_sweep_settings, NULL,
      "A dot is a mean over the seeds, and its bar is the 95% interval of that mean. The settings' values are evenly spaced, not to scale." },
    { "sweep",       "Trade-offs",   NULL,             write_sweep_front, NULL },
    { "drains",      "Drains",       NULL,             write_drains,
      "The budgets and workloads that mattered most to the upgrade or the drain. The results file has them all." },
    { "figures",     "Figures",      NULL,             write_figures,     NULL },
    { "cluster",     "Inside the cluster", draw_slider, NULL,
      "The pods on each node and in the queue, at any instant. A pod is as wide as its request, and has its workload's colour. Click one for its history." },
    { "gpus",        "GPUs",         draw_gpus,        write_gpus,
      "Free GPU capacity counts as fragmented if a pod could not use it. The figure is a mean over the commonest pod sizes." },
    { "throughput",  "Throughput",   draw_throughput,  NULL,
      "CREATED and SCHEDULED are totals so far; RUNNING is the number at that instant." },
    { "pending",     "Pending time", draw_waits,       NULL,
      "The time from a pod's creation to its binding. A pod that was never placed counts until its deletion or the end of the run." },
    { "queue",       "Queue length", draw_queue,       NULL,              NULL },
    { "causes",      "Causes",       NULL,             write_causes,
      "All waiting time, added up by its cause, including the time that admission held jobs. Only batch policies give causes for whole jobs." },
    { "groups",      "Who waits less or more", NULL,   write_groups,
      "The groups of pods whose mean wait changed most, leaving out changes that random tie-breaking may explain." },
    { "utilisation", "Utilisation",  draw_utilisation, NULL,
      "What the pods on nodes request, not what they actually use." },
    { "cost",        "Cost",         draw_cost,        NULL,              NULL },
    { "replicas",    "Replicas",     draw_replicas,    NULL,
      "The ready pods of the services that changed most. A dashed line is the number that the service wanted." },
    { "shares",      "Queue shares", draw_shares,      NULL,
      "How much of the cluster's most requested resource each of the busiest queues used. A dashed line is the queue's entitlement." },
    { "nodes",       "Nodes",        draw_node_load,   NULL,
      "How full each node was, by its most requested resource. A gap means that the node was not in the cluster." },
    { "jobs",        "Jobs",         draw_jobs,        write_stuck_jobs,
      "A job waits from its submission until its last pod is bound." },
    { "evictions",   "Evictions",    draw_evictions,   write_evictions,   NULL },
    { "worst",       "Longest waits", NULL,             write_worst_waits,
      "For any pod's full history, run podsim explain on the results file." },
    { "difference",  "First difference", NULL,         write_first_differences, NULL },
    { "guesses",     "Warnings and guesses", NULL,     write_assumptions, NULL },
    { "reproduce",   "Reproduce",    NULL,             write_commands,    NULL },
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */
/* clang-format on */

static void compose_title(const struct report *report, struct text *title)
{
    sqlite3_stmt *query = database_query(
        report->database, "SELECT coalesce(policy, 'several policies') FROM sweeps WHERE sweep_id = ?1",
        report->subject->sweep_id);
    while (database_step(report->database, query))
        text_format(title, "A sweep of %s", column_text(query, 0));
    size_t runs = report->subject->runs.len;
    for (size_t i = 0; i < (runs > MOST_NAMED ? 1 : runs); i++)
        text_format(title, "%s%s", i ? " vs " : "", report->runs.at[i].name);
    if (runs > MOST_NAMED)
        text_format(title, " vs %zu others", runs - 1);
}

static void compose_subtitle(const struct report *report, struct text *subtitle)
{
    const struct subject *subject = report->subject;
    sqlite3_stmt *query =
        database_query(report->database,
                       "SELECT inputs, seeds FROM comparisons WHERE comparison_id = ?2 UNION ALL "
                       "SELECT inputs, seeds FROM sweeps WHERE sweep_id = ?3 UNION ALL "
                       "SELECT inputs, 1 FROM runs WHERE run_id = ?1 LIMIT 1",
                       report->runs.len ? report->runs.at[0].id : 0);
    sqlite3_bind_int64(query, 2, subject->comparison_id);
    sqlite3_bind_int64(query, 3, subject->sweep_id);
    int64_t seeds = 1;
    while (database_step(report->database, query)) {
        text_format(subtitle, "%s", column_text(query, 0));
        seeds = sqlite3_column_int64(query, 1);
    }
    if (report->runs.len) {
        double nodes = stored_metric(report->database, report->runs.at[0].id, "nodes");
        text_format(subtitle, " · %s node%s · %s", count_text(nodes).text, nodes == 1 ? "" : "s",
                    seconds_text(report->end_s).text);
    }
    if (subject->origin)
        text_format(subtitle, " from %s", timestamp_text(subject->origin).text);
    if (seeds > 1)
        text_format(subtitle, " · %lld seeds", (long long)seeds);
    int64_t stored = database_number(report->database, "SELECT count(*) FROM runs", 0);
    if (!subject->comparison_id && !subject->sweep_id && stored > (int64_t)report->runs.len)
        text_format(subtitle, " · %zu of the file's %lld runs", report->runs.len, (long long)stored);
    else if (subject->runs.len > report->runs.len)
        text_format(subtitle, " · %zu more runs are not drawn", subject->runs.len - report->runs.len);
}

void write_page(FILE *out, enum markup markup, struct database *database, const struct subject *subject)
{
    struct report report = { .database = database,
                             .subject = subject,
                             .runs = { subject->runs.at, MIN(subject->runs.len, MOST_RUNS_DRAWN) } };
    EACH (run, report.runs)
        report.end_s = fmax(report.end_s, run->end_s);
    if (subject->sweep_id)
        report.sweep = sweep_figures_read(database, subject->sweep_id);
    struct text title = { 0 };
    struct text subtitle = { 0 };
    compose_title(&report, &title);
    compose_subtitle(&report, &subtitle);
    report.document = document_open(out, markup, text_string(&title), text_string(&subtitle));
    for (const struct section *section = sections; section < sections + ARRAY_LEN(sections); section++) {
        document_section(&report.document, section->id, section->heading, section->lead);
        if (section->draw && markup == MARKUP_HTML &&
            (report.runs.len || section->draw == draw_sweep_settings))
            section->draw(&report);
        if (section->write)
            section->write(&report);
    }
    document_close(&report.document, report.has_slider ? "reports/page/slider/" : NULL);
    sweep_figures_release(&report.sweep);
    text_release(&title);
    text_release(&subtitle);
}
