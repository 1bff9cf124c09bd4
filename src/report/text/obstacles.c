#include "report/text/obstacles.h"

#include "report/render/drain_opening.h"
#include "report/render/format.h"

enum { MOST_REASONS = 4 };

enum column { REASON, SUBJECTS, EXAMPLE, BLOCKER, ALL_REASONS };

/* The query gives the columns above, with the most important reason first. */
static void print_reasons(const struct summary *summary, const char *label, const char *noun, const char *sql)
{
    int shown = 0;
    int all = 0;
    for (sqlite3_stmt *query = database_query(summary->database, sql, summary->run_id);
         database_step(summary->database, query);) {
        double subjects = sqlite3_column_double(query, SUBJECTS);
        all = sqlite3_column_int(query, ALL_REASONS);
        if (shown < MOST_REASONS || summary->verbose)
            print_labelled(summary->out, shown++ ? "" : label, "%s (%s%s), because %s%s",
                           counted_text(subjects, noun).text, subjects > 1 ? "such as " : "",
                           column_text(query, EXAMPLE), column_text(query, REASON),
                           column_text(query, BLOCKER));
    }
    if (shown < all)
        print_labelled(summary->out, "", "these are %d of %d reasons; --verbose lists all", shown, all);
}

void print_scaling_obstacles(const struct summary *summary)
{
    print_reasons(
        summary, "No node for", "pod",
        "SELECT reason, count(*), min(namespace || '/' || name), '', count(*) OVER () FROM obstacles WHERE "
        "run_id = ?1 AND goal = 'add node' GROUP BY 1 ORDER BY 2 DESC, 1");
    print_reasons(summary, "Not removed", "node",
                  "SELECT reason, count(*), min(node), coalesce(' (' || namespace || '/' || name || "
                  "coalesce(', budget ' || budget, '') || ')', ''), count(*) OVER () FROM obstacles WHERE "
                  "run_id = ?1 AND goal = 'remove node' GROUP BY 1 ORDER BY 2 DESC, 1");
}

/* A budget whose pods were evicted in the end only delayed them, so it comes last.  Among the others, one
 * that no added capacity would help comes first. */
static void print_budgets(const struct summary *summary)
{
    int shown = 0;
    int all = 0;
    sqlite3_stmt *query = database_query(summary->database,
                                         "SELECT budget, reason, count(DISTINCT pod_id), max(pod_id NOT IN "
                                         "(SELECT pod_id FROM evictions WHERE run_id = ?1)), "
                                         "count(*) OVER () FROM obstacles WHERE run_id = ?1 AND goal = "
                                         "'evict' AND budget NOT NULL GROUP BY 1, 2 "
                                         "ORDER BY 4 DESC, reason LIKE '%until%', 3 DESC, 1",
                                         summary->run_id);
    while (database_step(summary->database, query)) {
        all = sqlite3_column_int(query, 4);
        if (shown < MOST_REASONS || summary->verbose)
            print_labelled(summary->out, shown++ ? "" : "Budgets", "%s %s the eviction of %s: %s",
                           column_text(query, 0), sqlite3_column_int(query, 3) ? "blocked" : "delayed",
                           counted_text(sqlite3_column_double(query, 2), "pod").text, column_text(query, 1));
    }
    if (shown < all)
        print_labelled(summary->out, "", "these are %d of %d budgets; --verbose lists all", shown, all);
}

void print_eviction_obstacles(const struct summary *summary)
{
    const char *label = "Descheduler";
    if (!has_drains(summary->database, summary->run_id))
        print_budgets(summary);
    sqlite3_stmt *query = database_query(summary->database,
                                         "SELECT DISTINCT actor, reason FROM obstacles WHERE run_id = ?1 AND "
                                         "goal = 'evict' AND pod_id IS NULL",
                                         summary->run_id);
    for (; database_step(summary->database, query); label = "")
        print_labelled(summary->out, label, "%s evicted no pod, because %s", column_text(query, 0),
                       column_text(query, 1));
}

void print_obstacles_of_pod(FILE *out, struct database *database, int64_t run_id, int64_t pod_id)
{
    sqlite3_stmt *query = database_query(
        database,
        "SELECT CASE goal WHEN 'replace' THEN 'Stuck' WHEN 'evict' THEN 'Refused' WHEN 'end loop' THEN "
        "'Loop' WHEN 'place' THEN "
        "'Tolerations' ELSE 'Autoscaler' END, "
        "CASE goal WHEN 'add node' THEN 'added no node for it' WHEN 'remove node' THEN 'kept ' || node || ' "
        "for this pod' "
        "WHEN 'place' THEN 'nodes were ruled out' WHEN 'replace' THEN 'it is not replaced' "
        "WHEN 'evict' THEN 'its eviction by '  || actor ELSE actor || ' will evict each replacement too' "
        "END, "
        "reason, "
        "coalesce(' (' || budget || ')', '') FROM obstacles WHERE run_id = ?1 AND pod_id = ?2",
        run_id);
    sqlite3_bind_int64(query, 2, pod_id);
    while (database_step(database, query))
        print_labelled(out, column_text(query, 0), "%s, because %s%s", column_text(query, 1),
                       column_text(query, 2), column_text(query, 3));
}
