/* capture.c - copies the fields that podsim keeps from a Kubernetes object into a write */
#include "base/hash.h"
#include "decode/autoscaler_flags.h"
#include "decode/gpu_annotations.h"
#include "decode/kinds/kueue/workload.h"
#include "decode/resize_status.h"
#include "decode/well_known.h"
#include "format/bounds.h"
#include "input/objects/reader.h"
#include "input/objects/stated_release.h"

struct pair {
    const char *key;
    struct value value;
};

/* Return the canonical JSON of the part of `value` that the field filter keeps.
 *
 * A log repeats the same spec many times, so there are two caches.  A value that was seen before is not
 * checked again, unless it has unknown fields to count.  Building the JSON with Jansson is slower still, so
 * it is done only once for each distinct kept part. */
static sym keep(struct reader *reader, struct value value, const struct field *field)
{
    struct decoder *decoder = &reader->decoder;
    struct map *memo = &decoder->catalog->decoded;
    struct notes unknown = { 0 };
    uint64_t digest = 0;
    uint64_t as_written = hash_mix((uintptr_t)field->fields, value_fingerprint(value));
    sym kept = (sym)map_get(&reader->seen, as_written);
    if (kept || decoder->failed)
        return kept;
    decoder->failed = field_filter_check(value, field, &digest, &unknown, decoder->err) != 0;
    uint64_t key = hash_mix(MEMO_CANONICAL, digest);
    if (!decoder->failed && !map_get(memo, key))
        map_set(memo, key, decode_intern(decoder, field_filter_copy(value, field)));
    kept = decoder->failed ? 0 : (sym)map_get(memo, key);
    if (unknown.len == 0)
        map_set(&reader->seen, as_written, kept);
    notes_merge(&reader->trace->reading_notes, &unknown);
    notes_release(&unknown);
    return kept;
}

static int by_key(const void *a, const void *b)
{
    return strcmp(((const struct pair *)a)->key, ((const struct pair *)b)->key);
}

static sym write_labels(struct decoder *decoder, struct value labels)
{
    VEC(struct pair) pairs = { 0 };
    struct text text = { 0 };
    EACH_CHILD (label, labels)
        vec_push(pairs, (struct pair){ label.key, label.value });
    vec_sort(pairs, by_key);
    EACH (pair, pairs) {
        struct brief buffer;
        const char *value = value_scalar(pair->value, &buffer);
        if (!*pair->key || strpbrk(pair->key, ",=") || strchr(value, ',') || value_is_container(pair->value))
            decode_fail(decoder, pair->key,
                        "the label \"%s\" is not valid; use letters, digits, -, _ and . in its key and value",
                        pair->key);
        text_format(&text, "%s%s=%s", text.len ? "," : "", pair->key, value);
    }
    sym symbol = catalog_intern(decoder->catalog, text_string(&text));
    text_release(&text);
    vec_release(pairs);
    return symbol;
}

static sym keep_labels(struct decoder *decoder, struct value metadata)
{
    struct value labels = value_at(metadata, "labels");
    if (value_type(labels) != VALUE_OBJECT) {
        if (value_exists(labels))
            decode_fail(decoder, "labels",
                        "metadata.labels has the wrong form; write it as a map of keys to values");
        return 0;
    }
    uint64_t key = hash_mix(MEMO_LABELS, value_fingerprint(labels));
    if (!map_get(&decoder->catalog->decoded, key))
        map_set(&decoder->catalog->decoded, key, write_labels(decoder, labels));
    return (sym)map_get(&decoder->catalog->decoded, key);
}

bool annotation_is_kept(const char *key)
{
    return is_scheduling_annotation(key);
}

static sym write_annotations(struct decoder *decoder, struct value annotations)
{
    json_t *kept = NULL;
    EACH_CHILD (annotation, annotations) {
        const char *key = annotation.key;
        struct brief buffer;
        if (starts_with(key, "podsim/") && !is_one_of(key + strlen("podsim/"), OUR_ANNOTATIONS) &&
            !same(key, PATCH_ANNOTATION))
            decode_fail(decoder, key, UNKNOWN_ANNOTATION, key);
        if (is_scheduling_annotation(key)) {
            kept = kept ? kept : json_object();
            json_object_set_new(kept, key, json_string(value_scalar(annotation.value, &buffer)));
        }
    }
    return kept ? decode_intern(decoder, kept) : 0;
}

