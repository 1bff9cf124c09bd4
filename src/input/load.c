#include "input/load.h"

#include "input/demand/demand_build.h"
#include "input/earlier_cron_jobs.h"
#include "input/files.h"
#include "input/history/applied_manifests.h"
#include "input/history/manifest_patches.h"
#include "input/history/rewrite.h"
#include "input/objects/events.h"
#include "input/objects/operators/custom_objects.h"
#include "input/prometheus/completion.h"
#include "input/prometheus/fetch.h"
#include "input/prometheus/rebuild.h"
#include "input/prometheus/store.h"
#include "input/readers/clocks.h"
#include "input/readers/text_files.h"
#include "input/usage_series.h"
#include "model/typical_pods.h"

static struct reader reader_make(struct error *err)
{
    struct reader reader = { .trace = trace_create() };
    decoder_init(&reader.decoder, &reader.trace->catalog, err);
    return reader;
}

/* Release the reader and return its trace.  If `status` is not 0, destroy the trace too and return NULL. */
static struct trace *reader_finish(struct reader *reader, int status)
{
    decoder_release(&reader->decoder);
    vec_release(reader->files);
    map_release(&reader->seen);
    places_release(&reader->places);
    applying_release(&reader->applying);
    unknown_objects_release(&reader->unknown);
    custom_objects_release(&reader->custom);
    metric_store_destroy(reader->metrics);
    if (status)
        trace_destroy(reader->trace);
    return status ? NULL : reader->trace;
}

static int prepare_writes(struct reader *reader, bool looks_back, sorted_writes *sorted)
{
    note_what_metrics_lack(reader->trace);
    if (history_sort_writes(reader->trace, looks_back, sorted, reader->decoder.err))
        return -1;
    usage_build_series(reader->trace);
    events_finish(reader->trace);
    note_unshown_pods(reader->trace, &reader->unknown);
    history_mark_schedulers(reader->trace, sorted);
    history_name_pods(reader->trace, sorted);
    history_apply_changes(reader, sorted);
    history_apply_manifest_patches(reader, sorted);
    history_apply_manifests(reader, sorted);
    history_expand_selector_deletions(reader, sorted);
    return reader->decoder.failed ? -1 : 0;
}

/* `until` is when runs will end, or NEVER. */
static int build_history_and_demand(struct reader *reader, const sorted_writes *sorted, usec until)
{
    struct admission admission;
    history_add_objects(reader->trace, sorted, &reader->decoder);
    admission_init(&admission, reader->trace, &reader->decoder);
    history_add_pods(&admission, sorted);
    history_add_devices(reader->trace, &reader->decoder);
    demand_build(&admission, &reader->places, until);
    typical_pods_choose(&reader->trace->catalog, &reader->trace->demand);
    admission_release(&admission);
    return reader->decoder.failed ? -1 : 0;
}

static bool has_earlier_work(const struct trace *trace, usec from)
{
    EACH (write, trace->writes)
        if (write->source == SOURCE_MANIFEST && write->time < from &&
            (is_finite_work(write) || write->kind == KIND_DEPLOYMENT || write->kind == KIND_CRON_JOB))
            return true;
    return false;
}

