#include "input/history/applied_manifests.h"

#include "base/hash.h"
#include "input/history/apply_refusals.h"
#include "input/objects/phases.h"

/* The pods that a workload has before a manifest is applied to it. */
struct live_pods {
    const struct write *newest;
    int32_t count;
};

struct applier {
    struct trace *trace;
    struct decoder *decoder;
    applied_manifests *outcomes;
    struct map objects; /* the latest whole write of each object that exists, by write_identity */
    struct map pods;    /* struct live_pods, by owner_key */
    struct arena arena;
    sorted_writes result;
};

static json_t *load(const struct applier *applier, sym text)
{
    json_t *tree = json_loads(catalog_text(&applier->trace->catalog, text), 0, NULL);
    return tree ? tree : json_object();
}

static uint64_t owner_key(const char *kind, sym namespace, const char *name, size_t size)
{
    return hash_mix(hash_mix(hash_text(kind), namespace), hash_bytes(name, size));
}

/* The pods of a Deployment, or of a kind that acts as one, belong to ReplicaSets named NAME-HASH. */
static void count_pod(struct applier *applier, const struct write *pod)
{
    const char *kind = catalog_text(&applier->trace->catalog, pod->owner_kind);
    const char *name = catalog_text(&applier->trace->catalog, pod->owner_name);
    const char *hash = same(kind, "ReplicaSet") ? strrchr(name, '-') : NULL;
    if (!*kind || phase_has_ended(pod->phase) || (pod->source == SOURCE_SNAPSHOT && pod->deleted != NEVER))
        return;
    uint64_t key = owner_key(kind, pod->namespace, name, hash ? (size_t)(hash - name) : strlen(name));
    if (!map_get(&applier->pods, key))
        map_set_pointer(&applier->pods, key, ARENA_NEW(&applier->arena, struct live_pods, 1));
    struct live_pods *pods = map_pointer(&applier->pods, key);
    pods->newest = pod;
    pods->count++;
}

static const struct live_pods *pods_of(const struct applier *applier, const struct write *workload)
{
    const char *name = catalog_text(&applier->trace->catalog, workload->name);
    bool has_sets = workload->kind == KIND_DEPLOYMENT || workload->kind == KIND_OPERATOR_DEPLOYMENT;
    if (!has_sets && workload->kind != KIND_STATEFUL_SET && workload->kind != KIND_DAEMON_SET)
        return NULL;
    name = strchr(name, '/') ? strchr(name, '/') + 1 : name;
    return map_pointer(&applier->pods, owner_key(has_sets ? "ReplicaSet" : kind_name(workload->kind),
                                                 workload->namespace, name, strlen(name)));
}

/* Whether the pods that seem to be this workload's belong to a Deployment of the same name. */
static bool has_namesake(const struct applier *applier, const struct write *workload)
{
    const struct catalog *catalog = &applier->trace->catalog;
    const char *slash = strchr(catalog_text(catalog, workload->name), '/');
    struct write deployment = { .kind = KIND_DEPLOYMENT,
                                .namespace = workload->namespace,
                                .name = slash ? symbols_find(&catalog->symbols, slash + 1) : NONE };
    return map_get(&applier->objects, write_identity(&deployment));
}

/* A snapshot may have a workload's pods without the workload.  Add it, with a template of its own. */
static const struct write *add_implied_workload(struct applier *applier, const struct write *manifest,
                                                const struct live_pods *pods)
{
    struct write *live = write_copy(applier->trace, manifest);
    json_t *body = load(applier, manifest->body);
    json_t *spec = member_or_create(body, "spec", json_object);
    json_object_set_new(spec, "replicas", json_integer(pods->count));
    live->body = decode_intern(applier->decoder, body);
    live->revision = hash_mix(manifest->revision, 1);
    live->client = 0;
    live->source = pods->newest->source;
    live->time = live->received = pods->newest->time;
    live->created = pods->newest->created;
    vec_push(applier->result, live);
    history_note(
        applier->trace, NOTE_GUESS, manifest,
        "workloads have pods in the input but are not in it themselves, so podsim assumes that their "
        "manifests change the pod template; add the workloads to the snapshot");
    return live;
}

