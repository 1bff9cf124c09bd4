/* slices.c - which devices each node has, and which of them selectors match */
#include "model/devices/claims.h"
#include "model/devices/records_internal.h"
#include "model/pools.h"

static slice_list *slices_of(const struct cluster *cluster, sym node)
{
    struct cluster_devices *devices = cluster->devices;
    if (!node)
        return &devices->shared_slices;
    if (map_index(&devices->node_slices_by_name, node) == NONE) {
        map_set_index(&devices->node_slices_by_name, node, devices->node_slices.len);
        vec_push(devices->node_slices, (slice_list){ 0 });
    }
    return vec_address(devices->node_slices, map_index(&devices->node_slices_by_name, node));
}

/* A node's slices go when the node does, but its copies still need them. */
static void remove_slice(const struct cluster *cluster, const struct object *object)
{
    const struct resource_slice *slice = object->decoded;
    slice_list *list = slices_of(cluster, slice->node);
    if (!map_add(&cluster->devices->slice_counts, generation_key(slice), -1) &&
        !slice_is_obsolete(cluster, slice))
        map_set(&cluster->devices->generations, pool_key(slice), 0);
    for (size_t i = list->len; i-- > 0;) {
        if (list->at[i].object == object && slice->node)
            list->at[i].is_gone = true;
        else if (list->at[i].object == object)
            vec_swap_out(*list, i);
    }
}

static void add_slice(const struct cluster *cluster, const struct object *object)
{
    struct cluster_devices *devices = cluster->devices;
    const struct resource_slice *slice = object->decoded;
    slice_list *list = slices_of(cluster, slice->node);
    for (size_t i = list->len; i-- > 0;)
        if (list->at[i].is_gone)
            vec_swap_out(*list, i);
    vec_push(*list, (struct listed_slice){ object, false });
    map_add(&devices->slice_counts, generation_key(slice), 1);
    if (!slice_is_obsolete(cluster, slice))
        map_set(&devices->generations, pool_key(slice), slice->generation);
    for (size_t i = 0; !slice->node && i < slice->devices.len; i++)
        map_set(&devices->shared_keys, device_key(slice->driver, slice->pool, slice->devices.at[i].name, 0),
                1);
}

void slices_follow(const struct cluster *cluster, const struct object *before, const struct object *after)
{
    cluster->devices->layout++;
    if (before)
        remove_slice(cluster, before);
    if (after)
        add_slice(cluster, after);
}

bool slice_is_obsolete(const struct cluster *cluster, const struct resource_slice *slice)
{
    return slice->generation < map_get(&cluster->devices->generations, pool_key(slice));
}

bool slice_is_incomplete(const struct cluster *cluster, const struct resource_slice *slice)
{
    return map_get(&cluster->devices->slice_counts, generation_key(slice)) < slice->pool_size;
}

static int compare_texts(const struct catalog *catalog, sym a, sym b)
{
    return strcmp(catalog_text(catalog, a), catalog_text(catalog, b));
}

static int by_pool_and_name(const void *left, const void *right, void *catalog)
{
    const struct object *a = ((const struct listed_slice *)left)->object;
    const struct object *b = ((const struct listed_slice *)right)->object;
    const struct resource_slice *first = a->decoded;
    const struct resource_slice *second = b->decoded;
    int order = compare_texts(catalog, first->driver, second->driver);
    order = order ? order : compare_texts(catalog, first->pool, second->pool);
    return order ? order : compare_texts(catalog, a->name, b->name);
}

static bool reaches(const struct resource_slice *slice, const struct device *device,
                    const struct object *node)
{
    return slice->node || (device->reach.node ? device->reach.node == node->name
                                              : node_selector_matches(&device->reach.nodes, node));
}

static void list_devices(const struct cluster *cluster, struct listed_slice listed, const struct object *node,
                         sym copy, struct node_devices *out)
{
    const struct resource_slice *slice = listed.object->decoded;
    bool is_incomplete = !listed.is_gone && slice_is_incomplete(cluster, slice);
    EACH (counter, slice->counters)
        map_set(&out->counters, counter_key(slice, counter), counter->amount);
    EACH (device, slice->devices) {
        bool is_reachable = reaches(slice, device, node);
        out->has_incomplete_pool |= is_reachable && is_incomplete;
        if (!is_incomplete && (is_reachable || device->consumes.len))
            vec_push(out->devices,
                     (struct node_device){ .device = device,
                                           .slice = slice,
                                           .key = device_key(slice->driver, slice->pool, device->name, copy),
                                           .copy = copy,
                                           .is_reachable = is_reachable });
    }
}

/* A copy that has been given another instance type would have other devices, which the input does not show.
 */
