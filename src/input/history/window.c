/* window.c - selects the part of a trace between --from and --until
 *
 * The result is a log that starts on a running cluster, together with an exact snapshot of its start. */
#include "base/hash.h"
#include "input/history/rewrite.h"
#include "input/objects/patch.h"
#include "model/resize.h"

struct window {
    struct reader *reader;
    const struct trace *trace;
    usec from, until;
    /* Recorded pods that exist at `from`, by namespace and name.  Also the manifests that are kept, by
     * write_identity. */
    struct map alive;
    const struct earlier_state *earlier;
    struct map works; /* the earlier works, by write_identity */
    write_list writes;
};

static struct write as_snapshot(const struct window *window, const struct write *last, usec created)
{
    struct write found = *last;
    found.source = SOURCE_SNAPSHOT;
    found.verb = VERB_CREATE;
    found.flags = WRITE_WHOLE;
    found.client = found.patch = 0;
    found.id = 0;
    found.time = found.received = found.created = window->trace->origin + created;
    return found;
}

static void add_objects(struct window *window)
{
    const struct history *history = &window->trace->history;
    struct map latest = { 0 };
    EACH (version, history->versions)
        if (version->time < window->from || version->time == 0)
            map_set_pointer(&latest, write_identity(version->write), version);
    EACH (version, history->versions) {
        if (version != map_pointer(&latest, write_identity(version->write)) || version->gone ||
            version->write->source == SOURCE_MANIFEST || (version->time == window->from && !version->found))
            continue;
        struct write found = as_snapshot(window, version->write, MIN(version->time, window->from - SECOND));
        if (kind_is_workload(found.kind) && version->replicas != version->object->workload->replicas)
            patch_apply(window->reader, &found, &(struct write){ 0 }, version->replicas);
        vec_push(window->writes, found);
    }
    map_release(&latest);
}

static usec stated(const struct window *window, usec time)
{
    return time < window->from ? window->trace->origin + time : NEVER;
}

/* A resize stays a change of its own, so that the pod's replacement does not inherit it. */
static void add_resize(struct window *window, struct write pod, const struct write *update)
{
    pod.source = SOURCE_LOG;
    pod.verb = VERB_UPDATE;
    pod.id = update->id;
    pod.time = pod.received = window->trace->origin + window->from;
    pod.pod_labels = update->pod_labels;
    pod.pod_spec = update->pod_spec;
    vec_push(window->writes, pod);
}

static void add_pods(struct window *window)
{
    const struct trace *trace = window->trace;
    struct map updates = { 0 };
    EACH (event, trace->history.events)
        if (event->type == POD_UPDATED && event->time < window->from)
            map_set_pointer(&updates, event->pod, event->write);
    EACH (pod, trace->history.pods) {
        if (!pod->first || pod->first->source == SOURCE_MANIFEST || pod->created >= window->from ||
            pod->ended < window->from)
            continue;
        const struct write *update = map_pointer(&updates, (uint64_t)(pod - trace->history.pods.at));
        bool resized = update && pod_is_resized(pod->shape->spec,
                                                decode_pod_spec(&window->reader->decoder, update->pod_spec));
        struct write found = as_snapshot(window, update && !resized ? update : pod->first, pod->created);
        found.scheduled = stated(window, pod->bound);
        found.started = stated(window, pod->started);
        found.deleted = stated(window, pod->deleted);
        found.finished = NEVER;
        found.readiness_changed = stated(window, pod->ready);
        if (pod->shows_readiness)
            found.readiness = pod->ready < window->from ? READINESS_TRUE : READINESS_FALSE;
        found.phase = found.started == NEVER ? PHASE_PENDING : PHASE_RUNNING;
        found.node = found.scheduled == NEVER || pod->node == NONE
                         ? 0
                         : trace->catalog.names[KIND_NODE].at[pod->node].name;
        map_set(&window->alive, key_pair(pod->namespace, pod->name), 1);
        vec_push(window->writes, found);
        if (resized)
            add_resize(window, found, update);
    }
    map_release(&updates);
}

static usec shifted(const struct window *window, usec time)
{
    return time == NEVER ? NEVER : MAX(0, time - window->from);
}

/* Of a scenario's objects from before `from`, keep only the last version of those that still exist.  They
 * keep their order, and services come before the jobs that may be waiting. */
static void add_manifest(struct window *window, const struct write *write, const struct map *latest)
{
    bool early = write->time < window->from;
    const struct earlier_work *work =
        early && is_finite_work(write) ? map_pointer(&window->works, write_identity(write)) : NULL;
    if (write->time > window->until || (work && work->finished) ||
        (early && (write != map_pointer(latest, write_identity(write)) || write->verb == VERB_DELETE)))
        return;
    if (write->verb != VERB_CREATE && !map_get(&window->alive, write_identity(write)))
        return;
    struct write moved = *write;
    moved.time = shifted(window, write->time);
    moved.received = write->time - window->from -
                     (early && write->verb == VERB_CREATE && !is_finite_work(write) ? LONGEST : 0);
    moved.created = shifted(window, write->created);
    moved.scheduled = shifted(window, write->scheduled);
    moved.finished = shifted(window, write->finished);
    moved.deleted = shifted(window, write->deleted);
    map_set(&window->alive, write_identity(write), 1);
    if (work)
        add_remaining_work(window->reader, moved, work, window->earlier->recorded, &window->writes);
    else
        vec_push(window->writes, moved);
}

write_list window_writes(struct reader *reader, const sorted_writes *sorted, usec from, usec until,
                         const struct earlier_state *earlier)
{
    struct window window = {
        .reader = reader, .trace = reader->trace, .from = from, .until = until, .earlier = earlier
    };
    struct map latest = { 0 };
    EACH (work, earlier->works)
        map_set_pointer(&window.works,
                        write_identity(&(struct write){
                            .kind = (uint8_t)work->kind, .namespace = work->namespace, .name = work->name }),
                        work);
    add_objects(&window);
    add_pods(&window);
    EACH (entry, *sorted)
        if ((*entry)->source == SOURCE_MANIFEST && (*entry)->time < from && (*entry)->verb != VERB_DRAIN)
            map_set_pointer(&latest, write_identity(*entry), *entry);
    EACH (entry, *sorted) {
        const struct write *write = *entry;
        usec time = trace_time(window.trace, write, write->time);
        bool completes = write->source == SOURCE_SNAPSHOT && write->kind == KIND_POD &&
                         map_get(&window.alive, key_pair(write->namespace, write->name));
        if (write->source == SOURCE_MANIFEST)
            add_manifest(&window, write, &latest);
        else if (completes || (time >= from && time <= until))
            vec_push(window.writes, *write);
    }
    map_release(&latest);
    map_release(&window.alive);
    map_release(&window.works);
    return window.writes;
}