/* Put the writes between --from and --until into `writes`, and give `rewritten` that time range. */
static int select_window(struct reader *reader, const sorted_writes *sorted,
                         const struct load_options *options, struct trace *rewritten, write_list *writes)
{
    const struct trace *trace = reader->trace;
    struct error *err = reader->decoder.err;
    usec from = options->from - (options->dated ? trace->origin : 0);
    if (trace->origin && !trace->log_events)
        return error_set(err, "the input has a snapshot of one instant and no log, so it has no time range "
                              "to select from; leave out --from and --until");
    if (options->dated && !trace->origin)
        return error_set(err, "--from is a date, but the input has no dates; give --from as a duration from "
                              "the input's start, such as 90m");
    /* A scenario's jobs may go on long after the last of them was submitted. */
    if (from < 0 || (from > trace->end && (trace->log_events || !has_earlier_work(trace, from))))
        return error_set(err,
                         "--from lies outside the input, which lasts %s%s%s; give a time within that range",
                         duration_text(trace->end).text, trace->origin ? " from " : "",
                         trace->origin ? timestamp_text(trace->origin).text : "");
    usec until = options->ends_at_until && options->until != NEVER ? from + options->until : NEVER;
    if (build_history_and_demand(reader, sorted, from))
        return -1;
    struct earlier_state earlier = { 0 };
    if (options->find_earlier_state && has_earlier_work(trace, from) &&
        options->find_earlier_state(options->context, reader->trace, from, &earlier, err))
        return -1;
    *writes = window_writes(reader, sorted, from, until, &earlier);
    usage_select_window(reader->trace, from, until);
    add_earlier_cron_jobs(reader, from, &earlier, writes);
    notes_add(&reader->trace->reading_notes, NOTE_INCOMPLETE_INPUT, earlier.rollouts, "",
              "Deployments were in the middle of a rollout at --from, and start as if it had finished; give "
              "an earlier --from");
    earlier_state_release(&earlier);
    if (trace->log_events) {
        rewritten->log_from = trace->origin + from;
        rewritten->log_to =
            MAX(rewritten->log_from, trace->origin + MIN(until, trace->log_to - trace->origin));
    }
    return 0;
}

void copy_writes(const struct write *writes, size_t count, const struct catalog *catalog,
                 struct trace *rewritten)
{
    for (size_t index = 0; index < count; index++) {
        struct write write = writes[index];
        sym *const texts[] = { &write.namespace, &write.name,       &write.owner_kind,      &write.owner_name,
                               &write.client,    &write.labels,     &write.annotations,     &write.body,
                               &write.patch,     &write.pod_labels, &write.pod_annotations, &write.pod_spec,
                               &write.node,      &write.nominated,  &write.message,         &write.reason };
        for (size_t i = 0; i < ARRAY_LEN(texts); i++)
            *texts[i] = catalog_intern(&rewritten->catalog, catalog_text(catalog, *texts[i]));
        vec_push(rewritten->writes, write);
    }
}

/* Copy the original trace's notes, except those that the rewritten trace has counted again.  For --anonymize,
 * drop the examples and any text that quotes a name from the input. */
static void carry_notes(const struct notes *notes, bool anonymous, struct trace *rewritten)
{
    EACH (note, *notes) {
        bool counted_again = false;
        EACH (other, rewritten->history_notes)
            counted_again |= same(other->text, note->text);
        bool quotes_name = anonymous && (note->id == NOTE_UNKNOWN_FIELD || note->id == NOTE_UNNEEDED_KIND);
        if (anonymous && (note->id == NOTE_UNKNOWN_WORKLOAD || note->id == NOTE_UNKNOWN_KIND) &&
            !counted_again)
            notes_add(&rewritten->reading_notes, note->id, note->count, "",
                      "objects may make pods, which podsim leaves out; --anonymize hides their kind");
        else if (!counted_again)
            notes_add(&rewritten->reading_notes, note->id, note->count, anonymous ? "" : note->example,
                      quotes_name
                          ? "objects have a kind or a field that podsim ignores; --anonymize hides its name"
                          : note->text);
    }
}

/* Apply --from, --until and --anonymize, by replacing the reader and the sorted writes with those of a new
 * trace. */