static bool has_devices_of_original(const struct cluster *cluster, const struct object *node)
{
    const struct catalog *catalog = cluster->catalog;
    if (!node->node->csi_node || slices_of(cluster, node->name)->len)
        return false;
    uint32_t id = catalog_find(catalog, KIND_NODE, 0, node->node->csi_node);
    const struct object *original = map_pointer(&cluster->devices->last_versions, key_pair(KIND_NODE, id));
    sym key = symbols_find(&catalog->symbols, INSTANCE_TYPE_LABEL);
    sym type = labels_get(node->labels, key);
    return !original || type == NONE || labels_get(original->labels, key) == NONE ||
           labels_get(original->labels, key) == type;
}

bool node_has_unknown_devices(const struct cluster *cluster, const struct object *node)
{
    return node->node->csi_node && !slices_of(cluster, node->name)->len &&
           slices_of(cluster, node->node->csi_node)->len && !has_devices_of_original(cluster, node);
}

static void rebuild(const struct cluster *cluster, const struct object *node, struct node_devices *out)
{
    slice_list slices = { 0 };
    bool is_copy = has_devices_of_original(cluster, node);
    const slice_list *own = slices_of(cluster, is_copy ? node->node->csi_node : node->name);
    EACH (listed, *own)
        if (is_copy || !listed->is_gone)
            vec_push(slices, *listed);
    EACH (listed, cluster->devices->shared_slices)
        vec_push(slices, *listed);
    vec_sort_with(slices, by_pool_and_name, cluster->catalog);
    out->devices.len = 0;
    out->has_incomplete_pool = false;
    map_reset(&out->counters);
    EACH (listed, slices) {
        const struct resource_slice *slice = listed->object->decoded;
        if (!slice_is_obsolete(cluster, slice))
            list_devices(cluster, *listed, node, is_copy && slice->node ? node->name : 0, out);
    }
    vec_release(slices);
}

const struct node_devices *node_devices(const struct cluster *cluster, uint32_t node)
{
    vec_extend(cluster->devices->nodes, (size_t)node + 1);
    struct node_devices *found = vec_address(cluster->devices->nodes, node);
    if (found->layout != cluster->devices->layout)
        rebuild(cluster, cluster->nodes[node], found);
    found->layout = cluster->devices->layout;
    return found;
}

const struct node_device *find_node_device(const struct node_devices *node,
                                           const struct allocated_device *device)
{
    uint64_t key = allocated_device_key(device);
    EACH (each, node->devices)
        if (each->key == key)
            return each;
    return NULL;
}

enum { NOT_EVALUATED, MATCHED, UNMATCHED };

bool device_is_selected(const struct cluster *cluster, const struct device *device,
                        device_selectors selectors, const char **error)
{
    struct cluster_devices *devices = cluster->devices;
    EACH (each, selectors) {
        const struct device_selector *selector = *each;
        uint64_t key = hash_mix(hash_mix(0, (uintptr_t)selector), (uintptr_t)device->facts);
        int64_t result = selector->unsupported ? MATCHED : map_get(&devices->matches, key);
        if (result == NOT_EVALUATED) {
            const char *cause = NULL;
            result = selector->test(selector, device->facts, &cause) ? MATCHED : UNMATCHED;
            map_set(&devices->matches, key, result);
            if (cause)
                map_set_pointer(&devices->selector_errors, key, cause);
        }
        if (error && (result == UNMATCHED || !*error))
            *error = map_pointer(&devices->selector_errors, key);
        if (result == UNMATCHED)
            return false;
    }
    return true;
}

struct resource_usage usage_of_class_devices(const struct cluster *cluster, uint32_t resource, uint32_t node)
{
    const struct object *class = map_pointer(&cluster->devices->classes_by_resource, resource);
    const struct node_devices *listed = node_devices(cluster, node);
    struct resource_usage usage = { 0 };
    EACH (each, listed->devices) {
        if (!each->slice->node ||
            !device_is_selected(cluster, each->device,
                                ((const struct device_class *)class->decoded)->selectors, NULL))
            continue;
        usage.allocatable++;
        usage.used += map_get(&cluster->devices->users, each->key) > 0;
    }
    return usage;
}

void count_gpu_devices(const struct cluster *cluster, int64_t *offered, int64_t *allocated)
{
    uint32_t resource = cluster->catalog->gpus.resource;
    struct map seen = { 0 };
    for (uint32_t node = 0; node < cluster->node_slots; node++) {
        if (!cluster->nodes[node] || (resource != NONE && cluster->allocatable[resource][node]))
            continue;
        const struct node_devices *listed = node_devices(cluster, node);
        EACH (each, listed->devices) {
            if (each->device->consumes.len ||
                !starts_with(catalog_text(cluster->catalog, each->slice->driver), "gpu.") ||
                map_add(&seen, each->key, 1) > 1)
                continue;
            ++*offered;
            *allocated += map_get(&cluster->devices->users, each->key) > 0;
        }
    }
    map_release(&seen);
}
