#include "report/text/metric_lines.h"

#include <math.h>

#include "report/render/format.h"
#include "report/render/subject.h"

double summary_metric(const struct summary *summary, const char *name)
{
    return stored_metric(summary->database, summary->run_id, name);
}

void list_counts(const struct summary *summary, const char *prefix, struct text *out)
{
    sqlite3_stmt *query =
        database_query(summary->database,
                       "SELECT substr(metric, length(?2) + 1), value FROM summary WHERE run_id = ?1 AND "
                       "metric LIKE ?2 || '%' AND value > 0 ORDER BY value DESC",
                       summary->run_id);
    sqlite3_bind_text(query, 2, prefix, -1, SQLITE_STATIC);
    for (const char *separator = ""; database_step(summary->database, query); separator = ", ")
        text_format(out, "%s%s %s", separator, count_text(sqlite3_column_double(query, 1)).text,
                    column_text(query, 0));
}

void print_spread(const struct summary *summary, const char *label, const char *prefix, const char *remark)
{
    static const char *const statistics[] = { "mean", "p50", "p90", "p99", "max" };
    struct text line = { 0 };
    for (size_t i = 0; i < ARRAY_LEN(statistics); i++) {
        char name[64];
        snprintf(name, sizeof name, "%s%s", prefix, statistics[i]);
        double value = summary_metric(summary, name);
        if (!isnan(value))
            text_format(&line, "%s%s %s", line.len ? "   " : "", statistics[i], seconds_text(value).text);
    }
    if (line.len && *remark)
        text_format(&line, "   (%s)", remark);
    print_labelled(summary->out, label, "%s", text_string(&line));
    text_release(&line);
}
