/* audit_wrappers.c - finds the audit events inside a log shipper's or a cloud's record
 *
 * This file does not know any wrapper by name.  It searches the record at every depth, including JSON inside
 * strings, for an object that has the keys of a dialect.  So a new log shipper needs no code here, and a new
 * set of key names needs one row in `dialects`. */
#include <strings.h>

#include "base/hash.h"
#include "input/readers/audit.h"

/* The names that one source gives to the fields of an audit event. */
struct dialect {
    const char *id, *stage, *verb, *uri, *user, *agent, *time, *received, *target, *status, *request,
        *response;
};

/* clang-format off */
static const struct dialect dialects[] = {
    { "auditID", "stage", "verb", "requestURI", "user", "userAgent", "stageTimestamp",
      "requestReceivedTimestamp", "objectRef", "responseStatus", "requestObject", "responseObject" },
    /* Azure's tables AKSAudit and AKSAuditAdmin. */
    { "AuditId", "Stage", "Verb", "RequestUri", "User", "UserAgent", "StageReceivedTime",
      "RequestReceivedTime", "ObjectRef", "ResponseStatus", "RequestObject", "ResponseObject" },
};
/* clang-format on */

static int search(struct unwrapper *unwrapper, struct value value, const char *wrapper_time);

/* Parse JSON that was inside a string.  The result is valid until the caller restores `parsers_in_use`.  It
 * is absent if the text is not JSON. */
static struct value parse_nested(struct unwrapper *unwrapper, const char *text)
{
    struct value root = { 0 };
    if (unwrapper->parsers_in_use == NESTED_PARSERS)
        return root;
    struct parser **parser = &unwrapper->parsers[unwrapper->parsers_in_use];
    *parser = *parser ? *parser : parser_create();
    unwrapper->parsers_in_use += !parser_parse(*parser, text, &root);
    return root;
}

/* An export may store a nested field as JSON inside a string.  A cloud may also replace a body with a plain
 * message, and the result is then absent. */
static struct value structure_at(struct unwrapper *unwrapper, struct value root, const char *key)
{
    struct value value = value_get(root, key);
    return value_type(value) == VALUE_TEXT ? parse_nested(unwrapper, value_text(value)) : value;
}

/* An event must have a verb, because the API server's ordinary log messages also quote audit IDs. */
static const struct dialect *dialect_of(struct value value)
{
    for (const struct dialect *dialect = dialects; dialect < dialects + ARRAY_LEN(dialects); dialect++)
        if (value_exists(value_get(value, dialect->verb)) &&
            (value_exists(value_get(value, dialect->id)) || value_exists(value_get(value, dialect->stage)) ||
             starts_with(text_at(value, "apiVersion"), "audit.k8s.io/")))
            return dialect;
    return NULL;
}

static bool is_google_entry(struct value value)
{
    return same(text_at(value, "protoPayload.serviceName"), "k8s.io") ||
           starts_with(text_at(value, "protoPayload.methodName"), "io.k8s.");
}

bool is_audit_event(struct value value)
{
    return dialect_of(value) || is_google_entry(value);
}

/* A log shipper may put one event in a record twice, once as text and once parsed.  Read it only once. */
static int take_event(struct unwrapper *unwrapper, const struct audit_event *event)
{
    uint64_t key =
        unwrapper->wrapped && *event->id
            ? hash_mix(hash_text(event->id), hash_text(event->stage)) + value_exists(event->response)
            : 0;
    bool again = key && key == unwrapper->last_event;
    unwrapper->last_event = key;
    unwrapper->found++;
    return again ? 0 : read_audit_event(unwrapper->reader, event);
}

/* Warn if records come from several clusters.  By default, a cloud exports the logs of every cluster in a
 * project. */
static void note_cluster(struct unwrapper *unwrapper, struct value record)
{
    static const char *const paths[] = { "resource.labels.cluster_name", "logGroup", "resourceId",
                                         "ResourceId", "_ResourceId" };
    struct reader *reader = unwrapper->reader;
    struct catalog *catalog = &reader->trace->catalog;
    const char *name = "";
    for (size_t i = 0; i < ARRAY_LEN(paths) && !*name; i++)
        name = text_at(record, paths[i]);
    if (!reader->cluster)
        reader->cluster = catalog_intern(catalog, name);
    else if (*name && strcasecmp(name, catalog_text(catalog, reader->cluster)) != 0)
        reader_note(reader, NOTE_WARNING, name,
                    "records come from another cluster than the first record, but podsim reads them all as "
                    "one cluster; export one cluster's log at a time");
}

