/* demand_delays.c - measures how long each workload's pods take to start, to become ready and to stop
 *
 * A delay is the median over the pods of one revision, or else over those of the whole workload.  If no pod
 * shows it, an annotation may state it.  The engine guesses the rest from the pod's spec. */
#include "input/demand/demand_builder.h"

/* A longer time in a pod's status dates from a later event, such as a failed probe. */
#define LONGEST_STATED (2 * HOUR)

/* A pod that is this much later than expected is taken never to get there. */
#define START_PATIENCE (10 * MINUTE)
#define READY_PATIENCE MINUTE

/* The recorded pods of one revision, or of one workload. */
struct measurements {
    samples of[POD_DELAYS];
    /* By delay: how long a pod was seen to wait in vain; NEVER if it keeps failing. */
    usec in_vain[POD_DELAYS];
    bool reached[POD_DELAYS];
    const struct pod_spec *spec;
};

static const struct pod_delays unknown = { { UNKNOWN_DELAY, UNKNOWN_DELAY, UNKNOWN_DELAY } };

/* The delay in which a pod that never became ready stayed, and for how long it was seen there. */
static enum pod_delay stage_of(const struct recorded_pod *pod)
{
    return pod->started == NEVER ? DELAY_START : DELAY_READY;
}

static usec time_in_stage(const struct trace *trace, const struct recorded_pod *pod)
{
    usec last_seen = pod->source == SOURCE_SNAPSHOT && !trace->log_events ? trace->snapshot : trace->end;
    return MIN(last_seen, MIN(pod->deleted, pod->ended)) -
           (pod->started == NEVER ? pod->bound : pod->started);
}

static void add_sample(samples *list, usec from, usec to)
{
    if (to != NEVER && (from > 0 || to - from <= LONGEST_STATED))
        vec_push(*list, to - from);
}

static void measure_pod(const struct trace *trace, const struct recorded_pod *pod, struct measurements *into)
{
    if (pod->bound == NEVER || !pod->shape)
        return;
    into->spec = pod->shape->spec;
    into->reached[DELAY_START] |= pod->started != NEVER || pod->outcome == OUTCOME_SUCCEEDED;
    into->reached[DELAY_READY] |= pod->ready != NEVER;
    if (pod->start_is_timed)
        add_sample(&into->of[DELAY_START], pod->bound, pod->started);
    if (pod->ready_is_timed)
        add_sample(&into->of[DELAY_READY], pod->started, pod->ready);
    if (pod->removal == REMOVAL_NODE_LOST) /* a silent kubelet says nothing about the pod's own pace */
        return;
    if (pod->source != SOURCE_MANIFEST && pod->started != NEVER && pod->deleted < pod->ended)
        add_sample(&into->of[DELAY_STOP], pod->deleted, pod->ended);
    if (pod->ready == NEVER && (pod->shows_readiness || pod->keeps_failing) &&
        pod->outcome != OUTCOME_SUCCEEDED)
        into->in_vain[stage_of(pod)] =
            MAX(into->in_vain[stage_of(pod)], pod->keeps_failing ? NEVER : time_in_stage(trace, pod));
}

static usec expected(const struct pod_delays *delays, const struct pod_spec *spec, enum pod_delay delay)
{
    return MIN(LONGEST,
               MAX(0, delays && delays->of[delay] != UNKNOWN_DELAY ? delays->of[delay]
                                                                   : spec->guessed_delays.of[delay]));
}

/* Overwrite the delays that were measured, and release the measurements. */
static void take_medians(struct measurements *measured, struct pod_delays *delays)
{
    for (enum pod_delay delay = 0; delay < POD_DELAYS; delay++) {
        if (measured->of[delay].len)
            delays->of[delay] = samples_median(&measured->of[delay]);
        vec_release(measured->of[delay]);
    }
}

/* If no pod of a revision ever got further, as with a wrong image, then neither will a new one. */
static void mark_if_broken(struct trace *trace, const struct recorded_pod *example,
                           const struct measurements *measured, struct pod_delays *delays)
{
    static const usec patience[] = { [DELAY_START] = START_PATIENCE, [DELAY_READY] = READY_PATIENCE };
    for (enum pod_delay delay = DELAY_START; delay <= DELAY_READY && measured->spec; delay++) {
        if (measured->reached[delay] ||
            measured->in_vain[delay] <= expected(delays, measured->spec, delay) + patience[delay])
            continue;
        delays->of[delay] = NEVER;
        if (example->workload != NONE)
            notes_add(&trace->demand_notes, NOTE_GUESS, 1,
                      catalog_full_name(&trace->catalog, example->namespace, example->first->owner_name).text,
                      "pod templates have only pods that never became ready, so podsim assumes that new pods "
                      "fail in the same way");
        return;
    }
}

/* The delays that a workload's annotations state, or else those of its pod or template. */
static struct pod_delays stated_delays(const struct demand_builder *builder, sym of_workload, sym of_pod)
{
    struct decoder *decoder = builder->admission->decoder;
    const sym sources[] = { of_workload, of_pod };
    struct pod_delays delays = unknown;
    for (size_t i = 0; i < ARRAY_LEN(sources); i++)
        if (strstr(catalog_text(decoder->catalog, sources[i]), "-delay\""))
            decode_stated_delays(decoder, decode_json(decoder, sources[i]), &delays);
    return delays;
}

static const struct pod_delays *keep(struct trace *trace, const struct pod_delays *delays)
{
    if (memcmp(delays, &unknown, sizeof unknown) == 0)
        return NULL;
    trace->demand.has_delays = true;
    return arena_copy(&trace->catalog.arena, delays, sizeof *delays);
}

