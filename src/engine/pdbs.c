/* pdbs.c - how many disruptions each PodDisruptionBudget (PDB) allows, and the Eviction API that checks
 * them */
#include "base/hash.h"
#include "base/text.h"
#include "engine/actions.h"
#include "engine/workloads/controllers.h"
#include "model/selection/selecting_objects.h"

struct pod_counts {
    int32_t pods, healthy;
    bool is_met;       /* for a PDB: it has the healthy pods that it wants, and wants some */
    struct map owners; /* by workload: how many of the pods are its own */
};

struct pdbs {
    VEC(struct pod_counts) counts; /* by the PDB's id */
    /* By shape, from the time of the first PDB.  A new PDB adds these up, and need not look at any pod. */
    VEC(struct pod_counts) shape_counts;
    VEC(index_vec) by_owner; /* by workload: the PDBs that select, or once selected, a pod of it */
    index_vec changed;
    struct map refused; /* the combinations of pod, cause and reason that run.refusals has */
};

struct pdbs *pdbs_create(void)
{
    return NEW(struct pdbs, 1);
}

void pdbs_destroy(struct pdbs *pdbs)
{
    EACH (counts, pdbs->counts)
        map_release(&counts->owners);
    EACH (counts, pdbs->shape_counts)
        map_release(&counts->owners);
    vec_release(pdbs->shape_counts);
    EACH (ids, pdbs->by_owner)
        vec_release(*ids);
    vec_release(pdbs->by_owner);
    vec_release(pdbs->changed);
    map_release(&pdbs->refused);
    vec_release(pdbs->counts);
    free(pdbs);
}

static object_ids covering_pdbs(const struct engine *engine, uint32_t pod)
{
    const struct shape *shape = engine->cluster->pods.at[pod].shape;
    return shape ? pdbs_selecting(engine->cluster, shape) : (object_ids){ 0 };
}

/* The workload whose scale counts for the pod, or NONE. */
static uint32_t owner_of(const struct engine *engine, uint32_t pod)
{
    uint32_t workload = pod_row(engine, pod)->workload;
    return workload == NONE || engine->trace->demand.workloads.at[workload].bare ? NONE : workload;
}

static void count_pod(const struct engine *engine, struct pod_counts *counts, uint32_t pod, int delta)
{
    counts->pods += delta;
    if (engine->pod_states.at[pod].ready)
        counts->healthy += delta;
    if (owner_of(engine, pod) != NONE)
        map_add(&counts->owners, owner_of(engine, pod), delta);
}

static void count_in_shape(struct engine *engine, uint32_t pod, int delta)
{
    const struct shape *shape = engine->cluster->pods.at[pod].shape;
    if (!shape)
        return;
    vec_extend(engine->pdbs->shape_counts, (size_t)shape->id + 1);
    count_pod(engine, &engine->pdbs->shape_counts.at[shape->id], pod, delta);
}

static void list_under_owner(struct pdbs *pdbs, uint32_t workload, uint32_t id)
{
    vec_extend(pdbs->by_owner, (size_t)workload + 1);
    if (!index_vec_has(&pdbs->by_owner.at[workload], id))
        vec_push(pdbs->by_owner.at[workload], id);
}

void pdbs_count(struct engine *engine, uint32_t pod, int delta)
{
    struct pdbs *pdbs = engine->pdbs;
    if (pdbs->counts.len == 0)
        return;
    count_in_shape(engine, pod, delta);
    object_ids covering = covering_pdbs(engine, pod);
    EACH (id, covering) {
        count_pod(engine, &pdbs->counts.at[*id], pod, delta);
        if (owner_of(engine, pod) != NONE)
            list_under_owner(pdbs, owner_of(engine, pod), *id);
        vec_push(pdbs->changed, *id);
    }
}

/* The total of the owners' desired replicas.  As upstream, the PDB cannot be evaluated if an owner has no
 * scale subresource.  The result is then 0, which allows no disruptions. */
static int32_t expected_pods(const struct engine *engine, const struct pod_counts *counts)
{
    int64_t expected = 0;
    EACH (slot, counts->owners) {
        if (!slot->value)
            continue;
        const struct workload *workload = &engine->trace->demand.workloads.at[slot->key];
        if (workload->kind == KIND_JOB || workload->kind == KIND_DAEMON_SET ||
            (workload->kind == KIND_OPERATOR_WORKLOAD && !workload->operated->has_scale))
            return 0;
        expected += controllers_scale_of(engine, (uint32_t)slot->key);
    }
    return (int32_t)MIN(expected, INT32_MAX);
}

