/* audit.c - turns audit events into writes
 *
 * Only successful requests that change an object, and are not dry runs, become writes.  Below the audit level
 * RequestResponse, an event may have only a patch, a name or a generateName prefix.  Such a write is stored
 * as it is.  The steps in history_builder.h complete it after all files are read. */
#include "input/readers/audit.h"

#include <curl/curl.h>

#include "base/hash.h"
#include "decode/selector_text.h"
#include "input/objects/huge_numbers.h"
#include "input/objects/patch.h"
#include "input/objects/phases.h"
#include "input/readers/clocks.h"
#include "input/readers/repeated_preemption.h"
#include "model/clients.h"

struct request {
    struct reader *reader;
    const struct audit_event *event;
    enum kind kind;
    const char *subresource;
    struct write write;
};

static int skip(struct reader *reader, const char *why)
{
    reader_note(reader, NOTE_SKIPPED, "", why);
    return 0;
}

static int store(struct request *request)
{
    vec_push(request->reader->trace->writes, request->write);
    return 0;
}

static int warn_of_missing_body(struct request *request, const char *what)
{
    struct trace *trace = request->reader->trace;
    bool loses_load =
        request->kind == KIND_POD || request->kind == KIND_NODE || kind_makes_pods(request->kind);
    notes_count(
        &trace->reading_notes, loses_load ? NOTE_INCOMPLETE_INPUT : NOTE_WARNING,
        catalog_full_name(&trace->catalog, request->write.namespace, request->write.name).text,
        "%s of %s were logged without the object, and are left out; log them at level RequestResponse", what,
        kind_types[request->kind]->resource);
    return 0;
}

static bool is_whole(const struct request *request, struct value body)
{
    return same(text_at(body, "kind"), kind_name(request->kind)) && value_exists(value_at(body, "metadata"));
}

static int capture(struct request *request, struct value object)
{
    struct reader *reader = request->reader;
    return capture_logged_object(reader, &request->write, object, &reader->trace->reading_notes);
}

/* A name can be reused by a later object.  So if the request states a UID, the write applies only to that
 * object. */
static void take_uid(struct request *request, const char *path)
{
    const char *uid = text_at(request->event->request, path);
    if (*uid)
        request->write.uid = hash_text(uid);
}

/* Return the client in the form that clients.h reads. */
static sym client_of(struct catalog *catalog, const struct audit_event *event)
{
    uint64_t key = hash_mix(hash_text(event->user), hash_text(event->agent));
    if (!map_get(&catalog->decoded, key)) {
        const char *agent = event->agent;
        const char *component = client_component(event->user, agent);
        map_set(&catalog->decoded, key,
                symbols_format(&catalog->symbols, "%s %.*s%s", event->user, (int)strcspn(agent, "/ "), agent,
                               component));
    }
    return (sym)map_get(&catalog->decoded, key);
}

static int read_binding(struct request *request)
{
    struct decoder *decoder = &request->reader->decoder;
    struct write *write = &request->write;
    write->verb = VERB_BIND;
    write->release = version_of_scheduler_agent(request->event->agent);
    write->node = decode_symbol(decoder, request->event->request, "target.name");
    take_uid(request, "metadata.uid");
    if (!write->name)
        write->name = decode_symbol(decoder, request->event->request, "metadata.name");
    return write->name ? store(request) : warn_of_missing_body(request, "bindings");
}

static int read_scale(struct request *request)
{
    const struct audit_event *event = request->event;
    struct value scale = value_exists(value_at(event->response, "spec")) ? event->response : event->request;
    int64_t replicas =
        value_integer(value_at(scale, "spec.replicas"), same(text_at(scale, "kind"), "Scale") ? 0 : -1);
    EACH_CHILD (operation, scale)
        if (same(text_at(operation.value, "path"), "/spec/replicas") &&
            !same(text_at(operation.value, "op"), "test"))
            replicas = value_integer(value_at(operation.value, "value"), -1);
    request->write.verb = VERB_SCALE;
    request->write.replicas = replicas > MOST_REPLICAS ? REDUCED_REPLICAS : (int32_t)MAX(0, replicas);
    return replicas >= 0 ? store(request) : warn_of_missing_body(request, "scalings");
}