static bool has_container(const json_t *spec, const json_t *container)
{
    static const char *const lists[] = { "containers", "initContainers" };
    for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
        const json_t *list = json_object_get(spec, lists[i]);
        for (size_t j = 0; j < json_array_size(list); j++)
            if (json_equal(json_object_get(json_array_get(list, j), "name"),
                           json_object_get(container, "name")))
                return true;
    }
    return false;
}

/* Add the containers of the pod's list that neither template has to `spec`, and return their number. */
static size_t add_injected(json_t *spec, const json_t *template, const json_t *pod, const char *list)
{
    const json_t *containers = json_object_get(pod, list);
    size_t added = 0;
    if (json_array_size(containers) <= json_array_size(json_object_get(template, list)))
        return 0;
    for (size_t i = 0; i < json_array_size(containers); i++) {
        json_t *container = json_array_get(containers, i);
        if (json_object_get(container, "name") && !has_container(template, container) &&
            !has_container(spec, container))
            added += json_array_append(member_or_create(spec, list, json_array), container) == 0;
    }
    return added;
}

/* A webhook that has added containers to the live pods, as a service mesh does, adds them to new ones too. */
static void keep_injected_containers(struct applier *applier, struct write *merged, const struct write *live,
                                     const struct write *pod)
{
    json_t *spec = load(applier, merged->pod_spec);
    json_t *template = load(applier, live->pod_spec);
    json_t *admitted = load(applier, pod->pod_spec);
    size_t added = add_injected(spec, template, admitted, "containers");
    added += add_injected(spec, template, admitted, "initContainers");
    if (added)
        merged->pod_spec = decode_intern(applier->decoder, json_incref(spec));
    if (added && merged->revision != live->revision)
        history_note(applier->trace, NOTE_GUESS, merged,
                     "workloads' pods have containers that their template lacks, so podsim assumes that a "
                     "webhook adds them to the new pods too");
    json_decref(spec);
    json_decref(template);
    json_decref(admitted);
}

/* Controllers own most of such an object: a node's status, or the volume that a claim is bound to. */
static bool is_shared_with_controllers(enum kind kind)
{
    return kind == KIND_NODE || kind == KIND_PVC || kind == KIND_VOLUME || kind == KIND_NAMESPACE;
}

static void merge_into_live(struct applier *applier, struct write *merged, const struct write *live)
{
    struct catalog *catalog = &applier->trace->catalog;
    json_t *body = load(applier, live->body);
    json_t *stated = load(applier, merged->body);
    if (json_object_get(body, "status"))
        json_object_del(stated, "status");
    json_object_update_recursive(body, stated);
    json_decref(stated);
    merged->body = decode_intern(applier->decoder, body);
    merged->release = live->release;
    merged->annotations = merged->annotations ? merged->annotations : live->annotations;
    const struct labels *labels = catalog_labels(catalog, merged->labels);
    merged->labels = live->labels;
    EACH (label, *labels)
        merged->labels = catalog_labels_with(catalog, merged->labels, catalog_text(catalog, label->key),
                                             catalog_text(catalog, label->value));
}

/* Of a Job, only the parallelism and the suspension matter.  Kueue decides the latter for its own Jobs. */
static bool changes_job(struct applier *applier, const struct write *manifest, const struct write *live)
{
    struct catalog *catalog = &applier->trace->catalog;
    const struct workload_spec *before = decode_body(applier->decoder, KIND_JOB, live->body);
    const struct workload_spec *after = decode_body(applier->decoder, KIND_JOB, manifest->body);
    bool is_queued = labels_get(catalog_labels(catalog, manifest->labels),
                                symbols_find(&catalog->symbols, "kueue.x-k8s.io/queue-name")) != NONE;
    return !phase_has_ended(live->phase) &&
           (before->replicas != after->replicas || (before->paused != after->paused && !is_queued));
}

static uint64_t spec_digest(struct applier *applier, const struct write *write)
{
    return value_digest(value_at(decode_json(applier->decoder, write->body), "spec"), NULL);
}

static enum apply_effect effect_of(struct applier *applier, const struct write *merged,
                                   const struct write *live)
{
    if (merged->kind == KIND_POD)
        return APPLY_UNCHANGED;
    if (merged->kind == KIND_JOB)
        return changes_job(applier, merged, live) ? APPLY_CONFIGURED : APPLY_UNCHANGED;
    if (kind_is_workload(merged->kind))
        return merged->revision == live->revision ? APPLY_CONFIGURED : APPLY_NEW_TEMPLATE;
    if (kind_makes_pods(merged->kind) && spec_digest(applier, merged) == spec_digest(applier, live))
        return APPLY_UNCHANGED;
    return APPLY_CONFIGURED;
}

