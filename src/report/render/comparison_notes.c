#include "report/render/comparison_notes.h"

struct note_type {
    const char *code, *heading;
    enum note_role role;
};

/* A code from a later release is shown as it is stored. */
static struct note_type note_type_of(const char *code)
{
    /* clang-format off */
    static const struct note_type types[] = {
        { "Ranking",  "Ranking",  ROLE_ANSWER },
        { "Saving",   "Saving",   ROLE_CAVEAT },
        { "Interval", "Interval", ROLE_CAVEAT },
        { "History",  "History",  ROLE_CAVEAT },
        { "Placed",   "Placed",   ROLE_CAVEAT },
        { "Inputs",   "Inputs",   ROLE_CAVEAT },
        { "Withheld", "Withheld", ROLE_CAVEAT },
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
    sqlite3_stmt *query = database_query(database,
                                         "SELECT label, text, label IS lag(label) OVER (ORDER BY rowid) "
                                         "FROM comparison_notes WHERE comparison_id = ?1 ORDER BY rowid",
                                         comparison_id);
    while (database_step(database, query)) {
        struct note_type type = note_type_of(column_text(query, 0));
        if (type.role == role)
            visit(context, sqlite3_column_int(query, 2) ? "" : type.heading, column_text(query, 1));
    }
}