static sym keep_annotations(struct reader *reader, struct value metadata)
{
    struct value annotations = value_at(metadata, "annotations");
    uint64_t as_written = value_fingerprint(annotations);
    if (value_exists(annotations) && value_type(annotations) != VALUE_OBJECT)
        decode_fail(&reader->decoder, "annotations",
                    "metadata.annotations has the wrong form; write it as a map of keys to values");
    if (map_index(&reader->seen, as_written) == NONE)
        map_set_index(&reader->seen, as_written, write_annotations(&reader->decoder, annotations));
    return map_index(&reader->seen, as_written);
}

int capture_duration(struct reader *reader, struct value annotations, const char *key, usec *out)
{
    struct value value = value_get(annotations, key);
    struct brief buffer;
    struct error err;
    if (value_exists(value) && duration_parse(value_scalar(value, &buffer), out, &err))
        decode_fail(&reader->decoder, key, "%s: %s", key, err.message);
    return reader->decoder.failed ? -1 : 0;
}

usec time_at(struct value from, const char *path)
{
    usec time;
    return timestamp_parse(text_at(from, path), &time) ? time : NEVER;
}

static void capture_run_time(struct reader *reader, struct write *write, struct value metadata)
{
    struct value annotations = value_at(metadata, "annotations");
    capture_duration(reader, annotations, KWOK_DELAY, &write->duration);
    capture_duration(reader, annotations, "podsim/duration", &write->duration);
    /* The delays stay in the annotations.  Check them now, while the file and the line are known. */
    if (value_exists(annotations))
        decode_stated_delays(&reader->decoder, annotations, &(struct pod_delays){ 0 });
}

static void capture_template(struct reader *reader, struct write *write, struct value template,
                             const char *place)
{
    struct decoder *decoder = &reader->decoder;
    struct value metadata = value_at(template, "metadata");
    write->pod_labels = keep_labels(decoder, metadata);
    write->pod_annotations = keep_annotations(reader, metadata);
    write->pod_spec = keep(reader, value_at(template, "spec"), &(struct field)OBJECT(place, pod_spec_fields));
    write->pod_spec = spec_with_gpus(decoder, write->pod_spec, write->pod_annotations);
    write->node = decode_symbol(decoder, template, "spec.nodeName");
    capture_run_time(reader, write, metadata);
    if (!decoder->failed)
        decode_pod_spec(decoder, write->pod_spec);
}

static void capture_owner(struct decoder *decoder, struct write *write, struct value metadata)
{
    EACH_CHILD (owner, value_at(metadata, "ownerReferences")) {
        const char *kind = text_at(owner.value, "kind");
        const char *version = text_at(owner.value, "apiVersion");
        int group_size = (int)strcspn(version, "/");
        if (write->owner_kind && !value_flag(value_at(owner.value, "controller")))
            continue;
        write->owner_name = decode_symbol(decoder, owner.value, "name");
        if (memchr(version, '.', (size_t)group_size))
            write->owner_kind =
                symbols_format(&decoder->catalog->symbols, "%s.%.*s", kind, group_size, version);
        else
            write->owner_kind = catalog_intern(decoder->catalog, kind);
    }
}

static void capture_deletion(struct write *write, struct value metadata)
{
    usec deadline = time_at(metadata, "deletionTimestamp");
    if (deadline == NEVER)
        return;
    int64_t grace = value_integer(value_at(metadata, "deletionGracePeriodSeconds"), 0);
    write->deleted = deadline - MAX(0, MIN(grace, LONGEST / SECOND)) * SECOND;
    if (grace == 0 && value_length(value_at(metadata, "finalizers")) == 0)
        write->flags |= WRITE_GONE;
}

