/* audit.c - audit events into writes: only successful writes that are not dry runs change anything */
#include "base/hash.h"
#include "input/reader.h"

#define NEEDS_BODIES "; log them at level RequestResponse"

struct event {
    struct reader *reader;
    const struct api_kind *kind;
    const char *subresource;
    struct value request, response;
    struct write write;
};

bool is_audit_event(struct value document)
{
    return value_exists(value_at(document, "auditID")) ||
           (starts_with(text_at(document, "apiVersion"), "audit.k8s.io/") &&
            same(text_at(document, "kind"), "Event")) ||
           (value_exists(value_at(document, "stage")) && value_exists(value_at(document, "verb")));
}

static int skip(struct reader *reader, const char *why)
{
    notes_add(&reader->trace->reading_notes, NOTE_SKIPPED, 1, "", why);
    return 0;
}

static int store(struct event *event)
{
    vec_push(event->reader->trace->writes, event->write);
    return 0;
}

static int lost(struct event *event, const char *what)
{
    struct trace *trace = event->reader->trace;
    notes_count(&trace->reading_notes, NOTE_WARNING,
                catalog_full_name(&trace->catalog, event->write.namespace, event->write.name).text,
                "%s of %s were logged without the object, and are left out" NEEDS_BODIES, what,
                event->kind->resource);
    return 0;
}

static bool is_whole(const struct event *event, struct value body)
{
    return same(text_at(body, "kind"), event->kind->name) && value_exists(value_at(body, "metadata"));
}

/* "user program/component": a controller manager names the controller at the end of its user agent. */
static sym client_of(struct catalog *catalog, struct value root)
{
    const char *agent = text_at(root, "userAgent");
    const char *component = starts_with(agent, "kube-controller-manager/") ? strrchr(agent, '/') : "";
    return symbols_format(&catalog->symbols, "%s %.*s%s", text_at(root, "user.username"),
                          (int)strcspn(agent, "/ "), agent, component);
}

static int read_binding(struct event *event)
{
    struct decoder *decoder = &event->reader->decoder;
    const char *uid = text_at(event->request, "metadata.uid");
    event->write.verb = VERB_BIND;
    event->write.node = decode_symbol(decoder, event->request, "target.name");
    if (*uid)
        event->write.uid = hash_text(uid);
    if (!event->write.name)
        event->write.name = decode_symbol(decoder, event->request, "metadata.name");
    return event->write.name ? store(event) : lost(event, "bindings");
}

static int read_scale(struct event *event)
{
    struct value scale = value_exists(value_at(event->response, "spec")) ? event->response : event->request;
    int64_t replicas =
        value_integer(value_at(scale, "spec.replicas"), is_one_of(text_at(scale, "kind"), "Scale") ? 0 : -1);
    event->write.verb = VERB_SCALE;
    event->write.replicas = (int32_t)MIN(replicas, MOST_REPLICAS);
    return replicas >= 0 ? store(event) : lost(event, "scalings");
}

static int read_deletion(struct event *event, struct value object, bool whole)
{
    struct write *write = &event->write;
    write->verb = VERB_DELETE;
    if (whole && capture_object(event->reader, write, event->kind, object))
        return -1;
    bool at_once = value_integer(value_at(event->request, "gracePeriodSeconds"), -1) == 0;
    if (whole ? write->deleted == NEVER : at_once || write->kind != KIND_POD)
        write->flags |= WRITE_GONE;
    if (same(text_at(event->request, "propagationPolicy"), "Orphan"))
        write->flags |= WRITE_ORPHANS;
    return write->name ? store(event) : lost(event, "deletions");
}

static int read_collection_deletion(struct event *event)
{
    if (!strstr(text_at(event->response, "kind"), "List"))
        return lost(event, "deletions by selector");
    EACH_CHILD (item, value_at(event->response, "items")) {
        struct event one = *event;
        one.write.id = hash_mix(one.write.id, hash_text(text_at(item.value, "metadata.name")));
        if (read_deletion(&one, item.value, true))
            return -1;
        /* The list shows the pods as they were before: each still has its grace period to come. */
        if (one.write.kind == KIND_POD && one.write.node && one.write.phase < PHASE_SUCCEEDED)
            vec_last(event->reader->trace->writes).flags &= (uint8_t)~WRITE_GONE;
    }
    return 0;
}

/* After a pod's first refusal the patch holds only what changed. */
static bool is_refusal(struct value patch)
{
    struct value status = value_at(patch, "status");
    if (value_exists(value_at(status, "phase")))
        return false;
    EACH_CHILD (condition, value_at(status, "conditions"))
        if (same(text_at(condition.value, "type"), "PodScheduled") &&
            !same(text_at(condition.value, "status"), "True"))
            return true;
    return *text_at(status, "nominatedNodeName");
}

