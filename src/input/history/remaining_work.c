/* remaining_work.c - the part of a scenario's job or pod that is still to do at --from */
#include "input/history/rewrite.h"

bool is_finite_work(const struct write *write)
{
    return write->source == SOURCE_MANIFEST && write->verb == VERB_CREATE &&
           (write->kind == KIND_JOB || write->kind == KIND_VOLCANO_JOB ||
            write->kind == KIND_OPERATOR_WORKLOAD ||
            (write->kind == KIND_POD && (write->duration != NEVER || write->scheduled != NEVER)));
}

static usec left_of(usec duration, usec worked)
{
    return duration == NEVER ? NEVER : MAX(0, duration - worked);
}

static void reduce_completions(struct decoder *decoder, struct write *job, int32_t succeeded)
{
    const struct workload_spec *spec = decode_body(decoder, KIND_JOB, job->body);
    if (succeeded == 0 || spec->completions <= succeeded)
        return;
    json_t *body = json_loads(catalog_text(decoder->catalog, job->body), 0, NULL);
    json_object_set_new(json_object_get(body, "spec"), "completions",
                        json_integer(spec->completions - succeeded));
    job->body = decode_intern(decoder, body);
}

/* A backfilling scheduler plans by when the running jobs are expected to end. */
static void reduce_estimate(struct reader *reader, struct write *job, usec worked)
{
    struct decoder *decoder = &reader->decoder;
    usec estimate = NEVER;
    capture_duration(reader, decode_json(decoder, job->annotations), "podsim/estimate", &estimate);
    if (estimate == NEVER)
        return;
    json_t *annotations = json_loads(catalog_text(decoder->catalog, job->annotations), 0, NULL);
    json_object_set_new(annotations, "podsim/estimate",
                        json_sprintf("%.6fs", seconds(left_of(estimate, worked))));
    job->annotations = decode_intern(decoder, annotations);
}

static struct write running_on_node(struct write pod, const struct placed_pod *placed)
{
    pod.node = placed->node;
    pod.phase = PHASE_RUNNING;
    pod.duration = left_of(pod.duration, placed->worked);
    return pod;
}

static void add_pods_of_job(struct catalog *catalog, const struct write *job, const struct earlier_work *work,
                            write_list *writes)
{
    struct write pod = *job;
    pod.kind = KIND_POD;
    pod.owner_kind = catalog_intern(catalog, kind_name(KIND_JOB));
    pod.owner_name = job->name;
    pod.labels = pod.annotations = pod.body = 0;
    pod.deleted = NEVER;
    pod.pod_labels =
        catalog_labels_with(catalog, pod.pod_labels, "job-name", catalog_text(catalog, job->name));
    EACH (placed, work->placed) {
        pod.name = symbols_format(&catalog->symbols, "%s-running-%td", catalog_text(catalog, job->name),
                                  placed - work->placed.at);
        vec_push(*writes, running_on_node(pod, placed));
    }
}

void add_remaining_work(struct reader *reader, struct write moved, const struct earlier_work *work,
                        bool recorded, write_list *writes)
{
    const struct placed_pod *first = work->placed.len ? work->placed.at : NULL;
    if (!recorded)
        moved.scheduled = moved.finished = NEVER;
    if (moved.kind == KIND_JOB)
        reduce_completions(&reader->decoder, &moved, work->succeeded);
    if (first && moved.kind == KIND_JOB)
        reduce_estimate(reader, &moved, first->worked);
    if (first && (kind_has(moved.kind, KIND_MAKES_PODS) || !first->node))
        moved.received -= LONGEST; /* it is placed again, before any job that was still waiting */

    if (first && kind_has(moved.kind, KIND_MAKES_PODS))
        reader_note(
            reader, NOTE_GUESS, catalog_text(&reader->trace->catalog, moved.name),
            "Volcano Jobs or operators' jobs were running at --from, and start again from their beginning");
    else if (first && !first->node)
        moved.duration = left_of(moved.duration, first->worked);
    else if (first && moved.kind == KIND_POD)
        moved = running_on_node(moved, first);
    else if (first)
        add_pods_of_job(&reader->trace->catalog, &moved, work, writes);
    vec_push(*writes, moved);
}
