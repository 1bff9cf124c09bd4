/* demand_operators.c - makes a task for every pod of an operator's workload, whether or not it was recorded
 */
#include "decode/kinds/workloads/embedded_template.h"
#include "input/demand/operator_owners.h"
#include "input/demand/operator_roles.h"
#include "input/objects/phases.h"

/* What the input shows of one role. */
struct role_record {
    index_vec pods;
    samples earlier_run_times;
    size_t first_task, end_task; /* the range of the tasks of `pods` */
    bool is_over;                /* a later role has pods, so this one has completed */
};

struct operator_builder {
    struct demand_builder *builder;
    struct trace *trace;
    uint32_t index;
    struct workload *workload;
    struct workload_history *history;
    const struct write *write; /* of the first version */
    sym object_name;
    struct role_record *records; /* by role */
    bool has_finished;           /* the recording shows the job's end */
};

static void note(const struct operator_builder *state, enum note_id id, const char *text)
{
    notes_add(
        &state->trace->demand_notes, id, 1,
        catalog_full_name(&state->trace->catalog, state->workload->namespace, state->workload->name).text,
        text);
}

static struct operator_builder operator_builder_make(struct demand_builder *builder, uint32_t index)
{
    struct trace *trace = builder->trace;
    struct operator_builder state = { .builder = builder,
                                      .trace = trace,
                                      .index = index,
                                      .workload = &trace->demand.workloads.at[index],
                                      .history = &builder->workload_histories.at[index] };
    const struct operator_spec *operated = state.workload->operated;
    state.write = state.history->versions.at[0]->write;
    state.object_name = operator_object_name(&trace->catalog, state.write);
    state.records = NEW(struct role_record, MAX(1, operated->roles.len));
    EACH (pod, state.history->pods) {
        uint32_t role = role_of_pod(builder, operated, state.object_name, trace->history.pods.at[*pod].first);
        vec_push(state.records[role].pods, *pod);
    }
    EACH (pod, state.history->earlier_pods) {
        uint32_t role = role_of_pod(builder, operated, state.object_name, (*pod)->write);
        vec_push(state.records[role].earlier_run_times, (*pod)->run_time);
    }
    EACH (version, state.history->versions)
        state.has_finished |= phase_has_ended((*version)->write->phase);
    return state;
}

static void operator_builder_release(struct operator_builder *state)
{
    for (size_t role = 0; role < MAX(1, state->workload->operated->roles.len); role++) {
        vec_release(state->records[role].pods);
        vec_release(state->records[role].earlier_run_times);
    }
    free(state->records);
}

/* Whether no role has more recorded pods than its spec asks for, apart from those that were replaced. */
static bool pods_follow_spec(struct demand_builder *builder, uint32_t index)
{
    struct operator_builder state = operator_builder_make(builder, index);
    const struct recorded_pod *pods = state.trace->history.pods.at;
    bool follows = true;
    EACH (role, state.workload->operated->roles) {
        const index_vec *own = &state.records[role - state.workload->operated->roles.at].pods;
        int64_t lasting = 0;
        EACH (pod, *own)
            lasting +=
                pods[*pod].outcome != OUTCOME_FAILED && pods[*pod].deleted > pods[vec_last(*own)].created;
        follows &= lasting <= (int64_t)role->replicas * role->completions;
    }
    operator_builder_release(&state);
    return follows;
}

bool operator_can_be_modelled(struct demand_builder *builder, uint32_t index)
{
    const struct trace *trace = builder->trace;
    const struct workload *workload = &trace->demand.workloads.at[index];
    const struct workload_history *history = &builder->workload_histories.at[index];
    const struct version *first = history->versions.at[0];
    if (builder->admission->decoder->failed || workload->operated->roles.len == 0 ||
        (first->found && phase_has_ended(first->write->phase)))
        return false;
    if (trace->log_events == 0 || (first->write->source == SOURCE_MANIFEST && history->pods.len == 0))
        return true;
    if (first->found &&
        (!first->object->workload->paused ||
         (history->pods.len && trace->history.pods.at[history->pods.at[0]].created < first->time)))
        return false;
    return history->pods.len == 0 ||
           (workload->operated->is_job && !workload->operated->elastic && pods_follow_spec(builder, index));
}

/* Each role is measured by itself, because its pods' run times say nothing about another role's. */
static void add_recorded_tasks(struct operator_builder *state)
{
    struct workload *workload = state->workload;
    struct demand *demand = &state->trace->demand;
    int32_t size = 0;
    for (uint32_t role = 0; role < MAX(1, workload->operated->roles.len); role++) {
        struct role_record *record = &state->records[role];
        EACH (pod, record->pods)
            state->builder->revision_of[*pod] = workload->modelled ? role : 0;
        record->first_task = demand->tasks.len;
        state->history->earlier_run_times = record->earlier_run_times;
        demand_build_tasks(state->builder, state->index, &record->pods);
        record->end_task = demand->tasks.len;
        size += record->pods.len ? workload->size : 0;
    }
    state->history->earlier_run_times = (samples){ 0 };
    workload->size = MAX(size, 1);
}

