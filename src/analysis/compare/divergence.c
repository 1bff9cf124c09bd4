#include "analysis/compare/divergence.h"

enum { FIRST_FEW = 200 };

struct cursor {
    struct database *database;
    sqlite3_stmt *query; /* NULL past the last */
    struct stored_decision now;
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
    cursor->now.pod_id = column_index(query, 5);
    sqlite3_snprintf(sizeof cursor->now.identity, cursor->now.identity, "%s", column_text(query, 6));
}

/* A replay makes up the names of some pods, which a recording then lacks.  Such a pod is known by its owner.
 */
#define IDENTITY                                                                                             \
    "namespace || '/' || iif(?3 AND name NOT IN (SELECT name FROM pods WHERE run_id = ?3) AND owner NOT "    \
    "NULL, "                                                                                                 \
    "owner || '-*', name)"

/* The inner limit ends the scan at the run's last pod, however many runs follow it. */
static struct cursor open_decisions(struct database *database, int64_t run_id, int64_t other_id, int64_t most)
{
    struct cursor cursor = { .database = database };
    bool mixed = database_number(database, "SELECT recorded FROM runs WHERE run_id = ?1", run_id) !=
                 database_number(database, "SELECT recorded FROM runs WHERE run_id = ?1", other_id);
    cursor.query = database_query(
        database,
        "SELECT scheduled_s, 0, namespace || '/' || name, node, decided_s, pod_id, " IDENTITY " FROM "
        "(SELECT scheduled_s, namespace, name, node, in_place, decided_s, pod_id, owner FROM pods WHERE "
        "run_id = ?1 "
        "  LIMIT (SELECT CAST(total(value) AS INTEGER) FROM summary WHERE run_id = ?1 AND metric = 'pods')) "
        "WHERE scheduled_s IS NOT NULL AND NOT in_place "
        "UNION ALL SELECT time_s, 1, namespace || '/' || name, node, time_s, pod_id, namespace || '/' || "
        "name "
        "FROM evictions WHERE run_id = ?1 ORDER BY 1, 2, 5, 6 LIMIT ?2",
        run_id);
    sqlite3_bind_int64(cursor.query, 2, most);
    sqlite3_bind_int64(cursor.query, 3, mixed ? other_id : 0);
    advance(&cursor);
    return cursor;
}

/* A difference of under a second comes from the control plane's timing, not from another decision. */
static bool is_same_decision(const struct stored_decision *a, const struct stored_decision *b)
{
    return a->evicts == b->evicts && same(a->identity, b->identity) && same(a->node, b->node) &&
           llabs(a->time - b->time) < SECOND;
}

/* `other` is the decision that the sentence has already described, or NULL.  A decision has no node if the
 * pod was evicted while Pending, or if the input does not name nodes. */
static void describe(const char *who, const struct stored_decision *decision,
                     const struct stored_decision *other, usec origin, struct text *out)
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
static double skip_same_decisions(const struct run_pair *pair, int64_t most, struct cursor *a,
                                  struct cursor *b)
{
    double agreed = 0;
    *a = open_decisions(pair->database, pair->run_ids[0], pair->run_ids[1], most);
    *b = open_decisions(pair->database, pair->run_ids[1], pair->run_ids[0], most);
    for (; a->query && b->query && is_same_decision(&a->now, &b->now); agreed++) {
        advance(a);
        advance(b);
    }
    return agreed;
}

usec store_first_difference(const struct run_pair *pair, bool names_seed, struct text *out)
{
    struct database *database = pair->database;
    if (!has_pods(database, pair->run_ids[0]) || !has_pods(database, pair->run_ids[1]))
        return NEVER;
    struct cursor a;
    struct cursor b;
    /* Most runs differ early, and finding their first few decisions is far faster than sorting them all. */
    double agreed = skip_same_decisions(pair, FIRST_FEW, &a, &b);
    if (agreed == FIRST_FEW)
        agreed = skip_same_decisions(pair, -1, &a, &b);
    int64_t seed = database_number(database, "SELECT seed FROM runs WHERE run_id = ?1", pair->run_ids[1]);
    if (names_seed)
        text_format(out, "Seed %lld. ", (long long)seed);
    if (a.query || b.query) {
        usec origin =
            database_number(database, "SELECT origin_us FROM runs WHERE run_id = ?1", pair->run_ids[0]);
        if (agreed > 0)
            text_format(out, "After %s identical decision%s, ", count_text(agreed).text,
                        agreed > 1 ? "s" : "");
        else
            text_format(out, "The very first decisions differ: ");
        describe(pair->names[0], &a.now, NULL, origin, out);
        text_format(out, ", but ");
        describe(pair->names[1], &b.now, &a.now, origin, out);
        text_format(out, ". ");
        store_deciding_factor(pair, (struct stored_decision[]){ a.now, b.now }, out);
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
