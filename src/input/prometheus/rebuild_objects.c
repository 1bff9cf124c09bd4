/* rebuild_objects.c - writes the versions of every object except pods and volumes */
#include <math.h>

#include "input/history/history_builder.h"
#include "input/prometheus/rebuild_internal.h"

enum { USUAL_BACKOFF_LIMIT = 6 };

/* One object at one scrape. */
struct sighting {
    const struct rebuild *rebuild;
    const struct rebuilt *object;
    usec seen;
    const struct template_change *template;
};

static const char *label_of(const struct sighting *at, const struct series *series, size_t index)
{
    return label_text(&at->rebuild->lifetimes, series, index);
}

static const char *current_label(const struct sighting *at, enum family family, size_t index)
{
    return label_of(at, series_at(at->object->lifetime, family, at->seen), index);
}

static double current(const struct sighting *at, enum family family, double fallback)
{
    return value_at_time(at->object->lifetime, family, at->seen, fallback);
}

static void set_count(json_t *object, const char *key, const struct sighting *at, enum family family)
{
    if (current(at, family, -1) >= 0)
        json_object_set_new(object, key, json_integer((json_int_t)current(at, family, 0)));
}

static void set_text(json_t *object, const char *key, const char *text)
{
    if (*text)
        json_object_set_new(object, key, json_string(text));
}

/* The providers' ids of AWS and Google have the zone as the second last part of their path. */
static void add_zone(json_t *labels, const char *provider_id)
{
    const char *end = strrchr(provider_id, '/');
    if ((!starts_with(provider_id, "aws://") && !starts_with(provider_id, "gce://")) ||
        json_object_get(labels, ZONE_LABEL))
        return;
    const char *start = provider_id + strlen("aws://");
    start += strcspn(start, "/");
    if (start < end)
        json_object_set_new(labels, ZONE_LABEL, json_stringn(start + 1, strcspn(start + 1, "/")));
}

static json_t *node_json(const struct sighting *at)
{
    const struct lifetime *node = at->object->lifetime;
    json_t *labels = labels_json(at->rebuild, node, FAMILY_LABELS, at->seen);
    json_t *spec = json_object();
    if (!json_object_get(labels, HOSTNAME_LABEL))
        set_text(labels, HOSTNAME_LABEL, node->name);
    add_zone(labels, current_label(at, FAMILY_NODE_INFO, 1));
    series_list roles = series_of(node, FAMILY_NODE_ROLE);
    EACH (role, roles) {
        json_t *key = json_sprintf("node-role.kubernetes.io/%s", label_of(at, role, 0));
        if (role->labels[0] && !json_object_get(labels, json_string_value(key)))
            json_object_set_new(labels, json_string_value(key), json_string(""));
        json_decref(key);
    }
    series_list taints = series_of(node, FAMILY_TAINT);
    EACH (taint, taints)
        if (span_at(node, taint, at->seen))
            json_array_append_new(member_or_create(spec, "taints", json_array),
                                  json_pack("{ssssss}", "key", label_of(at, taint, 0), "value",
                                            label_of(at, taint, 1), "effect", label_of(at, taint, 2)));
    if (current(at, FAMILY_CORDONED, 0) > 0)
        json_object_set_new(spec, "unschedulable", json_true());
    enum family offered = series_of(node, FAMILY_ALLOCATABLE).len ? FAMILY_ALLOCATABLE : FAMILY_CAPACITY;
    return json_pack("{s{so}sos{sosos{ss}}}", "metadata", "labels", labels, "spec", spec, "status",
                     "allocatable", amounts_json(at->rebuild, node, offered, at->seen), "capacity",
                     amounts_json(at->rebuild, node, FAMILY_CAPACITY, at->seen), "nodeInfo", "kubeletVersion",
                     current_label(at, FAMILY_NODE_INFO, 0));
}

/* Metrics give the limits of a rollout in pods.  They are left out where the default of 25% gives the same.
 */
