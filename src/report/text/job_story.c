#include "report/text/job_story.h"

#include "report/render/format.h"
#include "report/render/subject.h"

enum { MOST_PERIODS = 8, MOST_NAMED = 4 };

#define OF_GANG "run_id = ?1 AND namespace = ?2 AND name = ?3"

/* Nearly every job waits briefly to be looked at, which says nothing about it. */
#define IS_NOTABLE "(at_end OR seconds >= iif(message IS NULL OR cause = 'next session', 10, 1))"

/* The job as `me`, with the instant until which it waited. */
#define WITH_ME                                                                                              \
    "WITH me AS (SELECT *, submitted_s + wait_s AS until_s FROM jobs WHERE run_id = ?1 AND namespace = ?2 "  \
    "AND "                                                                                                   \
    "name = ?4 ORDER BY wait_s DESC LIMIT 1) "

static sqlite3_stmt *ask(const struct job_story *story, const char *sql)
{
    sqlite3_stmt *query = database_query(story->database, sql, story->run_id);
    sqlite3_bind_text(query, 2, story->namespace, -1, SQLITE_STATIC);
    sqlite3_bind_text(query, 3, story->gang, -1, SQLITE_STATIC);
    sqlite3_bind_text(query, 4, story->job, -1, SQLITE_STATIC);
    return query;
}

static void print_message(const struct job_story *story, usec seen, const char *message)
{
    if (*message)
        print_labelled(story->out, "", "  at %s: %s",
                       instant_text(stored_origin(story->database, story->run_id), seen).text, message);
}

static void print_periods(const struct job_story *story, int64_t count)
{
    usec origin = stored_origin(story->database, story->run_id);
    const char *label = "Over time";
    sqlite3_stmt *query =
        ask(story,
            "SELECT from_s, seconds, cause || coalesce(': ' || detail, ''), seen_s, message, "
            "iif(to_s - from_s > seconds + 1e-6, to_s, NULL) FROM (SELECT * FROM job_periods WHERE " OF_GANG
            " AND " IS_NOTABLE " ORDER BY at_end DESC, seconds DESC LIMIT ?5) ORDER BY from_s");
    sqlite3_bind_int(query, 5, MOST_PERIODS);
    for (; database_step(story->database, query); label = "") {
        usec last = column_time(query, 5);
        print_labelled(story->out, label, "from %s, for %s%s%s: %s",
                       instant_text(origin, column_time(query, 0)).text,
                       duration_text(column_time(query, 1)).text, last == NEVER ? "" : " in all until ",
                       last == NEVER ? "" : instant_text(origin, last).text, column_text(query, 2));
        print_message(story, column_time(query, 3), column_text(query, 4));
    }
    if (count > MOST_PERIODS)
        print_labelled(story->out, "", "these are %d of %s periods; --json lists all", MOST_PERIODS,
                       count_text((double)count).text);
}

void print_job_causes(const struct job_story *story, const char *label)
{
    int64_t periods = 0;
    sqlite3_stmt *query = ask(story, "SELECT count(*) FROM job_periods WHERE " OF_GANG " AND " IS_NOTABLE);
    while (database_step(story->database, query))
        periods = sqlite3_column_int64(query, 0);
    query = ask(story, "SELECT cause || coalesce(': ' || detail, ''), seconds, seen_s, message FROM "
                       "job_causes WHERE " OF_GANG " ORDER BY seconds DESC");
    for (; database_step(story->database, query); label = "") {
        print_labelled(story->out, label, "%-9s %s", duration_text(column_time(query, 1)).text,
                       column_text(query, 0));
        if (periods < 2)
            print_message(story, column_time(query, 2), column_text(query, 3));
    }
    if (periods >= 2)
        print_periods(story, periods);
}

/* The query gives a name, and a duration or NULL.  Return the number of its rows. */
static int64_t print_jobs(const struct job_story *story, const char *label, const char *sql,
                          const char *remark)
{
    struct text line = { 0 };
    int64_t count = 0;
    for (sqlite3_stmt *query = ask(story, sql); database_step(story->database, query); count++) {
        if (count < MOST_NAMED)
            text_format(&line, "%s%s", count ? ", " : "", column_text(query, 0));
        if (count < MOST_NAMED && column_time(query, 1) != NEVER)
            text_format(&line, " for %s", duration_text(column_time(query, 1)).text);
    }
    if (count > MOST_NAMED)
        text_format(&line, " and %s more", count_text((double)count - MOST_NAMED).text);
    if (count)
        print_labelled(story->out, label, "%s: %s", remark, text_string(&line));
    text_release(&line);
    return count;
}