static struct role_member all_of(const struct operator_builder *state, const struct operator_role *role)
{
    return (struct role_member){ role, state->object_name, (int32_t)state->history->group, -1, -1 };
}

/* A recorded pod gives the most accurate shape, unless a manifest has a newer template. */
static void add_revision(struct operator_builder *state, const struct operator_role *role,
                         const struct role_record *record)
{
    const struct role_member all = all_of(state, role);
    const struct recorded_pod *pod = record->pods.len && state->write->source != SOURCE_MANIFEST
                                         ? &state->trace->history.pods.at[record->pods.at[0]]
                                         : NULL;
    struct revision revision = { .role.name = role->name,
                                 .prefix = role_member_text(&state->trace->catalog, &all, role->pod_name),
                                 .annotations = pod ? pod->first->pod_annotations : role->annotations,
                                 .run_time = NEVER };
    if (pod)
        revision.shape = pod->ungated ? pod->ungated : pod->shape;
    else
        revision.shape =
            admit(state->builder->admission,
                  (struct shape_parts){ .namespace = state->workload->namespace,
                                        .labels = role_member_labels(state->builder, &all, role->labels),
                                        .spec = role->spec });
    vec_push(state->workload->revisions, revision);
}

/* demand_build_tasks has listed the tasks that the controller creates in the first revision. */
static void sort_tasks_by_role(struct operator_builder *state)
{
    struct workload *workload = state->workload;
    struct task *tasks = state->trace->demand.tasks.at;
    index_vec all = workload->revisions.at[0].tasks;
    workload->revisions.at[0].tasks = (index_vec){ 0 };
    EACH (task, all)
        vec_push(workload->revisions.at[tasks[*task].revision].tasks, *task);
    vec_release(all);
    EACH (pod, state->history->pods)
        tasks[state->builder->task_of[*pod]].replica = state->trace->history.pods.at[*pod].first->owner_name;
}

/* If the recording ends with the job suspended, as after a preemption, the deletion of its pods did not end
 * their work. */
static void reopen_suspended_work(struct operator_builder *state)
{
    if (state->has_finished || !vec_last(state->history->versions)->object->workload->paused)
        return;
    EACH (pod, state->history->pods) {
        struct task *task = &state->trace->demand.tasks.at[state->builder->task_of[*pod]];
        if (task->ending != OUTCOME_DELETED)
            continue;
        task->ending = OUTCOME_SUCCEEDED;
        task->run_time = NEVER;
        note(
            state, NOTE_GUESS,
            "pods were deleted when their job was suspended, so they run for their podsim/duration, or until "
            "the replay ends; a longer log would give the real times");
    }
}

static usec measured_run_time(const struct operator_builder *state, const struct role_record *record)
{
    samples times = { 0 };
    EACH (time, record->earlier_run_times)
        vec_push(times, *time);
    for (size_t task = record->first_task; task < record->end_task; task++)
        if (state->trace->demand.tasks.at[task].run_time != NEVER &&
            state->trace->demand.tasks.at[task].ending != OUTCOME_FAILED)
            vec_push(times, state->trace->demand.tasks.at[task].run_time);
    usec median = samples_median(&times);
    vec_release(times);
    return median;
}

/* The run time of the job as a whole: its annotation, or else the longest that a template states. */
static usec stated_run_time(const struct operator_builder *state)
{
    struct decoder *decoder = state->builder->admission->decoder;
    usec longest = -1;
    EACH (role, state->workload->operated->roles)
        if (role->duration != NEVER && !role->prepares && state->workload->batch)
            longest = MAX(longest, role->duration);
    return decode_run_time(decoder, decode_json(decoder, state->write->annotations),
                           longest < 0 ? NEVER : longest);
}

static void set_run_time(struct operator_builder *state, uint32_t index, usec of_job)
{
    const struct operator_role *role = &state->workload->operated->roles.at[index];
    const struct role_record *record = &state->records[index];
    bool outlasts_job = state->workload->batch && role->serves && !role->ends_job;
    usec time = role->duration;
    if (time == NEVER && state->workload->batch && !outlasts_job)
        time = measured_run_time(state, record);
    if (time == NEVER && role->prepares && role->pods && !record->is_over) {
        note(state, NOTE_GUESS,
             "pod templates of operators' jobs have no run time although other pods wait for their end, so "
             "podsim assumes none; set podsim/duration in the template");
        time = 0;
    }
    if (time == NEVER && !outlasts_job)
        time = of_job;
    state->workload->revisions.at[index].run_time = time;
    for (size_t task = record->first_task; task < record->end_task; task++)
        if (state->trace->demand.tasks.at[task].run_time == NEVER)
            state->trace->demand.tasks.at[task].run_time = time;
}

