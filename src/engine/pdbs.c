/* pdbs.c - how many disruptions each PodDisruptionBudget (PDB) allows, and the Eviction API that checks
 * them */
#include "base/hash.h"
#include "base/text.h"
#include "engine/actions.h"
#include "engine/workloads/controllers.h"

struct pod_counts {
    int32_t pods, healthy;
    bool is_met;       /* it has the healthy pods that it wants, and wants some */
    struct map owners; /* by workload: how many of its pods the PDB selects */
};

struct pdbs {
    VEC(struct pod_counts) counts; /* by the PDB's id */
    index_vec changed;
    VEC(index_vec) lists;    /* of the PDBs that select, or once selected, only pods with a certain label */
    struct map list_indices; /* by label_key */
    index_vec covering;      /* the latest result of covering_pdbs */
    struct map refused;      /* the combinations of pod, cause and reason that run.refusals has */
};

struct pdbs *pdbs_create(void)
{
    return NEW(struct pdbs, 1);
}

void pdbs_destroy(struct pdbs *pdbs)
{
    for (size_t id = 0; id < pdbs->counts.len; id++)
        map_release(&pdbs->counts.at[id].owners);
    EACH (list, pdbs->lists)
        vec_release(*list);
    vec_release(pdbs->lists);
    map_release(&pdbs->list_indices);
    vec_release(pdbs->covering);
    vec_release(pdbs->changed);
    map_release(&pdbs->refused);
    vec_release(pdbs->counts);
    free(pdbs);
}

static bool selects(const struct engine *engine, uint32_t id, uint32_t pod)
{
    const struct object *pdb = engine->cluster->objects[KIND_PDB][id];
    const struct shape *shape = cluster_pod(engine->cluster, pod)->shape;
    return pdb && shape && pdb->namespace == shape->namespace &&
           selector_matches(&pdb->pdb->selector, shape->labels);
}

/* A key and value of NONE stand for every pod of the namespace. */
static uint64_t label_key(sym namespace, sym key, sym value)
{
    return hash_mix(key_pair(key, value), namespace);
}

static index_vec *list_for(struct pdbs *pdbs, uint64_t key)
{
    if (map_index(&pdbs->list_indices, key) == NONE) {
        map_set_index(&pdbs->list_indices, key, pdbs->lists.len);
        vec_push(pdbs->lists, (index_vec){ 0 });
    }
    return vec_address(pdbs->lists, map_index(&pdbs->list_indices, key));
}

/* List the PDB under one label that it requires: the one that the fewest other PDBs are listed under. */
static void list_pdb(struct pdbs *pdbs, const struct object *pdb)
{
    uint64_t best = label_key(pdb->namespace, NONE, NONE);
    size_t fewest = SIZE_MAX;
    EACH (requirement, pdb->pdb->selector) {
        if (requirement->op != OP_IN || requirement->values.len != 1)
            continue;
        uint64_t key = label_key(pdb->namespace, requirement->key, requirement->values.at[0]);
        size_t listed = list_for(pdbs, key)->len;
        best = listed < fewest ? key : best;
        fewest = MIN(fewest, listed);
    }
    index_vec *list = list_for(pdbs, best);
    vec_push(*list, pdb->id);
}

static void add_covering(const struct engine *engine, uint32_t pod, uint64_t key)
{
    struct pdbs *pdbs = engine->pdbs;
    uint32_t list = map_index(&pdbs->list_indices, key);
    if (list == NONE)
        return;
    EACH (id, pdbs->lists.at[list])
        if (selects(engine, *id, pod))
            vec_push(pdbs->covering, *id);
}

/* The ids of the PDBs that select the pod, in order.  The result is valid until the next call. */
static const index_vec *covering_pdbs(const struct engine *engine, uint32_t pod)
{
    index_vec *covering = &engine->pdbs->covering;
    const struct shape *shape = engine->pdbs->counts.len ? cluster_pod(engine->cluster, pod)->shape : NULL;
    covering->len = 0;
    if (!shape)
        return covering;
    add_covering(engine, pod, label_key(shape->namespace, NONE, NONE));
    EACH (label, *shape->labels)
        add_covering(engine, pod, label_key(shape->namespace, label->key, label->value));
    index_vec_sort(covering);
    /* A PDB whose selector has changed is listed more than once. */
    size_t kept = 0;
    EACH (id, *covering)
        if (kept == 0 || covering->at[kept - 1] != *id)
            covering->at[kept++] = *id;
    covering->len = kept;
    return covering;
}

static void count(struct engine *engine, uint32_t id, uint32_t pod, int delta)
{
    struct pod_counts *counts = &engine->pdbs->counts.at[id];
    const struct run_pod *row = pod_row(engine, pod);
    counts->pods += delta;
    if (pod_state(engine, pod)->ready)
        counts->healthy += delta;
    if (row->workload != NONE && !engine->trace->demand.workloads.at[row->workload].bare)
        map_add(&counts->owners, row->workload, delta);
}

void pdbs_count(struct engine *engine, uint32_t pod, int delta)
{
    const index_vec *covering = covering_pdbs(engine, pod);
    EACH (id, *covering) {
        count(engine, *id, pod, delta);
        vec_push(engine->pdbs->changed, *id);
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

void pdbs_rescale(struct engine *engine)
{
    for (uint32_t id = 0; id < engine->pdbs->counts.len; id++)
        vec_push(engine->pdbs->changed, id);
    pdbs_publish(engine);
}

void pdb_put(struct engine *engine, const struct object *pdb)
{
    const struct object *before = cluster_object(engine->cluster, KIND_PDB, pdb->id);
    vec_extend(engine->pdbs->counts, (size_t)pdb->id + 1);
    engine_publish(engine, (struct change){ .type = CHANGE_PUT, .object = pdb });
    if (!before || selector_digest(&before->pdb->selector) != selector_digest(&pdb->pdb->selector)) {
        struct pod_counts *counts = &engine->pdbs->counts.at[pdb->id];
        list_pdb(engine->pdbs, pdb);
        map_release(&counts->owners);
        *counts = (struct pod_counts){ 0 };
        for (uint32_t pod = 0; pod < engine->cluster->pods.len; pod++)
            if (selects(engine, pdb->id, pod))
                count(engine, pdb->id, pod, 1);
    }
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
    return !pod_state(engine, pod)->ready &&
           (engine->cluster->objects[KIND_PDB][id]->pdb->always_evicts_unready ||
            engine->pdbs->counts.at[id].is_met);
}

/* Why the PDBs forbid evicting the pod; NULL if they allow it.  PDBs do not protect a pod that has not
 * started. */
static const char *pdb_refusal(const struct engine *engine, uint32_t pod)
{
    const index_vec *covering = covering_pdbs(engine, pod);
    if (covering->len == 0 || pod_row(engine, pod)->started == NEVER)
        return NULL;
    if (covering->len > 1)
        return "several disruption budgets";
    uint32_t id = covering->at[0];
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
    const index_vec *covering = covering_pdbs(engine, pod);
    EACH (id, *covering) {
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
    const index_vec *covering = covering_pdbs(engine, pod);
    if (covering->len != 1)
        return "the Eviction API refuses any pod that two budgets cover";
    uint32_t only = covering->at[0];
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
    usec grace =
        eviction->sets_grace ? eviction->grace : cluster_pod(engine->cluster, pod)->shape->spec->grace;

    run_edit_extras(engine->run, pod_row(engine, pod))->eviction_cause = eviction->cause;
    pod_remove_within(engine, pod, removal, grace);
    return true;
}
