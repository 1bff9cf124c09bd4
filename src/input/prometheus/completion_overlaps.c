/* completion_overlaps.c - keeps one account of each part of the cluster that metrics and other input both
 * show
 *
 * An audit log is better than metrics, for the time that it covers.  A history from metrics is better than a
 * snapshot, which has served to complete it.  A snapshot is better than a scrape, unless it has only some of
 * the scrape's objects.  Two accounts of different instants cannot be joined, as that would double each pod
 * that was replaced in between. */
#include "base/hash.h"
#include "input/history/history_builder.h"
#include "input/objects/phases.h"
#include "input/prometheus/completion_internal.h"

struct overlaps {
    struct trace *trace;
    bool has_history;                   /* from metrics */
    usec log_from, log_to;              /* of the audit log; `log_from` is NEVER without one */
    struct map logged;                  /* the objects in the audit log, by write_identity */
    struct map in_snapshot, in_metrics; /* by part_of */
    struct map shown;                   /* the objects of the metrics that are kept, by write_identity */
};

/* The nodes are one part of the cluster, and each namespace's pods and workloads are another.  Other objects
 * are in part 0. */
static uint64_t part_of(const struct write *write)
{
    if (write->kind == KIND_NODE)
        return 1;
    return write->kind == KIND_POD || kind_is_workload(write->kind) ? key_pair(write->namespace, 2) : 0;
}

static void gather(struct overlaps *overlaps, const struct write *write)
{
    bool is_metric = metrics_mark_of(&overlaps->trace->catalog, write);
    overlaps->has_history |= is_metric && overlaps->trace->log_events;
    if ((write->kind == KIND_POD || write->kind == KIND_NODE) &&
        (is_metric || write->source == SOURCE_SNAPSHOT))
        map_set(is_metric ? &overlaps->in_metrics : &overlaps->in_snapshot, part_of(write), 1);
    if (is_metric || write->source != SOURCE_LOG)
        return;
    overlaps->log_from = MIN(overlaps->log_from, write->time);
    overlaps->log_to = MAX(overlaps->log_to, write->time);
    if (write->flags & WRITE_WHOLE)
        map_set(&overlaps->logged, write_identity(write), 1);
}

/* How many more live pods, or nodes, the scrape has than the snapshot, in the parts that both show. */
static int64_t surplus_of_scrape(const struct overlaps *overlaps, enum kind kind)
{
    const struct trace *trace = overlaps->trace;
    struct map counted = { 0 };
    int64_t surplus = 0;
    EACH (write, trace->writes) {
        bool is_metric = metrics_mark_of(&trace->catalog, write);
        if (write->kind == kind && write->source == SOURCE_SNAPSHOT && !phase_has_ended(write->phase) &&
            map_get(is_metric ? &overlaps->in_snapshot : &overlaps->in_metrics, part_of(write)) &&
            map_add(&counted, hash_mix(write_identity(write), is_metric), 1) == 1)
            surplus += is_metric ? 1 : -1;
    }
    map_release(&counted);
    return surplus;
}

/* A few pods or nodes that were saved to complete a scrape must not replace all the others. */
static void prefer_fuller_scrape(struct overlaps *overlaps)
{
    bool has_more_pods = surplus_of_scrape(overlaps, KIND_POD) > 0;
    bool has_only_nodes = overlaps->in_snapshot.count == 1;
    bool has_more_nodes = (has_more_pods || has_only_nodes) && surplus_of_scrape(overlaps, KIND_NODE) > 0;
    EACH (write, overlaps->trace->writes)
        if (write->kind == KIND_NODE ? has_more_nodes
                                     : has_more_pods && map_get(&overlaps->in_metrics, part_of(write)))
            map_set(&overlaps->in_snapshot, part_of(write), 0);
}

static bool keeps_metric(const struct overlaps *overlaps, const struct write *write)
{
    if (!overlaps->has_history)
        return !map_get(&overlaps->in_snapshot, part_of(write));
    return write->time < overlaps->log_from - SECOND || write->time > overlaps->log_to ||
           !map_get(&overlaps->logged, write_identity(write));
}

/* An object in a snapshot that the preferred metrics of its part never show did not exist during their time.
 */
static bool is_of_another_time(const struct overlaps *overlaps, const struct write *write)
{
    bool prefers_metrics = overlaps->has_history ? overlaps->log_from == NEVER
                                                 : !map_get(&overlaps->in_snapshot, part_of(write));
    return prefers_metrics && write->source == SOURCE_SNAPSHOT &&
           map_get(&overlaps->in_metrics, part_of(write));
}

/* The workloads that have pods in the snapshot.  Metrics show no workload without its pods, so the others
 * stay. */
static struct map owners_of_pods(const struct trace *trace)
{
    struct map owners = { 0 };
    EACH (write, trace->writes)
        if (write->kind == KIND_POD && write->source == SOURCE_SNAPSHOT &&
            !metrics_mark_of(&trace->catalog, write))
            map_set(&owners, owner_identity(&trace->catalog, write), 1);
    EACH (write, trace->writes)
        if (write->kind == KIND_REPLICA_SET && map_get(&owners, write_identity(write)))
            map_set(&owners, owner_identity(&trace->catalog, write), 1);
    return owners;
}

static bool keeps_other(const struct overlaps *overlaps, const struct map *owners, const struct write *write)
{
    struct trace *trace = overlaps->trace;
    if (write->source == SOURCE_LOG || !is_supplement(&trace->catalog, write))
        return true;
    if (map_get(&overlaps->shown, write_identity(write)))
        return false;
    if (!is_of_another_time(overlaps, write) ||
        (kind_is_workload(write->kind) && !map_get(owners, write_identity(write))))
        return true;
    notes_add(&trace->reading_notes, NOTE_SKIPPED, 1,
              catalog_full_name(&trace->catalog, write->namespace, write->name).text,
              "objects in a snapshot that did not exist while the metrics were taken");
    return false;
}

void drop_overlaps(struct trace *trace)
{
    struct overlaps overlaps = { .trace = trace, .log_from = NEVER };
    EACH (write, trace->writes)
        gather(&overlaps, write);
    if (!overlaps.has_history)
        prefer_fuller_scrape(&overlaps);
    EACH (write, trace->writes)
        if (metrics_mark_of(&trace->catalog, write) && keeps_metric(&overlaps, write))
            map_set(&overlaps.shown, write_identity(write), 1);
    struct map owners = owners_of_pods(trace);
    size_t kept = 0;
    EACH (write, trace->writes)
        if (metrics_mark_of(&trace->catalog, write) ? keeps_metric(&overlaps, write)
                                                    : keeps_other(&overlaps, &owners, write))
            trace->writes.at[kept++] = *write;
    trace->writes.len = kept;
    map_release(&owners);
    map_release(&overlaps.logged);
    map_release(&overlaps.in_snapshot);
    map_release(&overlaps.in_metrics);
    map_release(&overlaps.shown);
}