static int read_dialect(struct unwrapper *unwrapper, const struct dialect *dialect, struct value root,
                        const char *wrapper_time)
{
    struct value target = structure_at(unwrapper, root, dialect->target);
    struct audit_event event = {
        .id = text_at(root, dialect->id),
        .stage = text_at(root, dialect->stage),
        .verb = text_at(root, dialect->verb),
        .uri = text_at(root, dialect->uri),
        .user = text_at(structure_at(unwrapper, root, dialect->user), "username"),
        .agent = text_at(root, dialect->agent),
        .time = text_at(root, dialect->time),
        .received = text_at(root, dialect->received),
        .group = text_at(target, "apiGroup"),
        .resource = text_at(target, "resource"),
        .subresource = text_at(target, "subresource"),
        .namespace = text_at(target, "namespace"),
        .name = text_at(target, "name"),
        .request = structure_at(unwrapper, root, dialect->request),
        .response = structure_at(unwrapper, root, dialect->response),
        .whole = root,
    };
    event.code = value_integer(value_get(structure_at(unwrapper, root, dialect->status), "code"), 0);
    if (!*event.time)
        event.time = *event.received ? event.received : text_at(root, "timestamp");
    if (!*event.time && *wrapper_time) {
        event.time = wrapper_time;
        reader_note(unwrapper->reader, NOTE_GUESS, "",
                    "events have no timestamp of their own, so podsim uses the log service's; export the "
                    "events with their stageTimestamp");
    }
    if (dialect != dialects)
        note_cluster(unwrapper, root);
    return take_event(unwrapper, &event);
}

/* Google Cloud Logging stores events in its own format.  The status is a gRPC code, and the object is a path
 * such as core/v1/namespaces/NAMESPACE/pods/NAME/binding. */
static int read_google_entry(struct unwrapper *unwrapper, struct value entry)
{
    enum { MOST_WORDS = 8 };
    struct value payload = value_at(entry, "protoPayload");
    struct value operation = value_at(entry, "operation");
    char *path = mem_string(text_at(payload, "resourceName"));
    char *rest = path;
    const char *words[MOST_WORDS];
    for (size_t i = 0; i < MOST_WORDS; i++)
        words[i] = rest ? strsep(&rest, "/") : "";
    bool namespaced = same(words[2], "namespaces") && *words[4] && !is_one_of(words[4], "status finalize");
    const char *const *target = words + (namespaced ? 4 : 2);
    const char *verb = strrchr(text_at(payload, "methodName"), '.');
    struct brief buffer;
    const char *code = value_scalar(value_at(payload, "status.code"), &buffer);
    struct audit_event event = {
        .id = *text_at(operation, "id") ? text_at(operation, "id") : text_at(entry, "insertId"),
        .stage = value_flag(value_at(operation, "first")) && !value_flag(value_at(operation, "last"))
                     ? "ResponseStarted"
                     : "",
        .verb = verb ? verb + 1 : "",
        .uri = "",
        .user = text_at(payload, "authenticationInfo.principalEmail"),
        .agent = text_at(payload, "requestMetadata.callerSuppliedUserAgent"),
        .time = text_at(entry, "timestamp"),
        .received = "",
        .group = words[0],
        .resource = target[0],
        .subresource = target[2],
        .namespace = namespaced ? words[3] : "",
        .name = target[1],
        .code = !*code || same(code, "0") ? 200 : 400,
        .dry_run = value_exists(value_get(value_at(entry, "labels"), "command.gke.io/dryRun")),
        .request = value_at(payload, "request"),
        .response = value_at(payload, "response"),
        .whole = entry,
    };
    note_cluster(unwrapper, entry);
    int status = take_event(unwrapper, &event);
    free(path);
    return status;
}

/* Return the start of the audit event in `text`, or NULL if there is none. */
static const char *event_in(const char *text)
{
    const char *start = strchr(text, '{');
    bool marked = start && (starts_with(start, "{\"kind\":\"Event\",\"apiVersion\":\"audit") ||
                            strstr(start, "\"auditID") || strstr(start, "\"protoPayload"));
    return marked ? start : NULL;
}

/* Parse the start of an event that a log service truncated.  The bodies come late in an event, so the text
 * before a body may be intact.  The timestamps come last, so they are lost. */
static struct value parse_truncated(struct unwrapper *unwrapper, const char *text)
{
    static const char *const bodies[] = { ",\"responseObject\":", ",\"requestObject\":" };
    struct value head = { 0 };
    for (size_t i = 0; i < ARRAY_LEN(bodies) && !value_exists(head); i++) {
        const char *body_start = strstr(text, bodies[i]);
        struct text shortened = { 0 };
        text_format(&shortened, "%.*s}", body_start ? (int)(body_start - text) : 0, text);
        head = parse_nested(unwrapper, text_string(&shortened));
        text_release(&shortened);
    }
    return head;
}

int unwrap_text(struct unwrapper *unwrapper, const char *text, const char *wrapper_time)
{
    const char *start = event_in(text);
    if (!start)
        return 0;
    size_t in_use = unwrapper->parsers_in_use;
    struct value root = parse_nested(unwrapper, start);
    usec time;
    if (!value_exists(root)) {
        root = timestamp_parse(wrapper_time, &time) ? parse_truncated(unwrapper, start) : root;
        unwrapper->found++;
        reader_note(unwrapper->reader, value_exists(root) ? NOTE_WARNING : NOTE_INCOMPLETE_INPUT, "",
                    value_exists(root)
                        ? "events were cut short by the log service, and have lost a body; podsim reads the "
                          "rest, and a snapshot can supply the missing objects"
                        : "events were cut short by the log service, and are left out; if you can, give the "
                          "API server's own log files");
    }
    int status = search(unwrapper, root, wrapper_time);
    unwrapper->parsers_in_use = in_use;
    return status;
}

