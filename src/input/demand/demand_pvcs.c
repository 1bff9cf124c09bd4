/* demand_pvcs.c - turns the input's claims, volumes and StorageClasses into demand
 *
 * If a claim got its volume because a pod was placed during the trace, that is an outcome, and a replay
 * decides it again.  A volume that was bound before, or without regard to any pod, is demand. */
#include "base/text.h"
#include "decode/kinds/storage/fields.h"
#include "decode/kinds/storage/pod_volumes.h"
#include "input/demand/demand_builder.h"
#include "input/demand/storage_evidence.h"
#include "model/cluster.h"
#include "model/storage/claims.h"

/* The volumeName of a claim whose pod ran, in an input that does not show the claim's volume. */
#define UNKNOWN_VOLUME "(unknown)"

/* What a replay keeps of a volume. */
enum volume_role { VOLUME_AS_RECORDED, VOLUME_NEVER_RELEASED, VOLUME_LEFT_OUT, VOLUME_LEFT_FREE };

struct storage_demand {
    struct trace *trace;
    struct decoder decoder;
    struct storage_evidence evidence;
    struct map roles; /* by volume id */
    VEC(struct step) steps, claim_steps;
};

/* The versions of a claim from one creation to the deletion that follows it. */
struct claim_life {
    const struct version *const *at;
    size_t len;                   /* without the deletion */
    const struct version *end;    /* the deletion, or NULL */
    const struct version *bound;  /* the first that names a volume, or NULL */
    const struct version *volume; /* that volume's first version, or NULL */
    bool is_outcome, is_static;
};

static struct step step_at(usec time, const struct object *object, bool present)
{
    return (struct step){ .time = time, .type = present ? STEP_PUT : STEP_DROP, .object = object };
}

static json_t *load(const struct storage_demand *demand, sym body)
{
    json_t *tree = json_loads(catalog_text(&demand->trace->catalog, body), 0, NULL);
    return tree ? tree : json_object();
}

/* This takes the reference to `body`. */
static const struct object *make_object(struct storage_demand *demand, enum kind kind, uint32_t id,
                                        json_t *body)
{
    return decode_object(&demand->decoder, kind, demand->trace->catalog.names[kind].at[id], 0,
                         decode_intern(&demand->decoder, body));
}

static void imply(struct storage_demand *demand, const struct object *object, bool present)
{
    vec_push(demand->trace->demand.implied_storage,
             (struct change){ .type = present ? CHANGE_PUT : CHANGE_DROP, .object = object });
}

static void imply_absence(struct storage_demand *demand, enum kind kind, uint32_t id)
{
    imply(demand, make_object(demand, kind, id, json_object()), false);
}

static bool is_created_later(const struct version *first)
{
    return first && !first->found && first->time > 0;
}

static bool is_provisioned(const struct version *class)
{
    return !class || class->object->storage_class->provisions;
}

/* A claim that binds at once delays its pod, so a refusal shows that no pod decided its volume. */
static bool waited_for_pod(const struct storage_demand *demand, const struct claim_evidence *claim,
                           const struct claim_life *life)
{
    const struct pvc_spec *spec = life->bound->object->pvc;
    const struct version *class = evidence_class_of(&demand->evidence, spec);
    if (life->bound->write->source != SOURCE_LOG || (life->bound == life->at[0] && !life->bound->found) ||
        !claim->first || claim->first->already_on_node || life->bound->time <= MAX(0, claim->first->created))
        return false;
    if (class)
        return class->object->storage_class->waits_for_pod && (life->volume || is_provisioned(class));
    return spec->selected_node || ((spec->class != NONE || spec->has_default_class) &&
                                   claim->refused_as_unbound > life->bound->time + SECOND);
}