static int read_deletion(struct request *request, struct value object, bool whole)
{
    struct write *write = &request->write;
    struct value options = request->event->request;
    write->verb = VERB_DELETE;
    take_uid(request, "preconditions.uid");
    if (whole && capture(request, object))
        return -1;
    bool at_once = value_integer(value_at(options, "gracePeriodSeconds"), -1) == 0;
    if (whole ? write->deleted == NEVER : at_once || write->kind != KIND_POD)
        write->flags |= WRITE_GONE;
    if (same(text_at(options, "propagationPolicy"), "Orphan"))
        write->flags |= WRITE_ORPHANS;
    return write->name ? store(request) : warn_of_missing_body(request, "deletions");
}

/* Return a parameter of the request's query, such as "app=web" for `name` "labelSelector=", or "" if it is
 * absent.  Return NULL if it cannot be decoded.  The caller frees the text with curl_free. */
static char *query_parameter(const struct audit_event *event, const char *name)
{
    const char *query = event->uri + strcspn(event->uri, "?");
    while (*query && !starts_with(query + 1, name))
        query += 1 + strcspn(query + 1, "&");
    query += *query ? 1 + strlen(name) : 0;
    struct text escaped = { 0 };
    for (; *query && *query != '&'; query++)
        text_append(&escaped, *query == '+' ? " " : query, 1);
    char *text = curl_easy_unescape(NULL, text_string(&escaped), 0, NULL);
    text_release(&escaped);
    return text;
}

/* Read a selector from the request's query.  Return false if the selector is malformed. */
static bool take_selector(struct request *request, const char *name, sym *selector)
{
    struct decoder *decoder = &request->reader->decoder;
    char *text = query_parameter(request->event, name);
    *selector = catalog_intern(decoder->catalog, text ? text : "");
    decode_selector_text(decoder, name, catalog_text(decoder->catalog, *selector));
    bool valid = text && !decoder->failed;
    decoder->failed = false;
    curl_free(text);
    return valid;
}

/* Read a deletecollection whose response does not list the deleted objects.  The selectors in the URI then
 * say what was deleted.  Without a URI, only the namespace controller's request can be used, because it is
 * known to have no selectors. */
static int read_selector_deletion(struct request *request)
{
    const struct audit_event *event = request->event;
    const char *client = catalog_text(&request->reader->trace->catalog, request->write.client);
    bool known = *event->uri || client_role(client) == CLIENT_NAMESPACE_CONTROLLER;
    if (!known || !take_selector(request, "labelSelector=", &request->write.labels) ||
        !take_selector(request, "fieldSelector=", &request->write.body))
        return warn_of_missing_body(request, "deletions by selector");
    request->write.verb = VERB_DELETE_MATCHING;
    request->write.name = 0;
    if (request->write.kind != KIND_POD ||
        value_integer(value_at(event->request, "gracePeriodSeconds"), -1) == 0)
        request->write.flags |= WRITE_GONE;
    return store(request);
}

static int read_collection_deletion(struct request *request)
{
    struct value response = request->event->response;
    if (!strstr(text_at(response, "kind"), "List"))
        return read_selector_deletion(request);
    EACH_CHILD (item, value_at(response, "items")) {
        struct request one = *request;
        one.write.id = hash_mix(one.write.id, hash_text(text_at(item.value, "metadata.name")));
        if (read_deletion(&one, item.value, true))
            return -1;
        /* The list shows the pods as they were before the deletion.  A pod that is running on a node still
         * has its grace period ahead, so it is not gone yet. */
        if (one.write.name && one.write.kind == KIND_POD && one.write.node &&
            !phase_has_ended(one.write.phase))
            vec_last(request->reader->trace->writes).flags &= (uint8_t)~WRITE_GONE;
    }
    return 0;
}

/* Whether a patch's PodScheduled condition says that the pod is unschedulable.  A patch holds only the fields
 * that changed.  After a pod's first failure that may be just the message, and a kubelet's patch of a bound
 * pod may hold just observedGeneration. */
static bool says_unschedulable(const struct request *request, struct value condition)
{
    if (*text_at(condition, "status"))
        return !same(text_at(condition, "status"), "True");
    return *text_at(condition, "message") || *text_at(condition, "reason") ||
           client_is_scheduler(catalog_text(&request->reader->trace->catalog, request->write.client));
}

