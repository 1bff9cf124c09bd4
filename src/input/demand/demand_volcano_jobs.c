/* demand_volcano_jobs.c - makes a task for every pod of a Volcano Job, whether or not it was recorded
 *
 * A Job that was never admitted has no recorded pods, but it is still demand.  An entry of the Job's
 * spec.tasks is called a role here, because a task in podsim is the work of one pod. */
#include "base/text.h"
#include "decode/gpu_annotations.h"
#include "input/demand/demand_builder.h"

static struct full_name name_of(const struct trace *trace, const struct workload *workload)
{
    return catalog_full_name(&trace->catalog, workload->namespace, workload->name);
}

static bool has_event(struct value policy, const char *event)
{
    bool found = is_one_of(text_at(policy, "event"), "*") || same(text_at(policy, "event"), event);
    EACH_CHILD (each, value_at(policy, "events"))
        found |= same(value_text(each.value), "*") || same(value_text(each.value), event);
    return found;
}

/* Read lifecycle policies into the role, and return false if one of them is not modelled.  Policies for
 * PodFailed have no effect: a failure is the pod's recorded end, so a restart would only repeat it. */
static bool read_policies(struct value policies, struct role *role)
{
    bool modelled = true;
    EACH_CHILD (policy, policies) {
        const char *action = text_at(policy.value, "action");
        bool completes = same(action, "CompleteJob") && has_event(policy.value, "TaskCompleted");
        bool restarts = same(action, "RestartJob") && has_event(policy.value, "PodEvicted");
        role->completes_job |= completes;
        role->restarts_job |= restarts;
        modelled &= completes || restarts;
    }
    return modelled;
}

static sym template_labels(struct catalog *catalog, const struct workload *workload, struct value spec,
                           struct value task, sym role)
{
    const char *queue = text_at(spec, "queue");
    struct brief buffer;
    sym labels = 0;
    EACH_CHILD (label, value_at(task, "template.metadata.labels"))
        labels = catalog_labels_with(catalog, labels, label.key, value_scalar(label.value, &buffer));
    labels =
        catalog_labels_with(catalog, labels, "volcano.sh/job-name", catalog_text(catalog, workload->name));
    labels = catalog_labels_with(catalog, labels, "volcano.sh/job-namespace",
                                 catalog_text(catalog, workload->namespace));
    labels = catalog_labels_with(catalog, labels, "volcano.sh/queue-name", *queue ? queue : "default");
    return catalog_labels_with(catalog, labels, "volcano.sh/task-spec", catalog_text(catalog, role));
}

static sym template_spec(struct decoder *decoder, struct value spec, struct value task)
{
    json_t *pod =
        field_filter_copy(value_at(task, "template.spec"), &(struct field)OBJECT("", pod_spec_fields));
    const char *scheduler = text_at(spec, "schedulerName");
    if (!*text_at(task, "template.spec.schedulerName"))
        json_object_set_new(pod, "schedulerName", json_string(*scheduler ? scheduler : "volcano"));
    if (!*text_at(task, "template.spec.priorityClassName") && *text_at(spec, "priorityClassName"))
        json_object_set_new(pod, "priorityClassName", json_string(text_at(spec, "priorityClassName")));
    return decode_intern(decoder, pod);
}

static usec template_duration(struct decoder *decoder, struct value annotations, struct value job_annotations)
{
    const char *text = value_text(value_get(annotations, "podsim/duration"));
    text = *text ? text : value_text(value_get(annotations, KWOK_DELAY));
    text = *text ? text : value_text(value_get(job_annotations, "podsim/duration"));
    usec duration = NEVER;
    struct error err;
    if (*text && duration_parse(text, &duration, &err))
        decode_fail(decoder, text, "a Volcano Job's duration annotation: %s", err.message);
    return duration;
}

static void add_role(struct demand_builder *builder, struct workload *workload, const struct write *job,
                     struct value spec, struct value task)
{
    struct trace *trace = builder->trace;
    struct catalog *catalog = &trace->catalog;
    struct decoder *decoder = builder->admission->decoder;
    struct value annotations = value_at(task, "template.metadata.annotations");
    struct role role = { .name = volcano_task_name(decoder, task, workload->revisions.len),
                         .replicas = decode_integer(decoder, task, "replicas", 0, 0, MOST_REPLICAS),
                         .minimum = volcano_task_minimum(task) };
    bool modelled = read_policies(value_at(spec, "policies"), &role);
    if (!read_policies(value_at(task, "policies"), &role) || !modelled)
        notes_add(&trace->demand_notes, NOTE_WARNING, 1, name_of(trace, workload).text,
                  "tasks of Volcano Jobs have policies that podsim ignores; it models only TaskCompleted "
                  "with CompleteJob, and PodEvicted with RestartJob");
    if (value_exists(value_at(task, "dependsOn")))
        notes_add(&trace->demand_notes, NOTE_WARNING, 1, name_of(trace, workload).text,
                  "tasks of Volcano Jobs use dependsOn, which podsim ignores; their pods are created "
                  "together with the Job's other pods");
    struct revision revision = {
        .role = role,
        .annotations = decode_intern(decoder, field_filter_copy(annotations, &(struct field)MAP(""))),
        .run_time = template_duration(decoder, annotations, decode_json(decoder, job->annotations)),
    };
    revision.shape =
        admit(builder->admission,
              (struct shape_parts){ .namespace = workload->namespace,
                                    .labels = template_labels(catalog, workload, spec, task, role.name),
                                    .spec = spec_with_gpus(decoder, template_spec(decoder, spec, task),
                                                           revision.annotations) });
    vec_push(workload->revisions, revision);
    if (role.completes_job)
        workload->needed = MIN(workload->needed, role.replicas);
}

