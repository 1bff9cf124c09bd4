/* demand_pdbs.c - makes a snapshot's PodDisruptionBudgets start as their status says
 *
 * A snapshot may lack some of a budget's pods, their conditions or their owner.  The status counts them all.
 */
#include "input/demand/demand_builder.h"

struct shown_counts {
    int32_t healthy, expected;
    bool lacks_scale; /* podsim does not know the scale of some pod's owner */
};

/* By shape: the pods that a snapshot shows on a node or Pending. */
static struct shown_counts *count_shapes(const struct trace *trace)
{
    struct shown_counts *by_shape = NEW(struct shown_counts, trace->catalog.shapes.len);
    EACH (pod, trace->history.pods) {
        if (pod->source != SOURCE_SNAPSHOT || !pod->shape || pod->deleted <= 0)
            continue;
        struct shown_counts *counts = &by_shape[pod->shape->id];
        counts->healthy += pod->ready <= 0;
        counts->expected++;
        counts->lacks_scale |= pod->workload == NONE || !trace->demand.workloads.at[pod->workload].modelled;
    }
    return by_shape;
}

static struct shown_counts count_pods(const struct trace *trace, const struct object *pdb,
                                      const struct shown_counts *by_shape)
{
    struct shown_counts counts = { 0 };
    index_vec shapes = { 0 };
    catalog_select_shapes(&trace->catalog, pdb->namespace, &pdb->pdb->selector, &shapes);
    EACH (shape, shapes) {
        counts.healthy += by_shape[*shape].healthy;
        counts.expected += by_shape[*shape].expected;
        counts.lacks_scale |= by_shape[*shape].lacks_scale;
    }
    vec_release(shapes);
    if (!counts.lacks_scale && counts.expected)
        counts.expected = pdb->pdb->recorded_expected;
    return counts;
}

static const struct object *as_stated(struct trace *trace, const struct object *pdb,
                                      struct shown_counts shown)
{
    struct catalog *catalog = &trace->catalog;
    struct pdb_spec spec = *pdb->pdb;
    spec.unseen_healthy = spec.recorded_healthy - shown.healthy;
    spec.unseen_expected = MAX(0, spec.recorded_expected - shown.expected);
    if (!spec.unseen_healthy && !spec.unseen_expected)
        return pdb;
    notes_add(&trace->demand_notes, NOTE_GUESS, 1, catalog_full_name(catalog, pdb->namespace, pdb->name).text,
              "PodDisruptionBudgets count other pods in their status than the snapshot shows, and podsim "
              "assumes that the "
              "difference lasts; give all their pods and owners");
    struct object *copy = arena_copy(&catalog->arena, pdb, sizeof *pdb);
    copy->pdb = arena_copy(&catalog->arena, &spec, sizeof spec);
    return copy;
}

/* A manifest is an update only if it was made by patching the live object. */
static bool has_live_status(const struct write *write)
{
    return write->source == SOURCE_SNAPSHOT ||
           (write->source == SOURCE_MANIFEST && write->verb == VERB_UPDATE);
}

void demand_build_pdbs(struct trace *trace)
{
    if (!trace->starts_at_snapshot)
        return;
    struct shown_counts *by_shape = count_shapes(trace);
    struct map in_snapshot = { 0 };
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_PDB && has_live_status(version->write) &&
            version->object->pdb->recorded_expected)
            map_set(&in_snapshot, (uintptr_t)version->object, 1);
    EACH (step, trace->demand.steps) {
        if (step->type != STEP_PUT || !map_get(&in_snapshot, (uintptr_t)step->object))
            continue;
        struct shown_counts shown = count_pods(trace, step->object, by_shape);
        if (shown.expected)
            step->object = as_stated(trace, step->object, shown);
    }
    free(by_shape);
    map_release(&in_snapshot);
}
