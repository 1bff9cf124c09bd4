/* upgrade.c - compare a database with the schema, built afresh in memory, and add what it lacks */
#include "results/db/schema.h"

static void run_owned(struct database *database, char *sql)
{
    database_run(database, sql);
    sqlite3_free(sql);
}

static int64_t column_count(struct database *database, const char *table)
{
    char *sql = sqlite3_mprintf("SELECT count(*) FROM pragma_table_info(%Q, 'main')", table);
    int64_t count = database_number(database, sql, 0);
    sqlite3_free(sql);
    return count;
}

static void add_columns(struct database *database, struct database *model, const char *table,
                        enum schema_target target)
{
    struct text absent = { 0 };
    sqlite3_stmt *query = database_query(
        model, "SELECT name, type FROM pragma_table_info(?2) WHERE cid >= ?1", column_count(database, table));
    sqlite3_bind_text(query, 2, table, -1, SQLITE_STATIC);
    while (database_step(model, query)) {
        if (target == SCHEMA_IN_FILE)
            run_owned(database, sqlite3_mprintf("ALTER TABLE %s ADD COLUMN \"%s\" %s", table,
                                                column_text(query, 0), column_text(query, 1)));
        else
            text_format(&absent, ", NULL AS \"%s\"", column_text(query, 0));
    }
    if (absent.len)
        run_owned(database, sqlite3_mprintf("CREATE TEMP VIEW %s AS SELECT *%s FROM main.%s", table,
                                            text_string(&absent), table));
    text_release(&absent);
}

void schema_complete(struct database *database, enum schema_target target)
{
    struct database model;
    database_open(&model, NULL, ACCESS_WRITE, database->err);
    for (const char *const *statement = results_schema; *statement; statement++)
        database_run(&model, *statement);
    for (sqlite3_stmt *query =
             database_query(&model, "SELECT name, sql FROM sqlite_schema ORDER BY rowid", 0);
         database_step(&model, query);) {
        if (column_count(database, column_text(query, 0)))
            add_columns(database, &model, column_text(query, 0), target);
        else
            run_owned(database, sqlite3_mprintf("CREATE%s %s", target == SCHEMA_IN_FILE ? "" : " TEMP",
                                                column_text(query, 1) + strlen("CREATE ")));
    }
    database->failed |= database_close(&model) != 0;
}
