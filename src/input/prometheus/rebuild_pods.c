/* rebuild_pods.c - writes each pod's life as a snapshot and a log would show it */
#include "input/objects/phases.h"
#include "input/prometheus/rebuild_internal.h"

static usec up_to(usec time, usec now)
{
    return time <= now ? time : NEVER;
}

/* A pod that came and went between two scrapes, or metrics without readiness, say nothing about it. */
static enum ready_condition readiness_at(const struct rebuild *rebuild, const struct rebuilt *pod, usec now)
{
    const struct lifetimes *lifetimes = &rebuild->lifetimes;
    const struct series *condition = series_at(pod->lifetime, FAMILY_READY, now);
    if (now == lifetimes->start && condition && pod->started <= now)
        return same(label_text(lifetimes, condition, 0), "true") ? READINESS_TRUE : READINESS_FALSE;
    if (pod->ready != NEVER)
        return pod->ready <= now ? READINESS_TRUE : READINESS_FALSE;
    bool shows_readiness =
        lifetimes->has[KIND_POD][FAMILY_READY] || lifetimes->has[KIND_POD][FAMILY_READY_SINCE];
    bool was_seen_running = first_seen_with(lifetimes, pod->lifetime, FAMILY_PHASE, "Running") != NEVER;
    return shows_readiness && was_seen_running && pod->final_phase != PHASE_SUCCEEDED ? READINESS_FALSE
                                                                                      : READINESS_UNKNOWN;
}

/* The pod as an API server would have shown it at `now`. */
static struct write with_status(const struct rebuild *rebuild, const struct rebuilt *pod, struct write write,
                                usec now)
{
    struct catalog *catalog = &rebuild->reader->trace->catalog;
    write.scheduled = up_to(pod->bound, now);
    write.started = up_to(pod->started, now);
    write.finished = up_to(pod->ended, now);
    write.deleted = up_to(pod->deleted, now);
    write.node = write.scheduled == NEVER ? 0 : catalog_intern(catalog, pod->node_name);
    write.phase = (uint8_t)(write.finished != NEVER  ? pod->final_phase
                            : write.started != NEVER ? PHASE_RUNNING
                                                     : PHASE_PENDING);
    write.readiness = (uint8_t)readiness_at(rebuild, pod, now);
    write.readiness_changed = write.readiness == READINESS_TRUE ? up_to(pod->ready, now) : NEVER;
    if (now >= pod->lifetime->first_seen) {
        write.restarted = series_at(pod->lifetime, FAMILY_RESTARTED, now) != NULL;
        write.reason =
            catalog_intern(catalog, label_text(&rebuild->lifetimes,
                                               series_at(pod->lifetime, FAMILY_WAITING_REASON, now), 0));
    }
    return write;
}

struct pod_log {
    struct rebuild *rebuild;
    const struct rebuilt *pod;
    struct write whole;
    usec from; /* earlier changes are in the snapshot */
};

static bool is_logged(const struct pod_log *log, usec time)
{
    return time != NEVER && time >= log->from && time <= MIN(log->pod->gone, log->pod->ended);
}

/* A status patch, which leaves the spec alone. */
static struct write status_write(const struct pod_log *log, usec time)
{
    struct write write = with_status(log->rebuild, log->pod, log->whole, time);
    write.flags = 0;
    write.pod_labels = write.pod_spec = 0;
    return write;
}

static void log_status(const struct pod_log *log, usec time, enum write_order order)
{
    struct write write = status_write(log, time);
    if (order == ORDER_START || order == ORDER_END)
        write.flags = WRITE_NEW_PHASE;
    if (order == ORDER_START)
        write.phase = PHASE_RUNNING;
    if (is_logged(log, time))
        add_logged_write(log->rebuild, log->pod, write,
                         (struct logged_change){ VERB_UPDATE, time, order, CLIENT_OTHER });
}

/* What happens after the first start has no stated time. */
static void log_later_changes(const struct pod_log *log, enum family family)
{
    const struct rebuilt *pod = log->pod;
    const struct lifetimes *lifetimes = &log->rebuild->lifetimes;
    series_list list = series_of(pod->lifetime, family);
    EACH (series, list) {
        const char *label = label_text(lifetimes, series, 0);
        EACH (span, series->spans) {
            usec time = MAX(midway_before(log->rebuild, span->first), pod->bound);
            if (!is_logged(log, time) || span->first == lifetimes->start ||
                span->first >= MIN(pod->ended, pod->deleted) ||
                (family == FAMILY_READY ? time <= pod->ready
                                        : span != series->spans.at || (*label && !is_failure_to_run(label))))
                continue;
            struct write write = status_write(log, span->first);
            write.phase = pod->started <= time ? PHASE_RUNNING : PHASE_PENDING;
            write.readiness = family != FAMILY_READY ? READINESS_UNKNOWN
                              : same(label, "true")  ? READINESS_TRUE
                                                     : READINESS_FALSE;
            add_logged_write(log->rebuild, pod, write,
                             (struct logged_change){ VERB_UPDATE, time, ORDER_READY, CLIENT_OTHER });
        }
    }
}

