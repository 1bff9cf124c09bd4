#include "policy/kueue/workload_status.h"

#include "base/hash.h"
#include "decode/kinds/kueue/workload.h"

struct admission_reader admission_reader_make(const struct trace *trace, const struct catalog *catalog,
                                              const struct kueue_setup *setup)
{
    struct admission_reader reader = { .catalog = catalog, .setup = setup };
    EACH (version, trace->history.versions) {
        if (version->write->kind != KIND_NODE)
            continue;
        vec_extend(reader.nodes, version->object->id + (size_t)1);
        *vec_address(reader.nodes, version->object->id) = version->object;
    }
    return reader;
}

void admission_reader_release(struct admission_reader *reader)
{
    vec_release(reader->nodes);
    map_release(&reader->leaves);
    map_release(&reader->has_leaves);
}

/* The first node of the lowest domain with these values, or NONE.  A host is named by its own value alone. */
static uint32_t leaf_node(struct admission_reader *reader, const struct flavor *flavor, uint64_t values)
{
    const struct catalog *catalog = reader->catalog;
    size_t first = vec_last(flavor->levels) == catalog->hostname_key ? flavor->levels.len - 1 : 0;
    for (uint32_t node = 0; node < reader->nodes.len && !map_get(&reader->has_leaves, flavor->name); node++) {
        uint64_t key = flavor->name;
        for (size_t level = first; level < flavor->levels.len && reader->nodes.at[node]; level++) {
            sym value = labels_get(reader->nodes.at[node]->labels, flavor->levels.at[level]);
            key = hash_mix(key, value == NONE ? 0 : hash_text(catalog_text(catalog, value)));
        }
        uint32_t other = map_index(&reader->leaves, key);
        if (other == NONE || catalog_node_order(catalog, node, other) < 0)
            map_set_index(&reader->leaves, key, node);
    }
    map_set(&reader->has_leaves, flavor->name, 1);
    return map_index(&reader->leaves, values);
}

/* A slice states each level's values as one for all its domains, or as a root for each with a common prefix
 * and suffix. */
static void mix_level(uint64_t *keys, size_t count, struct value level)
{
    struct text value = { 0 };
    size_t index = 0;
    EACH_CHILD (root, value_at(level, "individual.roots")) {
        text_reset(&value);
        text_format(&value, "%s%s%s", text_at(level, "individual.prefix"), value_text(root.value),
                    text_at(level, "individual.suffix"));
        if (index < count)
            keys[index] = hash_mix(keys[index], hash_text(text_string(&value)));
        index++;
    }
    for (; index < count; index++)
        keys[index] = hash_mix(keys[index], hash_text(text_at(level, "universal")));
    text_release(&value);
}

int32_t stated_count(struct value value)
{
    return (int32_t)MAX(0, MIN(value_integer(value, 0), MOST_REPLICAS));
}

static void read_slice(struct admission_reader *reader, struct value slice, struct placement placement,
                       placements *out)
{
    size_t count = MIN((size_t)stated_count(value_at(slice, "domainCount")), reader->nodes.len + 1);
    uint64_t *keys = NEW(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = placement.flavor->name;
    EACH_CHILD (level, value_at(slice, "valuesPerLevel"))
        mix_level(keys, count, level.value);
    struct child counts = value_children(value_at(slice, "podCounts.individual"));
    for (size_t i = 0; i < count; i++) {
        placement.node = leaf_node(reader, placement.flavor, keys[i]);
        placement.count =
            stated_count(child_advance(&counts) ? counts.value : value_at(slice, "podCounts.universal"));
        vec_push(*out, placement);
    }
    free(keys);
}

/* v1beta1 lists domains, and v1beta2 slices of them. */
static void read_domains(struct admission_reader *reader, struct value assignment, struct placement placement,
                         placements *out)
{
    EACH_CHILD (slice, value_at(assignment, "slices"))
        read_slice(reader, slice.value, placement, out);
    EACH_CHILD (domain, value_at(assignment, "domains")) {
        uint64_t key = placement.flavor->name;
        EACH_CHILD (value, value_at(domain.value, "values"))
            key = hash_mix(key, hash_text(value_text(value.value)));
        placement.node = leaf_node(reader, placement.flavor, key);
        placement.count = stated_count(value_at(domain.value, "count"));
        vec_push(*out, placement);
    }
}

static uint8_t read_flavor(const struct catalog *catalog, const struct resource_group *group,
                           struct value flavors)
{
    EACH (resource, group->resources) {
        const char *name = value_text(value_get(flavors, catalog_resource_name(catalog, *resource)));
        for (size_t flavor = 0; flavor < group->flavors.len; flavor++)
            if (same(name, catalog_text(catalog, group->flavors.at[flavor]->name)))
                return (uint8_t)flavor;
    }
    return NO_FLAVOR;
}

struct value item_named(struct value list, const char *name)
{
    EACH_CHILD (item, list)
        if (same(text_at(item.value, "name"), name))
            return item.value;
    return (struct value){ 0 };
}

bool read_assignment(struct admission_reader *reader, const struct job_plan *plan, uint32_t set,
                     struct value assignment, struct flavor_choice *flavors, placements *out)
{
    const struct cluster_queue *queue = &reader->setup->queues.at[plan->queue];
    const struct pod_set *planned = &plan->sets.at[set];
    struct placement placement = { .requests = planned->spec->requests, .set = set };
    bool has_flavors = true;
    memset(flavors, NO_FLAVOR, sizeof *flavors);
    for (size_t index = 0; index < queue->groups.len; index++) {
        const struct resource_group *group = &queue->groups.at[index];
        if (!pod_set_asks_of(planned, group))
            continue;
        uint8_t flavor = read_flavor(reader->catalog, group, value_at(assignment, "flavors"));
        flavors->at[index] = flavor;
        has_flavors &= flavor != NO_FLAVOR;
        if (flavor != NO_FLAVOR && !placement.flavor && group->flavors.at[flavor]->levels.len)
            placement.flavor = group->flavors.at[flavor];
    }
    if (placement.flavor)
        read_domains(reader, value_at(assignment, "topologyAssignment"), placement, out);
    else if (value_exists(value_at(assignment, "topologyAssignment")))
        vec_push(*out, (struct placement){ .node = NONE });
    return has_flavors;
}

bool has_known_nodes(const placements *list)
{
    EACH (placement, *list)
        if (placement->node == NONE)
            return false;
    return true;
}

enum job_phase workload_phase(struct value workload)
{
    if (workload_has_condition(workload, "Finished"))
        return JOB_ABSENT;
    if (!value_exists(value_at(workload, "status.admission")))
        return JOB_PENDING;
    return workload_has_condition(workload, "Evicted") ? JOB_EVICTED : JOB_ADMITTED;
}
