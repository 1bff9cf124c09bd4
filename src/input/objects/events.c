#include "input/objects/events.h"

#include "base/hash.h"
#include "base/text.h"
#include "format/field_filter.h"

#define SCHEDULING_REASONS                                                                                   \
    "FailedScheduling Scheduled Preempted TriggeredScaleUp NotTriggerScaleUp FailedScaleUp ScaleDown "       \
    "ScaleDownFailed Nominated DisruptionBlocked DisruptionTerminating Unconsolidatable"

bool is_scheduling_event(const char *source, const char *reason)
{
    static const char *const programs[] = { "scheduler", "cluster-autoscaler", "karpenter",
                                            "volcano",   "yunikorn",           "kueue" };
    for (size_t i = 0; i < ARRAY_LEN(programs); i++)
        if (strstr(source, programs[i]))
            return true;
    return is_one_of(reason, SCHEDULING_REASONS);
}

/* The two APIs name most fields differently, and each has an older and a newer form of some. */
#define FIRST_TEXT(event, ...) first_text(event, (const char *const[]){ __VA_ARGS__, NULL })

static const char *first_text(struct value event, const char *const *paths)
{
    while (paths[1] && !*text_at(event, *paths))
        paths++;
    return text_at(event, *paths);
}

static int32_t count_of(struct value event)
{
    static const char *const paths[] = { "series.count", "count", "deprecatedCount" };
    int64_t count = 1;
    for (size_t i = 0; i < ARRAY_LEN(paths); i++)
        count = MAX(count, value_integer(value_at(event, paths[i]), 0));
    return (int32_t)MIN(count, INT32_MAX);
}

bool capture_event(struct trace *trace, struct value event)
{
    struct catalog *catalog = &trace->catalog;
    struct value subject =
        value_at(event, value_exists(value_at(event, "regarding")) ? "regarding" : "involvedObject");
    const char *source = FIRST_TEXT(event, "reportingController", "reportingComponent", "source.component",
                                    "deprecatedSource.component");
    bool is_of_pod = same(text_at(subject, "kind"), "Pod");
    if (!(is_of_pod || same(text_at(subject, "kind"), "Node")) ||
        !is_scheduling_event(source, text_at(event, "reason")))
        return false;

    struct brief room;
    const char *namespace =
        *text_at(subject, "namespace") ? text_at(subject, "namespace") : text_at(event, "metadata.namespace");
    const char *name = value_scalar(value_at(subject, "name"), &room);
    const char *message = FIRST_TEXT(event, "note", "message");
    struct reported_event kept = {
        .id = hash_mix(hash_mix(hash_text(text_at(event, "metadata.name")), hash_text(namespace)),
                       hash_mix(hash_text(name), hash_text(message))),
        .uid = is_of_pod && *text_at(subject, "uid") ? hash_text(text_at(subject, "uid")) : 0,
        .namespace = is_of_pod ? catalog_intern(catalog, *namespace ? namespace : "default") : 0,
        .name = catalog_intern(catalog, name),
        .source = catalog_intern(catalog, source),
        .reason = catalog_intern(catalog, text_at(event, "reason")),
        .message = catalog_intern(catalog, message),
        .count = count_of(event),
    };
    if (!timestamp_parse(FIRST_TEXT(event, "series.lastObservedTime", "lastTimestamp",
                                    "deprecatedLastTimestamp", "eventTime", "firstTimestamp",
                                    "metadata.creationTimestamp"),
                         &kept.time) ||
        kept.time < 0)
        kept.time = 0;
    vec_push(trace->reported_events, kept);
    return true;
}

static int latest_first(const void *left, const void *right)
{
    const struct reported_event *a = left;
    const struct reported_event *b = right;
    if (a->time != b->time)
        return COMPARE(b->time, a->time);
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->id, b->id);
}

void events_finish(struct trace *trace)
{
    if (trace->reported_events.len == 0)
        return;
    struct map uids = { 0 };
    struct map names_with_uid = { 0 };
    struct map seen = { 0 };
    EACH (write, trace->writes) {
        if (write->kind == KIND_POD && write->uid) {
            map_set(&uids, write->uid, 1);
            map_set(&names_with_uid, key_pair(write->namespace, write->name), 1);
        }
    }
    vec_sort(trace->reported_events, latest_first);
    size_t kept = 0;
    EACH (event, trace->reported_events) {
        bool is_of_other_pod = event->uid && !map_get(&uids, event->uid) &&
                               map_get(&names_with_uid, key_pair(event->namespace, event->name));
        if (!is_of_other_pod && map_add(&seen, event->id, 1) == 1)
            trace->reported_events.at[kept++] = *event;
    }
    trace->reported_events.len = kept;
    map_release(&uids);
    map_release(&names_with_uid);
    map_release(&seen);
}

void events_copy(const struct trace *from, struct trace *to, usec until)
{
    EACH (original, from->reported_events) {
        if (original->time > until)
            continue;
        struct reported_event event = *original;
        sym *const texts[] = { &event.namespace, &event.name, &event.source, &event.reason, &event.message };
        for (size_t i = 0; i < ARRAY_LEN(texts); i++)
            *texts[i] = catalog_intern(&to->catalog, catalog_text(&from->catalog, *texts[i]));
        vec_push(to->reported_events, event);
    }
}
