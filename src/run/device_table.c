#include "run/device_table.h"

#include "model/cluster.h"
#include "model/devices/claims.h"

/* The pod that got the change's devices, or NULL.  A recorded run may end before the pod's binding. */
static const struct run_pod *holder_of(const struct run *run, const struct change *change)
{
    const struct run_pod *pod =
        change->type == CHANGE_DEVICES && change->id < run->pods.len ? &run->pods.at[change->id] : NULL;
    return pod && pod->scheduled != NEVER ? pod : NULL;
}

static void write_pod(struct table_writer *writer, const struct run *run, const struct run_pod *pod,
                      const struct pod_devices *devices)
{
    const struct catalog *catalog = run->catalog;
    const struct pod_spec *spec = pod->shape->spec;
    struct full_name room;
    const char *name = run_pod_name(run, pod, &room);
    EACH (device, devices->devices) {
        const struct pod_resource_claim *entry =
            device->claim < spec->resource_claims.len ? &spec->resource_claims.at[device->claim] : NULL;
        table_add_row(
            writer, integer_cell(pod - run->pods.at), text_cell(catalog_text(catalog, pod->namespace)),
            text_cell(name), text_cell(catalog_node_name(catalog, devices->node)),
            text_cell(entry ? catalog_text(catalog, entry->name) : NULL),
            text_cell(entry && entry->claim ? catalog_text(catalog, entry->claim) : NULL),
            text_cell(catalog_text(catalog, device->request)),
            text_cell(catalog_text(catalog, device->driver)), text_cell(catalog_text(catalog, device->pool)),
            text_cell(catalog_text(catalog, device->name)),
            text_cell(device->copy ? catalog_text(catalog, device->copy) : NULL),
            integer_cell(device->has_admin_access), time_cell(pod->scheduled), time_cell(pod->ended));
    }
}

static void write_devices(struct table_writer *writer, const struct run *run, const void *state)
{
    (void)state;
    EACH (logged, run->changes)
        if (holder_of(run, &logged->change))
            write_pod(writer, run, holder_of(run, &logged->change), logged->change.devices);
}

static const struct table_type tables[] = {
    { "devices",
      "pod_id INTEGER, namespace TEXT, name TEXT, node TEXT, claim TEXT, shared_claim TEXT, request TEXT, "
      "driver TEXT, pool TEXT, device TEXT, copied_to TEXT, admin_access INTEGER, from_s REAL, to_s REAL",
      write_devices },
    { 0 },
};

const struct declaration device_table_declaration = { .tables = tables };

void run_count_gpu_devices(const struct run *run, int64_t *offered, int64_t *allocated)
{
    if (!catalog_count(run->catalog, KIND_RESOURCE_SLICE))
        return;
    struct cluster *cluster = cluster_create(run->catalog, run->trace->demand.pvcs.at, TOPOLOGY_COUNTS_NONE);
    EACH (logged, run->changes) {
        const struct change *change = &logged->change;
        if (change_node(change) || (change_is_object(change) && kind_is_about_devices(change->object->kind)))
            cluster_apply(cluster, change);
    }
    EACH (logged, run->changes) {
        const struct run_pod *pod = holder_of(run, &logged->change);
        if (!pod || pod->ended != NEVER)
            continue;
        cluster_apply(cluster, &logged->change);
        cluster_apply(cluster, &(struct change){ .type = CHANGE_POD_FOUND,
                                                 .id = logged->change.id,
                                                 .node = pod->node,
                                                 .shape = pod->shape });
    }
    count_gpu_devices(cluster, offered, allocated);
    cluster_destroy(cluster);
}