static struct claim_life life_from(const struct storage_demand *demand, const struct claim_evidence *claim,
                                   size_t start)
{
    struct claim_life life = { .at = claim->versions.at + start };
    for (; start + life.len < claim->versions.len && !life.at[life.len]->gone; life.len++)
        if (!life.bound && life.at[life.len]->object->pvc->volume != NONE)
            life.bound = life.at[life.len];
    life.end = start + life.len < claim->versions.len ? life.at[life.len] : NULL;
    if (!life.bound)
        return life;
    const struct pvc_spec *spec = life.bound->object->pvc;
    life.volume = evidence_volume(&demand->evidence, spec->volume);
    life.is_outcome = waited_for_pod(demand, claim, &life);
    life.is_static = life.volume && (life.volume->object->volume->claim == NONE ||
                                     !is_provisioned(evidence_class_of(&demand->evidence, spec)));
    return life;
}

static json_t *kind_of_volume(const struct catalog *catalog, const struct object *volume)
{
    json_t *keys = json_array();
    EACH (key, volume->volume->keys)
        json_array_append_new(keys, json_string(catalog_text(catalog, *key)));
    if (!volume->volume->keys.len && volume_zone_label(catalog, volume))
        json_array_append_new(keys, json_string(ZONE_LABEL));
    return json_pack("{ssso}", "driver", catalog_text(catalog, volume->volume->driver), "topologyKeys", keys);
}

static json_t *with_unknown_volume(json_t *claim)
{
    json_object_set_new(member_or_create(claim, "spec", json_object), "volumeName",
                        json_string(UNKNOWN_VOLUME));
    return claim;
}

/* A logged claim as it was before any scheduler acted on it. */
static const struct object *before_scheduling(struct storage_demand *demand,
                                              const struct claim_evidence *claim,
                                              const struct claim_life *life)
{
    const struct object *object = (life->bound ? life->bound : life->at[0])->object;
    json_t *body = claim_as_template(&demand->trace->catalog, object);
    if (life->volume && !life->is_static)
        json_object_set_new(body, INFERRED, kind_of_volume(&demand->trace->catalog, life->volume->object));
    bool ran_without_volume = !life->bound && !claim->volume && claim->placed != NEVER;
    return make_object(demand, KIND_PVC, object->id, ran_without_volume ? with_unknown_volume(body) : body);
}

static void add_life(struct storage_demand *demand, const struct claim_evidence *claim,
                     const struct claim_life *life, usec from)
{
    bool is_logged = life->at[0]->write->source == SOURCE_LOG;
    if (life->is_outcome && life->volume)
        map_set(&demand->roles, life->volume->object->id,
                life->is_static ? VOLUME_LEFT_FREE : VOLUME_LEFT_OUT);
    if (life->is_outcome || (is_logged && !life->bound)) {
        vec_push(demand->claim_steps, step_at(from, before_scheduling(demand, claim, life), true));
        return;
    }
    for (size_t i = 0; i < life->len; i++) {
        const struct version *version = life->at[i];
        if (i == 0 || version->write->source != SOURCE_LOG || !version->object->pvc->is_deleted ||
            claim->stays_missing)
            vec_push(demand->claim_steps, step_at(i ? version->time : from, version->object, true));
    }
}

/* A log's deletion of a claim usually tidies up after its pods, which a slower policy may not have run yet.
 * It is kept only where it frees a static volume, makes way for a new claim, or stranded a pod. */
static bool deletion_is_demand(const struct claim_evidence *claim, const struct claim_life *life)
{
    return life->end && (life->end->write->source != SOURCE_LOG || life->end != vec_last(claim->versions) ||
                         (life->is_outcome && life->is_static) || claim->stays_missing);
}

