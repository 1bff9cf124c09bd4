/* fold_timeline.c - one clock and one order for writes from logs, inventories and manifests */
#include "input/fold.h"

static bool is_work(const struct write *write)
{
    return write->kind == KIND_POD || kind_is_workload(write->kind);
}

static usec latest_stated(const struct write *write)
{
    const usec times[] = { write->created, write->scheduled, write->started, write->finished,
                           write->deleted };
    usec latest = 0;
    for (size_t i = 0; i < ARRAY_LEN(times); i++)
        if (times[i] != NEVER)
            latest = MAX(latest, times[i]);
    return latest;
}

/* Inventories alone tell a history, from their first pod on.  With a scenario's work beside them, they are
 * the cluster that the scenario starts from. */
static void place_snapshot(struct trace *trace)
{
    usec first_pod = NEVER;
    usec taken = 0;
    bool scenario = false;
    EACH (write, trace->writes) {
        if (write->source == SOURCE_MANIFEST) {
            scenario |= is_work(write);
            continue;
        }
        taken = MAX(taken, latest_stated(write));
        if (write->kind == KIND_POD)
            first_pod = MIN(first_pod, write->created);
    }
    trace->origin = scenario ? taken : MIN(first_pod, taken);
    trace->end = trace->snapshot = taken - trace->origin;
}

/* A log with whole seconds leaves ties, in which a creation comes first and a deletion last.  In a scenario,
 * what was there before an instant goes before anything new comes. */
static int rank_in_instant(const struct write *write)
{
    if (write->source == SOURCE_LOG)
        return (write->verb != VERB_CREATE) + (write->verb == VERB_DELETE);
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
    order = order ? order : COMPARE(a->id, b->id);
    order = order ? order : COMPARE(a->kind, b->kind);
    order = order ? order
                  : strcmp(catalog_text(&trace->catalog, a->namespace),
                           catalog_text(&trace->catalog, b->namespace));
    return order ? order
                 : strcmp(catalog_text(&trace->catalog, a->name), catalog_text(&trace->catalog, b->name));
}

static void drop_duplicates(struct trace *trace)
{
    size_t kept = 0;
    EACH (write, trace->writes)
        if (kept == 0 || write->source != SOURCE_LOG ||
            in_order(write, &trace->writes.at[kept - 1], trace) != 0)
            trace->writes.at[kept++] = *write;
    notes_add(&trace->reading_notes, NOTE_SKIPPED, (int64_t)(trace->writes.len - kept), "",
              "writes that were logged twice");
    trace->writes.len = kept;
}

void fold_timeline(struct trace *trace)
{
    if (trace->log_events) {
        trace->origin = trace->log_from;
        trace->end = trace->log_to - trace->log_from;
    } else {
        place_snapshot(trace);
    }
    bool sorted = true;
    EACH (write, trace->writes) {
        if (write->source == SOURCE_MANIFEST)
            trace->end = MAX(trace->end, write->time);
        sorted = sorted && (write == trace->writes.at || in_order(write - 1, write, trace) <= 0);
    }
    if (!sorted)
        qsort_r(trace->writes.at, trace->writes.len, sizeof(struct write), in_order, trace);
    drop_duplicates(trace);
}
