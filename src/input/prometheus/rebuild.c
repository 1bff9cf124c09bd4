#include "input/prometheus/rebuild.h"

#include "input/history/history_builder.h"
#include "input/prometheus/rebuild_internal.h"

/* A shorter gap is as long as a restart of kube-state-metrics or Prometheus takes. */
#define LONGEST_HARMLESS_GAP (5 * MINUTE)

static void note_gaps(const struct rebuild *rebuild)
{
    const struct lifetimes *lifetimes = &rebuild->lifetimes;
    struct notes *notes = &rebuild->reader->trace->reading_notes;
    for (size_t i = 1; i < lifetimes->scrapes.len; i++) {
        usec from = lifetimes->scrapes.at[i - 1];
        usec missed = lifetimes->scrapes.at[i] - from - lifetimes->interval;
        if (missed < lifetimes->interval * 3 / 4)
            continue;
        struct text example = { 0 };
        text_format(&example, "gap of %s after %s", duration_text(missed + lifetimes->interval).text,
                    timestamp_text(from).text);
        if (missed > LONGEST_HARMLESS_GAP)
            notes_add(
                notes, NOTE_UNMODELLED_FIELD, 1, text_string(&example),
                "long gaps in the metrics hide the pods that came and went in them; import a range without "
                "gaps, or give --ignore gap");
        else
            notes_add(notes, NOTE_GUESS, 1, text_string(&example),
                      "short gaps in the metrics hide the pods that came and went in them");
        text_release(&example);
    }
    notes_add(notes, NOTE_UNMODELLED_FIELD, lifetimes->interval > LONGEST_HARMLESS_GAP,
              "gap after each sample",
              "histories have samples over 5 minutes apart, which may hide many pods; query with a shorter "
              "step, or give --ignore gap");
    if (lifetimes->interval)
        notes_count(
            notes, NOTE_GUESS, "",
            "histories come from metrics that are %s apart: pods that lived between two samples are "
            "missing, the order within a second is unknown, and most deletions and scalings are timed "
            "midway; an audit log is exact",
            duration_text(lifetimes->interval).text);
}

static void note_missing_metrics(const struct rebuild *rebuild)
{
    static const struct {
        enum kind kind;
        enum family family, alternative;
        const char *metric, *consequence;
    } needed[] = {
        { KIND_POD, FAMILY_POD_INFO, FAMILY_POD_INFO, "kube_pod_info", "no pod is on a node" },
        { KIND_POD, FAMILY_REQUESTS, FAMILY_REQUESTS, "kube_pod_container_resource_requests",
          "pods ask for nothing" },
        { KIND_POD, FAMILY_PHASE, FAMILY_COMPLETED, "kube_pod_status_phase",
          "finished pods count as running" },
        { KIND_NODE, FAMILY_ALLOCATABLE, FAMILY_CAPACITY, "kube_node_status_allocatable",
          "nodes have no room" },
        { KIND_NODE, FAMILY_CORDONED, FAMILY_TAINT, "kube_node_spec_unschedulable",
          "no node counts as cordoned" },
    };
    bool has_kind[KINDS] = { false };
    EACH (lifetime, rebuild->lifetimes.all)
        has_kind[lifetime->kind] = true;
    bool has_other_pods = false;
    bool has_budgets = has_kind[KIND_PDB];
    EACH (write, rebuild->reader->trace->writes) {
        has_other_pods |= write->kind == KIND_POD && write->source != SOURCE_MANIFEST;
        has_budgets |= write->kind == KIND_PDB;
        /* A snapshot is used instead of a scrape, as in a bundle that has both. */
        has_kind[write->kind] &= rebuild->lifetimes.interval || write->source != SOURCE_SNAPSHOT;
    }
    struct notes *notes = &rebuild->reader->trace->reading_notes;
    for (size_t i = 0; i < ARRAY_LEN(needed); i++) {
        const bool *has = rebuild->lifetimes.has[needed[i].kind];
        if (has_kind[needed[i].kind] && !has[needed[i].family] && !has[needed[i].alternative])
            notes_count(
                notes, NOTE_UNMODELLED_FIELD, needed[i].metric,
                "metrics lack a series, so %s; save all of {__name__=~\"kube_.+\"}, or give --ignore %s",
                needed[i].consequence, needed[i].metric);
    }
    notes_add(notes, NOTE_UNMODELLED_FIELD, has_kind[KIND_NODE] && !has_kind[KIND_POD] && !has_other_pods,
              "kube_pod_info",
              "metrics have nodes and no pods, so the nodes look empty; save all of {__name__=~\"kube_.+\"}, "
              "or give "
              "--ignore kube_pod_info");
    notes_add(
        notes, NOTE_UNLISTED_BUDGETS, has_kind[KIND_POD] && !has_budgets && !has_other_pods, "",
        "sets of metrics show no PodDisruptionBudget, and may have left that kind out; before you ask about "
        "a drain, add `kubectl get pdb -A -o yaml` to the input");
}

