/* manifests.c - reads objects that are not part of a log: a scenario's manifests, and snapshots
 *
 * An object with a creationTimestamp counts as part of a snapshot, unless it has the annotation podsim/at. */
#include <ctype.h>
#include <strings.h>

#include "format/bounds.h"
#include "input/objects/events.h"
#include "input/objects/operators/custom_objects.h"
#include "input/objects/patch.h"
#include "input/objects/sent_objects.h"
#include "input/objects/unmodelled_kinds.h"

struct schedule {
    usec at, until, drain;
    int64_t copies; /* -1 without podsim/count, which means one object under its own name */
};

static int read_schedule(struct reader *reader, struct value annotations, enum kind kind,
                         struct schedule *schedule)
{
    struct decoder *decoder = &reader->decoder;
    struct value count = value_get(annotations, "podsim/count");
    struct brief buffer;
    *schedule = (struct schedule){ NEVER, NEVER, NEVER, -1 };
    capture_duration(reader, annotations, "podsim/at", &schedule->at);
    capture_duration(reader, annotations, "podsim/until", &schedule->until);
    capture_duration(reader, annotations, "podsim/drain", &schedule->drain);
    if (value_exists(count) && (!parse_integer(value_scalar(count, &buffer), &schedule->copies) ||
                                schedule->copies < 0 || schedule->copies > MOST_COPIES))
        decode_fail(decoder, "podsim/count", "podsim/count is \"%s\"; write a whole number from 0 to %d",
                    value_scalar(count, &buffer), MOST_COPIES);
    if (!decoder->failed && schedule->copies > 0 && (reader->copies += schedule->copies) > MOST_COPIES)
        decode_fail(decoder, "podsim/count",
                    "with this podsim/count the input has over %d copies in all; use Jobs instead, which "
                    "create their pods only when needed",
                    MOST_COPIES);
    if (schedule->at != NEVER && MIN(schedule->until, schedule->drain) < schedule->at)
        decode_fail(decoder, "podsim/at",
                    "podsim/until or podsim/drain is before podsim/at; all three count from the trace's "
                    "start, so write a later time");
    if (schedule->drain != NEVER && kind != KIND_NODE)
        decode_fail(decoder, "podsim/drain",
                    "podsim/drain is for nodes only; to delete this object, use podsim/until");
    return decoder->failed ? -1 : 0;
}

void add_later_write(struct reader *reader, const struct write *object, enum verb verb, usec time)
{
    if (time == NEVER)
        return;
    struct write write = write_blank(SOURCE_MANIFEST);
    write.time = write.received = time;
    write.created = object->time;
    write.id = ++reader->position;
    write.verb = (uint8_t)verb;
    write.flags = verb == VERB_DELETE ? WRITE_GONE : 0;
    write.kind = object->kind;
    write.namespace = object->namespace;
    write.name = object->name;
    write.client = object->client;
    vec_push(reader->trace->writes, write);
}

static void add_copies(struct reader *reader, const struct write *original, const struct schedule *schedule)
{
    struct catalog *catalog = &reader->trace->catalog;
    for (int64_t copy = 0; copy < (schedule->copies < 0 ? 1 : schedule->copies); copy++) {
        struct write write = *original;
        if (schedule->copies >= 0) {
            write.name = symbols_format(&catalog->symbols, "%s-%lld", catalog_text(catalog, write.name),
                                        (long long)copy);
            write.uid = 0;
        }
        /* Every kubelet sets the hostname label.  Without it, affinity and spread rules on that label would
         * silently have no effect. */
        if (write.kind == KIND_NODE &&
            (schedule->copies >= 0 ||
             labels_get(catalog_labels(catalog, write.labels), catalog->hostname_key) == NONE))
            write.labels =
                catalog_labels_with(catalog, write.labels, HOSTNAME_LABEL, catalog_text(catalog, write.name));
        if (write.source == SOURCE_MANIFEST)
            write.id = ++reader->position;
        vec_push(reader->trace->writes, write);
        add_later_write(reader, &write, VERB_DRAIN, schedule->drain);
        add_later_write(reader, &write, VERB_DELETE, schedule->until);
    }
}

static bool is_policy(struct value object, const char *kind)
{
    const char *version = text_at(object, "apiVersion");
    return is_one_of(kind,
                     "KubeSchedulerConfiguration DeschedulerPolicy DeschedulerConfiguration NodePools") ||
           (same(kind, "Configuration") && starts_with(version, "config.kueue.x-k8s.io/")) ||
           (same(kind, "Policy") && !strchr(version, '.'));
}

