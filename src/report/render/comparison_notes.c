#include "report/render/comparison_notes.h"

struct note_type {
    const char *code, *heading;
    enum note_role role;
};

/* A code from a later release is shown as it is stored.  How many pods each policy placed matters to the
 * answer only if some pods were not the policies' to place. */
static struct note_type note_type_of(const char *code, bool has_pods_in_place)
{
    /* clang-format off */
    const struct note_type types[] = {
        { "Ranking",  "Ranking",     ROLE_ANSWER },
        { "Saving",   "Saving",      ROLE_CAVEAT },
        { "Interval", "Confidence",  ROLE_CAVEAT },
        { "History",  "Accuracy",    ROLE_CAVEAT },
        { "Placed",   "Placed",      has_pods_in_place ? ROLE_CAVEAT : ROLE_DETAIL },
        { "Inputs",   "Inputs",      ROLE_CAVEAT },
        { "Withheld", "Not judged",  ROLE_CAVEAT },
    };
    /* clang-format on */
    for (size_t i = 0; i < ARRAY_LEN(types); i++)
        if (same(types[i].code, code))
            return types[i];
    return (struct note_type){ code, code, ROLE_CAVEAT };
}

void visit_comparison_notes(struct database *database, int64_t comparison_id, enum note_role role,
                            note_visitor *visit, void *context)
{
    bool has_pods_in_place = database_number(database,
                                             "SELECT max(value) FROM contenders JOIN summary USING (run_id) "
                                             "WHERE comparison_id = ?1 AND metric = 'pods.found_in_place'",
                                             comparison_id);
    sqlite3_stmt *query = database_query(database,
                                         "SELECT label, text, label IS lag(label) OVER (ORDER BY rowid) "
                                         "FROM comparison_notes WHERE comparison_id = ?1 ORDER BY rowid",
                                         comparison_id);
    while (database_step(database, query)) {
        struct note_type type = note_type_of(column_text(query, 0), has_pods_in_place);
        if (type.role == role)
            visit(context, sqlite3_column_int(query, 2) ? "" : type.heading, column_text(query, 1));
    }
}
