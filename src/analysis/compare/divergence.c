/* divergence.c - the first decision at which two stored runs differ */
#include "analysis/compare/comparison.h"

enum { FIRST_FEW = 200 };

struct decision {
    usec time; /* NEVER past the last */
    bool evicts;
    char pod[400], node[256];
};

struct cursor {
    struct database *database;
    sqlite3_stmt *query; /* NULL past the last */
    struct decision now;
};

static void advance(struct cursor *cursor)
{
    sqlite3_stmt *query = cursor->query;
    if (!query || !database_step(cursor->database, query)) {
        *cursor = (struct cursor){ .now.time = NEVER };
        return;
    }
    cursor->now.time = column_time(query, 0);
    cursor->now.evicts = sqlite3_column_int(query, 1);
    sqlite3_snprintf(sizeof cursor->now.pod, cursor->now.pod, "%s", column_text(query, 2));
    sqlite3_snprintf(sizeof cursor->now.node, cursor->now.node, "%s", column_text(query, 3));
}

/* The inner limit ends the scan at the run's last pod, however many runs follow it. */
static struct cursor open_decisions(struct database *database, int64_t run_id, int64_t most)
{
    struct cursor cursor = { .database = database };
    cursor.query = database_query(
        database,
        "SELECT scheduled_s, 0, namespace || '/' || name, node FROM (SELECT scheduled_s, namespace, name, "
        "node, "
        "  in_place FROM pods WHERE run_id = ?1 "
        "  LIMIT (SELECT CAST(total(value) AS INTEGER) FROM summary WHERE run_id = ?1 AND metric = 'pods')) "
        "WHERE scheduled_s IS NOT NULL AND NOT in_place "
        "UNION ALL SELECT time_s, 1, namespace || '/' || name, node FROM evictions WHERE run_id = ?1 "
        "ORDER BY 1, 2, 3 LIMIT ?2",
        run_id);
    sqlite3_bind_int64(cursor.query, 2, most);
    advance(&cursor);
    return cursor;
}

/* A difference of under a second comes from the control plane's timing, not from another decision. */
static bool is_same_decision(const struct decision *a, const struct decision *b)
{
    return a->evicts == b->evicts && same(a->pod, b->pod) && same(a->node, b->node) &&
           llabs(a->time - b->time) < SECOND;
}

/* `other` is the decision that the sentence has already described, or NULL.  A decision has no node if the
 * pod was evicted while Pending, or if the input does not name nodes. */
static void describe(const char *who, const struct decision *decision, const struct decision *other,
                     usec origin, struct text *out)
{
    if (decision->time == NEVER) {
        text_format(out, "%s makes no further decision", who);
        return;
    }
    text_format(out, "%s %s %s", who, decision->evicts ? "evicts" : "binds",
                other && same(other->pod, decision->pod) ? "it" : decision->pod);
    if (*decision->node)
        text_format(out, " %s %s", decision->evicts ? "from" : "to", decision->node);
    if (other && other->time == decision->time)
        return;
    text_format(out, " at %.3f s", seconds(decision->time));
    if (origin)
        text_format(out, " (%s)", timestamp_text(origin + decision->time).text);
}

static bool has_pods(struct database *database, int64_t run_id)
{
    return database_number(database, "SELECT 1 FROM pods WHERE run_id = ?1 LIMIT 1", run_id);
}

/* Open both cursors and advance them to their first difference, looking at no more than `most` decisions
 * unless that is negative.  Return how many decisions came before it. */
static double skip_same_decisions(struct database *database, const struct contender *baseline,
                                  const struct contender *contender, int64_t most, struct cursor *a,
                                  struct cursor *b)
{
    double agreed = 0;
    *a = open_decisions(database, baseline->runs.at[0], most);
    *b = open_decisions(database, contender->runs.at[0], most);
    for (; a->query && b->query && is_same_decision(&a->now, &b->now); agreed++) {
        advance(a);
        advance(b);
    }
    return agreed;
}

usec describe_first_difference(struct database *database, const struct contender *baseline,
                               const struct contender *contender, struct text *out)
{
    if (!has_pods(database, baseline->runs.at[0]) || !has_pods(database, contender->runs.at[0]))
        return NEVER;
    struct cursor a;
    struct cursor b;
    /* Most runs differ early, and finding their first few decisions is far faster than sorting them all. */
    double agreed = skip_same_decisions(database, baseline, contender, FIRST_FEW, &a, &b);
    if (agreed == FIRST_FEW)
        agreed = skip_same_decisions(database, baseline, contender, -1, &a, &b);
    int64_t seed =
        database_number(database, "SELECT seed FROM runs WHERE run_id = ?1", contender->runs.at[0]);
    if (contender->pairs > 1)
        text_format(out, "Seed %lld. ", (long long)seed);
    if (a.query || b.query) {
        usec origin =
            database_number(database, "SELECT origin_us FROM runs WHERE run_id = ?1", baseline->runs.at[0]);
        if (agreed > 0)
            text_format(out, "After %s identical decision%s, ", count_text(agreed).text,
                        agreed > 1 ? "s" : "");
        else
            text_format(out, "The very first decisions differ: ");
        describe(baseline->name, &a.now, NULL, origin, out);
        text_format(out, ", but ");
        describe(contender->name, &b.now, &a.now, origin, out);
        text_format(out, ".");
    } else if (agreed > 0) {
        text_format(out, "Every binding and eviction is the same in both runs (%s in all).",
                    count_text(agreed).text);
    } else {
        text_format(out, "Neither run bound or evicted any pod.");
    }
    sqlite3_finalize(a.query);
    sqlite3_finalize(b.query);
    return MIN(a.now.time, b.now.time);
}
