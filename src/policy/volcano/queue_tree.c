#include "policy/volcano/queue_tree.h"

#include <math.h>

#include "policy/component/policy.h"

/* clang-format off */
static const struct field spec_fields[] = {
    INTEGER("weight"), INTEGER("priority"), FLAG("reclaimable"), TEXT("parent"), MAP("capability"), MAP("deserved"),
    OBJECT("guarantee", FIELDS(MAP("resource"), DROP(""))), DROP("affinity extendClusters type state dequeueStrategy"),
};
/* clang-format on */

struct tree_builder {
    struct decoder *decoder;
    struct notes *notes;
    bool nested;
    VEC(struct queue_spec) queues;
    struct map by_name;
};

static const char *name_of(const struct tree_builder *builder, const struct queue_spec *queue)
{
    return catalog_text(builder->decoder->catalog, queue->name);
}

double queue_capability(const struct queue_spec *queue, uint32_t resource)
{
    EACH (amount, queue->capability)
        if (amount->resource == resource && (amount->value > 0 || !is_cpu_or_memory(resource)))
            return (double)amount->value;
    return INFINITY;
}

bool queue_is_closed(const struct queue_spec *queue, usec time)
{
    bool closed = false;
    EACH (state, queue->states)
        closed = state->time <= time ? state->closed : closed;
    return closed;
}

usec queue_next_change(const struct queue_spec *queue, usec time)
{
    EACH (state, queue->states)
        if (state->time > time)
            return state->time;
    return NEVER;
}

static void follow_states(struct tree_builder *builder, const struct history *history)
{
    struct decoder *decoder = builder->decoder;
    VEC(struct queue_state) *lists = mem_alloc(builder->queues.len, sizeof *lists);
    EACH (version, history->versions) {
        const struct write *write = version->write;
        uint32_t index = write->kind == KIND_VOLCANO_QUEUE ? map_index(&builder->by_name, write->name) : NONE;
        if (index == NONE || version->gone)
            continue;
        const char *state = text_at(decode_json(decoder, version->object->body), "status.state");
        bool closed = *state && !same(state, "Open");
        if (closed != (lists[index].len && vec_last(lists[index]).closed))
            vec_push(lists[index], (struct queue_state){ version->time, closed });
    }
    EACH (queue, builder->queues)
        arena_keep(&decoder->catalog->arena, queue->states, lists[queue - builder->queues.at]);
    free(lists);
}

static amounts decode_amounts(struct decoder *decoder, struct value map)
{
    VEC(struct amount) list = { 0 };
    amounts kept;
    EACH_CHILD (entry, map) {
        struct brief room;
        uint32_t resource = catalog_resource(decoder->catalog, entry.key);
        int64_t milli = decode_quantity(decoder, entry.key, value_scalar(entry.value, &room));
        vec_push(list, (struct amount){ resource, quantity_scale(resource, milli) });
    }
    arena_keep(&decoder->catalog->arena, kept, list);
    return kept;
}

static void decode_drf_path(struct decoder *decoder, struct queue_spec *queue, struct value annotations)
{
    char *names = mem_string(value_text(value_get(annotations, "volcano.sh/hierarchy")));
    char *weights = mem_string(value_text(value_get(annotations, "volcano.sh/hierarchy-weights")));
    VEC(struct drf_level) path = { 0 };
    char *next_name = *names ? names : NULL;
    char *next_weight = *weights ? weights : NULL;
    for (bool is_root = true; next_name || next_weight; is_root = false) {
        const char *name = strsep(&next_name, "/");
        const char *weight = strsep(&next_weight, "/");
        double value = 0;
        if (!name || !weight || !parse_real(weight, &value))
            decode_fail(decoder, "volcano.sh/hierarchy",
                        "the annotations volcano.sh/hierarchy and hierarchy-weights do not match; give each "
                        "level a number, as in root/eng/dev and 1/2/1");
        else if (!is_root)
            vec_push(path, (struct drf_level){ catalog_intern(decoder->catalog, name), MAX(value, 1) });
    }
    arena_keep(&decoder->catalog->arena, queue->drf_path, path);
    free(names);
    free(weights);
}

