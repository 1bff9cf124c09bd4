/* job.c - Volcano's Job
 *
 * podsim keeps its tasks, minimums, queue and policies, to create its pods as Volcano's controller does.  It
 * also keeps the phase that the Job had reached. */
#include "decode/batch_objects.h"
#include "decode/decode.h"
#include "decode/gpu_annotations.h"
#include "decode/kinds/scheduling/pod_group.h"

/* clang-format off */
static const struct field policy_fields[] = {
    TEXT("action"), TEXT("event"), TEXTS("events"), INTEGER("exitCode"), TEXT("timeout"), DROP(""),
};

/* The annotations that are kept say how long a pod runs, which GPUs it needs and how Volcano ranks it. */
static const struct field task_fields[] = {
    TEXT("name"), INTEGER("replicas"), INTEGER("minAvailable"), OBJECTS("policies", policy_fields),
    OBJECT("dependsOn", FIELDS(TEXTS("name"), TEXT("iteration"), DROP(""))),
    OBJECT("template", FIELDS(
        OBJECT("metadata", FIELDS(
            MAP("labels"),
            OBJECT("annotations", FIELDS(TEXT("podsim/duration"), TEXT(KWOK_DELAY), TEXT("volcano.sh/task-priority"),
                                         TEXT("volcano.sh/preemptable"), TEXT(GPU_COUNT), TEXT(GPU_MILLI), TEXT(GPU_MODEL),
                                         DROP("*"))),
            DROP("*"))),
        OBJECT("spec", pod_spec_fields), DROP(""))),
    OBJECT("partitionPolicy", FIELDS(INTEGER("totalPartitions"), INTEGER("partitionSize"), INTEGER("minPartitions"),
                                     OBJECT("networkTopology", network_topology_fields), DROP(""))),
    DROP("maxRetry topologyPolicy"),
};

static const struct field fields[] = {
    OBJECT("spec", FIELDS(
        OBJECTS("tasks", task_fields), INTEGER("minAvailable"), INTEGER("minSuccess"), INTEGER("maxRetry"),
        TEXT("queue"), TEXT("schedulerName"), TEXT("priorityClassName"), TEXT("runningEstimate"),
        OBJECT("networkTopology", network_topology_fields),
        OBJECTS("policies", policy_fields), DROP("plugins volumes ttlSecondsAfterFinished"))),
    OBJECT("status", FIELDS(OBJECT("state", FIELDS(TEXT("phase"), DROP("*"))), DROP("*"))),
    DROP("*"),
};
/* clang-format on */

static void check(struct decoder *decoder, struct value object)
{
    struct value spec = value_at(object, "spec");
    VEC(sym) templates = { 0 };
    int32_t minimum = decode_integer(decoder, spec, "minAvailable", 0, 0, MOST_REPLICAS);
    EACH_CHILD (task, value_at(spec, "tasks")) {
        int32_t replicas = decode_integer(decoder, task.value, "replicas", 0, 0, MOST_REPLICAS);
        if (decode_integer(decoder, task.value, "minAvailable", 0, 0, MOST_REPLICAS) > replicas)
            decode_fail(
                decoder, "minAvailable",
                "the task \"%s\" has a minAvailable above its replicas (%d), so it could never start; lower "
                "minAvailable or raise replicas",
                text_at(task.value, "name"), replicas);
        vec_push(templates,
                 decode_intern(decoder, field_filter_copy(value_at(task.value, "template.spec"),
                                                          &(struct field)OBJECT("", pod_spec_fields))));
    }
    int64_t size = volcano_job_size(spec);
    if (size == 0 || size > MOST_REPLICAS)
        decode_fail(decoder, "tasks",
                    "the replicas in spec.tasks add up to %lld; make their total from 1 to %d",
                    (long long)size, MOST_REPLICAS);
    if (minimum > size)
        decode_fail(
            decoder, "minAvailable",
            "minAvailable is %d, above the job's size of %lld pod%s, so it could never start; lower it, or "
            "raise the tasks' replicas",
            minimum, (long long)size, size == 1 ? "" : "s");
    EACH (template, templates)
        decode_pod_spec(decoder, *template);
    vec_release(templates);
}

const struct kind_type volcano_job_kind = {
    .name = "Job",
    .group = "batch.volcano.sh",
    .resource = "jobs",
    .flags = KIND_NAMESPACED | KIND_MAKES_PODS,
    .fields = fields,
    .plain_fields = "minAvailable action event events phase runningEstimate iteration timeout mode",
    .check = check,
};