/* Whether a status patch reports a failed scheduling attempt. */
static bool is_refusal(const struct request *request, struct value patch)
{
    struct value status = value_at(patch, "status");
    if (value_exists(value_at(status, "phase")))
        return false;
    EACH_CHILD (condition, value_at(status, "conditions"))
        if (same(text_at(condition.value, "type"), "PodScheduled") &&
            says_unschedulable(request, condition.value))
            return true;
    return false;
}

static int read_pod_status(struct request *request, bool is_patch)
{
    const struct audit_event *event = request->event;
    struct write *write = &request->write;
    struct value object = is_whole(request, event->response) || is_patch ? event->response : event->request;
    write->verb = VERB_UPDATE;
    write->release = version_of_scheduler_agent(event->agent);
    if (is_refusal(request, event->request) ||
        is_repeated_preemption(event->request, event->response, write->release))
        write->flags |= WRITE_REFUSAL;
    if (is_patch && value_exists(value_at(event->request, "status.phase")))
        write->flags |= WRITE_NEW_PHASE;
    if (is_whole(request, object))
        return capture(request, object) ? -1 : store(request);
    take_uid(request, "metadata.uid");
    capture_pod_status(request->reader, write, event->request);
    if (value_type(event->request) != VALUE_OBJECT)
        reader_note(request->reader, NOTE_WARNING,
                    catalog_full_name(&request->reader->trace->catalog, write->namespace, write->name).text,
                    "pod status updates were logged without a body, so scheduling failures, starts and ends "
                    "are missing; log pods/status at level Request");
    return store(request);
}

/* A patch is needed in place of the whole object.  Two kinds are kept beside it too.  A server-side apply
 * says which fields its manager's next one may remove, and a node's patch lets patch_undo find the node's
 * earlier state. */
static void keep_patch(struct request *request)
{
    const struct audit_event *event = request->event;
    struct write *write = &request->write;
    bool whole = write->flags & WRITE_WHOLE;
    bool may_undo = write->kind == KIND_NODE && !is_whole(request, event->request);
    if (whole && (*request->subresource || (!may_undo && !value_exists(value_at(event->request, "kind")))))
        return;
    char *manager = query_parameter(event, "fieldManager=");
    struct patch_request patch = { event->request, request->subresource, manager ? manager : "",
                                   event->agent };
    if (!whole || may_undo || patch_is_server_side_apply(&patch))
        patch_keep(&request->reader->decoder, write, &patch);
    curl_free(manager);
}

static int read_creation(struct request *request)
{
    const struct audit_event *event = request->event;
    struct write *write = &request->write;
    struct value object = is_whole(request, event->response) ? event->response : event->request;
    write->verb = VERB_CREATE;
    if (is_whole(request, object) && capture(request, object))
        return -1;
    if ((write->flags & WRITE_WHOLE) && same(event->verb, "patch"))
        keep_patch(request);
    if (write->name)
        return store(request);
    if (write->kind != KIND_POD)
        return warn_of_missing_body(request, "creations under a generated name");
    write->flags |= WRITE_UNNAMED;
    write->name = decode_symbol(&request->reader->decoder, object, "metadata.generateName");
    return store(request);
}

static int read_change(struct request *request, bool is_patch)
{
    const struct audit_event *event = request->event;
    struct write *write = &request->write;
    struct value object = is_whole(request, event->response) || is_patch ? event->response : event->request;
    bool whole = is_whole(request, object);
    bool is_status = same(request->subresource, "status");
    bool has_patch = is_patch && value_is_container(event->request);
    write->verb = VERB_UPDATE;
    if (whole && capture(request, object))
        return -1;
    if (has_patch)
        keep_patch(request);
    if (!whole && has_patch && !write->patch)
        return skip(request->reader, "patches of fields that podsim does not need");
    if (!whole && !has_patch && is_status)
        return skip(request->reader, "status updates that were logged without the object");
    return write->name && (whole || has_patch || write->kind != KIND_POD)
               ? store(request)
               : warn_of_missing_body(request, "changes");
}