/* A pod that the input shows on a node but not ready stays so, unless it is still within its usual delay. */
static void give_to_task(struct demand_builder *builder, uint32_t index, const struct pod_delays *delays)
{
    struct trace *trace = builder->trace;
    const struct recorded_pod *pod = &trace->history.pods.at[index];
    if (builder->task_of[index] == NONE || pod->replaces != NONE)
        return;
    struct task *task = &trace->demand.tasks.at[builder->task_of[index]];
    task->delays = delays;
    if (!pod->already_on_node || pod->ready != NEVER || !(pod->shows_readiness || pod->keeps_failing))
        return;
    usec usual =
        expected(delays, pod->shape->spec, stage_of(pod)) + (pod->started == NEVER ? START_PATIENCE : 0);
    task->is_stuck = pod->keeps_failing || time_in_stage(trace, pod) >= usual;
    notes_add(
        &trace->demand_notes, NOTE_GUESS, task->is_stuck && pod->deleted == NEVER,
        catalog_full_name(&trace->catalog, pod->namespace, pod->name).text,
        "pods are not ready, and keep failing or are overdue, so podsim assumes that they stay unready");
}

static void build_for_single_pod(struct demand_builder *builder, uint32_t index)
{
    struct trace *trace = builder->trace;
    const struct recorded_pod *pod = &trace->history.pods.at[index];
    struct measurements measured = { 0 };
    struct pod_delays delays = stated_delays(builder, 0, pod->first->pod_annotations);
    measure_pod(trace, pod, &measured);
    take_medians(&measured, &delays);
    mark_if_broken(trace, pod, &measured, &delays);
    give_to_task(builder, index, keep(trace, &delays));
}

/* A workload without a modelled controller has no revisions, so its recorded pods are grouped by their direct
 * owner, and its manifests by their annotations. */
static uint32_t group_of(const struct demand_builder *builder, const struct workload *workload, uint32_t pod)
{
    const struct write *first = builder->trace->history.pods.at[pod].first;
    if (workload->modelled)
        return builder->revision_of[pod];
    return first->source == SOURCE_MANIFEST ? first->pod_annotations : first->owner_name;
}

struct group {
    struct measurements measured;
    const struct recorded_pod *example;
    const struct pod_delays *delays;
};

/* What the workload as a whole was measured to take, and its own annotations. */
struct workload_delays {
    struct pod_delays measured;
    sym annotations;
    const struct pod_spec *spec; /* of a pod that was measured */
};

/* A template with other probes or init containers does not inherit the delay that those set. */
static struct pod_delays inherited(const struct demand_builder *builder, const struct workload_delays *whole,
                                   const struct shape *shape, sym annotations)
{
    struct pod_delays delays = stated_delays(builder, whole->annotations, annotations);
    for (enum pod_delay delay = 0; delay < POD_DELAYS; delay++)
        if (delays.of[delay] == UNKNOWN_DELAY && shape && whole->spec &&
            shape->spec->guessed_delays.of[delay] == whole->spec->guessed_delays.of[delay])
            delays.of[delay] = whole->measured.of[delay];
    return delays;
}

static void build_for_workload(struct demand_builder *builder, struct workload *workload,
                               const struct workload_history *history)
{
    struct trace *trace = builder->trace;
    struct workload_delays whole = {
        unknown, history->versions.len ? vec_last(history->versions)->write->annotations : 0, NULL
    };
    struct measurements all = { 0 };
    VEC(struct group) groups = { 0 };
    struct map indices = { 0 };
    EACH (index, history->pods) {
        const struct recorded_pod *pod = &trace->history.pods.at[*index];
        uint32_t key = group_of(builder, workload, *index);
        if (map_index(&indices, key) == NONE) {
            map_set_index(&indices, key, groups.len);
            vec_push(groups, (struct group){ .example = pod });
        }
        measure_pod(trace, pod, &all);
        measure_pod(trace, pod, &vec_address(groups, map_index(&indices, key))->measured);
    }
    take_medians(&all, &whole.measured);
    whole.spec = all.spec;
    EACH (group, groups) {
        struct pod_delays delays =
            inherited(builder, &whole, group->example->shape, group->example->first->pod_annotations);
        take_medians(&group->measured, &delays);
        mark_if_broken(trace, group->example, &group->measured, &delays);
        group->delays = keep(trace, &delays);
    }
    EACH (index, history->pods)
        give_to_task(builder, *index,
                     vec_address(groups, map_index(&indices, group_of(builder, workload, *index)))->delays);
    EACH (revision, workload->revisions) {
        uint32_t group =
            workload->modelled ? map_index(&indices, (uint64_t)(revision - workload->revisions.at)) : NONE;
        struct pod_delays delays =
            group == NONE ? inherited(builder, &whole, revision->shape, revision->annotations) : unknown;
        revision->delays = group == NONE ? keep(trace, &delays) : vec_address(groups, group)->delays;
    }
    vec_release(groups);
    map_release(&indices);
}

void demand_build_delays(struct demand_builder *builder)
{
    struct trace *trace = builder->trace;
    for (uint32_t pod = 0; pod < trace->history.pods.len; pod++)
        if (trace->history.pods.at[pod].workload == NONE && builder->task_of[pod] != NONE)
            build_for_single_pod(builder, pod);
    for (size_t index = 0; index < builder->workload_histories.len; index++)
        build_for_workload(builder, &trace->demand.workloads.at[index],
                           &builder->workload_histories.at[index]);
}
