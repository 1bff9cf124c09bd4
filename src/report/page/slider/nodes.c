/* nodes.c - for the time slider: the nodes over time, and the resources that pods request */
#include "report/page/slider/slider_internal.h"
#include "report/render/escape.h"

enum { MOST_RESOURCES = 8 };

uint32_t slider_node(struct slider_run *run, const char *name)
{
    struct catalog *catalog = &run->stored.catalog;
    uint32_t node = catalog_id(catalog, KIND_NODE, 0, catalog_intern(catalog, name));
    vec_extend(run->nodes, (size_t)node + 1);
    return node;
}

const pod_resizes *slider_resizes(const struct slider_run *run, uint32_t pod)
{
    uint32_t index = map_index(&run->resizes_of, pod);
    return index == NONE ? NULL : &run->resizes.at[index];
}

amounts slider_requests(const struct slider_run *run, uint32_t shape)
{
    static const struct amount one_pod = { RESOURCE_PODS, 1 };
    return shape < run->stored.shapes.len ? run->stored.shapes.at[shape]->spec->requests->needs
                                          : (amounts){ &one_pod, 1 };
}

/* A device that no pod requests is shown too, because it is idle. */
static void find_resources(struct slider_run *run)
{
    bool *matters = NEW(bool, run->stored.catalog.resources.len);
    EACH (shape, run->stored.shapes)
        EACH (need, (*shape)->spec->requests->needs)
            matters[need->resource] = true;
    EACH (versions, run->nodes)
        EACH (version, *versions)
            for (size_t i = 0; version->spec && i < version->spec->allocatable.len; i++) {
                struct amount offered = version->spec->allocatable.at[i];
                matters[offered.resource] |=
                    offered.value > 0 && is_extended_resource(&run->stored.catalog, offered.resource);
            }
    for (uint32_t resource = 0; resource < run->stored.catalog.resources.len; resource++)
        if (matters[resource] && resource != RESOURCE_PODS && run->resources.len + 1 < MOST_RESOURCES)
            vec_push(run->resources, resource);
    vec_push(run->resources, RESOURCE_PODS);
    free(matters);
}

static void add_resize(struct slider_run *run, const struct stored_cluster_change *update)
{
    if (!slider_resizes(run, update->change.id)) {
        map_set_index(&run->resizes_of, update->change.id, run->resizes.len);
        vec_push(run->resizes, (pod_resizes){ 0 });
    }
    pod_resizes *resizes = vec_address(run->resizes, map_index(&run->resizes_of, update->change.id));
    vec_push(*resizes, (struct pod_resize){ update->time, update->change.shape });
}

void slider_run_load(struct slider_run *run)
{
    stored_cluster_load_objects(&run->stored, run->database, run->id);
    if (run->database->failed)
        return;
    vec_extend(run->nodes, catalog_count(&run->stored.catalog, KIND_NODE));
    EACH (stored, run->stored.changes) {
        const struct change *change = &stored->change;
        if (change->type == CHANGE_POD_UPDATED)
            add_resize(run, stored);
        if ((change->type != CHANGE_PUT && change->type != CHANGE_DROP) || change->object->kind != KIND_NODE)
            continue;
        node_versions *versions = vec_address(run->nodes, change->object->id);
        vec_push(*versions, (struct node_version){
                                stored->time, change->type == CHANGE_PUT ? change->object->node : NULL });
    }
    find_resources(run);
}

void slider_run_release(struct slider_run *run)
{
    EACH (versions, run->nodes)
        vec_release(*versions);
    EACH (resizes, run->resizes)
        vec_release(*resizes);
    vec_release(run->nodes);
    vec_release(run->resizes);
    vec_release(run->resources);
    map_release(&run->resizes_of);
    stored_cluster_release(&run->stored);
}

void add_resources(struct slider_writer *writer)
{
    json_t *names = slider_list(writer, "resources");
    EACH (resource, writer->run->resources)
        json_array_append_new(
            names, json_shown_text(catalog_resource_name(&writer->run->stored.catalog, *resource)));
    slider_list(writer, "amounts");
}

json_t *slider_amounts(struct slider_writer *writer, amounts list)
{
    const index_vec *resources = &writer->run->resources;
    struct text key = { 0 };
    json_t *entry = json_array();
    EACH (resource, *resources) {
        text_format(&key, "%lld ", (long long)amount_of(list, *resource));
        json_array_append_new(entry, json_integer(amount_of(list, *resource)));
    }
    json_t *entries = json_object_get(writer->json, "amounts");
    size_t index = symbols_intern(&writer->amounts, text_string(&key)) - 1;
    if (index == json_array_size(entries))
        json_array_append(entries, entry);
    json_decref(entry);
    text_release(&key);
    return json_integer((json_int_t)index);
}

static const char *condition_of(const struct catalog *catalog, const struct node_spec *spec)
{
    EACH (taint, spec->taints) {
        if (same(catalog_text(catalog, taint->key), UNREACHABLE_TAINT))
            return "unreachable";
        if (same(catalog_text(catalog, taint->key), NOT_READY_TAINT))
            return "not ready";
    }
    return spec->unschedulable ? "cordoned" : "";
}

/* Rows of [time, allocatable amounts or null if the node is absent, condition].  Changes that show in neither
 * are left out. */
static json_t *versions_json(struct slider_writer *writer, const node_versions *versions)
{
    json_t *rows = json_array();
    EACH (version, *versions) {
        const struct node_spec *spec = version->spec;
        json_t *row =
            json_pack("[Ioo]", (json_int_t)version->time,
                      spec ? slider_amounts(writer, spec->allocatable) : json_null(),
                      slider_text(writer, spec ? condition_of(&writer->run->stored.catalog, spec) : ""));
        const json_t *last = json_array_get(rows, json_array_size(rows) - 1);
        if (last ? !json_equal(json_array_get(row, 1), json_array_get(last, 1)) ||
                       !json_equal(json_array_get(row, 2), json_array_get(last, 2))
                 : spec != NULL)
            json_array_append(rows, row);
        json_decref(row);
    }
    return rows;
}

enum { NODE_ABOUT = 2, NODE_REMOVED_FOR };

/* Rows of [name, versions, its pool, type and zone, why it was removed], in the order of the nodes' ids. */
void add_nodes(struct slider_writer *writer)
{
    struct slider_run *run = writer->run;
    const struct catalog *catalog = &run->stored.catalog;
    json_t *rows = slider_list(writer, "nodes");
    for (uint32_t node = 0; node < run->nodes.len; node++)
        json_array_append_new(rows, json_pack("[ooii]", slider_text(writer, catalog_node_name(catalog, node)),
                                              versions_json(writer, &run->nodes.at[node]), 0, 0));
    sqlite3_stmt *query = slider_query(
        run, "SELECT name, substr(iif(pool NOT IN ('', coalesce(instance_type, '')), ' · ' || pool, '') || "
             "iif(instance_type <> '', ' · ' || instance_type, '') || "
             "iif(capacity_type = 'spot' AND pool IS NOT 'spot', ' · spot', '') || iif(zone <> '', ' · ' || "
             "zone, ''), 4), "
             "nullif(removed_for, 'trace') FROM nodes WHERE run_id = ?1");
    while (database_step(run->database, query)) {
        json_t *row = json_array_get(rows, slider_node(run, column_text(query, 0)));
        json_array_set_new(row, NODE_ABOUT, slider_text(writer, column_text(query, 1)));
        json_array_set_new(row, NODE_REMOVED_FOR, slider_text(writer, column_text(query, 2)));
    }
}
