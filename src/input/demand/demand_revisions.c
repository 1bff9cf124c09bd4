/* demand_revisions.c - turns a modelled workload's pod templates into the shapes of its pods
 *
 * A recorded pod gives the most accurate shape, because it includes what admission added: sidecars, default
 * requests and overhead.  If a template has no recorded pod, podsim adds what the workload's controller would
 * add. */
#include "base/hash.h"
#include "base/text.h"
#include "input/demand/demand_builder.h"
#include "input/objects/phases.h"

struct revisions_state {
    struct demand_builder *builder;
    struct catalog *catalog;
    struct workload *workload;
    const struct workload_history *workload_history;
    VEC(const struct write *) templates; /* by revision; NULL if the revision is known only from its pods */
};

static uint32_t find_revision(const struct workload *workload, uint64_t digest)
{
    for (uint32_t index = 0; index < workload->revisions.len; index++)
        if (workload->revisions.at[index].digest == digest)
            return index;
    return NONE;
}

static uint32_t add_revision(struct revisions_state *state, uint64_t digest, const struct write *template)
{
    if (find_revision(state->workload, digest) == NONE) {
        vec_push(state->workload->revisions,
                 (struct revision){ .digest = digest,
                                    .prefix = state->workload->name,
                                    .annotations = template ? template->pod_annotations : 0,
                                    .run_time = template ? template->duration : NEVER });
        vec_push(state->templates, template);
    }
    return find_revision(state->workload, digest);
}

/* Whether the Job was deleted after it had finished.  Such a deletion is not demand, because under a slower
 * policy it would stop a Job that is still running. */
static bool is_cleanup_of_finished_job(const struct revisions_state *state, const struct version *deletion)
{
    if (state->workload->kind != KIND_JOB || deletion->write->source == SOURCE_MANIFEST)
        return false;
    int32_t outcomes[OUTCOMES] = { 0 };
    EACH (index, state->workload_history->pods)
        outcomes[state->builder->trace->history.pods.at[*index].outcome]++;
    return phase_has_ended(deletion->write->phase) || outcomes[OUTCOME_SUCCEEDED] >= state->workload->size ||
           outcomes[OUTCOME_FAILED] + outcomes[OUTCOME_EVICTED] > deletion->object->workload->backoff_limit;
}

/* A Job in a snapshot needs only the completions that it still lacks, and has used up part of its deadline.
 */
static const struct workload_spec *what_remains(const struct revisions_state *state,
                                                const struct version *version)
{
    const struct workload_spec *spec = version->object->workload;
    const struct workload_history *history = state->workload_history;
    int32_t earlier = (int32_t)history->earlier_run_times.len;
    if (state->workload->kind != KIND_JOB || !version->found)
        return spec;
    struct workload_spec *rest = arena_copy(&state->catalog->arena, spec, sizeof *spec);
    if (spec->completions > earlier)
        rest->completions -= earlier;
    if (spec->enough_successes)
        rest->enough_successes = MAX(1, spec->enough_successes - earlier);
    if (spec->deadline != NEVER && history->pods.len)
        rest->deadline = MAX(
            0, spec->deadline + MIN(0, state->builder->trace->history.pods.at[history->pods.at[0]].created));
    return rest;
}

static void add_steps(struct revisions_state *state, uint32_t index)
{
    struct trace *trace = state->builder->trace;
    struct workload *workload = state->workload;
    struct step last = { 0 };
    EACH (each, state->workload_history->versions) {
        const struct version *version = *each;
        const struct workload_spec *spec = what_remains(state, version);
        struct step step = { .time = MAX(version->time, workload->since),
                             .type = STEP_WORKLOAD,
                             .subject = index };
        if (version->gone) {
            if (!is_cleanup_of_finished_job(state, version))
                demand_add_step(&trace->demand, (struct step){ .time = step.time,
                                                               .type = STEP_WORKLOAD_GONE,
                                                               .subject = index,
                                                               .orphans = version->orphans });
            last = (struct step){ 0 };
            continue;
        }
        step.workload.spec = spec;
        step.workload.replicas = version->replicas;
        step.workload.revision = add_revision(state, version->write->revision, version->write);
        if (memcmp(&step.workload, &last.workload, sizeof step.workload) != 0)
            demand_add_step(&trace->demand, step);
        if (spec->unmodelled && !last.workload.spec)
            notes_count(&trace->demand_notes, NOTE_WARNING,
                        catalog_full_name(state->catalog, workload->namespace, workload->name).text,
                        "Jobs use %s, which podsim does not model", spec->unmodelled);
        workload->size = spec->completions >= 0 ? spec->completions : version->replicas;
        workload->needed = MIN(spec->enough_successes, workload->size);
        last = step;
    }
}

static uint32_t revision_at(struct revisions_state *state, usec time)
{
    const struct version *current = state->workload_history->versions.at[0];
    EACH (version, state->workload_history->versions)
        if ((*version)->received <= time)
            current = *version;
    return add_revision(state, current->write->revision, current->write);
}