static int read_change(struct event *event, bool is_patch, bool created)
{
    struct write *write = &event->write;
    bool pod_status = write->kind == KIND_POD && same(event->subresource, "status");
    struct value object = is_whole(event, event->response) || is_patch ? event->response : event->request;
    write->verb = created ? VERB_CREATE : VERB_UPDATE;
    if (pod_status && is_refusal(event->request))
        write->flags |= WRITE_REFUSAL;
    if (is_whole(event, object)) {
        if (capture_object(event->reader, write, event->kind, object))
            return -1;
    } else if (pod_status && value_exists(event->request)) {
        capture_pod_status(event->reader, write, event->request);
    } else if (write->kind != KIND_POD && same(event->subresource, "status")) {
        return skip(event->reader, "status updates that were logged without the object");
    } else if (write->kind != KIND_POD || !created) {
        return lost(event, created ? "creations" : "changes");
    }
    return write->name ? store(event) : lost(event, "creations under a generated name");
}

static int read_write(struct event *event, const char *verb, int64_t code)
{
    const char *subresource = event->subresource;
    bool is_pod = event->kind->kind == KIND_POD;
    if (is_pod && same(subresource, "binding"))
        return read_binding(event);
    if (is_pod && same(subresource, "eviction")) {
        event->write.verb = VERB_EVICT;
        return store(event);
    }
    if (same(subresource, "scale"))
        return read_scale(event);
    if (*subresource && !is_one_of(subresource, "status resize finalize"))
        return skip(event->reader, "requests that change no object, such as exec");
    if (same(verb, "delete"))
        return read_deletion(event, event->response, is_whole(event, event->response));
    if (same(verb, "deletecollection"))
        return read_collection_deletion(event);
    return read_change(event, same(verb, "patch"), same(verb, "create") || code == 201);
}

static bool is_dry_run(struct value root, struct value request)
{
    const char *query = strchr(text_at(root, "requestURI"), '?');
    return (query && (strstr(query, "?dryRun=") || strstr(query, "&dryRun="))) ||
           value_length(value_at(request, "dryRun")) ||
           value_length(value_at(request, "deleteOptions.dryRun"));
}

static int read_time(struct reader *reader, struct value root, usec *time)
{
    static const char *const keys[] = { "stageTimestamp", "requestReceivedTimestamp", "timestamp" };
    const char *text = "";
    for (size_t i = 0; i < ARRAY_LEN(keys) && !*text; i++)
        text = text_at(root, keys[i]);
    if (!timestamp_parse(text, time))
        return error_set(
            reader->decoder.err,
            "the event's stageTimestamp is \"%.60s\"; write it as in 2026-01-31T12:00:00.000000Z", text);
    struct trace *trace = reader->trace;
    trace->log_events++;
    trace->log_from = MIN(trace->log_from, *time);
    trace->log_to = MAX(trace->log_to, *time);
    return 0;
}

int read_audit_event(struct reader *reader, struct value root)
{
    struct decoder *decoder = &reader->decoder;
    usec time;
    reader->recognised++;
    if (read_time(reader, root, &time))
        return -1;
    const char *verb = text_at(root, "verb");
    const char *stage = text_at(root, "stage");
    if (!is_one_of(verb, "create update patch delete deletecollection"))
        return skip(reader, "reads");
    if (*stage && !same(stage, "ResponseComplete"))
        return skip(reader, "early stages of a request");

    struct value target = value_at(root, "objectRef");
    const char *resource = text_at(target, "resource");
    bool old_binding = same(resource, "bindings");
    struct event event = {
        .reader = reader,
        .kind = api_kind_served_as(old_binding ? "pods" : resource, text_at(target, "apiGroup")),
        .subresource = old_binding ? "binding" : text_at(target, "subresource"),
        .request = value_at(root, "requestObject"),
        .response = value_at(root, "responseObject"),
    };
    int64_t code = value_integer(value_at(root, "responseStatus.code"), 0);
    if (!event.kind)
        return skip(reader, "writes to kinds that a trace does not need");
    if (code == 0) {
        notes_add(&reader->trace->reading_notes, NOTE_WARNING, 1, text_at(root, "auditID"),
                  "writes are left out, as their responseStatus.code is missing or no whole number");
        return 0;
    }
    if (code < 200 || code > 299)
        return skip(reader, same(verb, "create") && event.kind->kind == KIND_POD && !*event.subresource
                                ? "failed pod creations"
                                : "failed requests");
    if (is_dry_run(root, event.request))
        return skip(reader, "dry runs");

    struct write *write = &event.write;
    const char *id = text_at(root, "auditID");
    *write = capture_blank(reader, event.kind, SOURCE_LOG);
    write->time = time;
    if (!timestamp_parse(text_at(root, "requestReceivedTimestamp"), &write->received) ||
        write->received > time)
        write->received = time;
    write->id = *id ? hash_text(id) : value_digest(root, NULL);
    write->namespace = event.kind->namespaced ? decode_symbol(decoder, target, "namespace") : 0;
    write->name = decode_symbol(decoder, target, "name");
    write->client = client_of(decoder->catalog, root);
    return read_write(&event, verb, code);
}
