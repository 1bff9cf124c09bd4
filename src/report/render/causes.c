#include "report/render/causes.h"

enum effect { EXPLAINS_NOTHING, DELAYS, BLOCKS };

struct cause_words {
    const char *cause;
    enum effect effect;
    const char *clause; /* the detail follows it */
    const char *without_detail;
};

/* clang-format off */
static const struct cause_words all_words[] = {
    { "being scheduled",     EXPLAINS_NOTHING, "scheduling and binding a pod takes time", "" },
    { "unobserved",          EXPLAINS_NOTHING, "the input does not show why", "" },
    { "behind other pods",   DELAYS, "other pods were ahead in the scheduler's queue", "" },
    { "back-off",            DELAYS, "pods were backing off after a failed attempt", "" },
    { "request limit",       DELAYS, "the scheduler had reached its limit on API requests", "" },
    { "next session",        DELAYS, "the scheduler had not yet started its next session", "" },
    { "awaiting admission",  DELAYS, "jobs had not yet been admitted", "" },
    { "shortage",            BLOCKS, "the nodes had too little free", " capacity" },
    { "fragmentation",       BLOCKS, "no single node had enough free", " capacity" },
    { "oversized request",   BLOCKS, "pods were larger than any node that they may use", "" },
    { "enqueued job",        BLOCKS, "a job that was enqueued but could not start kept later jobs out", "" },
    { "constraint",          BLOCKS, "nodes were ruled out by", " a constraint" },
    { "waiting for victims", BLOCKS, "preempted pods had not yet stopped", "" },
    { "gated",               BLOCKS, "pods had scheduling gates", "" },
    { "gang incomplete",     BLOCKS, "too few pods of a gang could be placed together", "" },
    { "queue quota",         BLOCKS, "too little quota was left in the queue", "" },
    { "resource quota",      BLOCKS, "the creation of pods was refused by the ResourceQuota", " of their namespace" },
    { "limit range",         BLOCKS, "the creation of pods was refused by the LimitRange", " of their namespace" },
    { "reserved",            BLOCKS, "the free capacity was reserved for an earlier job", "" },
    { "no such scheduler",   BLOCKS, "no scheduler had the pods' schedulerName", "" },
    { "stale cache",         BLOCKS, "the scheduler's cache did not show the free capacity", "" },
    { "scheduler outage",    BLOCKS, "the scheduler was down", "" },
};
/* clang-format on */

/* A cause from a later release is shown under its stored name. */
static struct cause_words words_of(const char *cause)
{
    for (size_t i = 0; i < ARRAY_LEN(all_words); i++)
        if (same(all_words[i].cause, cause))
            return all_words[i];
    return (struct cause_words){ cause, EXPLAINS_NOTHING, cause, "" };
}

void describe_cause(const char *cause, const char *detail, struct text *out)
{
    struct cause_words words = words_of(cause);
    if (same(cause, "constraint") && same(detail, "NodeUnschedulable"))
        text_format(out, "the nodes that the pods could use were cordoned (%s)", detail);
    else if (same(cause, "constraint") && same(detail, "NodeVolumeLimits"))
        text_format(out, "the nodes with room could attach no more volumes (%s)", detail);
    else if (same(cause, "constraint") && same(detail, "VolumeRestrictions"))
        text_format(out, "the pods' claims or disks were missing, or in use by other pods (%s)", detail);
    else if (same(cause, "constraint") && is_one_of(detail, "VolumeBinding VolumeZone"))
        text_format(out, "the pods' volumes could not be attached where there was room (%s)", detail);
    else if (same(cause, "constraint") && same(detail, "DynamicResources"))
        text_format(out, "the nodes with room could not meet the pods' claims for devices (%s)", detail);
    else if (same(cause, "constraint") && same(detail, "closed queue"))
        text_format(out, "the pods' queue was closed");
    else if (same(cause, "constraint") && same(detail, "ResourceFlavor"))
        text_format(out, "no flavor of the queue suited the job");
    else if (same(cause, "constraint") && same(detail, "Topology"))
        text_format(out, "Kueue found no room for the job in its flavor's topology");
    else if (same(cause, "shortage") && same(detail, "nodes"))
        text_format(out, "there was no node that the pods could use");
    else if (!*detail)
        text_format(out, "%s%s", words.clause, words.without_detail);
    else
        text_format(out, *words.without_detail ? "%s %s" : "%s (%s)", words.clause, detail);
}

bool cause_blocks_pods(const char *cause)
{
    return words_of(cause).effect == BLOCKS;
}

bool cause_explains_delay(const char *cause)
{
    return words_of(cause).effect != EXPLAINS_NOTHING;
}

bool describe_final_cause(struct database *database, int64_t run_id, struct text *out)
{
    size_t before = out->len;
    sqlite3_stmt *query =
        database_query(database,
                       "SELECT f.cause, f.detail FROM (SELECT * FROM final_causes WHERE run_id = ?1 ORDER BY "
                       "pods DESC LIMIT 1) f, "
                       "(SELECT * FROM cause_totals WHERE run_id = ?1 ORDER BY seconds DESC LIMIT 1) t "
                       "WHERE f.cause <> t.cause AND 2 * f.pods >= t.pods",
                       run_id);
    while (database_step(database, query))
        if (cause_blocks_pods(column_text(query, 0)))
            describe_cause(column_text(query, 0), column_text(query, 1), out);
    return out->len > before;
}
