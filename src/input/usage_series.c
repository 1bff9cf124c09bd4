#include "input/usage_series.h"

#include "base/hash.h"

static bool has_snapshot_of_work(const struct trace *trace)
{
    EACH (write, trace->writes)
        if (write->source == SOURCE_SNAPSHOT && (write->kind == KIND_POD || kind_is_workload(write->kind)))
            return true;
    return false;
}

/* The date of the trace's start, given the first and the last dated row.  Manifests have no date, a snapshot
 * of nodes alone dates no workload, and usage that is older than a snapshot is given in order to be replayed.
 * In those cases the table starts with the replay. */
static usec choose_first_date(struct trace *trace, usec first, usec last)
{
    usec taken = trace->origin + trace->snapshot;
    if (trace->log_events) {
        notes_add(&trace->history_notes, NOTE_WARNING,
                  first > trace->log_to || (first < last && last < trace->log_from), "",
                  "tables of usage have no row within the log's period; check their dates and time zone");
        return trace->origin;
    }
    if (!trace->origin || (first >= taken && !has_snapshot_of_work(trace)))
        return first - trace->snapshot;
    if (last > taken)
        return trace->origin;
    notes_add(
        &trace->history_notes, NOTE_GUESS, first < last, "",
        "tables of usage end before the snapshot was taken, so podsim replays them from the snapshot on");
    return first - trace->snapshot;
}

static usec time_of(const struct trace *trace, const struct usage_row *row)
{
    return row->dated ? row->time - trace->usage.first_date : row->time + trace->snapshot;
}

static int in_order(const void *left, const void *right, void *context)
{
    const struct trace *trace = context;
    const struct usage_row *a = left;
    const struct usage_row *b = right;
    int order = COMPARE(key_pair(a->namespace, a->workload), key_pair(b->namespace, b->workload));
    return order ? order : COMPARE(time_of(trace, a), time_of(trace, b));
}

/* Merge the rows from `first` to `end`, which are of one workload and one time. */
static struct usage_sample merge_rows(struct trace *trace, const struct usage_row *first,
                                      const struct usage_row *end)
{
    struct usage_sample sample = { time_of(trace, first), { USAGE_UNKNOWN, USAGE_UNKNOWN } };
    bool differ = false;
    for (const struct usage_row *row = first; row < end; row++) {
        for (size_t resource = 0; resource < USAGE_RESOURCES; resource++) {
            int64_t *amount = &sample.amounts[resource];
            differ |=
                MIN(*amount, row->amounts[resource]) != USAGE_UNKNOWN && *amount != row->amounts[resource];
            *amount = MAX(*amount, row->amounts[resource]);
        }
    }
    if (differ)
        notes_add(
            &trace->history_notes, NOTE_INCOMPLETE_INPUT, 1,
            catalog_full_name(&trace->catalog, first->namespace, first->workload).text,
            "times have several rows of usage for one workload, and podsim keeps only the largest; give "
            "one row with the sum over its pods");
    return sample;
}

static void add_sample(struct trace_usage *usage, const struct usage_row *row, struct usage_sample sample)
{
    uint64_t key = key_pair(row->namespace, row->workload);
    if (map_index(&usage->series_by_name, key) == NONE) {
        map_set_index(&usage->series_by_name, key, usage->series.len);
        vec_push(usage->series,
                 (struct usage_series){ .namespace = row->namespace, .workload = row->workload });
    }
    struct usage_series *series = vec_address(usage->series, usage->series.len - 1);
    struct usage_sample before = usage_at(series, sample.time);
    for (size_t resource = 0; resource < USAGE_RESOURCES; resource++) {
        usage->has[resource] |= sample.amounts[resource] != USAGE_UNKNOWN;
        if (sample.amounts[resource] == USAGE_UNKNOWN)
            sample.amounts[resource] = before.amounts[resource];
    }
    if (series->samples.len == 0 || memcmp(sample.amounts, before.amounts, sizeof sample.amounts) != 0)
        vec_push(series->samples, sample);
}

void usage_build_series(struct trace *trace)
{
    struct trace_usage *usage = &trace->usage;
    usec first_date = NEVER;
    usec last_date = 0;
    EACH (row, usage->rows) {
        first_date = row->dated ? MIN(first_date, row->time) : first_date;
        last_date = row->dated ? MAX(last_date, row->time) : last_date;
    }
    if (first_date != NEVER)
        usage->first_date = choose_first_date(trace, first_date, last_date);
    vec_sort_with(usage->rows, in_order, trace);
    for (size_t first = 0, end = 0; first < usage->rows.len; first = end) {
        const struct usage_row *rows = usage->rows.at;
        while (end < usage->rows.len && in_order(&rows[first], &rows[end], trace) == 0)
            end++;
        struct usage_sample sample = merge_rows(trace, &rows[first], &rows[end]);
        add_sample(usage, &rows[first], sample);
        if (!trace->log_events && !trace->snapshot)
            trace->end = MAX(trace->end, MIN(sample.time, LONGEST));
    }
}

void usage_select_window(struct trace *trace, usec from, usec until)
{
    size_t kept = 0;
    EACH (row, trace->usage.rows) {
        usec time = time_of(trace, row);
        if (time > until)
            continue;
        row->time = time - from;
        row->dated = false;
        trace->usage.rows.at[kept++] = *row;
    }
    trace->usage.rows.len = kept;
}

void usage_copy_rows(const struct trace *from, struct trace *to)
{
    EACH (original, from->usage.rows) {
        struct usage_row row = *original;
        row.namespace = catalog_intern(&to->catalog, catalog_text(&from->catalog, row.namespace));
        row.workload = catalog_intern(&to->catalog, catalog_text(&from->catalog, row.workload));
        vec_push(to->usage.rows, row);
    }
}
