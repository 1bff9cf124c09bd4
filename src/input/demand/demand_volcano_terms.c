/* demand_volcano_terms.c - reads a gang's network topology and subgroups, and whether Volcano may evict it */
#include "input/demand/demand_builder.h"

static struct network_request read_network(struct decoder *decoder, struct value owner)
{
    struct value topology = value_at(owner, "networkTopology");
    if (!value_exists(topology))
        return (struct network_request){ 0 };
    return (struct network_request){
        decode_choice(decoder, topology, "mode", "hard soft", 0) ? NETWORK_SOFT : NETWORK_HARD,
        decode_integer(decoder, topology, "highestTierAllowed", -1, -1, INT32_MAX),
        decode_symbol(decoder, topology, "highestTierName"),
    };
}

static void read_partitions(struct decoder *decoder, struct value spec, struct volcano_terms *terms)
{
    VEC(struct subgroup_policy) policies = { 0 };
    size_t position = 0;
    EACH_CHILD (task, value_at(spec, "tasks")) {
        struct value policy = value_at(task.value, "partitionPolicy");
        if (value_exists(policy))
            vec_push(policies,
                     (struct subgroup_policy){
                         .role = volcano_task_name(decoder, task.value, position),
                         .size = decode_integer(decoder, policy, "partitionSize", 1, 1, MOST_REPLICAS),
                         .minimum = decode_integer(decoder, policy, "minPartitions", 0, 0, MOST_REPLICAS),
                         .network = read_network(decoder, policy) });
        position++;
    }
    arena_keep(&decoder->catalog->arena, terms->subgroups, policies);
}

static void read_subgroups(struct decoder *decoder, struct value spec, struct volcano_terms *terms)
{
    VEC(struct subgroup_policy) policies = { 0 };
    EACH_CHILD (entry, value_at(spec, "subGroupPolicy")) {
        index_vec keys = { 0 };
        struct subgroup_policy policy = {
            .size = decode_integer(decoder, entry.value, "subGroupSize", 1, 0, MOST_REPLICAS),
            .minimum = decode_integer(decoder, entry.value, "minSubGroups", 0, 0, MOST_REPLICAS),
            .network = read_network(decoder, entry.value),
        };
        if (value_exists(value_at(entry.value, "labelSelector")))
            policy.selector = decode_selector(decoder, value_at(entry.value, "labelSelector"));
        EACH_CHILD (key, value_at(entry.value, "matchLabelKeys"))
            vec_push(keys, catalog_intern(decoder->catalog, value_text(key.value)));
        arena_keep(&decoder->catalog->arena, policy.keys, keys);
        vec_push(policies, policy);
    }
    arena_keep(&decoder->catalog->arena, terms->subgroups, policies);
}

static bool is_only_limited(struct value task, const char *resource)
{
    bool limited = false;
    EACH_CHILD (container, value_at(task, "template.spec.containers")) {
        if (value_exists(value_get(value_at(container.value, "resources.requests"), resource)))
            return false;
        limited |= value_exists(value_get(value_at(container.value, "resources.limits"), resource));
    }
    return limited;
}

static void sum_only_limited(struct decoder *decoder, struct value spec, struct gang *gang)
{
    struct catalog *catalog = decoder->catalog;
    int32_t *chosen = gang_choose_members(gang, gang->minimum);
    VEC(struct amount) found = { 0 };
    size_t position = 0;
    EACH_CHILD (task, value_at(spec, "tasks")) {
        sym role = volcano_task_name(decoder, task.value, position++);
        EACH (part, gang->parts) {
            double members = part->role == role ? chosen[part - gang->parts.at] : 0;
            EACH (need, part->shape->spec->requests->needs)
                if (members > 0 &&
                    is_only_limited(task.value, catalog_resource_name(catalog, need->resource)))
                    vec_push(found, (struct amount){ need->resource,
                                                     (int64_t)MIN(members * (double)need->value, 0x1p62) });
        }
    }
    arena_keep(&catalog->arena, gang->volcano.only_limited, found);
    free(chosen);
}

void read_volcano_terms(struct demand_builder *builder, struct gang *gang, struct gang_draft *draft)
{
    struct decoder *decoder = builder->admission->decoder;
    const struct write *write = draft->declaration;
    bool is_job = gang->source == GANG_VOLCANO_JOB;
    if (!is_job && !(write && write->kind == KIND_VOLCANO_POD_GROUP)) {
        gang->volcano.network = draft->pod_tags->network;
        gang->volcano.unpreemptable = draft->owner_tags->unpreemptable;
        return;
    }
    const struct gang_tags *tags = gang_tags_of(&builder->batch, write->labels, write->annotations);
    struct value spec = value_at(decode_json(decoder, write->body), "spec");
    gang->volcano.network = read_network(decoder, spec);
    gang->volcano.unpreemptable = tags->unpreemptable;
    gang->volcano.overrides_pods = is_job && tags->states_preemptable;
    (is_job ? read_partitions : read_subgroups)(decoder, spec, &gang->volcano);
    if (is_job)
        sum_only_limited(decoder, spec, gang);
}
