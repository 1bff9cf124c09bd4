/* demand_pdbs.c - makes a snapshot's PodDisruptionBudgets start as their status says
 *
 * A snapshot may lack some of a budget's pods, their conditions or their owner.  The status counts them all.
 */
#include "input/demand/demand_builder.h"

struct shown_counts {
    int32_t healthy, expected;
};

/* The pods that a snapshot shows on a node or Pending, by namespace. */
struct pods_by_namespace {
    VEC(index_vec) lists;
    struct map indices;
};

static struct pods_by_namespace list_pods(const struct trace *trace)
{
    struct pods_by_namespace all = { 0 };
    EACH (pod, trace->history.pods) {
        if (pod->source != SOURCE_SNAPSHOT || !pod->shape || pod->deleted <= 0)
            continue;
        if (map_index(&all.indices, pod->namespace) == NONE) {
            map_set_index(&all.indices, pod->namespace, all.lists.len);
            vec_push(all.lists, (index_vec){ 0 });
        }
        index_vec *list = vec_address(all.lists, map_index(&all.indices, pod->namespace));
        vec_push(*list, (uint32_t)(pod - trace->history.pods.at));
    }
    return all;
}

static struct shown_counts count_pods(const struct trace *trace, const struct object *pdb,
                                      const index_vec *pods)
{
    struct shown_counts counts = { 0 };
    bool scales_are_known = true;
    EACH (index, *pods) {
        const struct recorded_pod *pod = &trace->history.pods.at[*index];
        if (!selector_matches(&pdb->pdb->selector, pod->shape->labels))
            continue;
        counts.healthy += pod->ready <= 0;
        counts.expected++;
        scales_are_known &= pod->workload != NONE && trace->demand.workloads.at[pod->workload].modelled;
    }
    if (scales_are_known && counts.expected)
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
    struct pods_by_namespace pods = list_pods(trace);
    struct map in_snapshot = { 0 };
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_PDB && has_live_status(version->write) &&
            version->object->pdb->recorded_expected)
            map_set(&in_snapshot, (uintptr_t)version->object, 1);
    EACH (step, trace->demand.steps) {
        uint32_t list = step->type == STEP_PUT && map_get(&in_snapshot, (uintptr_t)step->object)
                            ? map_index(&pods.indices, step->object->namespace)
                            : NONE;
        struct shown_counts shown = list == NONE
                                        ? (struct shown_counts){ 0 }
                                        : count_pods(trace, step->object, vec_address(pods.lists, list));
        if (shown.expected)
            step->object = as_stated(trace, step->object, shown);
    }
    EACH (list, pods.lists)
        vec_release(*list);
    vec_release(pods.lists);
    map_release(&pods.indices);
    map_release(&in_snapshot);
}
