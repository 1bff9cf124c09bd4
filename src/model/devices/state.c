#include "model/devices/state.h"

#include "model/devices/claims.h"
#include "model/devices/records_internal.h"

struct cluster_devices *devices_create(const struct catalog *catalog)
{
    size_t objects = 0;
    for (enum kind kind = 0; kind < KINDS; kind++)
        objects += kind_is_about_devices(kind) ? catalog_count(catalog, kind) : 0;
    if (objects == 0)
        return NULL;
    struct cluster_devices *devices = NEW(struct cluster_devices, 1);
    devices->layout = devices->revision = 1;
    devices->allocator = allocator_create();
    return devices;
}

static void release_records(struct cluster_devices *devices)
{
    EACH (claim, devices->claims)
        vec_release(claim->devices);
    EACH (pod, devices->pods) {
        vec_release(pod->devices);
        vec_release(pod->claims);
    }
    vec_release(devices->claims);
    vec_release(devices->pods);
}

void devices_destroy(struct cluster_devices *devices)
{
    struct map *const maps[] = {
        &devices->node_slices_by_name, &devices->shared_keys,   &devices->generations, &devices->slice_counts,
        &devices->classes_by_resource, &devices->last_versions, &devices->users,       &devices->matches,
        &devices->selector_errors,     &devices->selections
    };
    for (size_t i = 0; i < ARRAY_LEN(maps); i++)
        map_release(maps[i]);
    for (size_t i = 0; i < ARRAY_LEN(devices->fits); i++)
        vec_release(devices->fits[i]);
    EACH (list, devices->node_slices)
        vec_release(*list);
    EACH (node, devices->nodes) {
        vec_release(node->devices);
        map_release(&node->counters);
    }
    release_records(devices);
    vec_release(devices->shared_slices);
    vec_release(devices->node_slices);
    vec_release(devices->node_revisions);
    vec_release(devices->nodes);
    pod_claims_release(&devices->resolved);
    allocator_destroy(devices->allocator);
    free(devices);
}

/* `node` is that of the pod which takes or frees the device, or NONE. */
static void count_device(const struct cluster *cluster, const struct allocated_device *device, uint32_t node,
                         int delta)
{
    uint64_t key = allocated_device_key(device);
    if (device->has_admin_access)
        return;
    map_add(&cluster->devices->users, key, delta);
    if (node == NONE || map_get(&cluster->devices->shared_keys, key))
        cluster->devices->revision++;
    else
        ++*node_revision(cluster, node);
}

static void free_claim(const struct cluster *cluster, struct claim_record *claim)
{
    EACH (device, claim->devices)
        count_device(cluster, device, claim->node, -1);
    claim->devices.len = 0;
    claim->is_allocated = false;
}

static void follow_claim(const struct cluster *cluster, uint32_t id, const struct resource_claim_spec *spec)
{
    struct claim_record *claim = claim_record(cluster, id);
    claim->is_held = spec && spec->allocation.len;
    if (claim->is_held || !claim->users)
        free_claim(cluster, claim);
    if (!spec || !claim->is_held)
        return;
    claim->is_allocated = true;
    claim->node = NONE;
    EACH (device, spec->allocation) {
        vec_push(claim->devices, *device);
        count_device(cluster, device, NONE, 1);
    }
}

static bool provides(const struct catalog *catalog, const struct object *class, uint32_t resource)
{
    const char *name = catalog_resource_name(catalog, resource);
    return ((const struct device_class *)class->decoded)->extended_resource ==
               catalog->resources.at[resource] ||
           (starts_with(name, CLASS_RESOURCE_PREFIX) &&
            same(name + strlen(CLASS_RESOURCE_PREFIX), catalog_text(catalog, class->name)));
}

/* Of several classes that provide a resource, upstream takes the newest.  Here the first by name stands for
 * it. */
static const struct object *class_providing(const struct cluster *cluster, uint32_t resource)
{
    const struct catalog *catalog = cluster->catalog;
    const struct object *chosen = NULL;
    for (uint32_t id = 0; id < catalog_count(catalog, KIND_DEVICE_CLASS); id++) {
        const struct object *class = cluster_object(cluster, KIND_DEVICE_CLASS, id);
        if (class && provides(catalog, class, resource) &&
            (!chosen || strcmp(catalog_text(catalog, class->name), catalog_text(catalog, chosen->name)) < 0))
            chosen = class;
    }
    return chosen;
}

static void follow_classes(const struct cluster *cluster)
{
    if (!catalog_count(cluster->catalog, KIND_RESOURCE_SLICE))
        return;
    for (uint32_t resource = FIRST_SCALAR; resource < cluster->catalog->resources.len; resource++)
        map_set_pointer(&cluster->devices->classes_by_resource, resource, class_providing(cluster, resource));
}