static void capture_workload(struct reader *reader, struct write *write, struct value object)
{
    struct value template = value_at(object, "spec.template");
    capture_run_time(reader, write, value_at(object, "metadata"));
    capture_template(reader, write, template, "spec.template.spec");
    /* Without the pod-template-hash label, a Deployment and its ReplicaSet get the same revision. */
    write->revision = value_digest(template, "pod-template-hash");
    int64_t pods = value_integer(value_at(object, "status.replicas"), 0);
    write->status_replicas = (int32_t)MAX(0, MIN(pods, MOST_REPLICAS));
    EACH_CHILD (condition, value_at(object, "status.conditions"))
        if (same(text_at(condition.value, "type"), "ReplicaFailure") &&
            same(text_at(condition.value, "status"), "True"))
            write->reason = catalog_intern(reader->decoder.catalog, "FailedCreate");
        else if (write->kind == KIND_JOB && is_one_of(text_at(condition.value, "type"), "Complete Failed") &&
                 same(text_at(condition.value, "status"), "True"))
            write->phase =
                same(text_at(condition.value, "type"), "Complete") ? PHASE_SUCCEEDED : PHASE_FAILED;
}

/* Names are tested first, so that other pods cost next to nothing. */
static void capture_autoscaler_flags(struct decoder *decoder, struct write *write, struct value object)
{
    bool may_run_it =
        write->kind == KIND_DEPLOYMENT ||
        (write->kind == KIND_POD && strstr(catalog_text(decoder->catalog, write->name), "autoscaler"));
    json_t *flags = may_run_it ? autoscaler_flags_in_object(object) : NULL;
    if (!flags)
        return;
    json_object_update_new(flags, json_loads(catalog_text(decoder->catalog, write->annotations), 0, NULL));
    write->annotations = decode_intern(decoder, flags);
}

int capture_object(struct reader *reader, struct write *write, struct value object)
{
    struct decoder *decoder = &reader->decoder;
    enum kind kind = write->kind;
    struct value metadata = value_at(object, "metadata");
    struct brief buffer;
    const char *uid = text_at(metadata, "uid");
    write->flags |= WRITE_WHOLE;
    write->uid = *uid ? hash_text(uid) : 0;
    write->version = strtoull(value_scalar(value_at(metadata, "resourceVersion"), &buffer), NULL, 10);
    write->created = time_at(metadata, "creationTimestamp");
    const char *name = value_scalar(value_at(metadata, "name"), &buffer);
    if (*name && !same(name, catalog_text(decoder->catalog, write->name)))
        write->name = catalog_intern(decoder->catalog, name);
    capture_stated_release(write, name, object);
    if (kind_has(kind, KIND_NAMESPACED) && !write->namespace) {
        const char *namespace = value_scalar(value_at(metadata, "namespace"), &buffer);
        write->namespace = catalog_intern(decoder->catalog, *namespace ? namespace : "default");
    }
    capture_owner(decoder, write, metadata);
    capture_deletion(write, metadata);
    if (kind == KIND_POD) {
        capture_template(reader, write, object, "spec");
        capture_pod_status(reader, write, object);
        write->pod_spec = spec_during_resize(decoder, write->pod_spec, value_at(object, "status"));
    } else {
        write->labels = keep_labels(decoder, metadata);
        write->annotations = keep_annotations(reader, metadata);
        write->body = kind_has(kind, KIND_EMBEDS_ANNOTATIONS)
                          ? keep_with_annotations(reader, object, kind_types[kind]->fields)
                          : keep(reader, object, &(struct field)OBJECT("", kind_types[kind]->fields));
        decode_body(decoder, kind, write->body);
        if (kind_is_workload(kind))
            capture_workload(reader, write, object);
        if (kind == KIND_KUEUE_WORKLOAD)
            decode_workload_conditions(decoder, write, object);
        if (kind == KIND_KUEUE_CLUSTER_QUEUE)
            write->status_replicas = decode_workload_count(object);
    }
    capture_autoscaler_flags(decoder, write, object);
    if (!decoder->failed)
        return 0;
    return error_place(decoder->err, "%s %s", kind_name(kind),
                       catalog_full_name(decoder->catalog, write->namespace, write->name).text);
}

void reader_note(struct reader *reader, enum note_id kind, const char *example, const char *text)
{
    notes_add(&reader->trace->reading_notes, kind, 1, example, text);
}
