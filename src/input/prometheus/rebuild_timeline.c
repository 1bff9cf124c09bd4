/* rebuild_timeline.c - finds each object's owners, each pod's times, and each workload's templates */
#include <stdio.h>

#include "base/hash.h"
#include "input/prometheus/rebuild_internal.h"

enum { DEEPEST_OWNERS = 4 };

struct rebuilt *find_rebuilt(const struct rebuild *rebuild, enum kind kind, const char *namespace,
                             const char *name, usec time)
{
    const struct lifetime *found = lifetimes_find(&rebuild->lifetimes, kind, namespace, name, time);
    return found ? vec_address(rebuild->objects, (size_t)(found - rebuild->lifetimes.all.at)) : NULL;
}

usec round_before(const struct rebuild *rebuild, usec seen)
{
    return scrape_before(&rebuild->lifetimes, seen - nearly_an_interval(&rebuild->lifetimes));
}

usec midway_between(const struct rebuild *rebuild, usec after, usec seen)
{
    const struct lifetimes *lifetimes = &rebuild->lifetimes;
    usec before = MAX(after, MAX(round_before(rebuild, seen) - lifetimes->lag, lifetimes->start));
    return MIN(seen, before + round_down(MAX(0, seen - lifetimes->lag - before) / 2, MILLISECOND));
}

usec midway_before(const struct rebuild *rebuild, usec seen)
{
    return midway_between(rebuild, 0, seen);
}

usec earliest_before(const struct rebuild *rebuild, usec seen)
{
    return round_before(rebuild, seen) - MIN(rebuild->lifetimes.interval, MINUTE) - SECOND;
}

bool is_there_at_start(const struct rebuild *rebuild, const struct rebuilt *object)
{
    return object->created < rebuild->lifetimes.start || !rebuild->lifetimes.interval;
}

void rebuild_note(const struct rebuild *rebuild, enum note_id id, const struct rebuilt *example,
                  const char *text)
{
    const struct lifetime *lifetime = example->lifetime;
    struct full_name name;
    snprintf(name.text, sizeof name.text, "%s%s%s", lifetime->namespace, *lifetime->namespace ? "/" : "",
             lifetime->name);
    reader_note(rebuild->reader, id, name.text, text);
}

static usec time_in_list(const struct rebuilt *object, const struct rebuilt *pod)
{
    return object->lifetime->kind == KIND_NODE ? pod->bound : pod->created;
}