/* The nodes whose own devices, or their use, an object's change can alter. */
static uint32_t nodes_concerned(const struct cluster *cluster, const struct object *object,
                                const struct object *before)
{
    if (object->kind == KIND_RESOURCE_CLAIM) {
        const struct resource_claim_spec *was = (before ? before : object)->decoded;
        return was->allocation.len || claim_record(cluster, object->id)->is_held ? EVERY_NODE : NONE;
    }
    if (object->kind != KIND_RESOURCE_SLICE)
        return object->kind == KIND_DEVICE_CLASS ? EVERY_NODE : NONE;
    sym name = ((const struct resource_slice *)object->decoded)->node;
    if (!name || cluster->devices->has_copies ||
        (before && ((const struct resource_slice *)before->decoded)->node != name))
        return EVERY_NODE;
    uint32_t node = catalog_find(cluster->catalog, KIND_NODE, 0, name);
    return node < cluster->node_slots ? node : NONE;
}

uint32_t devices_follow_object(struct cluster *cluster, const struct change *change,
                               const struct object *before)
{
    struct cluster_devices *devices = cluster->devices;
    const struct object *object = change->object;
    const struct object *after = change->type == CHANGE_PUT ? object : NULL;
    bool provided = devices->classes_by_resource.count;
    if (object->kind == KIND_NODE || kind_is_about_devices(object->kind))
        map_set_pointer(&devices->last_versions, key_pair(object->kind, object->id),
                        !after && before ? before : object);
    if (object->kind == KIND_NODE) {
        ++*node_revision(cluster, object->id);
        devices->has_copies |= object->node->csi_node != 0;
        if (object->id < devices->nodes.len)
            devices->nodes.at[object->id].layout = 0;
    }
    if (!kind_is_about_devices(object->kind))
        return NONE;
    devices->revision++;
    if (object->kind == KIND_RESOURCE_SLICE)
        slices_follow(cluster, before, after);
    else if (object->kind == KIND_RESOURCE_CLAIM)
        follow_claim(cluster, object->id, after ? after->decoded : NULL);
    else if (object->kind == KIND_DEVICE_CLASS)
        follow_classes(cluster);
    return provided || devices->classes_by_resource.count ? nodes_concerned(cluster, object, before) : NONE;
}

static struct resolved_claim *claim_at(const struct pod_claims *claims, uint32_t index)
{
    EACH (claim, claims->claims)
        if (claim->index == index)
            return claim;
    return NULL;
}

/* The ResourceClaim through which a pod has the device, or NULL if the claim is the pod's own. */
static struct claim_record *shared_claim_of(const struct cluster *cluster, const struct pod_record *record,
                                            const struct allocated_device *device)
{
    uint32_t id = device->claim < record->claims.len ? record->claims.at[device->claim] : NONE;
    return id == NONE ? NULL : claim_record(cluster, id);
}

/* Count the pod's devices from position `first` on, which have just been allocated. */
static void take_from(const struct cluster *cluster, const struct pod_record *record, size_t first,
                      uint32_t node)
{
    for (size_t i = first; i < record->devices.len; i++) {
        struct claim_record *claim = shared_claim_of(cluster, record, &record->devices.at[i]);
        count_device(cluster, &record->devices.at[i], node, 1);
        if (claim) {
            vec_push(claim->devices, record->devices.at[i]);
            claim->is_allocated = true;
            claim->node = node;
        }
    }
}

static void join_claims(const struct cluster *cluster, struct pod_record *record,
                        const struct pod_claims *claims)
{
    EACH (resolved, claims->claims) {
        if (resolved->id == NONE)
            continue;
        struct claim_record *claim = claim_record(cluster, resolved->id);
        while (record->claims.len < resolved->index)
            vec_push(record->claims, NONE);
        vec_push(record->claims, resolved->id);
        claim->users++;
        cluster->devices->revision++;
        EACH (device, claim->devices) {
            vec_push(record->devices, *device);
            vec_last(record->devices).claim = resolved->index;
        }
    }
}

static void follow_plan(const struct cluster *cluster, struct pod_record *record, struct pod_claims *claims)
{
    size_t first = record->devices.len;
    EACH (device, record->planned->devices) {
        const struct claim_record *shared = shared_claim_of(cluster, record, device);
        struct resolved_claim *claim = claim_at(claims, device->claim);
        if (!shared || !shared->is_allocated)
            vec_push(record->devices, *device);
        if (claim)
            claim->is_allocated = true;
        claims->has_extended_resources &= device->claim < claims->shape->spec->resource_claims.len;
    }
    take_from(cluster, record, first, record->planned->node);
}

void devices_allocate(struct cluster *cluster, uint32_t pod)
{
    const struct shape *shape = cluster_pod(cluster, pod)->shape;
    uint32_t node = cluster_pod(cluster, pod)->node;
    if (!pod_needs_devices(cluster, shape))
        return;
    struct pod_claims *claims = &cluster->devices->resolved;
    struct pod_record *record = pod_record(cluster, pod);
    pod_claims_resolve(claims, cluster, shape);
    record->is_on_node = true;
    bool is_planned = record->planned && record->planned->node == node;
    record->is_unmet = claims->refusal.len && !is_planned;
    EACH (claim, claims->claims)
        record->is_unmet |= claim->is_allocated && !is_planned && cluster->nodes[node] &&
                            !claim_reaches(cluster, claim->id, node);
    join_claims(cluster, record, claims);
    if (is_planned)
        follow_plan(cluster, record, claims);
    size_t first = record->devices.len;
    if (cluster->nodes[node])
        record->is_unmet |= allocator_search(cluster, claims, node, &record->devices).verdict != CLAIMS_MET;
    take_from(cluster, record, first, node);
}