static void update(struct applier *applier, struct applied_manifest *applied, const struct live_pods *pods)
{
    struct write *merged = write_copy(applier->trace, applied->write);
    if (is_shared_with_controllers(merged->kind))
        merge_into_live(applier, merged, applied->live);
    if (pods)
        keep_injected_containers(applier, merged, applied->live, pods->newest);
    /* A workload's controller must see the live object first, and its pods were made from that. */
    if (kind_makes_pods(merged->kind) && merged->time == 0)
        merged->time = merged->received = 1;
    applied->write = merged;
    applied->effect = effect_of(applier, merged, applied->live);
}

static void apply(struct applier *applier, const struct write *manifest, const struct write *live)
{
    const struct live_pods *pods = pods_of(applier, manifest);
    struct applied_manifest applied = { manifest, live, APPLY_CREATED,
                                        apply_refusal(applier->decoder, manifest, live) };
    if (!live && pods && !applied.refusal && !has_namesake(applier, manifest) &&
        (pods->newest->source == SOURCE_SNAPSHOT || write_is_applied(manifest)))
        applied.live = add_implied_workload(applier, manifest, pods);
    if (applied.refusal) {
        applied.effect = APPLY_REFUSED;
        if (!write_is_applied(manifest))
            notes_count(&applier->trace->history_notes, NOTE_INCOMPLETE_INPUT,
                        catalog_full_name(&applier->trace->catalog, manifest->namespace, manifest->name).text,
                        "manifests of kind %s are left out, because the API server would refuse them: %s",
                        kind_name(manifest->kind), applied.refusal);
    } else if (applied.live) {
        update(applier, &applied, pods);
    }
    if (applied.effect != APPLY_REFUSED && applied.effect != APPLY_UNCHANGED) {
        vec_push(applier->result, applied.write);
        map_set_pointer(&applier->objects, write_identity(manifest), applied.write);
    }
    if (applier->outcomes && write_is_applied(manifest))
        vec_push(*applier->outcomes, applied);
}

/* A Job or a pod that is given again for a later time is a new one, as in a scenario.  So is an object that
 * is given twice for one instant. */
static bool is_applied_to_cluster(const struct applier *applier, const struct write *write,
                                  const struct write *live)
{
    if (write->source != SOURCE_MANIFEST || !(write->flags & WRITE_WHOLE))
        return false;
    if (write_is_applied(write))
        return true;
    bool is_work =
        write->kind == KIND_POD || write->kind == KIND_JOB || kind_has(write->kind, KIND_MAKES_PODS);
    return applier->trace->starts_at_snapshot && (!live || live->source == SOURCE_SNAPSHOT) &&
           (!is_work || write->time == 0);
}

static void take(struct applier *applier, const struct write *write)
{
    uint64_t identity = write_identity(write);
    const struct write *live = map_pointer(&applier->objects, identity);
    if (is_applied_to_cluster(applier, write, live)) {
        apply(applier, write, live);
        return;
    }
    vec_push(applier->result, write);
    if (write->flags & (WRITE_WHOLE | WRITE_GONE))
        map_set_pointer(&applier->objects, identity, write->flags & WRITE_GONE ? NULL : write);
    if (write->kind == KIND_POD && (write->flags & WRITE_WHOLE))
        count_pod(applier, write);
}

void history_apply_manifests(struct reader *reader, sorted_writes *sorted)
{
    struct applier applier = { .trace = reader->trace,
                               .decoder = &reader->decoder,
                               .outcomes = reader->applying.outcomes };
    bool is_needed = false;
    EACH (entry, *sorted)
        is_needed |= is_applied_to_cluster(&applier, *entry, NULL);
    if (!is_needed)
        return;
    EACH (entry, *sorted)
        take(&applier, *entry);
    vec_release(*sorted);
    *sorted = applier.result;
    map_release(&applier.objects);
    map_release(&applier.pods);
    arena_release(&applier.arena);
}