static void add_strategy(json_t *spec, const struct sighting *at)
{
    double quarter = current(at, FAMILY_REPLICAS, 0) / 4;
    json_t *rolling = json_object();
    if (current(at, FAMILY_MAX_SURGE, ceil(quarter)) != ceil(quarter))
        set_count(rolling, "maxSurge", at, FAMILY_MAX_SURGE);
    if (current(at, FAMILY_MAX_UNAVAILABLE, floor(quarter)) != floor(quarter))
        set_count(rolling, "maxUnavailable", at, FAMILY_MAX_UNAVAILABLE);
    if (at->rebuild->lifetimes.has[KIND_DEPLOYMENT][FAMILY_MAX_SURGE] &&
        current(at, FAMILY_MAX_SURGE, -1) < 0)
        json_object_set_new(spec, "strategy", json_pack("{ss}", "type", "Recreate"));
    else if (json_object_size(rolling))
        json_object_set_new(spec, "strategy", json_pack("{sO}", "rollingUpdate", rolling));
    json_decref(rolling);
}

/* The claim of a volume V from a template is named V-POD.  An ordered StatefulSet creates a pod only once the
 * one before is ready. */
static void add_stateful_parts(json_t *spec, const struct sighting *at)
{
    const struct rebuilt *pod = at->template->example;
    series_list claims = series_of(pod->lifetime, FAMILY_VOLUME_CLAIM);
    EACH (claim, claims) {
        json_t *name = json_sprintf("%s-%s", label_of(at, claim, 0), pod->lifetime->name);
        if (same(json_string_value(name), label_of(at, claim, 1)))
            json_array_append_new(member_or_create(spec, "volumeClaimTemplates", json_array),
                                  json_pack("{s{ss}}", "metadata", "name", label_of(at, claim, 0)));
        json_decref(name);
    }
    const rebuilt_list *pods = &at->object->pods;
    if (pods->len > 1 && pods->at[1]->created == pods->at[0]->created &&
        pods->at[0]->ready > pods->at[0]->created)
        set_text(spec, "podManagementPolicy", "Parallel");
    if (current(at, FAMILY_FIRST_ORDINAL, 0) > 0)
        set_count(member_or_create(spec, "ordinals", json_object), "start", at, FAMILY_FIRST_ORDINAL);
}

static json_t *service_json(const struct sighting *at)
{
    enum kind kind = at->object->lifetime->kind;
    json_t *template = template_json(at->rebuild, at->object, at->template);
    json_t *labels = json_object_get(json_object_get(template, "metadata"), "labels");
    json_t *selector = json_pack("{sO*sO*}", OWNER_LABEL, json_object_get(labels, OWNER_LABEL),
                                 "pod-template-hash", json_object_get(labels, "pod-template-hash"));
    json_t *spec = json_pack("{s{so}so}", "selector", "matchLabels", selector, "template", template);
    json_t *status = json_object();
    set_count(spec, "replicas", at, FAMILY_REPLICAS);
    set_count(status, "replicas", at, FAMILY_CURRENT_REPLICAS);
    if (current(at, FAMILY_PAUSED, 0) > 0)
        json_object_set_new(spec, "paused", json_true());
    if (kind == KIND_DEPLOYMENT)
        add_strategy(spec, at);
    if (kind == KIND_STATEFUL_SET)
        add_stateful_parts(spec, at);
    return json_pack("{soso}", "spec", spec, "status", status);
}

static json_t *job_spec_json(const struct sighting *at)
{
    json_t *spec = json_pack("{so}", "template", template_json(at->rebuild, at->object, at->template));
    set_count(spec, "parallelism", at, FAMILY_REPLICAS);
    set_count(spec, "completions", at, FAMILY_COMPLETIONS);
    set_count(spec, "activeDeadlineSeconds", at, FAMILY_DEADLINE);
    return spec;
}