size_t pods_up_to(const struct rebuilt *object, usec time)
{
    size_t low = 0;
    for (size_t high = object->pods.len; low < high;) {
        size_t middle = (low + high) / 2;
        if (time_in_list(object, object->pods.at[middle]) <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Some installations drop the metrics of creation times, to save space. */
static void set_creation(struct rebuild *rebuild, struct rebuilt *object)
{
    const struct lifetime *lifetime = object->lifetime;
    const struct lifetimes *lifetimes = &rebuild->lifetimes;
    object->created = MIN(lifetime->created, lifetimes->end);
    if (lifetime->created != NEVER)
        return;
    bool was_there = lifetime->first_seen <= lifetimes->start + nearly_an_interval(lifetimes);
    usec guess = was_there ? lifetimes->start - (lifetimes->interval > 0)
                           : midway_before(rebuild, lifetime->first_seen);
    usec started =
        MIN(earliest_stated(lifetime, FAMILY_SCHEDULED), earliest_stated(lifetime, FAMILY_ACKNOWLEDGED));
    object->created = MIN(guess, MIN(started, earliest_stated(lifetime, FAMILY_JOB_STARTED)));
    if (lifetime->kind == KIND_POD && !was_there)
        rebuild_note(rebuild, NOTE_GUESS, object,
                     "pods have no kube_pod_created, so their waits are only as exact as the scrapes; have "
                     "kube-state-metrics export it");
}

/* In older versions, an object without an owner has the owner "<none>". */
static void set_owner(struct rebuild *rebuild, struct rebuilt *object)
{
    const struct lifetimes *lifetimes = &rebuild->lifetimes;
    const struct lifetime *lifetime = object->lifetime;
    const struct series *owner = last_series(lifetime, FAMILY_POD_INFO);
    series_list owners = series_of(lifetime, FAMILY_OWNER);
    EACH (series, owners)
        if (!same(label_text(lifetimes, series, 2), "false") && !*label_text(lifetimes, owner, 0))
            owner = series;
    bool has_owner = *label_text(lifetimes, owner, 1) && *label_text(lifetimes, owner, 1) != '<';
    object->owner_kind = has_owner ? label_text(lifetimes, owner, 0) : "";
    object->owner_name = has_owner ? label_text(lifetimes, owner, 1) : "";
    enum kind kind = has_owner ? kind_named(object->owner_kind, NULL) : KIND_OTHER;
    if (kind != KIND_OTHER && kind != lifetime->kind && (kind_is_workload(kind) || kind == KIND_CRON_JOB))
        object->owner = find_rebuilt(rebuild, kind, lifetime->namespace, object->owner_name, object->created);
}

/* Without the ReplicaSet's owner, its name shows its Deployment. */
static struct rebuilt *deployment_by_name(const struct rebuild *rebuild, const struct rebuilt *object,
                                          const char *set)
{
    struct full_name stem;
    const char *dash = strrchr(set, '-');
    snprintf(stem.text, sizeof stem.text, "%.*s", dash ? (int)(dash - set) : 0, set);
    return find_rebuilt(rebuild, KIND_DEPLOYMENT, object->lifetime->namespace, stem.text, object->created);
}

static void find_deployment(struct rebuild *rebuild, struct rebuilt *object)
{
    if (object->lifetime->kind == KIND_POD && !object->owner && same(object->owner_kind, "ReplicaSet"))
        object->owner = deployment_by_name(rebuild, object, object->owner_name);
    if (object->lifetime->kind != KIND_REPLICA_SET || rebuild->lifetimes.has[KIND_REPLICA_SET][FAMILY_OWNER])
        return;
    object->owner = deployment_by_name(rebuild, object, object->lifetime->name);
    if (object->owner) {
        object->owner_kind = "Deployment";
        object->owner_name = object->owner->lifetime->name;
    }
}

static usec first_known(usec a, usec b)
{
    return a != NEVER ? a : b;
}

static usec guessed_from_scrape(const struct rebuild *rebuild, usec seen)
{
    return seen == NEVER ? NEVER : midway_before(rebuild, seen);
}

/* Without phases, a pod that its kubelet has acknowledged is taken to run. */
static void set_start_and_end(struct rebuild *rebuild, struct rebuilt *pod)
{
    const struct lifetimes *lifetimes = &rebuild->lifetimes;
    const struct lifetime *lifetime = pod->lifetime;
    bool has_phases = series_of(lifetime, FAMILY_PHASE).len;
    usec acknowledged = earliest_stated(lifetime, FAMILY_ACKNOWLEDGED);
    usec completed = latest_stated(lifetime, FAMILY_COMPLETED);
    usec seen_ended = first_seen_with(lifetimes, lifetime, FAMILY_PHASE, "Succeeded Failed");
    usec seen_started = MIN(seen_ended, first_seen_with(lifetimes, lifetime, FAMILY_PHASE, "Running"));
    bool has_restarted =
        first_seen_with(lifetimes, lifetime, FAMILY_RESTARTED, NULL) <=
        MIN(lifetime->last_seen, first_seen_with(lifetimes, lifetime, FAMILY_CONTAINER_STARTED, NULL));
    usec container_started = has_restarted ? NEVER : earliest_stated(lifetime, FAMILY_CONTAINER_STARTED);
    if (*pod->node_name && (seen_started != NEVER || !has_phases))
        pod->started = first_known(container_started,
                                   first_known(acknowledged, earliest_stated(lifetime, FAMILY_SCHEDULED)));
    if (*pod->node_name && pod->started == NEVER)
        pod->started =
            seen_started == lifetimes->start ? pod->created : guessed_from_scrape(rebuild, seen_started);
    if (seen_ended == NEVER && (has_phases || completed == NEVER))
        return;
    pod->final_phase = first_seen_with(lifetimes, lifetime, FAMILY_PHASE, "Failed") != NEVER
                           ? PHASE_FAILED
                           : PHASE_SUCCEEDED;
    pod->ended = completed;
    if (completed != NEVER)
        return;
    usec job_completed = pod->owner ? latest_stated(pod->owner->lifetime, FAMILY_COMPLETED) : NEVER;
    pod->ended =
        MIN(job_completed, midway_between(rebuild, first_known(pod->started, pod->created), seen_ended) -
                               (seen_ended == lifetimes->start));
    if (seen_ended > lifetimes->start && pod->final_phase == PHASE_SUCCEEDED)
        rebuild_note(
            rebuild, NOTE_GUESS, pod,
            "pods have no kube_pod_completion_time, so their run times are only as exact as the scrapes; "
            "have kube-state-metrics export it");
}

static usec first_seen_on_node(const struct rebuild *rebuild, const struct rebuilt *pod)
{
    usec first = NEVER;
    series_list infos = series_of(pod->lifetime, FAMILY_POD_INFO);
    EACH (info, infos)
        if (same(label_text(&rebuild->lifetimes, info, 2), pod->node_name))
            first = MIN(first, info->spans.at[0].first);
    return first;
}

/* Some scrape configurations give every series without a node that of kube-state-metrics itself.  So a node
 * counts only with other signs of a binding, where metrics have those. */
static void set_binding(struct rebuild *rebuild, struct rebuilt *pod)
{
    const struct lifetimes *lifetimes = &rebuild->lifetimes;
    const struct lifetime *lifetime = pod->lifetime;
    pod->bound = first_known(earliest_stated(lifetime, FAMILY_SCHEDULED),
                             earliest_stated(lifetime, FAMILY_ACKNOWLEDGED));
    if (*pod->node_name && pod->bound == NEVER &&
        (pod->started != NEVER || !lifetimes->has[KIND_POD][FAMILY_SCHEDULED])) {
        usec seen = first_seen_on_node(rebuild, pod);
        pod->bound =
            MIN(pod->started, seen == lifetime->first_seen ? pod->created : midway_before(rebuild, seen));
    }
    if (!*pod->node_name && pod->bound != NEVER)
        rebuild_note(rebuild, NOTE_INCOMPLETE_INPUT, pod,
                     "pods were bound to a node that the metrics do not name, so they count as Pending; add "
                     "kube_pod_info");
    pod->bound = *pod->node_name ? pod->bound : NEVER;
    pod->node_name = pod->bound == NEVER ? "" : pod->node_name;
}

/* Clocks differ, so keep a time between the one before it and the last scrape. */
static usec in_order(const struct rebuild *rebuild, usec time, usec earlier)
{
    return time == NEVER ? NEVER : MAX(earlier, MIN(time, rebuild->lifetimes.end));
}

static void set_pod_times(struct rebuild *rebuild, struct rebuilt *pod)
{
    const struct lifetimes *lifetimes = &rebuild->lifetimes;
    const struct series *info = last_series(pod->lifetime, FAMILY_POD_INFO);
    pod->node_name = label_text(lifetimes, info, 2);
    pod->priority_class = label_text(lifetimes, info, 3);
    set_start_and_end(rebuild, pod);
    set_binding(rebuild, pod);
    usec seen_ready = first_seen_with(lifetimes, pod->lifetime, FAMILY_READY, "true");
    bool was_always_ready = seen_ready <= pod->lifetime->first_seen;
    pod->ready = first_known(earliest_stated(pod->lifetime, FAMILY_READY_SINCE),
                             was_always_ready ? pod->started : guessed_from_scrape(rebuild, seen_ready));
    pod->bound = in_order(rebuild, pod->bound, pod->created);
    pod->started = in_order(rebuild, pod->started, pod->bound);
    pod->ready = in_order(rebuild, pod->ready, pod->started);
    pod->ended =
        in_order(rebuild, pod->ended, first_known(pod->started, first_known(pod->bound, pod->created)));
    pod->node = find_rebuilt(rebuild, KIND_NODE, "", pod->node_name, pod->bound);
}

static int by_time_in_list(const void *left, const void *right, void *object)
{
    const struct rebuilt *a = *(struct rebuilt *const *)left;
    const struct rebuilt *b = *(struct rebuilt *const *)right;
    int order = COMPARE(time_in_list(object, a), time_in_list(object, b));
    return order ? order : COMPARE(a, b);
}

static void link_object(struct rebuild *rebuild, struct rebuilt *object)
{
    bool is_pod = object->lifetime->kind == KIND_POD;
    object->top = object;
    for (int depth = 0; depth < DEEPEST_OWNERS && object->top->owner; depth++) {
        object->top = object->top->owner;
        if (is_pod)
            vec_push(object->top->pods, object);
    }
    if (object->lifetime->kind == KIND_NODE)
        vec_push(rebuild->nodes, object);
    if (is_pod && object->node)
        vec_push(object->node->pods, object);
    const struct series *target = last_series(object->lifetime, FAMILY_SCALE_TARGET);
    struct rebuilt *scaled =
        target ? find_rebuilt(rebuild, kind_named(label_text(&rebuild->lifetimes, target, 0), NULL),
                              object->lifetime->namespace, label_text(&rebuild->lifetimes, target, 1),
                              object->created)
               : NULL;
    if (scaled)
        scaled->is_autoscaled = true;
}

static void add_template(struct rebuilt *workload, struct template_change change)
{
    /* Of the templates from before the first scrape, only the last matters. */
    if (workload->templates.len && change.seen <= vec_last(workload->templates).seen)
        change.seen = vec_last(workload->templates).seen;
    if (workload->templates.len && change.time <= vec_last(workload->templates).time)
        vec_last(workload->templates) = change;
    else
        vec_push(workload->templates, change);
}

/* A Deployment changes its template when a pod appears in a ReplicaSet that had none. */
static void find_rollouts(struct rebuild *rebuild, struct rebuilt *deployment)
{
    struct map last_seen = { 0 }; /* by ReplicaSet: when any of its pods so far was last seen */
    struct map examples = { 0 };
    EACH (each, deployment->pods) {
        const struct rebuilt *pod = *each;
        uint64_t set = hash_text(pod->owner_name);
        bool is_new = !map_get(&examples, set);
        bool was_empty =
            is_new || map_get(&last_seen, set) < earliest_before(rebuild, pod->lifetime->first_seen);
        if (is_new)
            map_set_pointer(&examples, set, pod);
        map_set(&last_seen, set, MAX(pod->lifetime->last_seen, map_get(&last_seen, set)));
        if (!was_empty ||
            (deployment->templates.len && same(vec_last(deployment->templates).name, pod->owner_name)))
            continue;
        bool has_new_set =
            is_new && pod->owner != deployment && pod->owner->created >= rebuild->lifetimes.start;
        usec time = MAX(rebuild->lifetimes.start - 1,
                        has_new_set ? MIN(pod->owner->created, pod->created) : pod->created);
        add_template(deployment, (struct template_change){ time, pod->lifetime->first_seen,
                                                           map_pointer(&examples, set), pod->owner_name });
    }
    map_release(&last_seen);
    map_release(&examples);
}

static int by_seen(const void *a, const void *b)
{
    return COMPARE(((const struct template_change *)a)->seen, ((const struct template_change *)b)->seen);
}

/* A StatefulSet or a DaemonSet states its revision.  The first pod after a change shows the new template. */
static void find_revisions(struct rebuild *rebuild, struct rebuilt *workload)
{
    VEC(struct template_change) changes = { 0 };
    series_list revisions = series_of(workload->lifetime, FAMILY_REVISION);
    EACH (series, revisions) {
        EACH (span, series->spans) {
            sym name = symbols_format(&rebuild->reader->trace->catalog.symbols, "%s/%.0f",
                                      label_text(&rebuild->lifetimes, series, 0), span->value);
            vec_push(changes,
                     (struct template_change){
                         .seen = span->first, .name = catalog_text(&rebuild->reader->trace->catalog, name) });
        }
    }
    vec_sort(changes, by_seen);
    size_t older = pods_up_to(workload, MAX(workload->created, rebuild->lifetimes.start));
    add_template(workload, (struct template_change){ workload->created, workload->lifetime->first_seen,
                                                     workload->pods.at[older - (older > 0)],
                                                     changes.len ? changes.at[0].name : "" });
    EACH (change, changes) {
        size_t next = pods_up_to(workload, scrape_before(&rebuild->lifetimes, change->seen) - SECOND);
        if (same(change->name, vec_last(workload->templates).name) || next == workload->pods.len)
            continue;
        change->example = workload->pods.at[next];
        change->time = MAX(rebuild->lifetimes.start,
                           MIN(change->example->created, midway_before(rebuild, change->seen)));
        add_template(workload, *change);
    }
    vec_release(changes);
}

static void find_templates(struct rebuild *rebuild, struct rebuilt *workload)
{
    enum kind kind = workload->lifetime->kind;
    /* A CronJob's Jobs are alike. */
    const rebuilt_list *pods =
        kind == KIND_JOB && !workload->pods.len ? &workload->top->pods : &workload->pods;
    if (pods->len == 0 || kind == KIND_NODE)
        return;
    if (kind == KIND_DEPLOYMENT)
        find_rollouts(rebuild, workload);
    else if (kind == KIND_STATEFUL_SET || kind == KIND_DAEMON_SET)
        find_revisions(rebuild, workload);
    else
        add_template(workload,
                     (struct template_change){ workload->created, workload->lifetime->first_seen,
                                               kind == KIND_CRON_JOB ? vec_last(*pods) : pods->at[0],
                                               kind == KIND_REPLICA_SET ? workload->lifetime->name : "" });
}

const struct template_change *template_at(const struct rebuilt *workload, usec seen)
{
    size_t low = 0;
    for (size_t high = workload->templates.len; low + 1 < high;) {
        size_t middle = (low + high) / 2;
        if (workload->templates.at[middle].seen <= seen)
            low = middle;
        else
            high = middle;
    }
    return workload->templates.len ? &workload->templates.at[low] : NULL;
}

/* An object is gone before the next of its name is created, and no owner is younger than its pods. */
static void set_lifespan(struct rebuild *rebuild, struct rebuilt *object)
{
    const struct lifetime *lifetime = object->lifetime;
    if (object->pods.len && lifetime->created == NEVER)
        object->created = MIN(object->created, time_in_list(object, object->pods.at[0]));
    if (lifetime->found_gone == NEVER)
        return;
    const struct rebuilt *next =
        find_rebuilt(rebuild, lifetime->kind, lifetime->namespace, lifetime->name, lifetime->found_gone);
    object->gone =
        midway_between(rebuild, first_known(object->started, object->created), lifetime->found_gone);
    if (next > object)
        object->gone = MIN(object->gone, object[1].created - MILLISECOND);
    object->gone = MAX(object->gone, MAX(object->created, rebuild->lifetimes.start));
}

void rebuild_timeline(struct rebuild *rebuild)
{
    EACH (lifetime, rebuild->lifetimes.all)
        vec_push(rebuild->objects, (struct rebuilt){ .lifetime = lifetime,
                                                     .gone = NEVER,
                                                     .bound = NEVER,
                                                     .started = NEVER,
                                                     .ready = NEVER,
                                                     .ended = NEVER,
                                                     .deleted = NEVER });
    EACH (object, rebuild->objects) {
        set_creation(rebuild, object);
        set_owner(rebuild, object);
        find_deployment(rebuild, object);
    }
    EACH_OF_KIND(pod, rebuild, KIND_POD)
    set_pod_times(rebuild, pod);
    EACH (object, rebuild->objects)
        link_object(rebuild, object);
    EACH (object, rebuild->objects) {
        vec_sort_with(object->pods, by_time_in_list, object);
        set_lifespan(rebuild, object);
    }
    EACH (object, rebuild->objects)
        find_templates(rebuild, object);
}
