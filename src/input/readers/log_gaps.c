#include "input/readers/log_gaps.h"

#include "base/hash.h"

/* Pods state their times in whole seconds, and by the clock of another server. */
#define SLACK (2 * SECOND)

/* A jump between files is a gap if it is this much more than twice the largest jump within them. */
#define SPARE_TIME (30 * SECOND)
enum { SPARE_VERSIONS = 20 };

struct period {
    usec from, to;
};
typedef VEC(struct period) periods;

struct mark {
    usec time;
    uint64_t version;
};
typedef VEC(struct mark) marks;

enum fact { FACT_CREATED, FACT_AWAITS_NODE, FACT_BOUND, FACT_UNNAMED_IN_SECOND };

static uint64_t pod_key(enum fact fact, const struct write *write)
{
    return hash_mix(fact, key_pair(write->namespace, write->name));
}

static uint64_t second_key(usec time)
{
    return hash_mix(FACT_UNNAMED_IN_SECOND, (uint64_t)(time / SECOND));
}

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct period *)a)->from, ((const struct period *)b)->from);
}

static int by_time(const void *a, const void *b)
{
    return COMPARE(((const struct mark *)a)->time, ((const struct mark *)b)->time);
}

/* The periods that the files cover, joined where they overlap, in order.  A trace file has no period of its
 * own, so that of its writes is used. */
static periods covered_periods(const struct reader *reader)
{
    periods files = { 0 };
    periods joined = { 0 };
    EACH (file, reader->files) {
        struct period period = { file->from, file->to };
        for (size_t i = file->first; file->from == NEVER && i < file->end; i++) {
            const struct write *write = &reader->trace->writes.at[i];
            if (write->source == SOURCE_LOG)
                period = (struct period){ MIN(period.from, write->time), MAX(period.to, write->time) };
        }
        if (period.from != NEVER)
            vec_push(files, period);
    }
    vec_sort(files, by_start);
    EACH (period, files) {
        if (joined.len && period->from <= vec_last(joined).to)
            vec_last(joined).to = MAX(vec_last(joined).to, period->to);
        else
            vec_push(joined, *period);
    }
    vec_release(files);
    return joined;
}

static void learn_facts(struct map *facts, const struct write *write)
{
    if (write->flags & WRITE_UNNAMED) {
        for (usec time = write->received - SLACK; time <= write->received + SLACK; time += SECOND)
            map_set(facts, second_key(time), 1);
    } else if (write->verb == VERB_CREATE) {
        map_set(facts, pod_key(FACT_CREATED, write), 1);
        if (write->source == SOURCE_LOG && (write->flags & WRITE_WHOLE) && !write->node)
            map_set(facts, pod_key(FACT_AWAITS_NODE, write), 1);
    } else if (write->verb == VERB_BIND) {
        map_set(facts, pod_key(FACT_BOUND, write), 1);
    }
}

/* If the pod states a creation after `start`, or a binding, that no log shows: its time, once.  Else NEVER.
 */
static usec unlogged_time(struct map *facts, const struct write *write, usec start)
{
    if (write->source != SOURCE_LOG || write->kind != KIND_POD || write->verb == VERB_CREATE)
        return NEVER;
    if (write->created != NEVER && write->created > start + SLACK &&
        !map_get(facts, second_key(write->created)) && map_add(facts, pod_key(FACT_CREATED, write), 1) == 1)
        return write->created;
    if (write->scheduled != NEVER && map_get(facts, pod_key(FACT_AWAITS_NODE, write)) &&
        map_add(facts, pod_key(FACT_BOUND, write), 1) == 1)
        return write->scheduled;
    return NEVER;
}

/* The times of the creations and bindings that the logs lack, in order.  A watch shows the pods that it finds
 * as a snapshot, so those count as created; the pods of a separate snapshot do not. */
static marks unlogged_requests(const struct reader *reader, usec start)
{
    const struct write *writes = reader->trace->writes.at;
    struct map facts = { 0 };
    marks unlogged = { 0 };
    EACH (file, reader->files)
        for (size_t i = file->first; i < file->end; i++)
            if (writes[i].kind == KIND_POD && (writes[i].source == SOURCE_LOG || file->from != NEVER))
                learn_facts(&facts, &writes[i]);
    EACH (file, reader->files) {
        for (size_t i = file->first; file->from != NEVER && i < file->end; i++) {
            usec time = unlogged_time(&facts, &writes[i], start);
            if (time != NEVER)
                vec_push(unlogged, (struct mark){ time, 0 });
        }
    }
    map_release(&facts);
    vec_sort(unlogged, by_time);
    return unlogged;
}

