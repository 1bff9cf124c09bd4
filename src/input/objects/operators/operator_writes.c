/* operator_writes.c - turns the custom objects that have a description into writes */
#include <stdio.h>

#include "base/hash.h"
#include "input/objects/operators/conversion.h"

struct writer {
    struct reader *reader;
    struct parser *parser;
    struct map converted;  /* the positions of the manifests and snapshots' objects that had a description */
    struct map captured;   /* the write for each text of a logged object, by its address */
    struct map unfollowed; /* the objects with a logged change that cannot be followed, by object_key */
    struct arena arena;
};

static uint64_t object_key(const struct write *write)
{
    return key_pair(write->namespace, write->name);
}

static struct value parse(struct writer *writer, const char *text)
{
    struct value root = { 0 };
    return text && !parser_parse(writer->parser, text, &root) ? root : (struct value){ 0 };
}

/* The message without the name of the object's converted form. */
static const char *cause_of(const struct error *err)
{
    const char *colon = starts_with(err->message, "Operator") ? strstr(err->message, ": ") : NULL;
    return colon ? colon + 2 : err->message;
}

static int fail(struct writer *writer, const struct custom_object *object)
{
    struct error *err = writer->reader->decoder.err;
    struct value original = parse(writer, object->text);
    const struct place *place = places_find(
        &writer->reader->places, &(struct write){ .source = SOURCE_MANIFEST, .id = object->position });
    memmove(err->message, cause_of(err), strlen(cause_of(err)) + 1);
    error_prepend(err, "%s %s", text_at(original, "kind"), text_at(original, "metadata.name"));
    return place ? error_place(err, "%s:%zu", place->file, place->line) : -1;
}

/* An Argo Rollout can take over a Deployment's template, and then scale that Deployment to 0. */
static void scale_down(struct reader *reader, struct write owner, const char *deployment)
{
    if (!*deployment || owner.source != SOURCE_MANIFEST)
        return;
    owner.kind = KIND_DEPLOYMENT;
    owner.name = catalog_intern(&reader->trace->catalog, deployment);
    add_later_write(reader, &owner, VERB_SCALE, owner.time);
}

static int add_writes(struct writer *writer, const struct custom_object *object, const char *text)
{
    struct reader *reader = writer->reader;
    struct trace *trace = reader->trace;
    struct value converted = parse(writer, text);
    size_t first = trace->writes.len;
    uint64_t position = reader->position;
    reader->position = object->position - 1;
    int status = read_manifest(reader, converted, "");
    reader->position = position;
    for (size_t i = first; status == 0 && i < trace->writes.len; i++) {
        struct write *write = &trace->writes.at[i];
        if (write->source == SOURCE_SNAPSHOT) {
            write->phase = (uint8_t)object->phase;
            write->finished = MAX(write->created, object->latest);
        }
    }
    if (status == 0 && first < trace->writes.len)
        scale_down(reader, trace->writes.at[first], text_at(converted, "spec.scalesDown"));
    return status;
}

static int convert_manifest(struct writer *writer, const struct custom_object *object)
{
    struct reader *reader = writer->reader;
    struct conversion conversion;
    if (!description_for(reader, object)) {
        if (!object->may_make_pods)
            note_unneeded_kind(&reader->trace->reading_notes, object->kind,
                               text_at(parse(writer, object->text), "metadata.name"), object->is_in_bundle);
        return 0;
    }
    map_set(&writer->converted, object->position, 1);
    int status = convert_object(reader, object, &conversion, reader->decoder.err);
    if (conversion.text)
        status = add_writes(writer, object, conversion.text);
    free(conversion.text);
    struct value original =
        status || *conversion.obstacle ? parse(writer, object->text) : (struct value){ 0 };
    /* One odd object is no reason to refuse a whole snapshot. */
    if (status && *text_at(original, "metadata.creationTimestamp")) {
        snprintf(conversion.obstacle, sizeof conversion.obstacle,
                 "cannot be read (%.120s); add their pods to the input", cause_of(reader->decoder.err));
        reader->decoder.failed = false;
        status = 0;
    }
    if (*conversion.obstacle && object->phase == PHASE_UNKNOWN)
        unknown_objects_add_with_reason(&reader->unknown, original, object->kind, conversion.obstacle);
    return status ? fail(writer, object) : 0;
}