static int rewrite(struct reader *reader, sorted_writes *sorted, const struct load_options *options,
                   bool windowed)
{
    struct reader next = reader_make(reader->decoder.err);
    struct notes notes = { 0 };
    write_list writes = { 0 };
    notes_merge(&notes, &reader->trace->history_notes);
    next.trace->predates_releases = reader->trace->predates_releases;
    next.trace->log_events = reader->trace->log_events;
    next.trace->log_from = reader->trace->log_from;
    next.trace->log_to = reader->trace->log_to;
    int status = windowed ? select_window(reader, sorted, options, next.trace, &writes) : 0;
    notes_merge(&notes, &reader->trace->reading_notes);
    ignore_omissions(&notes, options->ignored, (word_list){ 0 });
    for (size_t i = 0; !windowed && i < sorted->len; i++)
        vec_push(writes, *sorted->at[i]);
    if (options->anonymize) {
        anonymize_writes(&reader->decoder, &writes, &reader->trace->usage, &reader->trace->reported_events);
    } else {
        next.places = reader->places;
        reader->places = (struct places){ 0 };
    }
    copy_writes(writes.at, writes.len, &reader->trace->catalog, next.trace);
    usage_copy_rows(reader->trace, next.trace);
    events_copy(reader->trace, next.trace,
                options->ends_at_until && next.trace->log_events ? next.trace->log_to : NEVER);
    vec_release(writes);
    vec_release(*sorted);
    reader_finish(reader, -1);
    *reader = next;
    status = status ? status : prepare_writes(reader, options->looks_back, sorted);
    carry_notes(&notes, options->anonymize, reader->trace);
    notes_release(&notes);
    return status;
}

static struct trace_loader loader_make(const struct load_options *options, struct error *err)
{
    return (struct trace_loader){ .reader = reader_make(err),
                                  .ignored = options->ignored,
                                  .one_thread = options->one_thread,
                                  .progress = &options->progress };
}

static int read_change(struct trace_loader *loader, const struct load_options *options)
{
    struct reader *reader = &loader->reader;
    size_t before = reader->recognised;
    reader->applying.first_position = reader->position + 1;
    reader->applying.namespace = options->namespace;
    EACH (path, options->change)
        if (read_path(loader, *path))
            return -1;
    reader->applying.last_position = ++reader->position; /* never 0 */
    if (reader->recognised > before)
        return 0;
    return error_set(reader->decoder.err,
                     "%s: the manifests hold no objects; check the command that wrote them",
                     same(options->change.at[0], "-") ? "standard input" : options->change.at[0]);
}

static struct trace *loader_finish(struct trace_loader *loader, const struct load_options *options,
                                   word_list names, int status)
{
    struct reader *reader = &loader->reader;
    bool windowed = options->from || options->dated || (options->ends_at_until && options->until != NEVER);
    sorted_writes sorted = { 0 };
    release_files(loader);
    if (status) {
        vec_release(loader->jobs.jobs);
        return reader_finish(reader, status);
    }
    job_log_finish(reader, &loader->jobs);
    warn_of_missing_pages(reader);
    align_clocks(reader);
    if (custom_objects_convert(reader))
        return reader_finish(reader, -1);
    if (rebuild_from_metrics(reader)) {
        error_prepend(reader->decoder.err, "%s", names.len ? names.at[0] : "");
        return reader_finish(reader, -1);
    }
    complete_metrics(reader);
    applying_match_templates(&reader->applying, reader->trace);
    if (options->change.len)
        note_unshown_pods(reader->trace, &reader->unknown);
    else if (prepare_writes(reader, options->looks_back, &sorted) ||
             ((windowed || options->anonymize) && rewrite(reader, &sorted, options, windowed)) ||
             build_history_and_demand(reader, &sorted, options->until))
        status = error_place(reader->decoder.err, "%s", names.len ? names.at[0] : "");
    if (status == 0 && !windowed)
        status = check_files_were_useful(loader);
    if (options->places) {
        *options->places = reader->places;
        reader->places = (struct places){ 0 };
    }
    ignore_omissions(&reader->trace->reading_notes, options->ignored, names);
    ignore_omissions(&reader->trace->history_notes, options->ignored, names);
    ignore_omissions(&reader->trace->demand_notes, options->ignored, names);
    vec_release(sorted);
    return reader_finish(reader, status);
}