/* A Deployment's pod gets the revision of its ReplicaSet.  If the ReplicaSet is in the input, its template
 * identifies the revision.  An operator changes the templates of its ReplicaSets, so those identify nothing.
 */
static uint32_t revision_of_set(struct revisions_state *state, const struct recorded_pod *pod,
                                struct map *sets)
{
    sym name = pod->first->owner_name;
    if (map_index(sets, name) != NONE)
        return map_index(sets, name);
    const struct version *set =
        state->workload->operated
            ? NULL
            : admission_workload(state->builder->admission, KIND_REPLICA_SET, pod->namespace, name);
    uint32_t index = set ? add_revision(state, set->write->revision, NULL) : revision_at(state, pod->created);
    if (!set && state->workload->revisions.at[index].shape)
        index = add_revision(state, hash_text(catalog_text(state->catalog, name)), NULL);
    state->workload->revisions.at[index].prefix = name;
    map_set_index(sets, name, index);
    return index;
}

static void assign_pod(struct revisions_state *state, uint32_t index, struct map *sets)
{
    const struct recorded_pod *pod = &state->builder->trace->history.pods.at[index];
    uint32_t revision = state->workload->kind == KIND_DEPLOYMENT ? revision_of_set(state, pod, sets)
                                                                 : revision_at(state, pod->created);
    state->builder->revision_of[index] = revision;
    /* Prefer the shape without scheduling gates, because nothing would remove the gates from a pod that
     * exists only in the replay. */
    if (!state->workload->revisions.at[revision].shape)
        state->workload->revisions.at[revision].shape = pod->ungated ? pod->ungated : pod->shape;
}

/* A revision takes its shape from the first pod that is assigned to it.  Of the pods that existed before the
 * modelled controller took over, assign the newest first, because it has the current template. */
static void assign_pods(struct revisions_state *state)
{
    const struct recorded_pod *pods = state->builder->trace->history.pods.at;
    struct map sets = { 0 };
    uint32_t newest = NONE;
    EACH (index, state->workload_history->pods)
        newest = pods[*index].created <= state->workload->since ? *index : newest;
    if (newest != NONE)
        assign_pod(state, newest, &sets);
    EACH (index, state->workload_history->pods)
        assign_pod(state, *index, &sets);
    map_release(&sets);
}

static json_t *load(const struct revisions_state *state, sym text)
{
    json_t *tree = json_loads(catalog_text(state->catalog, text), 0, NULL);
    return tree ? tree : json_object();
}

static const struct shape *template_shape(struct revisions_state *state, struct revision *revision,
                                          const struct write *template)
{
    struct catalog *catalog = state->catalog;
    struct decoder *decoder = state->builder->admission->decoder;
    enum kind kind = state->workload->kind;
    const char *name = catalog_text(catalog, state->workload->name);
    const struct workload_spec *spec = decode_body(decoder, template->kind, template->body);
    struct shape_parts parts = { .namespace = template->namespace,
                                 .labels = template->pod_labels,
                                 .spec = template->pod_spec };
    if (kind == KIND_JOB) {
        parts.labels = job_pod_labels(state->builder, state->workload, spec, parts.labels);
    } else if (kind == KIND_DEPLOYMENT) {
        sym own_key = spec->operated ? spec->operated->revision_label : 0;
        const char *key = own_key ? catalog_text(catalog, own_key) : "pod-template-hash";
        char hash[16];
        snprintf(hash, sizeof hash, "%010llx", (unsigned long long)(revision->digest >> 24));
        revision->prefix = symbols_format(&catalog->symbols, "%s-%s", name, hash);
        parts.labels = catalog_labels_with(catalog, parts.labels, key, hash);
        json_t *selector = load(state, spec->selector);
        json_object_set_new(member_or_create(selector, "matchLabels", json_object), key, json_string(hash));
        parts.owner_selector = decode_intern(decoder, selector);
    } else if (kind != KIND_DAEMON_SET) {
        parts.owner_selector = spec->selector;
    }
    return admit(state->builder->admission, parts);
}

/* Return one shape for a DaemonSet's pods on all nodes.  The controller pins each pod to its node with node
 * affinity, so restore the template's affinity.  Also add the controller's tolerations. */
static const struct shape *daemon_shape(struct revisions_state *state, const struct shape *shape,
                                        const struct write *template)
{
    static const char *const tolerated[][2] = {
        { "not-ready", "NoExecute" },           { "unreachable", "NoExecute" },
        { "disk-pressure", "NoSchedule" },      { "memory-pressure", "NoSchedule" },
        { "pid-pressure", "NoSchedule" },       { "unschedulable", "NoSchedule" },
        { "network-unavailable", "NoSchedule" }
    };
    json_t *spec = load(state, shape->spec->text);
    json_t *original = load(state, template->pod_spec);
    json_object_del(spec, "affinity");
    json_object_set(spec, "affinity", json_object_get(original, "affinity"));
    size_t count = ARRAY_LEN(tolerated) - !json_is_true(json_object_get(spec, "hostNetwork"));
    for (size_t i = 0; i < count; i++)
        json_array_append_new(member_or_create(spec, "tolerations", json_array),
                              json_pack("{ss+ssss}", "key", "node.kubernetes.io/", tolerated[i][0],
                                        "operator", "Exists", "effect", tolerated[i][1]));
    json_decref(original);
    struct shape_parts parts = shape_parts_of(shape);
    parts.spec = decode_intern(state->builder->admission->decoder, spec);
    return admit(state->builder->admission, parts);
}