static void log_resizes(const struct pod_log *log)
{
    struct map logged = { 0 };
    series_list requests = series_of(log->pod->lifetime, FAMILY_REQUESTS);
    EACH (series, requests) {
        EACH (span, series->spans) {
            usec time = MAX(log->pod->created, midway_before(log->rebuild, span->first));
            if (span == series->spans.at || span->value == span[-1].value || !is_logged(log, time) ||
                map_add(&logged, (uint64_t)time, 1) > 1)
                continue;
            struct write write =
                capture_rebuilt(log->rebuild, log->pod, pod_json(log->rebuild, log->pod, span->first));
            write.phase = PHASE_UNKNOWN;
            add_logged_write(log->rebuild, log->pod, write,
                             (struct logged_change){ VERB_UPDATE, time, ORDER_POD, CLIENT_OTHER });
        }
    }
    map_release(&logged);
}

static void log_removal(const struct pod_log *log)
{
    static const enum client_role removers[REMOVALS] = { [REMOVAL_CONTROLLER] = CLIENT_OTHER_CONTROLLER,
                                                         [REMOVAL_PREEMPTION] = CLIENT_OTHER_SCHEDULER,
                                                         [REMOVAL_NODE_LOST] = CLIENT_NODE_CONTROLLER };
    const struct rebuilt *pod = log->pod;
    struct write write = status_write(log, pod->created);
    write.phase = PHASE_UNKNOWN;
    write.readiness = READINESS_UNKNOWN;
    bool is_eviction = pod->removal == REMOVAL_DRAIN || pod->removal == REMOVAL_EVICTION;
    if (is_logged(log, pod->deleted))
        add_logged_write(log->rebuild, pod, write,
                         (struct logged_change){ is_eviction ? VERB_EVICT : VERB_DELETE, pod->deleted,
                                                 ORDER_DELETION, removers[pod->removal] });
    write.flags = WRITE_GONE;
    if (is_logged(log, pod->gone))
        add_logged_write(log->rebuild, pod, write,
                         (struct logged_change){ VERB_DELETE, pod->gone, ORDER_GONE, CLIENT_OTHER });
}

static void log_pod(const struct pod_log *log)
{
    struct rebuild *rebuild = log->rebuild;
    const struct rebuilt *pod = log->pod;
    struct write bound = status_write(log, pod->created - 1);
    bound.node = catalog_intern(&rebuild->reader->trace->catalog, pod->node_name);
    bool is_static = same(pod->owner_kind, "Node");
    if (!is_there_at_start(rebuild, pod)) {
        struct write created = log->whole;
        created.node = is_static ? bound.node : 0;
        add_logged_write(rebuild, pod, created,
                         (struct logged_change){ VERB_CREATE, pod->created, ORDER_POD, CLIENT_OTHER });
    }
    /* Not as kube-scheduler, whose speed podsim would then measure from times in whole seconds. */
    if (is_logged(log, pod->bound) && !is_static)
        add_logged_write(rebuild, pod, bound,
                         (struct logged_change){ VERB_BIND, pod->bound, ORDER_POD, CLIENT_OTHER_SCHEDULER });
    log_status(log, pod->started, ORDER_START);
    if (pod->ready != pod->started)
        log_status(log, pod->ready, ORDER_READY);
    log_later_changes(log, FAMILY_READY);
    log_later_changes(log, FAMILY_WAITING_REASON);
    log_later_changes(log, FAMILY_RESTARTED);
    log_resizes(log);
    log_status(log, pod->ended, ORDER_END);
    if (pod->removal)
        log_removal(log);
}

int rebuild_write_pods(struct rebuild *rebuild)
{
    const struct lifetimes *lifetimes = &rebuild->lifetimes;
    EACH_OF_KIND(pod, rebuild, KIND_POD)
    {
        struct pod_log log = {
            rebuild, pod, capture_rebuilt(rebuild, pod, pod_json(rebuild, pod, pod->lifetime->first_seen)),
            lifetimes->start
        };
        if (rebuild->reader->decoder.failed)
            return -1;
        if (is_there_at_start(rebuild, pod)) {
            add_snapshot_write(rebuild, with_status(rebuild, pod, log.whole, lifetimes->start));
            log.from++;
        }
        if (lifetimes->interval)
            log_pod(&log);
    }
    return 0;
}
