#include "report/text/capacity.h"

#include <math.h>

enum { MOST_POOLS_SHOWN = 8 };

struct brief cost_text(double amount)
{
    struct brief brief;
    int decimals = amount > 0 && amount < 1 ? MIN(9, 2 - (int)floor(log10(amount))) : 2;
    if (amount >= 1000)
        return count_text(amount);
    snprintf(brief.text, sizeof brief.text, "%.*f", decimals, amount);
    return brief;
}

void print_closing_notes(FILE *out, const struct notes *notes)
{
    enum note_kind last = NOTE_KINDS;
    EACH (note, *notes) {
        if (note->kind == NOTE_SKIPPED)
            continue;
        if (last == NOTE_KINDS)
            fputc('\n', out);
        print_note(out, note, note->kind != last);
        last = note->kind;
    }
}

void print_what_ifs(FILE *out, struct database *database, int64_t run_id)
{
    sqlite3_stmt *query = database_query(
        database, "SELECT group_concat(text, '; ') FROM what_ifs WHERE run_id = ?1 GROUP BY run_id", run_id);
    while (database_step(database, query))
        print_labelled(out, "What if", "%s", column_text(query, 0));
}

static void list_pools(struct database *database, int64_t run_id, struct text *out)
{
    sqlite3_stmt *query = database_query(
        database,
        "SELECT pool, min(nodes), max(nodes), max(nodes * (time_s = last_s)) FROM (SELECT *, max(time_s) "
        "OVER "
        "(PARTITION BY pool) last_s FROM cost WHERE run_id = ?1) GROUP BY pool ORDER BY 3 DESC, pool",
        run_id);
    size_t pools = 0;
    while (database_step(database, query)) {
        int most = sqlite3_column_int(query, 2);
        int last = sqlite3_column_int(query, 3);
        if (++pools > MOST_POOLS_SHOWN)
            continue;
        text_format(out, "%s%s in %s", out->len ? ", " : "", count_text(last).text, column_text(query, 0));
        if (last != most)
            text_format(out, " (%s at most)", count_text(most).text);
    }
    if (pools > MOST_POOLS_SHOWN)
        text_format(out, " and %zu more pools", pools - MOST_POOLS_SHOWN);
}

void print_pools(FILE *out, struct database *database, int64_t run_id)
{
    enum { NODE_HOURS, COST, LAST_RATE, ADDED, REMOVED };
    struct text pools = { 0 };
    list_pools(database, run_id, &pools);
    sqlite3_stmt *query = database_query(
        database,
        "SELECT max(iif(metric = 'node_hours', value, NULL)), max(iif(metric = 'cost', value, NULL)), "
        "max(iif(metric = 'cost.per_hour_at_end', value, NULL)), max(iif(metric = 'autoscaler.added', value, "
        "NULL)), max(iif(metric = 'autoscaler.removed', value, NULL)) FROM summary WHERE run_id = ?1",
        run_id);
    while (database_step(database, query)) {
        if (pools.len)
            print_labelled(out, "Nodes", "%s node-hours; at the end %s",
                           cost_text(sqlite3_column_double(query, NODE_HOURS)).text, text_string(&pools));
        if (sqlite3_column_type(query, ADDED) != SQLITE_NULL)
            print_labelled(out, "Autoscaler", "added %s, removed %s",
                           count_text(sqlite3_column_double(query, ADDED)).text,
                           count_text(sqlite3_column_double(query, REMOVED)).text);
        if (sqlite3_column_type(query, COST) != SQLITE_NULL)
            print_labelled(out, "Node cost", "%s in all; %s an hour at the end",
                           cost_text(sqlite3_column_double(query, COST)).text,
                           cost_text(sqlite3_column_double(query, LAST_RATE)).text);
    }
    text_release(&pools);
}