/* The parts of a write that come from the logged object, or NULL if it cannot be converted.  An API server
 * has accepted the object, so a fault in it is no reason to refuse the log. */
static const struct write *captured(struct writer *writer, const struct custom_object *object,
                                    const struct write *event)
{
    struct reader *reader = writer->reader;
    struct write *write = map_pointer(&writer->captured, (uintptr_t)object->text);
    struct conversion conversion;
    if (write)
        return write;
    write = arena_copy(&writer->arena, event, sizeof *event);
    bool is_valid = convert_object(reader, object, &conversion, reader->decoder.err) == 0 &&
                    conversion.text && capture_object(reader, write, parse(writer, conversion.text)) == 0;
    reader->decoder.failed = false;
    free(conversion.text);
    map_set_pointer(&writer->captured, (uintptr_t)object->text, is_valid ? write : NULL);
    return is_valid ? write : NULL;
}

/* Return false if the event is about a kind without a description. */
static bool convert_event(struct writer *writer, struct write *write)
{
    struct reader *reader = writer->reader;
    struct catalog *catalog = &reader->trace->catalog;
    const struct custom_object *object = vec_address(reader->custom.list, write->revision);
    const struct description *description = description_for(reader, object);
    if (!description)
        return false;
    write->kind = description->is_deployment ? KIND_OPERATOR_DEPLOYMENT : KIND_OPERATOR_WORKLOAD;
    write->name =
        symbols_format(&catalog->symbols, "%s/%s", description->kind, catalog_text(catalog, write->name));
    write->revision = 0;
    const struct write *whole = object->text ? captured(writer, object, write) : NULL;
    if (whole) {
        struct write event = *write;
        *write = *whole;
        write->time = event.time;
        write->received = event.received;
        write->id = event.id;
        write->version = event.version;
        write->verb = event.verb;
        write->flags = event.flags | WRITE_WHOLE;
        write->client = event.client;
        write->phase = (uint8_t)object->phase;
    } else if (write->verb == VERB_CREATE || write->verb == VERB_UPDATE) {
        if (map_add(&writer->unfollowed, object_key(write), 1) == 1)
            notes_count(&reader->trace->reading_notes, NOTE_WARNING,
                        catalog_full_name(catalog, write->namespace, write->name).text,
                        "operators' objects have logged changes that podsim cannot follow, so only their "
                        "recorded pods count; log them at level RequestResponse, with what they refer to");
    }
    return true;
}

static bool is_operators(const struct write *write)
{
    return write->kind == KIND_OPERATOR_DEPLOYMENT || write->kind == KIND_OPERATOR_WORKLOAD;
}

static void convert_events(struct writer *writer)
{
    struct trace *trace = writer->reader->trace;
    int64_t unneeded = 0;
    size_t kept = 0;
    EACH (write, trace->writes)
        unneeded += write->kind == KIND_OTHER && !convert_event(writer, write);
    EACH (write, trace->writes)
        if (write->kind != KIND_OTHER && !(is_operators(write) && write->source != SOURCE_MANIFEST &&
                                           map_get(&writer->unfollowed, object_key(write))))
            trace->writes.at[kept++] = *write;
    trace->writes.len = kept;
    notes_add(&trace->reading_notes, NOTE_SKIPPED, unneeded, "", UNNEEDED_WRITES_NOTE);
}

int custom_objects_convert(struct reader *reader)
{
    if (reader->custom.list.len == 0)
        return 0;
    struct writer writer = { .reader = reader, .parser = parser_create() };
    int status = 0;
    EACH (object, reader->custom.list)
        if (object->position && status == 0)
            status = convert_manifest(&writer, object);
    if (status == 0)
        convert_events(&writer);
    unknown_objects_forget(&reader->unknown, &writer.converted);
    parser_destroy(writer.parser);
    map_release(&writer.converted);
    map_release(&writer.captured);
    map_release(&writer.unfollowed);
    arena_release(&writer.arena);
    return status;
}
