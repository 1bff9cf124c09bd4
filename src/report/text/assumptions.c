#include "report/text/assumptions.h"

#include "report/render/format.h"
#include "report/render/subject.h"

/* Columns: whether it is a guess, its count, its text and its example.  Return whether any row was
 * a guess. */
static bool print_note_rows(FILE *out, struct database *database, sqlite3_stmt *query)
{
    enum note_id last = NOTE_KINDS;
    while (database_step(database, query)) {
        struct note note = { .kind = sqlite3_column_int(query, 0) ? NOTE_GUESS : NOTE_WARNING,
                             .text = (char *)column_text(query, 2),
                             .example = (char *)column_text(query, 3),
                             .count = sqlite3_column_int64(query, 1) };
        print_note(out, &note, note.kind != last);
        last = note.kind;
    }
    return last == NOTE_GUESS;
}

bool print_stored_notes(FILE *out, struct database *database, int64_t run_id)
{
    return print_note_rows(
        out, database,
        database_query(
            database,
            "SELECT kind = 'guess', count, text, example FROM notes WHERE run_id = ?1 AND kind <> 'skipped'",
            run_id));
}

void print_stored_warnings(FILE *out, struct database *database, int64_t run_id)
{
    print_note_rows(
        out, database,
        database_query(database,
                       "SELECT 0, count, text, example FROM notes WHERE run_id = ?1 AND kind = 'warning'",
                       run_id));
}

void print_warnings_and_guesses(FILE *out, struct database *database, int64_t run_id)
{
    if (!print_stored_notes(out, database, run_id))
        print_labelled(out, "Guesses", "none");
}

void print_compared_warnings_and_guesses(FILE *out, struct database *database, int64_t comparison_id)
{
    sqlite3_stmt *query =
        database_query(database,
                       "SELECT kind = 'guess', max(count), "
                       "  iif(count(*) < (SELECT count(*) FROM contenders WHERE comparison_id = ?1), "
                       "    'under ' || group_concat(name, ' and ') || ', ', '') || text, example "
                       "FROM (SELECT * FROM contenders JOIN notes USING (run_id) WHERE comparison_id = ?1 "
                       "ORDER BY position) "
                       "WHERE kind <> 'skipped' GROUP BY kind, text ORDER BY 1, text",
                       comparison_id);
    if (!print_note_rows(out, database, query))
        print_labelled(out, "Guesses", "none");
}

/* A recording has no settings, apart from those that were measured from it.  The release has a line of its
 * own. */
#define SETTINGS_USED                                                                                        \
    "settings JOIN runs USING (run_id) WHERE (NOT recorded OR origin = 'trace') AND key <> "                 \
    "'kubernetes.version'"

void print_timing_assumptions(FILE *out, struct database *database, int64_t run_id, int64_t baseline_id)
{
    sqlite3_stmt *query = database_query(
        database,
        "SELECT origin, group_concat(key || '=' || value, ' ') FROM " SETTINGS_USED " AND run_id = ?1 "
        "AND (key, value) NOT IN (SELECT key, value FROM " SETTINGS_USED " AND run_id = ?2) "
        "GROUP BY origin ORDER BY origin = 'default', origin",
        run_id);
    sqlite3_bind_int64(query, 2, baseline_id);
    for (bool first = true; database_step(database, query); first = false) {
        if (first)
            print_labelled(out, "Timing", "%s",
                           baseline_id ? "assumptions and other settings that differ from the baseline's"
                                       : "assumptions about the control plane's speed, and other settings");
        print_labelled(out, "", "%s: %s", setting_origin_text(column_text(query, 0)), column_text(query, 1));
    }
}