static int flush_pieces(struct unwrapper *unwrapper, const char *wrapper_time)
{
    struct text joined = unwrapper->pieces;
    unwrapper->pieces = (struct text){ 0 };
    int status = unwrap_text(unwrapper, text_string(&joined), wrapper_time);
    text_release(&joined);
    return status;
}

/* Docker splits a long line over several records.  Only the last piece ends in a newline. */
static int take_piece(struct unwrapper *unwrapper, const char *piece, const char *wrapper_time)
{
    if (!unwrapper->pieces.len && !event_in(piece))
        return 0;
    if (starts_with(piece, "{\"kind\":\"Event\",\"apiVersion\":\"audit") &&
        flush_pieces(unwrapper, wrapper_time))
        return -1;
    size_t size = strlen(piece);
    size_t in_use = unwrapper->parsers_in_use;
    bool whole = !unwrapper->pieces.len && value_exists(parse_nested(unwrapper, event_in(piece)));
    unwrapper->parsers_in_use = in_use;
    text_append(&unwrapper->pieces, piece, size);
    unwrapper->found++;
    return whole || !size || piece[size - 1] == '\n' ? flush_pieces(unwrapper, wrapper_time) : 0;
}

/* Return the log service's own timestamp for a record, or "" if there is none.  CloudWatch's milliseconds are
 * converted to text. */
static const char *time_of_wrapper(struct value wrapper, struct brief *buffer)
{
    static const char *const keys[] = { "@timestamp", "timestamp", "time", "TimeGenerated" };
    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        if (*value_text(value_get(wrapper, keys[i])))
            return value_text(value_get(wrapper, keys[i]));
    int64_t milliseconds = value_integer(value_get(wrapper, "timestamp"), 0);
    if (milliseconds < 30 * 365 * 24 * HOUR / MILLISECOND || milliseconds > LONGEST / MILLISECOND)
        return "";
    snprintf(buffer->text, sizeof buffer->text, "%.19s.%03dZ",
             timestamp_text(milliseconds * MILLISECOND).text, (int)(milliseconds % 1000));
    return buffer->text;
}

static int search_members(struct unwrapper *unwrapper, struct value wrapper, const char *outer_time)
{
    struct brief buffer;
    const char *time = time_of_wrapper(wrapper, &buffer);
    size_t before = unwrapper->found;
    time = *time ? time : outer_time;
    unwrapper->wrapped = true;
    if (*text_at(wrapper, "log") && *text_at(wrapper, "time") && same(text_at(wrapper, "stream"), "stdout"))
        return take_piece(unwrapper, text_at(wrapper, "log"), time);
    EACH_CHILD (member, wrapper)
        if (search(unwrapper, member.value, time))
            return -1;
    if (unwrapper->found > before)
        note_cluster(unwrapper, wrapper);
    return 0;
}

static int search_object(struct unwrapper *unwrapper, struct value object, const char *wrapper_time)
{
    const struct dialect *dialect = dialect_of(object);
    size_t before = unwrapper->found;
    if (!dialect && is_google_entry(object))
        return read_google_entry(unwrapper, object);
    /* A wrapper may copy a few of its event's fields, and so look like an event.  If the object has no
     * objectRef and no user, search inside it first. */
    if (!dialect || (!value_exists(value_get(object, dialect->target)) &&
                     !value_exists(value_get(object, dialect->user)))) {
        int status = search_members(unwrapper, object, wrapper_time);
        if (status || !dialect || unwrapper->found > before)
            return status;
    }
    size_t in_use = unwrapper->parsers_in_use;
    int status = read_dialect(unwrapper, dialect, object, wrapper_time);
    unwrapper->parsers_in_use = in_use;
    return status;
}

static int search(struct unwrapper *unwrapper, struct value value, const char *wrapper_time)
{
    enum value_type type = value_type(value);
    if (type == VALUE_TEXT)
        return unwrap_text(unwrapper, value_text(value), wrapper_time);
    if (type == VALUE_OBJECT)
        return search_object(unwrapper, value, wrapper_time);
    EACH_CHILD (item, value)
        if (search(unwrapper, item.value, wrapper_time))
            return -1;
    return 0;
}

int unwrap_value(struct unwrapper *unwrapper, struct value value)
{
    unwrapper->wrapped = false;
    unwrapper->last_event = 0;
    return search(unwrapper, value, "");
}

void unwrapper_release(struct unwrapper *unwrapper)
{
    unwrapper->reader->recognised += unwrapper->found;
    if (unwrapper->pieces.len)
        reader_note(unwrapper->reader, NOTE_INCOMPLETE_INPUT, "",
                    "events were cut short by the log service, and are left out; if you can, give the API "
                    "server's own log files");
    for (size_t i = 0; i < NESTED_PARSERS; i++)
        parser_destroy(unwrapper->parsers[i]);
    text_release(&unwrapper->pieces);
}