static int skip(struct reader *reader, struct value object, const char *kind)
{
    enum kind similar = kind_spelt_like(kind);
    const char *name = text_at(object, "metadata.name");
    /* A custom resource's kind may be spelt almost like a kind that podsim reads.  That is not a typo. */
    if (similar != KIND_OTHER && !same(kind_name(similar), kind) &&
        strchr(text_at(object, "apiVersion"), '.') &&
        kind_of_object(object, kind_name(similar)) == KIND_OTHER)
        similar = KIND_OTHER;
    const char *ending = kind + strlen(kind) - MIN(strlen(kind), strlen("List"));
    if (strcasecmp(ending, "List") == 0 && value_exists(value_at(object, "items"))) {
        error_format(
            reader->decoder.err,
            "the kind \"%s\" is unknown; write List, or the items' kind followed by List, such as NodeList",
            kind);
        return error_blame(reader->decoder.err, kind);
    }
    bool well_formed = true;
    for (const char *letter = kind; *letter; letter++)
        well_formed &= isalnum((unsigned char)*letter) || *letter == '-';
    if (similar != KIND_OTHER ? !same(kind_name(similar), kind) : !well_formed) {
        error_format(reader->decoder.err, "the kind \"%s\" is unknown; write %s", kind,
                     similar != KIND_OTHER ? kind_name(similar) : "it in ASCII letters, without spaces");
        return error_blame(reader->decoder.err, kind);
    }
    if (is_policy(object, kind))
        notes_add(&reader->trace->reading_notes, NOTE_WARNING, 1, kind, POLICY_AS_INPUT_NOTE);
    else if (!note_unmodelled_kind(&reader->trace->reading_notes, object, kind) &&
             !custom_objects_add(reader, object, kind) &&
             !unknown_objects_add(&reader->unknown, object, kind))
        note_unneeded_kind(&reader->trace->reading_notes, kind, name, reader->bundle_depth);
    return 0;
}

enum kind kind_of_object(struct value object, const char *kind)
{
    const char *version = text_at(object, "apiVersion");
    char group[128];
    snprintf(group, sizeof group, "%.*s", (int)strcspn(version, "/"), version);
    /* Only a group with a dot in its name is compared.  Otherwise the kind's name alone identifies a built-in
     * kind. */
    return kind_named(kind, strchr(group, '.') ? group : NULL);
}

usec latest_condition(struct value object, usec latest)
{
    static const char *const keys[] = { "lastTransitionTime", "lastHeartbeatTime", "lastUpdateTime" };
    usec time;
    EACH_CHILD (condition, value_at(object, "status.conditions"))
        for (size_t i = 0; i < ARRAY_LEN(keys); i++)
            if (timestamp_parse(text_at(condition.value, keys[i]), &time))
                latest = MAX(latest, time);
    return latest;
}

static bool is_reading_change(const struct reader *reader)
{
    const struct applying *applying = &reader->applying;
    return applying->first_position && reader->position + 1 >= applying->first_position &&
           (!applying->last_position || reader->position < applying->last_position);
}

/* Applying an object that was exported from a cluster takes nothing from its life there. */
static void mark_as_applied(struct reader *reader, struct write *write)
{
    write->client = catalog_intern(&reader->trace->catalog, APPLYING_CLIENT);
    if (write->created == NEVER)
        return;
    write->created = NEVER;
    write->phase = PHASE_UNKNOWN;
    write->readiness = write->restarted = 0;
    write->reason = write->message = write->nominated = 0;
    write->node = write->kind == KIND_POD ? 0 : write->node;
    write->flags = WRITE_WHOLE;
}

static void add_object(struct reader *reader, const struct sent_object *sent, struct write *write,
                       const struct schedule *schedule)
{
    reader->applying.follows_snapshot |= write->source == SOURCE_SNAPSHOT;
    if (sent->refusal)
        write->message = catalog_intern(&reader->trace->catalog, sent->refusal);
    if (sent->recreates) {
        /* Its controller must see the live object first. */
        add_later_write(reader, write, VERB_DELETE, write->time + 1);
        write->time += 2;
    }
    write->received = write->time;
    if (kind_is_workload(write->kind) && write->source == SOURCE_SNAPSHOT)
        remember_live_workload(&reader->applying, write->kind, sent->object);
    if (kind_is_workload(write->kind))
        applying_add_template(&reader->applying, reader->trace, write,
                              value_at(sent->object, "spec.template"));
    add_copies(reader, write, schedule);
}