/* Until link_parents runs, the queue's `parent` holds the parent's name and not its index. */
static void decode_queue(struct tree_builder *builder, const struct queue_object *object)
{
    struct decoder *decoder = builder->decoder;
    struct queue_spec queue = { .name = object->name, .is_leaf = true };
    const struct field schema = OBJECT("spec", spec_fields);
    struct value spec = value_at(decode_json(decoder, object->body), "spec");
    uint64_t digest;
    if (value_exists(spec) && field_filter_check(spec, &schema, &digest, builder->notes, decoder->err))
        decoder->failed = true;
    else if (value_exists(spec))
        spec = decode_json(decoder, decode_intern(decoder, field_filter_copy(spec, &schema)));
    queue.weight = MAX(1, decode_integer(decoder, spec, "weight", 1, 0, INT32_MAX));
    queue.priority = decode_integer(decoder, spec, "priority", 0, INT32_MIN, INT32_MAX);
    queue.reclaimable =
        !value_exists(value_at(spec, "reclaimable")) || value_flag(value_at(spec, "reclaimable"));
    queue.parent = decode_symbol(decoder, spec, "parent");
    queue.capability = decode_amounts(decoder, value_at(spec, "capability"));
    queue.deserved = decode_amounts(decoder, value_at(spec, "deserved"));
    queue.guarantee = decode_amounts(decoder, value_at(spec, "guarantee.resource"));
    decode_drf_path(decoder, &queue, decode_json(decoder, object->annotations));
    if (decoder->failed)
        error_prepend(decoder->err, "Queue %s", name_of(builder, &queue));
    map_set_index(&builder->by_name, queue.name, builder->queues.len);
    vec_push(builder->queues, queue);
}

static void link_parents(struct tree_builder *builder, uint32_t root)
{
    EACH (queue, builder->queues) {
        const char *parent = catalog_text(builder->decoder->catalog, queue->parent);
        queue->parent = *parent ? map_index(&builder->by_name, queue->parent) : root;
        if (queue == &builder->queues.at[root])
            queue->parent = NONE;
        else if (queue->parent == NONE)
            decode_fail(
                builder->decoder, parent,
                "the queue %s has the parent %s, and there is no such queue; add it, or correct spec.parent",
                name_of(builder, queue), parent);
        else
            builder->queues.at[queue->parent].is_leaf = false;
    }
}

/* List the queues, parents first.  A queue that cannot be reached from the root has a cycle among its
 * ancestors. */
static index_vec list_downwards(struct tree_builder *builder, uint32_t root)
{
    index_vec order = { 0 };
    vec_push(order, root);
    for (size_t next = 0; next < order.len; next++)
        for (uint32_t child = 0; !builder->queues.at[order.at[next]].is_leaf && child < builder->queues.len;
             child++)
            if (builder->queues.at[child].parent == order.at[next])
                vec_push(order, child);
    for (uint32_t index = 0; order.len < builder->queues.len && index < builder->queues.len; index++)
        if (!index_vec_has(&order, index))
            decode_fail(builder->decoder, "",
                        "the parents of the queue %s form a cycle and never reach root; correct spec.parent",
                        name_of(builder, &builder->queues.at[index]));
    return order;
}

static void check_sum(struct tree_builder *builder, const struct queue_spec *parent, uint32_t resource,
                      bool guarantees)
{
    double own = (double)amount_of(guarantees ? parent->guarantee : parent->deserved, resource);
    double sum = 0;
    EACH (child, builder->queues)
        if (child->parent == parent - builder->queues.at)
            sum += (double)amount_of(guarantees ? child->guarantee : child->deserved, resource);
    if (sum > own && (own > 0 || builder->nested))
        decode_fail(builder->decoder, "",
                    "the children of the queue %s have a %s of %s %s in all, but the queue itself has %s; "
                    "raise the queue's or lower its children's",
                    name_of(builder, parent), guarantees ? "guarantee" : "deserved share",
                    quantity_text(resource, sum).text,
                    catalog_resource_name(builder->decoder->catalog, resource),
                    quantity_text(resource, own).text);
}

/* As in Volcano's webhook, a child of the root is not checked against the root's capability. */
static void check_limits(struct tree_builder *builder, const struct queue_spec *queue, uint32_t resource)
{
    const struct queue_spec *parent = &builder->queues.at[queue->parent];
    double capability = queue_capability(queue, resource);
    if (parent->parent != NONE && isfinite(capability) && capability > queue_capability(parent, resource))
        decode_fail(builder->decoder, "",
                    "the queue %s has a capability of %s %s, and its parent %s only %s; lower the queue's "
                    "capability or raise the parent's",
                    name_of(builder, queue), quantity_text(resource, capability).text,
                    catalog_resource_name(builder->decoder->catalog, resource), name_of(builder, parent),
                    quantity_text(resource, queue_capability(parent, resource)).text);
    if (!queue->is_leaf) {
        check_sum(builder, queue, resource, false);
        check_sum(builder, queue, resource, true);
    }
}