/* As with a batch/v1 Job, the deletion of a Volcano Job that had already finished is not demand. */
static void add_steps(struct demand_builder *builder, uint32_t index, const struct workload_spec *spec)
{
    struct trace *trace = builder->trace;
    const struct workload *workload = &trace->demand.workloads.at[index];
    const struct workload_history *workload_history = &builder->workload_histories.at[index];
    const struct version *last = vec_last(workload_history->versions);
    int32_t ended = 0;
    EACH (pod, workload_history->pods)
        ended += trace->history.pods.at[*pod].outcome == OUTCOME_SUCCEEDED ||
                 trace->history.pods.at[*pod].outcome == OUTCOME_FAILED;
    demand_add_step(&trace->demand, (struct step){ .time = workload->since,
                                                   .type = STEP_WORKLOAD,
                                                   .subject = index,
                                                   .workload = { spec, workload->size, 0 } });
    if (last->gone && (last->write->source == SOURCE_MANIFEST || ended < workload->needed))
        demand_add_step(&trace->demand, (struct step){ .time = MAX(last->time, workload->since),
                                                       .type = STEP_WORKLOAD_GONE,
                                                       .subject = index,
                                                       .orphans = last->orphans });
}

/* Give each role the shape of a recorded pod, which includes what admission added to the template. */
static void assign_pods(struct demand_builder *builder, struct workload *workload,
                        const struct workload_history *workload_history)
{
    EACH (index, workload_history->pods) {
        const struct recorded_pod *pod = &builder->trace->history.pods.at[*index];
        sym role = gang_tags_of(&builder->batch, pod->first->pod_labels, pod->first->pod_annotations)->role;
        EACH (revision, workload->revisions) {
            if (revision->role.name == role) {
                builder->revision_of[*index] = (uint32_t)(revision - workload->revisions.at);
                revision->shape = pod->shape;
            }
        }
    }
}

void demand_build_roles(struct demand_builder *builder, uint32_t index)
{
    struct trace *trace = builder->trace;
    struct decoder *decoder = builder->admission->decoder;
    struct workload *workload = &trace->demand.workloads.at[index];
    const struct workload_history *workload_history = &builder->workload_histories.at[index];
    const struct write *job = workload_history->versions.at[0]->write;
    struct decoder own; /* making shapes reuses the parser of `decoder`, which would invalidate `body` */
    decoder_init(&own, decoder->catalog, decoder->err);
    struct value body = value_at(decode_json(&own, job->body), "spec");
    struct workload_spec *spec = ARENA_NEW(&trace->catalog.arena, struct workload_spec, 1);
    workload->size = (int32_t)MIN(volcano_job_size(body), MOST_REPLICAS);
    *spec =
        (struct workload_spec){ .replicas = workload->size,
                                .completions = decode_integer(&own, body, "minSuccess", -1, -1, INT32_MAX),
                                .backoff_limit = decode_integer(&own, body, "maxRetry", 3, 0, INT32_MAX),
                                .deadline = NEVER };
    workload->needed =
        spec->completions > 0 ? spec->completions : (int32_t)MIN(volcano_job_minimum(body), workload->size);
    EACH_CHILD (task, value_at(body, "tasks"))
        add_role(builder, workload, job, body, task.value);
    if (workload->revisions.len == 0)
        add_role(builder, workload, job, body, (struct value){ 0 });
    decoder->failed |= own.failed;
    decoder_release(&own);
    add_steps(builder, index, spec);
    assign_pods(builder, workload, workload_history);
}

static void add_unrecorded(struct trace *trace, uint32_t index, uint32_t role, sym name)
{
    struct workload *workload = &trace->demand.workloads.at[index];
    const struct revision *revision = &workload->revisions.at[role];
    vec_push(workload->revisions.at[0].tasks, (uint32_t)trace->demand.tasks.len);
    vec_push(trace->demand.tasks, (struct task){ .name = name,
                                                 .shape = revision->shape,
                                                 .annotations = revision->annotations,
                                                 .workload = index,
                                                 .created = workload->since,
                                                 .run_time = revision->run_time,
                                                 .ending = OUTCOME_SUCCEEDED,
                                                 .node = NONE,
                                                 .bound = NEVER,
                                                 .started = NEVER,
                                                 .ready = NEVER,
                                                 .place = NONE,
                                                 .revision = role });
    if (revision->run_time == NEVER || trace->log_events)
        notes_count(&trace->demand_notes, NOTE_GUESS, name_of(trace, workload).text,
                    "pods of Volcano Jobs are not in the recording, so they run %s",
                    revision->run_time == NEVER
                        ? "until the replay ends; set podsim/duration to give them a run time"
                        : "for the duration in their annotation, or else as long as their Job's other pods");
}

void demand_build_volcano_job(struct demand_builder *builder, uint32_t index)
{
    struct trace *trace = builder->trace;
    struct catalog *catalog = &trace->catalog;
    const struct workload *workload = &trace->demand.workloads.at[index];
    struct map recorded = { 0 };
    int32_t unrecorded = workload->size;
    EACH (pod, builder->workload_histories.at[index].pods)
        unrecorded -= map_add(&recorded, trace->history.pods.at[*pod].name, 1) == 1;
    for (uint32_t role = 0; role < workload->revisions.len; role++) {
        for (int32_t i = 0; i < workload->revisions.at[role].role.replicas && unrecorded > 0; i++) {
            sym name = symbols_format(&catalog->symbols, "%s-%s-%d", catalog_text(catalog, workload->name),
                                      catalog_text(catalog, workload->revisions.at[role].role.name), i);
            if (map_get(&recorded, name))
                continue;
            add_unrecorded(trace, index, role, name);
            unrecorded--;
        }
    }
    map_release(&recorded);
}