static void add_task(struct operator_builder *state, uint32_t index, const struct role_member *member,
                     sym name)
{
    struct demand *demand = &state->trace->demand;
    struct revision *revision = &state->workload->revisions.at[index];
    struct shape_parts parts = shape_parts_of(revision->shape);
    parts.labels = role_member_labels(state->builder, member, parts.labels);
    const struct shape *shape = parts.labels == revision->shape->labels->text
                                    ? revision->shape
                                    : admit(state->builder->admission, parts);
    vec_push(revision->tasks, (uint32_t)demand->tasks.len);
    vec_push(demand->tasks, (struct task){ .name = name,
                                           .shape = shape,
                                           .annotations = revision->annotations,
                                           .workload = state->index,
                                           .created = state->workload->since,
                                           .run_time = revision->run_time,
                                           .ending = OUTCOME_SUCCEEDED,
                                           .node = NONE,
                                           .bound = NEVER,
                                           .started = NEVER,
                                           .ready = NEVER,
                                           .place = NONE,
                                           .revision = index,
                                           .generates_name = member->role->generates_names,
                                           .replica = NONE - (uint32_t)member->replica });
}

/* The role as it is in the version that asks for the most pods. */
static const struct operator_role *at_its_largest(const struct operator_builder *state, uint32_t index)
{
    const struct operator_role *largest = &state->workload->operated->roles.at[index];
    EACH (version, state->history->versions) {
        const struct operator_role *role = &operated_by(*version)->roles.at[index];
        if ((int64_t)role->replicas * role->completions > (int64_t)largest->replicas * largest->completions)
            largest = role;
    }
    return largest;
}

/* Count the role's recorded tasks that do its work, and put their names in `taken`. */
static int32_t count_recorded(const struct operator_builder *state, const struct role_record *record,
                              struct map *taken)
{
    const struct trace *trace = state->trace;
    int32_t count = 0;
    for (size_t task = record->first_task; task < record->end_task; task++)
        if (trace->demand.tasks.at[task].ending != OUTCOME_FAILED)
            count += map_add(taken, trace->demand.tasks.at[task].name, 1) > 0;
    EACH (index, record->pods) {
        const struct recorded_pod *pod = &trace->history.pods.at[*index];
        if (pod->source == SOURCE_SNAPSHOT && pod->deleted <= trace->snapshot && !trace->log_events) {
            map_set(taken, pod->name, 0);
            count--;
        }
    }
    return count;
}

/* Each replica gets its first pod before any gets its second, so that all replicas work at once. */
static void add_unrecorded_tasks(struct operator_builder *state, uint32_t index)
{
    const struct role_record *record = &state->records[index];
    const struct operator_role *role = at_its_largest(state, index);
    struct revision *revision = &state->workload->revisions.at[index];
    struct role_member member = all_of(state, role);
    struct map taken = { 0 };
    int32_t recorded = count_recorded(state, record, &taken);
    int32_t total = role->replicas * role->completions;
    int32_t missing = record->is_over || (state->has_finished && state->history->pods.len)
                          ? 0
                          : MAX(0, total - recorded - (int32_t)record->earlier_run_times.len);
    revision->role.successes = recorded + missing;
    revision->role.tasks = (int32_t)(record->end_task - record->first_task) + missing;
    revision->role.replicas =
        MIN(revision->role.successes, MAX(role->pods, state->trace->log_events ? 0 : recorded));
    for (int32_t next = role->generates_names ? total - missing : 0; missing > 0 && next < total; next++) {
        member.replica = next % role->replicas;
        member.index = role->first_index + next / role->replicas;
        sym name = role_member_text(&state->trace->catalog, &member, role->pod_name);
        if (!map_get(&taken, name)) {
            add_task(state, index, &member, name);
            missing--;
        }
    }
    revision->role.tasks -= missing;
    revision->role.successes -= missing;
    map_release(&taken);
}

static void mark_completed_roles(struct operator_builder *state)
{
    const struct operator_spec *operated = state->workload->operated;
    for (size_t role = operated->roles.len; role-- > 0;)
        EACH (dependency, operated->roles.at[role].after)
            if (dependency->needs_completion &&
                (state->records[role].pods.len || state->records[role].is_over))
                state->records[dependency->role].is_over = true;
}

/* A snapshot may show more pods than the spec asks for, as when Spark has added executors.  Its pods have
 * also used up part of their deadlines. */