struct trace *trace_load_with(const char *const *paths, size_t count, const struct load_options *options,
                              struct error *err)
{
    struct trace_loader loader = loader_make(options, err);
    int status = 0;
    loader.reader.series_selector = options->series_selector;
    for (size_t i = 0; i < count && status == 0; i++)
        status = read_path(&loader, paths[i]);
    if (status == 0 && options->change.len)
        status = read_change(&loader, options);
    status = status ? status : finish_files(&loader);
    const char *server = options->prometheus ? prometheus_client_name(options->prometheus->client) : NULL;
    if (server && status == 0)
        status = prometheus_fetch(&loader.reader, options->prometheus, &options->progress);
    return loader_finish(&loader, options,
                         server && !count ? (word_list){ &server, 1 } : (word_list){ paths, count }, status);
}

struct trace *trace_load(const char *const *paths, size_t count, const struct progress *progress,
                         struct error *err)
{
    return trace_load_with(paths, count, &(struct load_options){ .until = NEVER, .progress = *progress },
                           err);
}

struct trace *trace_load_bytes(const char *name, const char *bytes, size_t size,
                               const struct load_options *options, struct error *err)
{
    struct trace_loader loader = loader_make(options, err);
    int status = read_bytes(&loader, name, bytes, size) ? -1 : finish_files(&loader);
    return loader_finish(&loader, options, (word_list){ &name, 1 }, status);
}

struct trace *trace_load_text(const char *name, const char *text, struct error *err)
{
    return trace_load_bytes(name, text, strlen(text), &(struct load_options){ .until = NEVER }, err);
}

/* Give a new trace these writes, and all else that was read for `source`. */
static void copy_reading(const struct trace *source, const struct write *writes, size_t count,
                         struct trace *trace)
{
    copy_writes(writes, count, &source->catalog, trace);
    usage_copy_rows(source, trace);
    events_copy(source, trace, NEVER);
    notes_merge(&trace->reading_notes, &source->reading_notes);
    trace->predates_releases = source->predates_releases;
    trace->log_events = source->log_events;
    trace->log_from = source->log_from;
    trace->log_to = source->log_to;
}

struct trace *trace_with_change(const struct trace *source, const char *manifests, const char *change,
                                word_list ignored, struct error *err)
{
    const char *name = "the patch";
    struct load_options options = { .until = NEVER, .ignored = ignored, .change = { &name, change != NULL } };
    struct trace_loader loader = loader_make(&options, err);
    struct reader *reader = &loader.reader;
    copy_reading(source, source->writes.at, source->writes.len, reader->trace);
    EACH (write, source->writes)
        if (write->source == SOURCE_MANIFEST)
            reader->position = MAX(reader->position, write->id);
    reader->applying.follows_snapshot = source->starts_at_snapshot;
    int status = manifests ? read_bytes(&loader, name, manifests, strlen(manifests)) : 0;
    if (change && status == 0) {
        reader->applying.first_position = reader->position + 1;
        status = read_bytes(&loader, name, change, strlen(change));
        reader->applying.last_position = ++reader->position;
    }
    return loader_finish(&loader, &options, (word_list){ &name, 1 }, status);
}

struct trace *trace_with_manifests(const struct trace *source, const char *manifests, word_list ignored,
                                   struct error *err)
{
    return trace_with_change(source, manifests, NULL, ignored, err);
}

struct trace *trace_of_writes(const struct trace *source, const struct write *writes, size_t count,
                              const struct load_options *options, struct error *err)
{
    struct reader reader = reader_make(err);
    sorted_writes sorted = { 0 };
    copy_reading(source, writes, count, reader.trace);
    reader.applying.outcomes = options->applied;
    if (options->places)
        EACH (place, options->places->list)
            places_add(&reader.places, *place);
    int status = prepare_writes(&reader, options->looks_back, &sorted) ||
                         (options->ends_at_until && rewrite(&reader, &sorted, options, true)) ||
                         build_history_and_demand(&reader, &sorted, options->until)
                     ? -1
                     : 0;
    vec_release(sorted);
    return reader_finish(&reader, status);
}

struct trace *trace_looking_back(const struct trace *trace, struct error *err)
{
    return trace_of_writes(trace, trace->writes.at, trace->writes.len,
                           &(struct load_options){ .until = NEVER, .looks_back = true }, err);
}