struct pdb_status {
    int32_t allowed;
    bool is_met;
};

static struct pdb_status status_of(const struct engine *engine, const struct pdb_spec *spec,
                                   const struct pod_counts *counts)
{
    int64_t shown =
        spec->limits_unavailable || spec->limit.percent ? expected_pods(engine, counts) : counts->pods;
    int32_t expected = shown && spec->has_limit ? (int32_t)MIN(shown + spec->unseen_expected, INT32_MAX) : 0;
    int32_t limit = int_or_percent_of(spec->limit, expected, true);
    int32_t needed = spec->limits_unavailable ? MAX(0, expected - limit) : limit;
    int64_t spare = (int64_t)counts->healthy + spec->unseen_healthy - needed;
    return (struct pdb_status){ expected > 0 ? (int32_t)MAX(0, MIN(spare, INT32_MAX)) : 0,
                                needed > 0 && spare >= 0 };
}

void pdbs_publish(struct engine *engine)
{
    struct pdbs *pdbs = engine->pdbs;
    EACH (id, pdbs->changed) {
        const struct object *pdb = engine->cluster->objects[KIND_PDB][*id];
        int32_t before = engine->cluster->allowance[*id];
        if (!pdb)
            continue;
        struct pod_counts *counts = &pdbs->counts.at[*id];
        struct pdb_status status = status_of(engine, pdb->pdb, counts);
        bool allows_more = status.allowed > before || (status.is_met && !counts->is_met);
        counts->is_met = status.is_met;
        if (status.allowed != before)
            engine_publish(engine,
                           (struct change){ .type = CHANGE_ALLOWANCE, .id = *id, .value = status.allowed });
        if (allows_more)
            node_retry_drains(engine);
    }
    pdbs->changed.len = 0;
}

void pdbs_rescale(struct engine *engine, uint32_t workload)
{
    struct pdbs *pdbs = engine->pdbs;
    if (workload < pdbs->by_owner.len) {
        index_vec_sort(&pdbs->by_owner.at[workload]);
        EACH (id, pdbs->by_owner.at[workload])
            vec_push(pdbs->changed, *id);
    }
    pdbs_publish(engine);
}

static void count_afresh(struct engine *engine, const struct object *pdb)
{
    struct pdbs *pdbs = engine->pdbs;
    struct pod_counts *counts = &pdbs->counts.at[pdb->id];
    index_vec shapes = { 0 };
    map_release(&counts->owners);
    *counts = (struct pod_counts){ 0 };
    catalog_select_shapes(engine->cluster->catalog, pdb->namespace, &pdb->pdb->selector, &shapes);
    EACH (shape, shapes) {
        if (*shape >= pdbs->shape_counts.len)
            break;
        const struct pod_counts *part = &pdbs->shape_counts.at[*shape];
        counts->pods += part->pods;
        counts->healthy += part->healthy;
        EACH (owner, part->owners) {
            if (!owner->value)
                continue;
            map_add(&counts->owners, owner->key, owner->value);
            list_under_owner(pdbs, (uint32_t)owner->key, pdb->id);
        }
    }
    vec_release(shapes);
}

void pdb_put(struct engine *engine, const struct object *pdb)
{
    const struct object *before = cluster_object(engine->cluster, KIND_PDB, pdb->id);
    if (engine->pdbs->counts.len == 0)
        for (uint32_t pod = 0; pod < engine->cluster->pods.len; pod++)
            count_in_shape(engine, pod, 1);
    vec_extend(engine->pdbs->counts, (size_t)pdb->id + 1);
    engine_publish(engine, (struct change){ .type = CHANGE_PUT, .object = pdb });
    if (!before || selector_digest(&before->pdb->selector) != selector_digest(&pdb->pdb->selector))
        count_afresh(engine, pdb);
    vec_push(engine->pdbs->changed, pdb->id);
    pdbs_publish(engine);
}

void engine_refuse(struct engine *engine, uint32_t pod, const char *cause, const char *reason)
{
    uint64_t key = hash_mix(hash_mix(hash_text(cause), hash_text(reason)), pod);
    if (map_add(&engine->pdbs->refused, key, 1) == 1)
        vec_push(engine->run->refusals, (struct run_refusal){ engine->now, pod, cause, reason });
}

