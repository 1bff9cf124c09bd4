#include "analysis/explain/stored_devices.h"

#include "model/devices/specs.h"

static sym symbol_in(struct catalog *catalog, sqlite3_stmt *query, int column)
{
    return catalog_intern(catalog, column_text(query, column));
}

static struct allocated_device device_in(struct catalog *catalog, sqlite3_stmt *query,
                                         const struct pod_spec *spec)
{
    struct allocated_device device = { .has_admin_access = sqlite3_column_int(query, 8) };
    sym claim = symbol_in(catalog, query, 2);
    while (device.claim < spec->resource_claims.len && spec->resource_claims.at[device.claim].name != claim)
        device.claim++;
    device.request = symbol_in(catalog, query, 3);
    device.driver = symbol_in(catalog, query, 4);
    device.pool = symbol_in(catalog, query, 5);
    device.name = symbol_in(catalog, query, 6);
    device.copy = symbol_in(catalog, query, 7);
    return device;
}

device_changes stored_devices_load(struct database *database, int64_t run_id, const struct run *run,
                                   struct catalog *catalog)
{
    device_changes changes = { 0 };
    VEC(struct allocated_device) list = { 0 };
    struct pod_devices *devices = NULL;
    if (!catalog_count(catalog, KIND_RESOURCE_SLICE))
        return changes;
    sqlite3_stmt *query =
        database_query(database,
                       "SELECT pod_id, node, claim, request, driver, pool, device, copied_to, "
                       "admin_access FROM devices WHERE run_id = ?1 ORDER BY pod_id",
                       run_id);
    while (database_step(database, query)) {
        uint32_t pod = column_index(query, 0);
        if (pod >= run->pods.len || !run->pods.at[pod].shape)
            continue;
        if (!devices || vec_last(changes).id != pod) {
            if (devices)
                arena_keep(&catalog->arena, devices->devices, list);
            devices = ARENA_NEW(&catalog->arena, struct pod_devices, 1);
            devices->node = catalog_id(catalog, KIND_NODE, 0, symbol_in(catalog, query, 1));
            vec_push(changes, (struct change){ .type = CHANGE_DEVICES, .id = pod, .devices = devices });
        }
        struct allocated_device device = device_in(catalog, query, run->pods.at[pod].shape->spec);
        vec_push(list, device);
    }
    if (devices)
        arena_keep(&catalog->arena, devices->devices, list);
    return changes;
}
