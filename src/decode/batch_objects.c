#include "decode/batch_objects.h"

#include "base/hash.h"

static int32_t count_at(struct value from, const char *path, int64_t fallback)
{
    return (int32_t)MAX(0, MIN(value_integer(value_at(from, path), fallback), MOST_REPLICAS));
}

sym volcano_task_name(struct decoder *decoder, struct value task, size_t position)
{
    return *text_at(task, "name") ? decode_symbol(decoder, task, "name")
                                  : symbols_format(&decoder->catalog->symbols, "default%zu", position);
}

int32_t volcano_task_minimum(struct value task)
{
    int64_t partitioned = (int64_t)count_at(task, "partitionPolicy.minPartitions", 0) *
                          count_at(task, "partitionPolicy.partitionSize", 0);
    return count_at(task, "minAvailable", partitioned ? partitioned : count_at(task, "replicas", 0));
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

static uint64_t key_of(uint32_t kind, sym namespace, sym name)
{
    return hash_mix(kind, key_pair(namespace, name));
}

void batch_objects_init(struct batch_objects *objects, const struct trace *trace, struct decoder *decoder)
{
    *objects = (struct batch_objects){ .decoder = decoder };
    EACH (version, trace->history.versions) {
        const struct write *write = version->write;
        if (kind_is_workload(write->kind) || write->kind == KIND_NODE)
            continue;
        map_set_pointer(&objects->latest, key_of(write->kind, write->namespace, write->name), version);
        uint64_t owner = key_of(write->owner_kind, write->namespace, write->owner_name);
        if (write->kind == KIND_KUEUE_WORKLOAD && !map_get(&objects->workloads, owner))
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

const struct version *batch_object(const struct batch_objects *objects, enum kind kind, sym namespace,
                                   sym name)
{
    return map_pointer(&objects->latest, key_of(kind, namespace, name));
}

const struct version *kueue_workload_of(const struct batch_objects *objects, sym kind, sym namespace,
                                        sym name)
{
    return name ? map_pointer(&objects->workloads, key_of(kind, namespace, name)) : NULL;
}
