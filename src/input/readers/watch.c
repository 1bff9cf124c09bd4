#include "input/readers/watch.h"

#include "base/hash.h"
#include "input/objects/phases.h"
#include "input/readers/clocks.h"

bool is_watch_event(struct value document)
{
    return is_one_of(text_at(document, "type"), "ADDED MODIFIED DELETED BOOKMARK ERROR") &&
           value_type(value_at(document, "object")) == VALUE_OBJECT;
}

static void store(struct reader *reader, struct write write, enum verb verb, usec time)
{
    write.verb = (uint8_t)verb;
    write.time = write.received = time;
    write.id = 2 * write.version + (verb != VERB_BIND);
    vec_push(reader->trace->writes, write);
}

static void store_pod(struct reader *reader, struct watch *watch, struct write pod, bool added, usec time)
{
    uint64_t name = key_pair(pod.namespace, pod.name);
    if (pod.node && map_get(&watch->unbound, name)) {
        struct write binding = write_blank(SOURCE_LOG);
        binding.uid = pod.uid;
        binding.version = pod.version;
        binding.namespace = pod.namespace;
        binding.name = pod.name;
        binding.node = pod.node;
        store(reader, binding, VERB_BIND, MIN(pod.scheduled, time));
    }
    map_set(&watch->unbound, name, !pod.node);
    if (pod.message)
        pod.flags |= WRITE_REFUSAL;
    if (added)
        store(reader, pod, VERB_CREATE, pod.created);
    else if (pod.deleted != NEVER)
        store(reader, pod, VERB_DELETE, (pod.flags & WRITE_GONE) ? time : pod.deleted);
    else
        store(reader, pod, (pod.flags & WRITE_GONE) ? VERB_DELETE : VERB_UPDATE, time);
}

int read_watch_event(struct reader *reader, struct watch *watch, struct value event)
{
    const char *type = text_at(event, "type");
    struct value object = value_at(event, "object");
    enum kind kind = kind_of_object(object, text_at(object, "kind"));
    watch->events++;
    reader->recognised++;
    if (same(type, "ERROR"))
        reader_note(reader, NOTE_INCOMPLETE_INPUT, "",
                    "watches ended with an error, so later changes may be missing; record the watch again, "
                    "or use an audit log");
    if (is_one_of(type, "ERROR BOOKMARK"))
        return 0;
    if (!*text_at(object, "kind"))
        return error_set(reader->decoder.err,
                         "the watched object has no kind; save the output of `kubectl get -w` unchanged");
    if (kind == KIND_OTHER)
        return read_manifest(reader, object, "");
    struct write write = write_of_kind(kind, SOURCE_LOG);
    if (capture_object(reader, &write, object))
        return -1;
    if (write.created == NEVER || !write.name)
        return error_set(reader->decoder.err,
                         "the watched %s has no name or no creationTimestamp; save the "
                         "output of `kubectl get -w` unchanged",
                         kind_name(kind));
    usec time = latest_condition(object, write_latest_stated(&write));
    bool added = same(type, "ADDED");
    watch->clock = MAX(watch->clock, time);
    if (added && (kind != KIND_POD || write.node || phase_has_started(write.phase)))
        return read_manifest(reader, object, "");
    if (kind != KIND_POD || (same(type, "DELETED") && write.deleted == NEVER)) {
        time = watch->clock;
        reader_note(reader, NOTE_GUESS, "",
                    "watch events have no timestamp, so podsim uses the latest time seen before them; an "
                    "audit log gives exact times");
    }
    if (!write.version)
        write.version = watch->events;
    write.flags = (uint8_t)((write.flags & ~WRITE_GONE) | (same(type, "DELETED") ? WRITE_GONE : 0));
    reader_count_event(reader, added ? write.created : time);
    if (kind == KIND_POD)
        store_pod(reader, watch, write, added, time);
    else
        store(reader, write, (write.flags & WRITE_GONE) ? VERB_DELETE : VERB_UPDATE, time);
    return 0;
}

void watch_release(struct watch *watch)
{
    map_release(&watch->unbound);
}
