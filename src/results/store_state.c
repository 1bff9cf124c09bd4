/* store_state.c - write the tables `shapes`, `specs`, `claims` and `changes`
 *
 * Together with the table `pods`, they are enough to rebuild the cluster at any instant. */
#include "results/db/rows.h"
#include "results/db/stored_change.h"
#include "results/store.h"

static struct cell optional_cell(const struct catalog *catalog, sym symbol)
{
    return text_cell(symbol ? catalog_text(catalog, symbol) : NULL);
}

static void store_shapes(struct database *database, int64_t run_id, const struct catalog *catalog)
{
    struct rows shapes = rows_open(database, "shapes", run_id);
    struct rows specs = rows_open(database, "specs", run_id);
    struct map spec_ids = { 0 };
    EACH (each, catalog->shapes) {
        const struct shape *shape = *each;
        if (map_index(&spec_ids, shape->spec->text) == NONE) {
            rows_add(&specs, integer_cell((int64_t)spec_ids.count),
                     optional_cell(catalog, shape->spec->text));
            map_set_index(&spec_ids, shape->spec->text, spec_ids.count);
        }
        rows_add(&shapes, integer_cell(shape->id), optional_cell(catalog, shape->namespace),
                 optional_cell(catalog, shape->labels->text),
                 index_cell(map_index(&spec_ids, shape->spec->text)),
                 optional_cell(catalog, shape->owner_selector_text), integer_cell(shape->priority),
                 integer_cell(shape->never_preempts));
    }
    rows_close(&shapes);
    rows_close(&specs);
    map_release(&spec_ids);
}

static void store_pvcs(struct database *database, int64_t run_id, const struct trace *trace)
{
    const struct catalog *catalog = &trace->catalog;
    struct rows rows = rows_open(database, "claims", run_id);
    for (size_t id = 0; id < trace->demand.pvcs.len; id++) {
        const struct pvc_topology *topology = &trace->demand.pvcs.at[id];
        struct object_name name = catalog->names[KIND_PVC].at[id];
        rows_add(&rows, optional_cell(catalog, name.namespace), optional_cell(catalog, name.name),
                 optional_cell(catalog, topology->volume), optional_cell(catalog, topology->zone),
                 integer_cell(topology->unbound));
    }
    rows_close(&rows);
}

struct change_row {
    enum stored_change change;
    enum kind kind;
    struct object_name name;
    sym labels, body;
    uint32_t pod, value;
};

static struct change_row binding_row(const struct catalog *catalog, const struct change *change)
{
    struct change_row row = { change->value == NONE ? STORED_PROVISION : STORED_BIND,
                              KIND_PVC,
                              catalog->names[KIND_PVC].at[change->id],
                              0,
                              0,
                              NONE,
                              NONE };
    if (change->value != NONE)
        row.body = catalog->names[KIND_VOLUME].at[change->value].name;
    else if (change->node != NONE)
        row.body = catalog->names[KIND_NODE].at[change->node].name;
    return row;
}

static struct change_row row_of(const struct catalog *catalog, const struct change *change)
{
    const struct object *object = change->object;
    switch (change->type) {
    case CHANGE_PUT:
    case CHANGE_DROP:
        return (struct change_row){ change->type == CHANGE_PUT ? STORED_PUT : STORED_DROP,
                                    object->kind,
                                    { object->namespace, object->name },
                                    object->labels->text,
                                    object->body,
                                    NONE,
                                    object->kind == KIND_NODE ? object->node->unschedulable : NONE };
    case CHANGE_ALLOWANCE:
        return (struct change_row){ STORED_ALLOWANCE,
                                    KIND_PDB,
                                    catalog->names[KIND_PDB].at[change->id],
                                    0,
                                    0,
                                    NONE,
                                    (uint32_t)MAX(0, change->value) };
    case CHANGE_PVC_BOUND:
        return binding_row(catalog, change);
    case CHANGE_RESERVED:
        return (struct change_row){ change->value > 0 ? STORED_RESERVE : STORED_RELEASE,
                                    KIND_NODE,
                                    catalog->names[KIND_NODE].at[change->node],
                                    0,
                                    0,
                                    NONE,
                                    change->shape->id };
    case CHANGE_POD_UPDATED:
        return (struct change_row){ STORED_UPDATE, KIND_POD, { 0, 0 }, 0, 0, change->id, change->shape->id };
    default:
        return (struct change_row){ STORED_NOMINATE,
                                    KIND_NODE,
                                    change->node == NONE ? (struct object_name){ 0, 0 }
                                                         : catalog->names[KIND_NODE].at[change->node],
                                    0,
                                    0,
                                    change->id,
                                    NONE };
    }
}

void store_state(struct database *database, int64_t run_id, const struct run *run)
{
    const struct catalog *catalog = run->catalog;
    store_shapes(database, run_id, catalog);
    store_pvcs(database, run_id, run->trace);
    struct qualified_kind kinds[KINDS];
    for (enum kind kind = 0; kind < KINDS; kind++)
        kinds[kind] = kind_qualified(kind);
    struct rows rows = rows_open(database, "changes", run_id);
    EACH (logged, run->changes) {
        if (logged->change.type == CHANGE_DEVICES) /* the table `devices` has it */
            continue;
        struct change_row row = row_of(catalog, &logged->change);
        rows_add(&rows, time_cell(logged->time), text_cell(stored_change_name(row.change)),
                 text_cell(kinds[row.kind].text), optional_cell(catalog, row.name.namespace),
                 optional_cell(catalog, row.name.name), optional_cell(catalog, row.labels),
                 optional_cell(catalog, row.body), index_cell(row.pod), index_cell(row.value));
    }
    rows_close(&rows);
}