void devices_deallocate(struct cluster *cluster, uint32_t pod)
{
    if (pod >= cluster->devices->pods.len)
        return;
    struct pod_record *record = pod_record(cluster, pod);
    EACH (device, record->devices)
        if (!shared_claim_of(cluster, record, device))
            count_device(cluster, device, cluster_pod(cluster, pod)->node, -1);
    EACH (id, record->claims) {
        struct claim_record *claim = *id == NONE ? NULL : claim_record(cluster, *id);
        cluster->devices->revision++;
        if (claim && --claim->users == 0 && !claim->is_held)
            free_claim(cluster, claim);
    }
    vec_release(record->devices);
    vec_release(record->claims);
    record->is_on_node = record->is_unmet = false;
}

static bool includes(allocated_devices list, const struct allocated_device *device)
{
    EACH (each, list)
        if (each->claim == device->claim && allocated_device_key(each) == allocated_device_key(device))
            return true;
    return false;
}

static bool is_as_planned(const struct pod_record *record, uint32_t node)
{
    const struct pod_devices *planned = record->planned;
    if (!planned || planned->node != node || planned->devices.len != record->devices.len)
        return false;
    EACH (device, record->devices)
        if (!includes(planned->devices, device))
            return false;
    return true;
}

bool devices_plan(struct cluster *cluster, const struct change *change)
{
    struct pod_record *record = pod_record(cluster, change->id);
    record->planned = change->devices;
    if (!record->is_on_node || !change->devices ||
        is_as_planned(record, cluster_pod(cluster, change->id)->node))
        return false;
    devices_deallocate(cluster, change->id);
    devices_allocate(cluster, change->id);
    return true;
}

const struct pod_devices *devices_of_pod(const struct cluster *cluster, uint32_t pod, struct arena *arena)
{
    const struct pod_record *record = pod_record(cluster, pod);
    if (record->devices.len == 0)
        return NULL;
    if (is_as_planned(record, cluster_pod(cluster, pod)->node))
        return record->planned;
    struct pod_devices copy = { cluster_pod(cluster, pod)->node,
                                { arena_copy(arena, record->devices.at,
                                             record->devices.len * sizeof *record->devices.at),
                                  record->devices.len } };
    return arena_copy(arena, &copy, sizeof copy);
}

bool pod_lacks_devices(const struct cluster *cluster, uint32_t pod)
{
    return pod_record(cluster, pod)->is_unmet;
}

static bool has_device(const struct claim_record *claim, const struct allocated_device *device)
{
    EACH (each, claim->devices)
        if (allocated_device_key(each) == allocated_device_key(device))
            return true;
    return false;
}

static bool is_taken(const struct cluster *cluster, const struct allocated_device *device, uint32_t node)
{
    if (device->has_admin_access || !map_get(&cluster->devices->users, allocated_device_key(device)))
        return false;
    const struct node_device *listed =
        cluster->nodes[node] ? find_node_device(node_devices(cluster, node), device) : NULL;
    return !listed || !listed->device->is_shareable;
}

bool planned_devices_are_taken(const struct cluster *cluster, uint32_t pod)
{
    const struct pod_devices *planned = pod_record(cluster, pod)->planned;
    struct pod_claims *claims = &cluster->devices->resolved;
    if (!planned)
        return false;
    pod_claims_resolve(claims, cluster, cluster_pod(cluster, pod)->shape);
    EACH (device, planned->devices) {
        const struct resolved_claim *claim = claim_at(claims, device->claim);
        if (claim && claim->is_allocated ? !has_device(claim_record(cluster, claim->id), device)
                                         : is_taken(cluster, device, planned->node))
            return true;
    }
    return false;
}

static size_t count_in_claim(allocated_devices list, uint32_t claim)
{
    size_t count = 0;
    EACH (device, list)
        count += device->claim == claim;
    return count;
}

struct plan_check check_planned_devices(const struct cluster *cluster, uint32_t pod, uint32_t node)
{
    const struct pod_devices *planned = pod_record(cluster, pod)->planned;
    struct pod_claims *claims = &cluster->devices->resolved;
    struct plan_check check = { 0 };
    device_list found = { 0 };
    if (!planned || !cluster->nodes[node])
        return check;
    pod_claims_resolve(claims, cluster, cluster_pod(cluster, pod)->shape);
    allocator_search(cluster, claims, node, &found);
    for (uint32_t index = 0; index <= claims->shape->spec->resource_claims.len; index++) {
        size_t count = count_in_claim(planned->devices, index);
        if (count == 0 || (claim_at(claims, index) && claim_at(claims, index)->is_allocated))
            continue;
        bool agrees = count == count_in_claim((allocated_devices){ found.at, found.len }, index);
        EACH (device, found)
            agrees &= device->claim != index || includes(planned->devices, device);
        check.claims++;
        check.matched += agrees;
    }
    vec_release(found);
    return check;
}