static int read_write(struct request *request)
{
    const char *verb = request->event->verb;
    const char *subresource = request->subresource;
    bool is_pod = request->kind == KIND_POD;
    if (is_pod && same(subresource, "binding"))
        return read_binding(request);
    if (*subresource && !request->write.name)
        return warn_of_missing_body(request, "changes");
    if (is_pod && same(subresource, "eviction")) {
        request->write.verb = VERB_EVICT;
        take_uid(request, "deleteOptions.preconditions.uid");
        return store(request);
    }
    if (is_pod && same(subresource, "status"))
        return read_pod_status(request, same(verb, "patch"));
    if (same(subresource, "scale"))
        return read_scale(request);
    if (*subresource && !is_one_of(subresource, "status resize finalize"))
        return skip(request->reader, "requests that change no object, such as exec");
    if (same(verb, "delete"))
        return read_deletion(request, request->event->response, is_whole(request, request->event->response));
    if (same(verb, "deletecollection"))
        return read_collection_deletion(request);
    if (same(verb, "create") || request->event->code == 201)
        return read_creation(request);
    return read_change(request, same(verb, "patch"));
}

static bool is_dry_run(const struct audit_event *event)
{
    const char *query = strchr(event->uri, '?');
    return event->dry_run || (query && (strstr(query, "?dryRun=") || strstr(query, "&dryRun="))) ||
           value_length(value_at(event->request, "dryRun")) ||
           value_length(value_at(event->request, "deleteOptions.dryRun"));
}

static int skip_failed(const struct request *request)
{
    bool creates_pod =
        same(request->event->verb, "create") && request->kind == KIND_POD && !*request->subresource;
    if (!creates_pod)
        return skip(request->reader, "failed requests");
    reader_note(request->reader, NOTE_FAILED_POD_CREATIONS, "", "failed pod creations");
    return 0;
}

/* Count an event that is not a write.  A request for a non-resource URL, such as /healthz, has its HTTP
 * method as its verb. */
static int skip_read(struct reader *reader, const struct audit_event *event)
{
    if (is_one_of(event->verb, "get list watch proxy") ||
        (*event->verb && kind_of_resource(event->resource, event->group) == KIND_OTHER))
        return skip(reader, "reads");
    reader_note(reader, NOTE_INCOMPLETE_INPUT, event->id,
                "events are left out, as their verb is missing or unknown; export the events without "
                "changing their fields");
    return 0;
}

int read_audit_event(struct reader *reader, const struct audit_event *event)
{
    struct catalog *catalog = &reader->trace->catalog;
    usec time;
    if (!timestamp_parse(event->time, &time))
        return error_set(reader->decoder.err,
                         "the event's stageTimestamp is \"%.60s\", which is not an RFC 3339 time; write it "
                         "like 2026-01-31T12:00:00.000000Z",
                         event->time);
    reader_count_event(reader, time);
    if (!is_one_of(event->verb, "create update patch delete deletecollection"))
        return skip_read(reader, event);
    if (*event->stage && !same(event->stage, "ResponseComplete"))
        return skip(reader, "events for a stage other than ResponseComplete");

    bool old_binding = same(event->resource, "bindings");
    struct request request = { .reader = reader,
                               .event = event,
                               .kind = kind_of_resource(old_binding ? "pods" : event->resource, event->group),
                               .subresource = old_binding ? "binding" : event->subresource };
    if (!*event->resource && (!*event->uri || starts_with(event->uri, "/api"))) {
        reader_note(
            reader, NOTE_INCOMPLETE_INPUT, event->id,
            "writes are left out, as they have no objectRef; export the events with all their fields");
        return 0;
    }
    if (request.kind == KIND_OTHER && !is_custom_workload_event(reader, event))
        return skip(reader, UNNEEDED_WRITES_NOTE);
    if (event->code == 0) {
        reader_note(reader, NOTE_INCOMPLETE_INPUT, event->id,
                    "writes are left out, as their responseStatus.code is missing or is not a whole number; "
                    "export the events with all their fields");
        return 0;
    }
    if (event->code < 200 || event->code > 299)
        return skip_failed(&request);
    if (is_dry_run(event))
        return skip(reader, "dry runs");

    struct write *write = &request.write;
    *write = write_of_kind(request.kind, SOURCE_LOG);
    write->time = time;
    if (!timestamp_parse(event->received, &write->received) || write->received > time ||
        write->received < time - 24 * HOUR)
        write->received = time;
    write->id = *event->id ? hash_text(event->id) : value_digest(event->whole, NULL);
    write->namespace =
        kind_has(request.kind, KIND_NAMESPACED) ? catalog_intern(catalog, event->namespace) : 0;
    write->name = catalog_intern(catalog, event->name);
    write->client = client_of(catalog, event);
    return request.kind == KIND_OTHER ? read_custom_event(reader, event, *write) : read_write(&request);
}
