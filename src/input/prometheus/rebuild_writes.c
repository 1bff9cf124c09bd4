/* rebuild_writes.c - turns rebuilt objects into writes, through the decoders that every other input goes
 * through */
#include "base/hash.h"
#include "input/prometheus/completion.h"
#include "input/prometheus/rebuild_internal.h"

static struct write capture_json(struct rebuild *rebuild, enum kind kind, json_t *json,
                                 enum metrics_mark mark)
{
    struct decoder *decoder = &rebuild->reader->decoder;
    struct write write = write_of_kind(kind, SOURCE_LOG);
    char *text = json_dumps(json, JSON_COMPACT);
    struct value object;
    const char *problem = parser_parse(rebuild->parser, text ? text : "", &object);
    if (problem)
        decode_fail(decoder, "", "the metrics of a %s cannot be read: %s", kind_name(kind), problem);
    else if (!decoder->failed)
        capture_object(rebuild->reader, &write, object);
    write.annotations = annotations_with_mark(decoder, 0, mark);
    free(text);
    json_decref(json);
    return write;
}

/* An allowlist that has the hostname is taken to have all of a node's labels. */
static bool has_all_labels(const struct rebuild *rebuild, const struct lifetime *node)
{
    return first_seen_with(&rebuild->lifetimes, node, FAMILY_LABELS, "kubernetes_io_hostname") != NEVER;
}

struct write capture_rebuilt(struct rebuild *rebuild, const struct rebuilt *object, json_t *json)
{
    const struct lifetime *lifetime = object->lifetime;
    json_t *metadata = json_pack("{ssss}", "name", lifetime->name, "namespace", lifetime->namespace);
    if (*object->owner_kind)
        json_object_set_new(metadata, "ownerReferences",
                            json_pack("[{ssss}]", "kind", object->owner_kind, "name", object->owner_name));
    json_object_update_new(member_or_create(json, "metadata", json_object), metadata);
    bool is_complete = lifetime->kind == KIND_NODE && has_all_labels(rebuild, lifetime);
    struct write write = capture_json(rebuild, lifetime->kind, json,
                                      is_complete ? FROM_METRICS_COMPLETED : FROM_METRICS_ALONE);
    write.created = object->created;
    write.uid = *lifetime->uid ? hash_text(lifetime->uid)
                               : hash_mix(hash_mix(hash_text(lifetime->namespace), hash_text(lifetime->name)),
                                          hash_mix(lifetime->kind, (uint64_t)object->created));
    return write;
}

void add_snapshot_write(struct rebuild *rebuild, struct write write)
{
    write.source = SOURCE_SNAPSHOT;
    write.time = write.received = write.created;
    vec_push(rebuild->reader->trace->writes, write);
}

/* A pod that ends goes before the other writes of its second, among them the binding that takes its place. */
static bool makes_room(const struct rebuilt *pod, struct logged_change change)
{
    const usec earlier[] = { pod->created, pod->bound, pod->started, pod->ready, pod->deleted };
    bool is_alone = true;
    for (size_t i = 0; i < ARRAY_LEN(earlier); i++)
        is_alone &= earlier[i] != change.time;
    return is_alone && pod->lifetime->kind == KIND_POD &&
           (change.order == ORDER_END || change.order == ORDER_GONE);
}

/* Times are in whole seconds, so many are equal.  The version puts such writes in order, and then by name. */
void add_logged_write(struct rebuild *rebuild, const struct rebuilt *object, struct write write,
                      struct logged_change change)
{
    struct trace *trace = rebuild->reader->trace;
    write.verb = (uint8_t)change.verb;
    write.time = write.received = MAX(rebuild->lifetimes.start, MIN(change.time, rebuild->lifetimes.end));

    write.received -= makes_room(object, change) && write.time > rebuild->lifetimes.start;
    write.version = key_pair(change.order, (uint32_t)(object - rebuild->objects.at));
    write.id = hash_mix(hash_mix(write.uid, change.order), (uint64_t)write.time);
    write.client = symbols_format(&trace->catalog.symbols, METRICS_ANNOTATION " metrics %s",
                                  client_role_word(change.client));
    trace->log_events++;
    vec_push(trace->writes, write);
}

void rebuild_write_priority_classes(struct rebuild *rebuild)
{
    for (void *at = json_object_iter(rebuild->priorities); at;
         at = json_object_iter_next(rebuild->priorities, at)) {
        json_t *json = json_pack("{s{ss}sI}", "metadata", "name", json_object_iter_key(at), "value",
                                 json_integer_value(json_object_iter_value(at)));
        struct write write = capture_json(rebuild, KIND_PRIORITY_CLASS, json, FROM_METRICS_ALONE);
        write.created = rebuild->lifetimes.start - 1;
        add_snapshot_write(rebuild, write);
    }
}