static const struct workload_spec *with_shown_pods(const struct operator_builder *state,
                                                   const struct workload_spec *spec)
{
    struct arena *arena = &state->trace->catalog.arena;
    struct workload_spec *copy = arena_copy(arena, spec, sizeof *spec);
    struct operator_spec *operated = arena_copy(arena, spec->operated, sizeof *operated);
    struct operator_role *roles = arena_copy(arena, operated->roles.at, operated->roles.len * sizeof *roles);
    for (size_t role = 0; role < operated->roles.len; role++) {
        int32_t active = 0;
        EACH (pod, state->records[role].pods) {
            active += state->trace->history.pods.at[*pod].deleted == NEVER;
            roles[role].elapsed = MAX(roles[role].elapsed, -state->trace->history.pods.at[*pod].created);
        }
        if (spec->deadline != NEVER)
            copy->deadline = MAX(0, MIN(copy->deadline, spec->deadline - roles[role].elapsed));
        copy->replicas += MAX(0, active - roles[role].pods);
        roles[role].pods = MAX(roles[role].pods, active);
    }
    operated->roles.at = roles;
    copy->operated = operated;
    return copy;
}

/* As with a Job, a deletion after the job's end is not demand. */
static bool is_cleanup(const struct operator_builder *state, const struct version *deletion)
{
    const struct operator_spec *operated = state->workload->operated;
    bool completed = state->workload->batch && state->history->pods.len;
    for (size_t role = 0; role < operated->roles.len; role++) {
        int32_t succeeded = 0;
        EACH (pod, state->records[role].pods)
            succeeded += state->trace->history.pods.at[*pod].outcome == OUTCOME_SUCCEEDED;
        completed &= !operated->roles.at[role].ends_job ||
                     succeeded >= state->workload->revisions.at[role].role.successes;
    }
    return deletion->write->source == SOURCE_LOG && state->history->pods.len &&
           (state->has_finished || completed);
}

static void add_steps(struct operator_builder *state)
{
    const struct workload_spec *last = NULL;
    EACH (each, state->history->versions) {
        const struct version *version = *each;
        const struct workload_spec *spec = version->object->workload;
        struct step step = { .time = MAX(version->time, state->workload->since), .subject = state->index };
        if (version->gone ? is_cleanup(state, version) : spec == last)
            continue;
        last = spec;
        if (version->gone) {
            step.type = STEP_WORKLOAD_GONE;
            step.orphans = version->orphans;
        } else {
            step.type = STEP_WORKLOAD;
            step.workload.spec =
                version->found && !state->trace->log_events ? with_shown_pods(state, spec) : spec;
            step.workload.replicas = step.workload.spec->replicas;
        }
        demand_add_step(&state->trace->demand, step);
    }
}

static void count_guesses(const struct operator_builder *state)
{
    const struct workload *workload = state->workload;
    bool never_ends = false;
    for (size_t role = 0; role < workload->revisions.len; role++)
        never_ends |= workload->operated->roles.at[role].ends_job && state->records[role].pods.len == 0 &&
                      workload->revisions.at[role].run_time == NEVER;
    if (never_ends && workload->batch)
        note(
            state, NOTE_GUESS,
            "operators' jobs have no recorded end and no podsim/duration, so they run until the replay ends; "
            "set podsim/duration to give them a run time");
    if (workload->operated->elastic)
        note(state, NOTE_GUESS,
             "operators' workloads can scale themselves, and podsim keeps them at the size that the input "
             "shows");
}

static void build_modelled(struct operator_builder *state)
{
    struct workload *workload = state->workload;
    const struct operator_spec *operated = workload->operated;
    EACH (role, operated->roles)
        add_revision(state, role, &state->records[role - operated->roles.at]);
    add_recorded_tasks(state);
    sort_tasks_by_role(state);
    reopen_suspended_work(state);
    mark_completed_roles(state);
    usec of_job = stated_run_time(state);
    size_t recorded_tasks = state->trace->demand.tasks.len;
    workload->size = 0;
    for (uint32_t role = 0; role < operated->roles.len; role++) {
        set_run_time(state, role, of_job);
        add_unrecorded_tasks(state, role);
        workload->size += workload->revisions.at[role].role.successes;
        if (operated->roles.at[role].ends_job)
            workload->needed += workload->revisions.at[role].role.successes;
    }
    /* A recorded pod already has all that the operator gave it. */
    if (state->trace->demand.tasks.len > recorded_tasks || state->write->source == SOURCE_MANIFEST)
        workload_note_unmodelled(&state->trace->demand_notes, &state->trace->catalog, workload,
                                 operated->unmodelled);
    add_steps(state);
    count_guesses(state);
}

void demand_build_operator(struct demand_builder *builder, uint32_t index)
{
    struct operator_builder state = operator_builder_make(builder, index);
    if (state.workload->modelled)
        build_modelled(&state);
    else
        add_recorded_tasks(&state);
    operator_builder_release(&state);
}