/* Metrics lack the backoffLimit, so it is the one that makes the Job end as it did. */
static json_t *job_json(const struct sighting *at)
{
    const struct lifetimes *lifetimes = &at->rebuild->lifetimes;
    const struct lifetime *job = at->object->lifetime;
    json_t *spec = job_spec_json(at);
    usec failed = first_seen_with(lifetimes, job, FAMILY_JOB_FAILED, "true");
    json_int_t failures = 0;
    json_int_t evictions = 0;
    EACH (pod, at->object->pods) {
        failures += (*pod)->final_phase == PHASE_FAILED && !(*pod)->removal;
        evictions += (*pod)->removal && (*pod)->removal != REMOVAL_CONTROLLER;
    }
    if (failed != NEVER && failures)
        json_object_set_new(spec, "backoffLimit", json_integer(failures - 1));
    else if (failures + evictions > USUAL_BACKOFF_LIMIT)
        json_object_set_new(spec, "backoffLimit", json_integer(failures + evictions + USUAL_BACKOFF_LIMIT));
    if (current(at, FAMILY_PAUSED, 0) > 0)
        json_object_set_new(spec, "suspend", json_true());
    const char *outcome = failed <= at->seen                     ? "Failed"
                          : current(at, FAMILY_COMPLETED, 0) > 0 ? "Complete"
                                                                 : "";
    return json_pack("{s{so}sos{s[{ssss}]}}", "metadata", "labels",
                     labels_json(at->rebuild, job, FAMILY_LABELS, at->seen), "spec", spec, "status",
                     "conditions", "type", outcome, "status", "True");
}

static json_t *cron_job_json(const struct sighting *at)
{
    const struct rebuilt *job = at->template->example->owner;
    json_t *job_spec =
        job_spec_json(&(struct sighting){ at->rebuild, job, job->lifetime->first_seen, at->template });
    json_t *spec = json_pack("{sss{so}}", "schedule", current_label(at, FAMILY_SCHEDULE, 0), "jobTemplate",
                             "spec", job_spec);
    json_t *status = json_object();
    set_text(spec, "concurrencyPolicy", current_label(at, FAMILY_SCHEDULE, 1));
    if (!same(current_label(at, FAMILY_SCHEDULE, 2), "local"))
        set_text(spec, "timeZone", current_label(at, FAMILY_SCHEDULE, 2));
    set_count(spec, "startingDeadlineSeconds", at, FAMILY_DEADLINE);
    json_object_set_new(spec, "suspend", json_boolean(current(at, FAMILY_PAUSED, 0) > 0));
    usec last = stated_time(current(at, FAMILY_LAST_SCHEDULED, 0));
    set_text(status, "lastScheduleTime",
             last == NEVER || at->rebuild->lifetimes.interval ? "" : timestamp_text(last).text);
    return json_pack("{soso}", "spec", spec, "status", status);
}

static json_t *hpa_metric_json(const struct sighting *at, const struct series *metric, double target)
{
    const char *name = label_of(at, metric, 0);
    if (!is_one_of(name, "cpu memory") || metric->labels[2])
        return json_pack("{sss{s{ss}}}", "type", "External", "external", "metric", "name", name);
    bool is_utilization = same(label_of(at, metric, 1), "utilization");
    return json_pack("{sss{sss{ssso}}}", "type", "Resource", "resource", "name", name, "target", "type",
                     is_utilization ? "Utilization" : "AverageValue",
                     is_utilization ? "averageUtilization" : "averageValue",
                     is_utilization ? json_integer((json_int_t)target) : quantity_json(target));
}

static json_t *hpa_json(const struct sighting *at)
{
    json_t *spec = json_pack("{s{ssss}}", "scaleTargetRef", "kind", current_label(at, FAMILY_SCALE_TARGET, 0),
                             "name", current_label(at, FAMILY_SCALE_TARGET, 1));
    set_count(spec, "minReplicas", at, FAMILY_MIN_REPLICAS);
    set_count(spec, "maxReplicas", at, FAMILY_REPLICAS);
    series_list metrics = series_of(at->object->lifetime, FAMILY_TARGET_METRIC);
    EACH (metric, metrics) {
        const struct sample_span *span = span_at(at->object->lifetime, metric, at->seen);
        if (span)
            json_array_append_new(member_or_create(spec, "metrics", json_array),
                                  hpa_metric_json(at, metric, span->value));
    }
    if (!metrics.len) /* which must not be taken for the default target */
        json_object_set_new(spec, "metrics", json_pack("[{ss}]", "type", "External"));
    return json_pack("{so}", "spec", spec);
}

static json_t *quota_json(const struct sighting *at)
{
    json_t *hard = json_object();
    json_t *used = json_object();
    series_list entries = series_of(at->object->lifetime, FAMILY_QUOTA);
    EACH (entry, entries) {
        const struct sample_span *span = span_at(at->object->lifetime, entry, at->seen);
        if (span)
            json_object_set_new(same(label_of(at, entry, 1), "hard") ? hard : used, label_of(at, entry, 0),
                                quantity_json(span->value));
    }
    return json_pack("{s{so}s{so}}", "spec", "hard", hard, "status", "used", used);
}