/* Evicting a pod that is not ready uses none of the budget. */
static bool lets_unready_go(const struct engine *engine, uint32_t id, uint32_t pod)
{
    return !engine->pod_states.at[pod].ready &&
           (engine->cluster->objects[KIND_PDB][id]->pdb->always_evicts_unready ||
            engine->pdbs->counts.at[id].is_met);
}

/* Why the PDBs forbid evicting the pod; NULL if they allow it.  PDBs do not protect a pod that has not
 * started. */
static const char *pdb_refusal(const struct engine *engine, uint32_t pod)
{
    object_ids covering = covering_pdbs(engine, pod);
    if (covering.len == 0 || pod_row(engine, pod)->started == NEVER)
        return NULL;
    if (covering.len > 1)
        return "several disruption budgets";
    uint32_t id = covering.at[0];
    return engine->cluster->allowance[id] <= 0 && !lets_unready_go(engine, id, pod) ? "disruption budget"
                                                                                    : NULL;
}

bool engine_pdb_would_refuse(const struct engine *engine, uint32_t pod)
{
    return pdb_refusal(engine, pod);
}

const char *engine_pdb_names(struct engine *engine, uint32_t pod)
{
    struct text names = { 0 };
    object_ids covering = covering_pdbs(engine, pod);
    EACH (id, covering) {
        const struct object *pdb = engine->cluster->objects[KIND_PDB][*id];
        text_format(&names, "%s%s", names.len ? " and " : "",
                    catalog_full_name(engine->run->catalog, pdb->namespace, pdb->name).text);
    }
    const char *kept = run_format(engine->run, "%s", text_string(&names));
    text_release(&names);
    return kept;
}

/* NULL if the one budget that covers the pod would allow an eviction once its other pods were ready. */
static const char *lasting_refusal(const struct engine *engine, uint32_t pod)
{
    object_ids covering = covering_pdbs(engine, pod);
    if (covering.len != 1)
        return "the Eviction API refuses any pod that two budgets cover";
    uint32_t only = covering.at[0];
    struct pdb_spec spec = *engine->cluster->objects[KIND_PDB][only]->pdb;
    if (!spec.has_limit)
        return "the budget sets neither minAvailable nor maxUnavailable, so it allows no eviction";
    spec.unseen_healthy = spec.unseen_expected;
    struct pod_counts at_best = engine->pdbs->counts.at[only];
    int32_t expected = expected_pods(engine, &at_best);
    at_best.healthy = at_best.pods = expected ? expected : at_best.pods;
    return status_of(engine, &spec, &at_best).allowed > 0
               ? NULL
               : "the budget allows no eviction, even when all its pods are ready";
}

const char *engine_pdb_refusal(const struct engine *engine, uint32_t pod, bool *for_good)
{
    if (!pdb_refusal(engine, pod))
        return NULL;
    const char *lasting = lasting_refusal(engine, pod);
    if (for_good)
        *for_good = lasting;
    return lasting ? lasting : "the budget allowed no more evictions until other pods were ready";
}

static void refuse_for_pdb(struct engine *engine, uint32_t pod, const char *cause, const char *reason)
{
    struct run *run = engine->run;
    size_t before = run->refusals.len;
    engine_refuse(engine, pod, cause, reason);
    if (run->refusals.len > before)
        vec_push(run->obstacles, (struct run_obstacle){ cause, GOAL_EVICT, pod_row(engine, pod)->node, pod,
                                                        engine_pdb_refusal(engine, pod, NULL),
                                                        engine_pdb_names(engine, pod) });
}

bool engine_evict(struct engine *engine, uint32_t pod, const struct eviction *eviction)
{
    if (!pod_is_active(engine, pod))
        return true;
    enum removal removal = eviction->cause ? REMOVAL_EVICTION : REMOVAL_DRAIN;
    const char *reason = eviction->deletes ? NULL : pdb_refusal(engine, pod);
    if (reason) {
        refuse_for_pdb(engine, pod, eviction->cause ? eviction->cause : removal_name(removal), reason);
        return false;
    }
    usec grace = eviction->sets_grace ? eviction->grace : engine->cluster->pods.at[pod].shape->spec->grace;

    pod_row(engine, pod)->eviction_cause = eviction->cause;
    pod_remove_within(engine, pod, removal, grace);
    return true;
}