static const struct shape *ordinal_shape(struct revisions_state *state, const struct shape *shape,
                                         const struct workload_spec *set, uint32_t ordinal)
{
    struct catalog *catalog = state->catalog;
    struct shape_parts parts = shape_parts_of(shape);
    const char *name =
        catalog_text(catalog, symbols_format(&catalog->symbols, "%s-%u",
                                             catalog_text(catalog, state->workload->name), ordinal));
    parts.labels = catalog_labels_with(catalog, parts.labels, POD_NAME_LABEL, name);
    parts.labels =
        catalog_labels_with(catalog, parts.labels, "apps.kubernetes.io/pod-index", strrchr(name, '-') + 1);
    json_t *spec = load(state, parts.spec);
    EACH (pvc, set->pvc_templates) {
        const char *stem = catalog_text(catalog, *pvc);
        json_t *volumes = member_or_create(spec, "volumes", json_array);
        for (size_t i = json_array_size(volumes); i-- > 0;) {
            const char *volume = json_string_value(json_object_get(json_array_get(volumes, i), "name"));
            if (volume && same(volume, stem))
                json_array_remove(volumes, i);
        }
        json_array_append_new(volumes, json_pack("{sss{ss++}}", "name", stem, "persistentVolumeClaim",
                                                 "claimName", stem, "-", name));
    }
    parts.spec = decode_intern(state->builder->admission->decoder, spec);
    return admit(state->builder->admission, parts);
}

static void shape_ordinals(struct revisions_state *state, struct revision *revision,
                           const struct write *template)
{
    const struct workload_spec *set =
        decode_body(state->builder->admission->decoder, KIND_STATEFUL_SET, template->body);
    uint32_t first = UINT32_MAX;
    uint32_t end = 0;
    int32_t autoscaled = demand_autoscaled_size(state->builder, state->workload);
    EACH (version, state->workload_history->versions) {
        first = MIN(first, (uint32_t)(*version)->object->workload->first_ordinal);
        end = MAX(end, (uint32_t)((*version)->object->workload->first_ordinal +
                                  MAX((*version)->replicas, autoscaled)));
    }
    const struct shape **shapes = ARENA_NEW(&state->catalog->arena, const struct shape *, end);
    for (uint32_t ordinal = first; ordinal < end; ordinal++)
        shapes[ordinal] = ordinal_shape(state, revision->shape, set, ordinal);
    revision->by_ordinal.at = shapes;
    revision->by_ordinal.len = end;
}

static void shape_revision(struct revisions_state *state, struct revision *revision,
                           const struct write *template)
{
    struct trace *trace = state->builder->trace;
    const struct workload *workload = state->workload;
    struct full_name name = catalog_full_name(state->catalog, workload->namespace, workload->name);
    if (template->node)
        notes_add(&trace->demand_notes, NOTE_WARNING, 1, name.text,
                  "pod templates set spec.nodeName, which podsim ignores in a template; use a nodeSelector "
                  "on kubernetes.io/hostname instead");
    if (!revision->shape && workload->batch && revision->run_time == NEVER)
        notes_add(&trace->demand_notes, NOTE_GUESS, 1, name.text,
                  "Jobs have no recorded pod and no podsim/duration, so their pods run until the replay "
                  "ends; set podsim/duration to give them a run time");
    if (!revision->shape)
        revision->shape = template_shape(state, revision, template);
    if (workload->kind == KIND_DAEMON_SET)
        revision->shape = daemon_shape(state, revision->shape, template);
    if (workload->kind == KIND_STATEFUL_SET)
        shape_ordinals(state, revision, template);
    if (workload->kind == KIND_JOB)
        shape_job_indexes(state->builder,
                          decode_body(state->builder->admission->decoder, KIND_JOB, template->body),
                          revision);
}

void demand_build_revisions(struct demand_builder *builder, uint32_t index)
{
    struct revisions_state state = { .builder = builder,
                                     .catalog = &builder->trace->catalog,
                                     .workload = &builder->trace->demand.workloads.at[index],
                                     .workload_history = &builder->workload_histories.at[index] };
    add_steps(&state, index);
    if (state.workload->operated && state.workload->revisions.len > 1)
        notes_add(&builder->trace->demand_notes, NOTE_GUESS, 1,
                  catalog_full_name(state.catalog, state.workload->namespace, state.workload->name).text,
                  "operators' services get a new pod template, and podsim rolls it out as a Deployment "
                  "would, without "
                  "canary steps, pauses or hooks");
    assign_pods(&state);
    for (size_t revision = 0; revision < state.templates.len; revision++)
        if (state.templates.at[revision])
            shape_revision(&state, &state.workload->revisions.at[revision], state.templates.at[revision]);
    vec_release(state.templates);
}