/* A StatefulSet creates a claim whenever its pod needs one, so in a replay such a claim is always there. */
static void add_lives(struct storage_demand *demand, uint32_t id, struct pvc_topology *topology)
{
    const struct claim_evidence *claim = &demand->evidence.claims.at[id];
    usec absent_since = 0;
    for (size_t start = 0; start < claim->versions.len;) {
        struct claim_life life = life_from(demand, claim, start);
        start += life.len + 1;
        if (life.len == 0)
            continue;
        topology->follows_first_pod |= life.is_outcome;
        bool is_controllers = claim->template && life.at[0]->write->source != SOURCE_MANIFEST;
        add_life(demand, claim, &life,
                 is_controllers ? MIN(absent_since, life.at[0]->time) : life.at[0]->time);
        absent_since = deletion_is_demand(claim, &life) ? life.end->time : NEVER;
        if (absent_since != NEVER)
            vec_push(demand->claim_steps, step_at(absent_since, life.end->object, false));
        else if (life.end && life.volume && !life.is_outcome)
            map_set(&demand->roles, life.volume->object->id, VOLUME_NEVER_RELEASED);
    }
    if (claim->template && absent_since != NEVER && claim->versions.len)
        vec_push(
            demand->claim_steps,
            step_at(absent_since, make_object(demand, KIND_PVC, id, load(demand, claim->template)), true));
}

/* Whether a claim that binds at once has no volume in the recording, at least for a while.  A replay must
 * then not provision one. */
static bool waits_as_recorded(const struct storage_demand *demand, const struct claim_evidence *claim)
{
    if (claim->versions.len == 0)
        return claim->stays_unbound && !claim->volume;
    const struct version *first = claim->versions.at[0];
    const struct version *class = evidence_class_of(&demand->evidence, first->object->pvc);
    if (first->write->source == SOURCE_MANIFEST || first->object->pvc->volume != NONE)
        return false;
    bool is_bound_later = vec_last(claim->versions)->object->pvc->volume != NONE;
    return class ? !class->object->storage_class->waits_for_pod &&
                       (is_bound_later || class->write->source != SOURCE_MANIFEST)
                 : claim->refused_as_unbound != NEVER;
}

/* A claim that is still Pending in a snapshot has not found the volume that it names. */
static bool names_absent_volume(struct storage_demand *demand, const struct claim_evidence *claim)
{
    const struct version *first = claim->versions.at[0];
    const struct version *volume = evidence_volume(&demand->evidence, first->object->pvc->volume);
    if (volume)
        return is_created_later(volume) && (claim->template || volume->time > first->time);
    return first->object->pvc->volume != NONE && first->write->source == SOURCE_SNAPSHOT &&
           same(text_at(decode_json(&demand->decoder, first->object->body), "status.phase"), "Pending");
}

static void imply_for_claim(struct storage_demand *demand, uint32_t id)
{
    const struct claim_evidence *claim = &demand->evidence.claims.at[id];
    const struct version *first = claim->versions.len ? claim->versions.at[0] : NULL;
    if (!first && claim->template) {
        json_t *body = load(demand, claim->template);
        bool has_run = claim->placed != NEVER && !claim->volume;
        imply(demand, make_object(demand, KIND_PVC, id, has_run ? with_unknown_volume(body) : body), true);
    } else if (first ? is_created_later(first) && first->time <= claim->placed : claim->stays_missing) {
        imply_absence(demand, KIND_PVC, id);
    }
    if (first && names_absent_volume(demand, claim))
        imply_absence(demand, KIND_VOLUME, first->object->pvc->volume);
}

static void add_claim(struct storage_demand *demand, uint32_t id)
{
    const struct claim_evidence *claim = &demand->evidence.claims.at[id];
    struct pvc_topology topology = { .from_template = claim->template };
    imply_for_claim(demand, id);
    add_lives(demand, id, &topology);
    if (!topology.follows_first_pod) {
        topology.nodes = claim->volume ? &claim->volume->volume->node_affinity : NULL;
        topology.volume = claim->volume ? claim->volume->body : 0;
        topology.zone = claim->volume ? 0 : claim->zone;
        topology.unbound = waits_as_recorded(demand, claim);
    }
    *vec_address(demand->trace->demand.pvcs, id) = topology;
}

