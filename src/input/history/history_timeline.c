/* history_timeline.c - puts the writes from logs, snapshots and manifests in one order, on one clock */
#include "base/hash.h"
#include "input/history/history_builder.h"

void history_note(struct trace *trace, enum note_id kind, const struct write *write, const char *text)
{
    notes_add(&trace->history_notes, kind, 1,
              catalog_full_name(&trace->catalog, write->namespace, write->name).text, text);
}

uint64_t write_identity(const struct write *write)
{
    return hash_mix(write->kind, key_pair(write->namespace, write->name));
}

static bool is_work(const struct write *write)
{
    return write->kind == KIND_POD || kind_is_workload(write->kind);
}

/* Set the origin and the end of a trace that has no log.  The trace starts when its snapshots were taken.  A
 * trace that looks back starts when the oldest pod was created, unless manifests add pods or workloads. */
static void set_origin_without_log(struct trace *trace, bool looks_back)
{
    usec first_pod = NEVER;
    usec snapshot_time = 0;
    bool scenario = false;
    EACH (write, trace->writes) {
        if (write->source == SOURCE_MANIFEST) {
            scenario |= is_work(write);
            continue;
        }
        snapshot_time = MAX(snapshot_time, write_latest_stated(write));
        if (write->kind == KIND_POD)
            first_pod = MIN(first_pod, write->created);
    }
    trace->origin = looks_back && !scenario ? MIN(first_pod, snapshot_time) : snapshot_time;
    trace->end = trace->snapshot = snapshot_time - trace->origin;
    trace->starts_at_snapshot = snapshot_time && !looks_back;
    /* A snapshot's times are in whole seconds, so it covers one second.  Averages over time need that length.
     */
    if (trace->starts_at_snapshot && !scenario)
        trace->end = SECOND;
}

/* Order writes that have equal times.  In a log, which may be in whole seconds, creations come first, then
 * bindings, then other changes, then deletions.  In a scenario, older objects are deleted before new ones are
 * created. */
static int rank_in_instant(const struct write *write)
{
    if (write->source == SOURCE_LOG)
        return (write->verb != VERB_CREATE) * (2 - (write->verb == VERB_BIND)) + (write->verb == VERB_DELETE);
    return write->verb != VERB_DELETE || write->created == write->time;
}

static int in_order(const void *left, const void *right, void *context)
{
    const struct trace *trace = context;
    const struct write *a = left;
    const struct write *b = right;
    int order = COMPARE(trace_time(trace, a, a->received), trace_time(trace, b, b->received));
    order = order ? order : COMPARE(a->source, b->source);
    order = order ? order : COMPARE(a->time, b->time);
    order = order ? order : COMPARE(rank_in_instant(a), rank_in_instant(b));
    order = order || a->source != SOURCE_LOG ? order : COMPARE(a->version, b->version);
    order = order ? order : COMPARE(a->id, b->id);
    order = order ? order : COMPARE(a->kind, b->kind);
    order = order ? order
                  : strcmp(catalog_text(&trace->catalog, a->namespace),
                           catalog_text(&trace->catalog, b->namespace));
    return order ? order
                 : strcmp(catalog_text(&trace->catalog, a->name), catalog_text(&trace->catalog, b->name));
}

/* Two exports of one event can differ in the precision of its time, and in whether they include its bodies.
 * Keep the one that has the whole object. */
static void drop_duplicates(struct trace *trace)
{
    struct map kept_at = { 0 };
    size_t kept = 0;
    EACH (write, trace->writes) {
        uint64_t key = hash_mix(hash_mix(write->id, key_pair(write->kind, write->verb)), write->namespace);
        uint32_t index = write->source == SOURCE_LOG ? map_index(&kept_at, key) : NONE;
        struct write *duplicate = index == NONE ? NULL : &trace->writes.at[index];
        if (duplicate && llabs(duplicate->time - write->time) < SECOND &&
            (duplicate->name == write->name || ((duplicate->flags ^ write->flags) & WRITE_UNNAMED))) {
            if (write->flags & ~duplicate->flags & WRITE_WHOLE) {
                write->received = duplicate->received;
                *duplicate = *write;
            }
            continue;
        }
        if (write->source == SOURCE_LOG)
            map_set_index(&kept_at, key, kept);
        trace->writes.at[kept++] = *write;
    }
    map_release(&kept_at);
    notes_add(&trace->reading_notes, NOTE_SKIPPED, (int64_t)(trace->writes.len - kept), "",
              "writes that were logged twice");
    trace->writes.len = kept;
}

/* API servers' clocks differ, so an object's creation can be logged after a change to it.  Move such a
 * creation before the change. */
static sorted_writes with_creations_first(struct trace *trace)
{
    struct map unwritten = { 0 }; /* creations that are not yet in the result, by UID */
    sorted_writes sorted = { 0 };
    vec_reserve(sorted, trace->writes.len);
    EACH (write, trace->writes)
        if (write->source == SOURCE_LOG && write->verb == VERB_CREATE && write->uid &&
            !map_get(&unwritten, write->uid))
            map_set_pointer(&unwritten, write->uid, write);
    struct map written = { 0 }; /* creations that were moved earlier, by position */
    EACH (write, trace->writes) {
        const struct write *creation =
            write->source == SOURCE_LOG && write->uid ? map_pointer(&unwritten, write->uid) : NULL;
        if (creation)
            map_set(&unwritten, write->uid, 0);
        if (creation && creation != write) {
            struct write *early = write_copy(trace, creation);
            early->received = write->received;
            vec_push(sorted, early);
            map_set(&written, (uint64_t)(creation - trace->writes.at), 1);
            if (creation->received > write->time)
                history_note(trace, NOTE_WARNING, creation,
                             "objects are logged as changed before they were created, so short waits are "
                             "unreliable; give "
                             "each API server's log as a file of its own");
        }
        if (!map_get(&written, (uint64_t)(write - trace->writes.at)))
            vec_push(sorted, write);
    }
    map_release(&unwritten);
    map_release(&written);
    return sorted;
}

int history_sort_writes(struct trace *trace, bool looks_back, sorted_writes *sorted, struct error *err)
{
    if (trace->log_events) {
        trace->origin = trace->log_from;
        trace->end = trace->log_to - trace->log_from;
    } else {
        set_origin_without_log(trace, looks_back);
    }
    if (trace->end > LONGEST)
        return error_set(err,
                         "the input runs from %s to %s, which is over 100 years; delete the events or "
                         "objects whose time is wrong",
                         timestamp_text(trace->origin).text, timestamp_text(trace->origin + trace->end).text);
    bool is_sorted = true;
    EACH (write, trace->writes) {
        if (write->source == SOURCE_MANIFEST)
            trace->end = MAX(trace->end, write->finished == NEVER ? write->time : write->finished);
        is_sorted = is_sorted && (write == trace->writes.at || in_order(write - 1, write, trace) <= 0);
    }
    if (!is_sorted)
        vec_sort_with(trace->writes, in_order, trace);
    drop_duplicates(trace);
    *sorted = with_creations_first(trace);
    return 0;
}