static marks logged_writes(const struct trace *trace)
{
    marks logged = { 0 };
    EACH (write, trace->writes)
        if (write->source == SOURCE_LOG)
            vec_push(logged, (struct mark){ write->time, write->version });
    vec_sort(logged, by_time);
    return logged;
}

/* Add the periods between files over which the clock or the resource version jumps unusually far. */
static void find_jumps(const periods *covered, const marks *logged, periods *gaps)
{
    uint64_t *jumps = NEW(uint64_t, covered->len); /* of the version, on the way into each period */
    struct mark usual = { 0 };                     /* the largest jumps within a period */
    uint64_t version = 0;
    size_t period = 0;
    size_t version_period = 0;
    EACH (mark, *logged) {
        size_t before = period;
        while (period + 1 < covered->len && mark->time >= covered->at[period + 1].from)
            period++;
        if (mark > logged->at && period == before)
            usual.time = MAX(usual.time, mark->time - mark[-1].time);
        if (mark->version <= version)
            continue;
        if (version && version_period == period)
            usual.version = MAX(usual.version, mark->version - version);
        else if (version && version_period + 1 == period)
            jumps[period] = mark->version - version;
        version = mark->version;
        version_period = period;
    }
    for (size_t i = 1; i < covered->len; i++) {
        struct period between = { covered->at[i - 1].to, covered->at[i].from };
        if (between.to - between.from > 2 * usual.time + SPARE_TIME ||
            jumps[i] > 2 * usual.version + SPARE_VERSIONS)
            vec_push(*gaps, between);
    }
    free(jumps);
}

static bool overlaps_any(const periods *gaps, struct period period)
{
    EACH (gap, *gaps)
        if (period.from < gap->to && gap->from < period.to)
            return true;
    return false;
}

/* Add each silence that holds an unlogged request.  Return the period of the other unlogged requests, which
 * another server's log must hold; it starts at NEVER if there are none. */
static struct period find_silences(const marks *unlogged, const marks *logged, periods *gaps)
{
    struct period rest = { NEVER, 0 };
    size_t next = 0;
    EACH (request, *unlogged) {
        struct period second = { request->time, request->time + SECOND };
        struct period silence = { 0, 0 };
        while (next < logged->len && logged->at[next].time <= second.from)
            next++;
        for (size_t i = MAX(next, 1); i < logged->len && logged->at[i - 1].time < second.to; i++)
            if (logged->at[i].time - logged->at[i - 1].time > silence.to - silence.from)
                silence = (struct period){ logged->at[i - 1].time, logged->at[i].time };
        if (overlaps_any(gaps, second))
            continue;
        if (silence.to - silence.from >= SLACK)
            vec_push(*gaps, silence);
        else
            rest = (struct period){ MIN(rest.from, second.from), second.to };
    }
    return rest;
}

void warn_of_log_gaps(struct reader *reader)
{
    struct notes *notes = &reader->trace->reading_notes;
    periods covered = covered_periods(reader);
    marks unlogged = covered.len ? unlogged_requests(reader, covered.at[0].from) : (marks){ 0 };
    marks logged = covered.len > 1 || unlogged.len ? logged_writes(reader->trace) : (marks){ 0 };
    periods gaps = { 0 };
    find_jumps(&covered, &logged, &gaps);
    struct period rest = find_silences(&unlogged, &logged, &gaps);
    EACH (gap, gaps)
        notes_count(notes, NOTE_INCOMPLETE_INPUT, "",
                    "logs have a gap of %s, from %s to %s; add the rotated file or the export that covers it",
                    duration_text(gap->to - gap->from).text, timestamp_text(gap->from).text,
                    timestamp_text(gap->to).text);
    if (rest.from != NEVER)
        notes_count(notes, NOTE_INCOMPLETE_INPUT, "",
                    "logs have a gap between %s and %s: pods were created or bound then, and no log shows "
                    "it; add the files of every API server, and check the audit policy",
                    timestamp_text(rest.from).text, timestamp_text(rest.to).text);
    vec_release(gaps);
    vec_release(logged);
    vec_release(unlogged);
    vec_release(covered);
}
