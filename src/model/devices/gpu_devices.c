#include "model/devices/gpu_devices.h"

#include "model/devices/records_internal.h"

static void add_classes(struct gpu_devices *gpus, const struct cluster *cluster, const struct device *gpu)
{
    for (uint32_t id = 0; id < catalog_count(cluster->catalog, KIND_DEVICE_CLASS); id++) {
        const struct object *class = cluster_object(cluster, KIND_DEVICE_CLASS, id);
        if (class && !map_get(&gpus->classes, class->name) &&
            device_is_selected(cluster, gpu, ((const struct device_class *)class->decoded)->selectors, NULL))
            map_set(&gpus->classes, class->name, true);
    }
}

struct gpu_devices gpu_devices_count(const struct cluster *cluster)
{
    struct gpu_devices gpus = { .on_node = NEW(int64_t, cluster->node_slots) };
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
            gpus.on_node[node]++;
            gpus.allocated += map_get(&cluster->devices->users, each->key) > 0;
            add_classes(&gpus, cluster, each->device);
        }
        gpus.offered += gpus.on_node[node];
        gpus.most_on_node = MAX(gpus.most_on_node, gpus.on_node[node]);
    }
    map_release(&seen);
    return gpus;
}

void gpu_devices_release(struct gpu_devices *gpus)
{
    free(gpus->on_node);
    map_release(&gpus->classes);
}

int64_t gpus_in_claim(const struct gpu_devices *gpus, const struct resource_claim_spec *claim)
{
    int64_t count = 0;
    EACH (request, claim->requests) {
        const struct device_alternative *first = &request->alternatives.at[0];
        if (!first->has_admin_access && map_get(&gpus->classes, first->class))
            count += first->count ? first->count : gpus->most_on_node;
    }
    return count;
}
