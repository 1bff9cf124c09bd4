#include "decode/batch_objects.h"

#include "base/hash.h"
#include "base/text.h"

bool is_batch_type(const char *type)
{
    return is_one_of(type, VOLCANO_JOB " " VOLCANO_GROUP " " VOLCANO_QUEUE " " COSCHEDULING_GROUP
                                       " " KUEUE_WORKLOAD " " KUEUE_PRIORITY " " KUEUE_LOCAL_QUEUE
                                       " " KUEUE_CLUSTER_QUEUE " " KUEUE_FLAVOR);
}

static int32_t count_at(struct value from, const char *path, int64_t fallback)
{
    return (int32_t)MAX(0, MIN(value_integer(value_at(from, path), fallback), MOST_REPLICAS));
}

int32_t volcano_task_minimum(struct value task)
{
    return count_at(task, "minAvailable", count_at(task, "replicas", 0));
}

int64_t volcano_job_size(struct value spec)
{
    int64_t size = 0;
    EACH_CHILD (task, value_at(spec, "tasks"))
        size += count_at(task.value, "replicas", 0);
    return size;
}

int64_t volcano_job_minimum(struct value spec)
{
    int64_t minimum = count_at(spec, "minAvailable", 0);
    if (minimum == 0)
        EACH_CHILD (task, value_at(spec, "tasks"))
            minimum += volcano_task_minimum(task.value);
    return minimum;
}

static void check_volcano_job(struct decoder *decoder, struct value spec)
{
    VEC(sym) templates = { 0 };
    int32_t minimum = decode_integer(decoder, spec, "minAvailable", 0, 0, MOST_REPLICAS);
    EACH_CHILD (task, value_at(spec, "tasks")) {
        int32_t replicas = decode_integer(decoder, task.value, "replicas", 0, 0, MOST_REPLICAS);
        if (decode_integer(decoder, task.value, "minAvailable", 0, 0, MOST_REPLICAS) > replicas)
            decode_fail(
                decoder, "minAvailable",
                "the task \"%s\" has minAvailable above its %d replicas, so it could never start; lower "
                "the one or raise the other",
                text_at(task.value, "name"), replicas);
        vec_push(templates,
                 decode_intern(decoder, field_filter_copy(value_at(task.value, "template.spec"),
                                                          &(struct field)OBJECT("", pod_spec_fields))));
    }
    int64_t size = volcano_job_size(spec);
    if (size == 0 || size > MOST_REPLICAS)
        decode_fail(decoder, "tasks", "its tasks have %lld replicas in all; give spec.tasks from 1 to %d",
                    (long long)size, MOST_REPLICAS);
    if (minimum > size)
        decode_fail(
            decoder, "minAvailable",
            "minAvailable is %d, above the job's size of %lld pods, so it could never start; lower it, or "
            "raise the tasks' replicas",
            minimum, (long long)size);
    EACH (template, templates)
        decode_pod_spec(decoder, *template);
    vec_release(templates);
}

void check_batch_object(struct decoder *decoder, const struct write *write)
{
    const char *type = catalog_text(decoder->catalog, write->type);
    if (same(type, VOLCANO_JOB))
        check_volcano_job(decoder, value_at(decode_json(decoder, write->body), "spec"));
    if (is_one_of(type, VOLCANO_GROUP " " COSCHEDULING_GROUP)) {
        struct value spec = value_at(decode_json(decoder, write->body), "spec");
        decode_integer(decoder, spec, "minMember", 0, 0, MOST_REPLICAS);
        EACH_CHILD (amount, value_at(spec, "minResources"))
            decode_quantity(decoder, amount.key, value_text(amount.value));
    }
}

static uint64_t key_of(sym type, sym namespace, sym name)
{
    return hash_mix(type, key_pair(namespace, name));
}

void batch_objects_init(struct batch_objects *objects, const struct trace *trace, struct decoder *decoder)
{
    sym workload = symbols_find(&trace->catalog.symbols, KUEUE_WORKLOAD);
    *objects = (struct batch_objects){ .decoder = decoder };
    EACH (version, trace->history.versions) {
        const struct write *write = version->write;
        if (write->kind != KIND_OTHER)
            continue;
        map_set_pointer(&objects->latest, key_of(write->type, write->namespace, write->name), version);
        uint64_t owner = key_of(write->owner_kind, write->namespace, write->owner_name);
        if (write->type == workload && !map_get(&objects->workloads, owner))
            map_set_pointer(&objects->workloads, owner, version);
    }
}

void batch_objects_release(struct batch_objects *objects)
{
    map_release(&objects->latest);
    map_release(&objects->workloads);
    map_release(&objects->tags);
    arena_release(&objects->arena);
}

const struct version *batch_object(const struct batch_objects *objects, const char *type, sym namespace,
                                   sym name)
{
    sym symbol = symbols_find(&objects->decoder->catalog->symbols, type);
    return map_pointer(&objects->latest, key_of(symbol, namespace, name));
}

const struct version *kueue_workload_of(const struct batch_objects *objects, sym kind, sym namespace,
                                        sym name)
{
    return name ? map_pointer(&objects->workloads, key_of(kind, namespace, name)) : NULL;
}