static void add_volume(struct storage_demand *demand, const version_list *versions)
{
    const struct object *first = versions->at[0]->object;
    enum volume_role role = (enum volume_role)map_get(&demand->roles, first->id);
    if (role == VOLUME_AS_RECORDED || role == VOLUME_NEVER_RELEASED) {
        EACH (version, *versions)
            if (role == VOLUME_AS_RECORDED ||
                !((*version)->gone || (*version)->object->volume->is_unavailable))
                vec_push(demand->steps, step_at((*version)->time, (*version)->object, !(*version)->gone));
    } else if (role == VOLUME_LEFT_FREE) {
        json_t *body = load(demand, first->body);
        json_object_del(json_object_get(body, "spec"), "claimRef");
        const struct object *volume =
            decode_object(&demand->decoder, KIND_VOLUME, (struct object_name){ 0, first->name },
                          first->labels->text, decode_intern(&demand->decoder, body));
        vec_push(demand->steps, step_at(versions->at[0]->time, volume, true));
    }
}

/* A class that the input lacks is taken to have no provisioner if it has volumes without claims, or if a pod
 * found no volume of it, unless a CSI driver has given some claim a volume of it. */
static void guess_static_classes(struct storage_demand *demand)
{
    const struct storage_evidence *evidence = &demand->evidence;
    struct map settled = { 0 };
    index_vec candidates = { 0 };
    EACH (version, demand->trace->history.versions) {
        const struct object *object = version->object;
        if (object->kind == KIND_PVC && evidence->claims.at[object->id].finds_no_volume &&
            object->pvc->volume == NONE)
            vec_push(candidates, object->pvc->class);
        if (object->kind != KIND_VOLUME || evidence_volume(evidence, object->id) != version)
            continue;
        if (object->volume->claim == NONE)
            vec_push(candidates, object->volume->class);
        else if (object->volume->driver)
            map_set(&settled, object->volume->class, 1);
    }
    EACH (class, candidates)
        if (*class != NONE && !evidence->classes.at[*class].len && map_add(&settled, *class, 1) == 1)
            imply(demand,
                  make_object(demand, KIND_STORAGE_CLASS, *class,
                              json_pack("{sssssb}", "provisioner", NO_PROVISIONER, "volumeBindingMode",
                                        "WaitForFirstConsumer", INFERRED, true)),
                  true);
    vec_release(candidates);
    map_release(&settled);
}

static void imply_classes(struct storage_demand *demand)
{
    if (demand->evidence.has_every_class)
        imply_absence(demand, KIND_STORAGE_CLASS,
                      catalog_id(&demand->trace->catalog, KIND_STORAGE_CLASS, 0, 0));
    else
        guess_static_classes(demand);
    EACH (version, demand->trace->history.versions)
        if (version->object->kind == KIND_STORAGE_CLASS && is_created_later(version) &&
            demand->evidence.classes.at[version->object->id].at[0] == version)
            imply(demand, version->object, false);
}

/* At one instant, classes and volumes come before claims, and all of them before nodes and pods. */
static void replace_steps(struct storage_demand *demand)
{
    struct demand *whole = &demand->trace->demand;
    struct demand old = *whole;
    memset(&whole->steps, 0, sizeof whole->steps);
    EACH (change, whole->implied_storage)
        demand_add_step(whole, step_at(0, change->object, change->type == CHANGE_PUT));
    EACH (version, demand->trace->history.versions)
        if (kind_is_storage(version->object->kind) && version->object->kind != KIND_VOLUME &&
            version->object->kind != KIND_PVC)
            demand_add_step(whole, step_at(version->time, version->object, !version->gone));
    EACH (step, demand->steps)
        demand_add_step(whole, *step);
    EACH (step, demand->claim_steps)
        demand_add_step(whole, *step);
    size_t added = whole->steps.len;
    EACH (step, old.steps)
        if (!step_storage(step))
            demand_add_step(whole, *step);
    vec_release(old.steps);
    if (added)
        demand_sort_steps(whole);
}