static int read_object(struct reader *reader, const struct sent_object *sent, const char *implied_kind)
{
    struct value object = sent->object;
    struct error *err = reader->decoder.err;
    const char *kind_text = *text_at(object, "kind") ? text_at(object, "kind") : implied_kind;
    enum kind kind = kind_of_object(object, kind_text);
    if (same(kind_text, DESCRIPTION_KIND))
        return descriptions_add(&reader->custom.descriptions, object, err);
    if (same(kind_text, "Event") && capture_event(reader->trace, object))
        return 0;
    if (kind == KIND_OTHER)
        return skip(reader, object, kind_text);

    struct write write = write_of_kind(kind, SOURCE_MANIFEST);
    struct schedule schedule;
    if (capture_object(reader, &write, object))
        return -1;
    if (!write.name && *text_at(object, "metadata.generateName"))
        write.name =
            symbols_format(&reader->trace->catalog.symbols, "%s%llu",
                           text_at(object, "metadata.generateName"), (unsigned long long)reader->position);
    if (!write.name)
        return error_set(err, "this %s has no name; give it metadata.name", kind_name(kind));
    if (check_manifest(reader, &write, object) ||
        read_schedule(reader, value_at(object, "metadata.annotations"), kind, &schedule))
        return error_place(err, "%s %s", kind_name(kind), catalog_text(&reader->trace->catalog, write.name));

    const char *created = text_at(object, "metadata.creationTimestamp");
    if (*created && write.created == NEVER) {
        error_format(err,
                     "creationTimestamp is \"%.60s\", which is not an RFC 3339 time; write it like "
                     "2026-01-31T12:00:00Z",
                     created);
        return error_blame(err, created);
    }
    if (is_reading_change(reader))
        mark_as_applied(reader, &write);
    if (write.created != NEVER && schedule.at == NEVER) {
        write.source = SOURCE_SNAPSHOT;
        write.time = write.created;
        write.id = write.version;
        if (kind != KIND_POD) /* a node's heartbeat shows best when the snapshot was taken */
            write.finished = latest_condition(object, write.created);
    } else {
        write.time = schedule.at == NEVER ? 0 : schedule.at;
        write.created = write.scheduled = write.started = write.finished = write.readiness_changed = NEVER;
        write.deleted = schedule.until;
        write.uid = 0;
    }
    write.flags &= (uint8_t)~WRITE_GONE;
    add_object(reader, sent, &write, &schedule);
    return 0;
}

static bool is_applied_to_snapshot(const struct reader *reader, struct value object)
{
    return reader->applying.follows_snapshot && !*text_at(object, "metadata.creationTimestamp") &&
           !value_exists(value_get(value_at(object, "metadata.annotations"), "podsim/at"));
}

/* The annotation stays on an object that has been patched, so a later snapshot shows it. */
static bool is_patch(struct value object)
{
    return value_exists(value_get(value_at(object, "metadata.annotations"), PATCH_ANNOTATION)) &&
           !*text_at(object, "metadata.creationTimestamp");
}

static int read_patch(struct reader *reader, struct value object, enum kind kind)
{
    struct decoder *decoder = &reader->decoder;
    if (kind == KIND_OTHER) {
        reader_note(reader, NOTE_INCOMPLETE_INPUT, text_at(object, "metadata.name"),
                    "patches are left out, because podsim cannot patch their kind; write the whole object");
        return 0;
    }
    struct write write = write_of_kind(kind, SOURCE_MANIFEST);
    const char *stated = text_at(object, "metadata.namespace");
    const char *usual = reader->applying.namespace ? reader->applying.namespace : "default";
    if (kind_has(kind, KIND_NAMESPACED))
        write.namespace = catalog_intern(decoder->catalog, *stated ? stated : usual);
    write.name = decode_symbol(decoder, object, "metadata.name");
    if (!write.name)
        return error_set(decoder->err, "this %s has no name; give it metadata.name", kind_name(kind));
    if (kind == KIND_POD)
        return error_set(decoder->err, "a Pod cannot have " PATCH_ANNOTATION "; patch its workload instead");
    if (value_exists(value_get(value_at(object, "metadata.annotations"), "podsim/at")))
        return error_set(decoder->err, "a patch cannot have podsim/at; write the whole object for that time");
    if (is_reading_change(reader))
        mark_as_applied(reader, &write);
    write.verb = VERB_UPDATE;
    write.id = ++reader->position;
    patch_keep(decoder, &write,
               &(struct patch_request){
                   .body = object, .subresource = "", .field_manager = "kubectl-patch", .agent = "" });
    write.patch = write.patch ? write.patch : decode_intern(decoder, json_object());
    vec_push(reader->trace->writes, write);
    return decoder->failed ? -1 : 0;
}

int read_manifest(struct reader *reader, struct value object, const char *implied_kind)
{
    const char *kind_text = *text_at(object, "kind") ? text_at(object, "kind") : implied_kind;
    struct sent_object sent = { .object = object };
    reader->recognised++;
    if (is_patch(object))
        return read_patch(reader, object, kind_of_object(object, kind_text));
    if (is_reading_change(reader))
        sent = object_to_send(reader, object, kind_text, reader->applying.namespace);
    else if (is_applied_to_snapshot(reader, object))
        sent = object_to_send(reader, object, kind_text, NULL);
    int status = reader->decoder.failed ? -1 : 0;
    if (status == 0 && value_exists(sent.object))
        status = read_object(reader, &sent, implied_kind);
    parser_destroy(sent.parser);
    return status;
}
