/* replication_controller.c - ReplicationController, which acts as a ReplicaSet with a simpler selector */
#include "decode/kinds/workloads/replicated.h"

static const struct field fields[] = {
    OBJECT("spec",
           FIELDS(INTEGER("replicas"), INTEGER("minReadySeconds"), MAP("selector"), DROP("template"))),
    DROP("*"),
};

static const void *decode(struct decoder *decoder, struct value object)
{
    struct workload_spec *workload = ARENA_NEW(&decoder->catalog->arena, struct workload_spec, 1);
    struct value spec = value_at(object, "spec");
    workload->replicas = decode_integer(decoder, spec, "replicas", 1, 0, MOST_REPLICAS);
    workload->min_ready = decode_seconds(decoder, spec, "minReadySeconds", 0);
    if (value_length(value_at(spec, "selector")))
        workload->selector = decode_intern(
            decoder, json_pack("{so}", "matchLabels", field_filter_copy_whole(value_at(spec, "selector"))));
    return workload;
}

const struct kind_type replication_controller_kind = {
    .name = "ReplicationController",
    .group = "",
    .resource = "replicationcontrollers",
    .flags = KIND_NAMESPACED | KIND_IS_WORKLOAD | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = fields,
    .decode = decode,
};