static json_t *limit_range_json(const struct sighting *at)
{
    json_t *by_type = json_object();
    json_t *limits = json_array();
    series_list entries = series_of(at->object->lifetime, FAMILY_LIMIT_RANGE);
    EACH (entry, entries) {
        const struct sample_span *span = span_at(at->object->lifetime, entry, at->seen);
        if (!span)
            continue;
        json_t *limit = member_or_create(by_type, label_of(at, entry, 1), json_object);
        if (json_object_size(limit) == 0)
            json_array_append(limits, limit);
        set_text(limit, "type", label_of(at, entry, 1));
        json_object_set_new(member_or_create(limit, label_of(at, entry, 2), json_object),
                            label_of(at, entry, 0), quantity_json(span->value));
    }
    json_decref(by_type);
    return json_pack("{s{so}}", "spec", "limits", limits);
}

/* Metrics do not show a budget's selector, so it covers no pod. */
static json_t *object_json(const struct sighting *at)
{
    switch (at->object->lifetime->kind) {
    case KIND_NODE:
        return node_json(at);
    case KIND_JOB:
        return job_json(at);
    case KIND_CRON_JOB:
        return cron_job_json(at);
    case KIND_HPA:
        return hpa_json(at);
    case KIND_RESOURCE_QUOTA:
        return quota_json(at);
    case KIND_LIMIT_RANGE:
        return limit_range_json(at);
    case KIND_NAMESPACE:
        return json_pack("{s{so}}", "metadata", "labels",
                         labels_json(at->rebuild, at->object->lifetime, FAMILY_LABELS, at->seen));
    default:
        return at->template ? service_json(at) : json_object();
    }
}

/* A change that the scrape `seen` is the first to show. */
struct change_time {
    usec time, seen;
    const struct template_change *template; /* or NULL for a change of something else */
};
typedef VEC(struct change_time) change_times;

static int by_time(const void *left, const void *right)
{
    const struct change_time *a = left;
    const struct change_time *b = right;
    int order = COMPARE(a->time, b->time);
    order = order ? order : COMPARE(a->seen, b->seen);
    return order ? order : COMPARE((uintptr_t)a->template, (uintptr_t)b->template);
}

static void add_change(const struct rebuild *rebuild, const struct rebuilt *object, usec seen,
                       change_times *changes)
{
    if (seen <= object->lifetime->first_seen || seen > object->lifetime->last_seen)
        return;
    usec time = MAX(time_of_change(rebuild, object, seen), MAX(object->created, rebuild->lifetimes.start));
    vec_push(*changes, (struct change_time){ time, seen, NULL });
}

static change_times find_changes(const struct rebuild *rebuild, const struct rebuilt *object)
{
    change_times changes = { 0 };
    EACH (series, object->lifetime->series) {
        if (series->family == FAMILY_CURRENT_REPLICAS || series->family == FAMILY_SUCCEEDED_PODS ||
            series->family == FAMILY_LAST_SCHEDULED)
            continue;
        EACH (span, series->spans) {
            add_change(rebuild, object, span->first, &changes);
            add_change(rebuild, object, span->until, &changes);
        }
    }
    EACH (template, object->templates)
        if (template != object->templates.at)
            vec_push(changes, (struct change_time){ MAX(template->time, object->created), 0, template });
    vec_sort(changes, by_time);
    return changes;
}

static bool are_alike(const struct write *a, const struct write *b)
{
    return a->body == b->body && a->labels == b->labels && a->revision == b->revision && a->phase == b->phase;
}

static void write_changes(struct rebuild *rebuild, struct sighting at, struct write last)
{
    const struct rebuilt *object = at.object;
    change_times changes = find_changes(rebuild, object);
    enum client_role client = object->is_autoscaled ? CLIENT_OTHER_CONTROLLER : CLIENT_OTHER;
    EACH (change, changes) {
        at.seen = MAX(at.seen, change->seen);
        at.template = change->template ? change->template : at.template;
        if (change < &vec_last(changes) && change[1].time == change->time)
            continue;
        struct write next = capture_rebuilt(rebuild, object, object_json(&at));
        if (!are_alike(&next, &last))
            add_logged_write(
                rebuild, object, next,
                (struct logged_change){ VERB_UPDATE, MIN(change->time, object->gone), ORDER_OBJECT, client });
        last = next;
    }
    vec_release(changes);
    last.flags = WRITE_GONE;
    if (object->gone != NEVER)
        add_logged_write(rebuild, object, last,
                         (struct logged_change){ VERB_DELETE, object->gone, ORDER_GONE, CLIENT_OTHER });
}