static void note_selector(struct reader *reader)
{
    const char *label =
        reader->series_selector ? series_selector_object_label(reader->series_selector) : NULL;
    if (label)
        notes_count(
            &reader->trace->reading_notes, NOTE_UNMODELLED_FIELD, "selector",
            "imports picked series by the label %s, so pods may be missing and nodes may look too empty; "
            "pick a whole cluster, or give --ignore selector",
            label);
}

static void release(struct rebuild *rebuild)
{
    EACH (object, rebuild->objects) {
        vec_release(object->pods);
        vec_release(object->templates);
        json_decref(object->tolerations);
    }
    vec_release(rebuild->objects);
    vec_release(rebuild->nodes);
    map_release(&rebuild->first_effects);
    map_release(&rebuild->other_input);
    map_release(&rebuild->sidecars);
    json_decref(rebuild->priorities);
    parser_destroy(rebuild->parser);
    lifetimes_release(&rebuild->lifetimes);
}

static int add_writes(struct reader *reader)
{
    struct trace *trace = reader->trace;
    struct rebuild rebuild = { reader, lifetimes_build(reader->metrics), parser_create(),
                               .priorities = json_object() };
    const struct lifetimes *lifetimes = &rebuild.lifetimes;
    EACH (write, trace->writes)
        if (write->kind != KIND_POD)
            map_set(&rebuild.other_input, write_identity(write), 1);
    note_missing_metrics(&rebuild);
    note_gaps(&rebuild);
    note_selector(reader);
    rebuild_timeline(&rebuild);
    rebuild_removals(&rebuild);
    rebuild_infer_specs(&rebuild);
    rebuild_write_priority_classes(&rebuild);
    int status =
        rebuild_write_objects(&rebuild) || rebuild_write_volumes(&rebuild) || rebuild_write_pods(&rebuild)
            ? -1
            : 0;
    if (lifetimes->interval) {
        trace->log_events = MAX(trace->log_events, 1); /* a quiet period is a history too */
        trace->log_from = MIN(trace->log_from, lifetimes->start);
        trace->log_to = MAX(trace->log_to, lifetimes->end);
    }
    release(&rebuild);
    return status;
}

int rebuild_from_metrics(struct reader *reader)
{
    const struct metric_store *store = reader->metrics;
    if (!store)
        return 0;
    if (metric_store_check_one_cluster(store, reader->decoder.err) ||
        (store->objects.len && add_writes(reader)))
        return -1;
    size_t rows = container_usage_add_rows(&store->usage, reader->trace);
    notes_add(&reader->trace->reading_notes, NOTE_SKIPPED, rows ? 0 : (int64_t)store->usage.cursors.len, "",
              "series of usage with a single sample, or of pods that belong to no service in the input");
    int status = 0;
    if (store->relevant_series && reader->trace->writes.len == 0)
        status = error_set(reader->decoder.err, "the metrics show no node and no pod; %s",
                           store->selector && store->selector->matchers.len
                               ? "check --selector"
                               : "save all of {__name__=~\"kube_.+\"}, from kube-state-metrics");
    metric_store_destroy(reader->metrics);
    reader->metrics = NULL;
    return status;
}