static void note_ephemeral_guesses(struct trace *trace, const struct cluster *cluster)
{
    struct map seen = { 0 };
    EACH (each, trace->catalog.shapes) {
        const struct shape *shape = *each;
        for (size_t index = shape->pvcs.len; index < shape_claim_count(shape); index++) {
            struct claim claim = shape_claim(cluster, shape, index);
            if (map_add(&seen, (uintptr_t)claim.spec, 1) == 1)
                claim_note_guesses(cluster, &claim, "", &trace->demand_notes);
        }
    }
    map_release(&seen);
}

/* Each claim is judged in a cluster that has the last version of every object. */
static void note_guesses(struct storage_demand *demand)
{
    struct trace *trace = demand->trace;
    const struct catalog *catalog = &trace->catalog;
    struct cluster *cluster = cluster_create(catalog, trace->demand.pvcs.at, TOPOLOGY_COUNTS_NONE);
    EACH (step, trace->demand.steps)
        if (step_storage(step) && (step->type == STEP_PUT || step->time == 0))
            cluster_apply(cluster,
                          &(struct change){ .type = step->type == STEP_PUT ? CHANGE_PUT : CHANGE_DROP,
                                            .object = step->object });
    for (uint32_t id = 0; id < demand->evidence.claims.len; id++) {
        struct object_name name = catalog->names[KIND_PVC].at[id];
        struct claim claim = cluster_claim(cluster, id);
        if (demand->evidence.claims.at[id].used)
            trace->demand.pvcs.at[id].guessed =
                claim_note_guesses(cluster, &claim,
                                   catalog_full_name(catalog, name.namespace, name.name).text,
                                   &trace->demand_notes) ||
                claim.has_guessed_volume || (claim.phase == CLAIM_DELAYED && claim.has_guessed_class);
    }
    note_ephemeral_guesses(trace, cluster);
    cluster_destroy(cluster);
}

static int by_name(const void *left, const void *right, void *context)
{
    const struct catalog *catalog = context;
    struct object_name a = catalog->names[KIND_PVC].at[*(const uint32_t *)left];
    struct object_name b = catalog->names[KIND_PVC].at[*(const uint32_t *)right];
    int order = strcmp(catalog_text(catalog, a.namespace), catalog_text(catalog, b.namespace));
    return order ? order : strverscmp(catalog_text(catalog, a.name), catalog_text(catalog, b.name));
}

/* Ids depend on the order of the input, so the objects are taken by name and by the history's order. */
static void add_objects(struct storage_demand *demand)
{
    struct trace *trace = demand->trace;
    index_vec claims = { 0 };
    for (uint32_t id = 0; id < demand->evidence.claims.len; id++)
        vec_push(claims, id);
    vec_sort_with(claims, by_name, &trace->catalog);
    vec_extend(trace->demand.pvcs, claims.len);
    EACH (id, claims)
        add_claim(demand, *id);
    vec_release(claims);
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_VOLUME &&
            evidence_volume(&demand->evidence, version->object->id) == version)
            add_volume(demand, &demand->evidence.volumes.at[version->object->id]);
}

void demand_build_pvcs(struct trace *trace)
{
    struct error err; /* every body comes from one that was decoded before, so there is none */
    struct storage_demand demand = { .trace = trace };
    bool has_storage = false;
    for (enum kind kind = 0; kind < KINDS; kind++)
        has_storage |= kind_is_storage(kind) && catalog_count(&trace->catalog, kind);
    EACH (shape, trace->catalog.shapes)
        has_storage |= (*shape)->spec->volumes != NULL;
    if (!has_storage)
        return;
    decoder_init(&demand.decoder, &trace->catalog, &err);
    storage_evidence_gather(&demand.evidence, trace, &demand.decoder);
    imply_classes(&demand);
    add_objects(&demand);
    replace_steps(&demand);
    note_guesses(&demand);
    vec_release(demand.steps);
    vec_release(demand.claim_steps);
    map_release(&demand.roles);
    storage_evidence_release(&demand.evidence);
    decoder_release(&demand.decoder);
}