static void print_overtakers(const struct job_story *story)
{
    if (!print_jobs(
            story, "Overtaken by",
            WITH_ME
            "SELECT o.namespace || '/' || o.name || iif(o.priority < me.priority, ' (lower priority)', "
            "iif(o.priority > me.priority, ' (higher priority)', '')), NULL FROM me CROSS JOIN jobs o "
            "WHERE o.run_id = ?1 AND o.submitted_s > me.submitted_s AND o.gang <> me.gang AND "
            "o.started_s < min(until_s, coalesce(me.started_s, until_s)) AND me.wait_s >= 1 "
            "ORDER BY o.priority >= me.priority, o.started_s",
            "later jobs that started first"))
        return;
    sqlite3_stmt *query =
        ask(story, WITH_ME
            "SELECT max(o.finished_s), until_s - max(o.finished_s) FROM me CROSS JOIN jobs o WHERE "
            "o.run_id = ?1 AND o.submitted_s <= me.submitted_s AND o.gang <> me.gang GROUP BY until_s "
            "HAVING count(*) = count(o.finished_s) AND max(o.finished_s) BETWEEN me.submitted_s AND until_s "
            "- 10");
    while (database_step(story->database, query))
        print_labelled(
            story->out, "", "every earlier job had ended by %s, and it then waited %s more",
            instant_text(stored_origin(story->database, story->run_id), column_time(query, 0)).text,
            duration_text(column_time(query, 1)).text);
}

void print_jobs_in_the_way(const struct job_story *story)
{
    /* Several causes can mean that the job stood behind another, so its own message decides. */
    print_jobs(
        story, "Behind",
        "SELECT h.namespace || '/' || h.name, sum(min(h.to_s, p.to_s) - max(h.from_s, p.from_s)) FROM "
        "job_periods p "
        "CROSS JOIN queue_heads h WHERE (p.run_id, p.namespace, p.name) = (?1, ?2, ?3) AND h.run_id = ?1 AND "
        "(h.namespace, h.name) <> (?2, ?3) AND h.from_s < p.to_s AND h.to_s > p.from_s AND iif(h.queue IS "
        "NULL, "
        "p.cause = 'reserved' OR p.message LIKE 'an earlier job%', p.message LIKE 'it is behind%' AND "
        "h.queue IN (SELECT queue FROM jobs WHERE run_id = ?1 AND namespace = ?2 AND gang = ?3)) "
        "GROUP BY 1 HAVING sum(min(h.to_s, p.to_s) - max(h.from_s, p.from_s)) >= 0.1 ORDER BY 2 DESC",
        "at the head of the queue");
    print_jobs(
        story, "Quota",
        "SELECT o.namespace || '/' || o.name, sum(min(coalesce(o.finished_s, p.to_s), p.to_s) - "
        "max(o.admitted_s, p.from_s)) "
        "FROM job_periods p CROSS JOIN jobs o WHERE (p.run_id, p.namespace, p.name) = (?1, ?2, ?3) AND "
        "p.cause = 'queue quota' AND p.seconds >= 1 AND o.run_id = ?1 AND o.queue = p.detail AND "
        "(o.namespace, o.gang) <> (?2, ?3) AND o.admitted_s < p.to_s AND coalesce(o.finished_s > p.from_s, "
        "1) "
        "GROUP BY 1 ORDER BY 2 DESC",
        "held meanwhile by other jobs of its queue");
    print_overtakers(story);
    print_jobs(
        story, "Lost node",
        "SELECT o.name || ' on ' || o.node, NULL FROM obstacles o JOIN pods p USING (run_id, pod_id) WHERE "
        "run_id = ?1 AND goal = 'replace' AND p.namespace = ?2 AND p.owner IN (?3, ?4)",
        "the gang cannot work, as these members are not replaced until their Nodes are deleted");
}