/* A Queue limits devices under the keys deviceclass/CLASS and CAPACITY.deviceclass/CLASS. */
static bool limits_devices(const struct tree_builder *builder, const struct queue_spec *queue)
{
    for (; queue; queue = queue->parent == NONE ? NULL : &builder->queues.at[queue->parent]) {
        const amounts limits[] = { queue->capability, queue->deserved, queue->guarantee };
        for (size_t i = 0; i < ARRAY_LEN(limits); i++)
            EACH (limit, limits[i])
                if (strstr(catalog_resource_name(builder->decoder->catalog, limit->resource), "deviceclass/"))
                    return true;
    }
    return false;
}

static void note_omissions(struct tree_builder *builder, const struct trace *trace, const struct gang *gang,
                           const struct queue_spec *queue)
{
    bool claims_devices = false;
    EACH (part, gang->parts)
        claims_devices |= part->shape && part->shape->spec->resource_claims.len;
    if (claims_devices && limits_devices(builder, queue))
        notes_count_unmodelled(
            builder->notes, "deviceclass",
            catalog_full_name(&trace->catalog, gang->namespace, gang->name).text,
            "jobs claim devices in a Volcano queue that limits device classes, which podsim "
            "does not count; check those limits yourself");
    if (trace->starts_at_snapshot && gang->source == GANG_VOLCANO_JOB && !queue->is_leaf)
        notes_count_unmodelled(builder->notes, "parent",
                               catalog_full_name(&trace->catalog, gang->namespace, gang->name).text,
                               "Volcano Jobs are in a queue that has children, for which Volcano's webhook "
                               "refuses Jobs; name a queue without children");
}

static const uint32_t *assign_gangs(struct tree_builder *builder, const struct trace *trace,
                                    const sym *queue_of)
{
    const struct demand *demand = &trace->demand;
    struct catalog *catalog = builder->decoder->catalog;
    uint32_t *indices = ARENA_NEW(&catalog->arena, uint32_t, demand->gangs.len);
    for (size_t index = 0; index < demand->gangs.len; index++) {
        const struct gang *gang = &demand->gangs.at[index];
        indices[index] = map_index(&builder->by_name, queue_of[index]);
        const struct queue_spec *queue = vec_address(builder->queues, indices[index]);
        if (builder->nested && !queue->is_leaf)
            decode_fail(builder->decoder, "",
                        "%s is in the queue %s, which has children, and that stops all of Volcano's "
                        "scheduling; move it to a queue without children",
                        catalog_full_name(catalog, gang->namespace, gang->name).text,
                        name_of(builder, queue));
        note_omissions(builder, trace, gang, queue);
    }
    return indices;
}

static void check_tree(struct tree_builder *builder, uint32_t root)
{
    EACH (queue, builder->queues) {
        for (uint32_t resource = 0;
             queue->parent != NONE && resource < builder->decoder->catalog->resources.len; resource++)
            check_limits(builder, queue, resource);
        if (!builder->nested && queue->parent != NONE && queue->parent != root)
            notes_add(builder->notes, NOTE_WARNING, 1, name_of(builder, queue),
                      "queues have a parent, which Volcano and podsim ignore; to use it, set enableHierarchy "
                      "on the capacity plugin");
    }
}

struct queue_tree queue_tree_for(const struct component_reading *reading, struct trace *trace, bool nested)
{
    struct decoder *decoder = reading->decoder;
    struct tree_builder builder = { .decoder = decoder, .notes = &reading->policy->notes, .nested = nested };
    struct resolved_queues resolved = resolve_queues(reading, trace, DIALECT_VOLCANO);
    struct queue_object root = { .name = catalog_intern(decoder->catalog, "root") };
    struct queue_tree tree = { 0 };
    EACH (object, resolved.objects)
        if (!decoder->failed)
            decode_queue(&builder, object);
    if (map_index(&builder.by_name, root.name) == NONE && !decoder->failed)
        decode_queue(&builder, &root);
    tree.root = map_index(&builder.by_name, root.name);
    if (!decoder->failed)
        link_parents(&builder, tree.root);
    if (!decoder->failed) {
        index_vec downwards = list_downwards(&builder, tree.root);
        arena_keep(&decoder->catalog->arena, tree.downwards, downwards);
        check_tree(&builder, tree.root);
        follow_states(&builder, &trace->history);
        tree.queue_of = assign_gangs(&builder, trace, resolved.queue_of);
    }
    arena_keep(&decoder->catalog->arena, tree.queues, builder.queues);
    map_release(&builder.by_name);
    return tree;
}