static void write_object(struct rebuild *rebuild, const struct rebuilt *object)
{
    struct sighting at = { rebuild, object, object->lifetime->first_seen, object->templates.at };
    struct write first = capture_rebuilt(rebuild, object, object_json(&at));
    if (!is_there_at_start(rebuild, object)) {
        add_logged_write(rebuild, object, first,
                         (struct logged_change){ VERB_CREATE, object->created, ORDER_OBJECT, CLIENT_OTHER });
    } else {
        /* As in a snapshot, this shows when a Job finished, and when the other objects were seen. */
        first.finished = MIN(latest_stated(object->lifetime, FAMILY_COMPLETED), rebuild->lifetimes.start);
        add_snapshot_write(rebuild, first);
    }
    write_changes(rebuild, at, first);
}

/* Whether a workload must have had pods while it was seen. */
static bool asks_for_pods(const struct rebuild *rebuild, const struct rebuilt *workload)
{
    const struct lifetime *lifetime = workload->lifetime;
    if (lifetime->kind == KIND_CRON_JOB)
        return value_at_time(lifetime, FAMILY_PAUSED, lifetime->last_seen, 0) == 0;
    if (lifetime->kind == KIND_JOB &&
        (latest_stated(lifetime, FAMILY_COMPLETED) <= rebuild->lifetimes.start ||
         first_seen_with(&rebuild->lifetimes, lifetime, FAMILY_JOB_FAILED, "true") <=
             rebuild->lifetimes.start))
        return false;
    series_list counts =
        series_of(lifetime, lifetime->kind == KIND_DAEMON_SET ? FAMILY_CURRENT_REPLICAS : FAMILY_REPLICAS);
    EACH (count, counts)
        EACH (span, count->spans)
            if (span->value > 0)
                return lifetime->kind != KIND_REPLICA_SET || !workload->owner;
    return false;
}

static void note_workload_without_pods(const struct rebuild *rebuild, const struct lifetime *workload)
{
    struct trace *trace = rebuild->reader->trace;
    struct write write = { .kind = (uint8_t)workload->kind,
                           .namespace = catalog_intern(&trace->catalog, workload->namespace),
                           .name = catalog_intern(&trace->catalog, workload->name) };
    if (!map_get(&rebuild->other_input, write_identity(&write)))
        note_unknown_workload(
            &trace->reading_notes, kind_name(workload->kind),
            catalog_full_name(&trace->catalog, write.namespace, write.name).text,
            "have no pod in the metrics, so their load is left out; add their manifests to the input");
}

/* Without its count of replicas, a workload's pods are replayed one by one. */
static bool can_be_written(const struct rebuild *rebuild, const struct rebuilt *object)
{
    const struct lifetime *lifetime = object->lifetime;
    if (lifetime->kind == KIND_NAMESPACE || lifetime->kind == KIND_HPA)
        return series_of(lifetime, lifetime->kind == KIND_HPA ? FAMILY_SCALE_TARGET : FAMILY_LABELS).len;
    if (!kind_is_workload(lifetime->kind) && lifetime->kind != KIND_CRON_JOB)
        return lifetime->kind != KIND_POD && !kind_is_storage(lifetime->kind);
    if (!object->templates.len && asks_for_pods(rebuild, object))
        note_workload_without_pods(rebuild, object->lifetime);
    return object->templates.len &&
           (lifetime->kind == KIND_DAEMON_SET ||
            series_of(lifetime, lifetime->kind == KIND_CRON_JOB ? FAMILY_SCHEDULE : FAMILY_REPLICAS).len);
}

int rebuild_write_objects(struct rebuild *rebuild)
{
    EACH (object, rebuild->objects)
        if (!rebuild->reader->decoder.failed && can_be_written(rebuild, object))
            write_object(rebuild, object);
    return rebuild->reader->decoder.failed ? -1 : 0;
}
