/* demand_cron_jobs.c - lists the Jobs that each CronJob may create, and ties its recorded Jobs to it
 *
 * A recording shows the Jobs of its own time, so a CronJob that it shows goes on only from its end.  Which of
 * the listed Jobs are created, and when, is for engine/workloads/cron_job.c to decide. */
#include "base/hash.h"
#include "base/text.h"
#include "format/bounds.h"
#include "input/demand/demand_builder.h"
#include "input/objects/applying.h"
#include "input/objects/cron_jobs.h"
#include "input/objects/unknown_kinds.h"

#define USUAL_LENGTH (24 * HOUR)          /* for which a CronJob goes on without --until */
#define LONGEST_GAP (HOUR * 24 * 366 * 8) /* between two runs: from one 29 February to the next */
#define LONGEST_GUESSED_RUN HOUR

struct cron_history {
    VEC(const struct version *) versions;
    samples pod_run_times, job_run_times; /* of the pods and of the Jobs that succeeded */
    usec run_time;                        /* the usual one, or NEVER */
};

struct due_job {
    const struct version *version; /* of the CronJob */
    usec due, at, latest_start;
};

/* Follows one CronJob's schedule through its versions.  Times count from the trace's start. */
struct schedule_walk {
    struct demand_builder *builder;
    const struct cron_history *history;
    usec last; /* when a Job was last due, or else when the CronJob was created; NEVER if it does not exist */
    VEC(struct due_job) jobs;
    const struct version *deletion; /* that ends this life of the CronJob, or NULL */
};

typedef VEC(struct schedule_walk) walk_list;

static const struct cron_job_spec *spec_of(const struct version *version)
{
    return version->object->decoded;
}

static struct cron_history *history_named(const struct demand_builder *builder, sym namespace, sym name)
{
    uint32_t id = catalog_find(&builder->trace->catalog, KIND_CRON_JOB, namespace, name);
    return id == NONE ? NULL : &builder->cron_histories[id];
}

/* The CronJob of a Job, which only its name shows if the Job itself is not in the input.  Or NULL. */
static struct cron_history *history_of_job(const struct demand_builder *builder, sym namespace, sym name)
{
    struct catalog *catalog = &builder->trace->catalog;
    const struct version *job = admission_workload(builder->admission, KIND_JOB, namespace, name);
    size_t size;
    if (job)
        return same(catalog_text(catalog, job->write->owner_kind), kind_name(KIND_CRON_JOB))
                   ? history_named(builder, namespace, job->write->owner_name)
                   : NULL;
    if (!is_scheduled_job_name(catalog_text(catalog, name), &size))
        return NULL;
    return history_named(builder, namespace,
                         symbols_intern_bytes(&catalog->symbols, catalog_text(catalog, name), size));
}

static void add_pod_run_time(struct demand_builder *builder, const struct write *pod, usec run_time)
{
    struct cron_history *history = same(catalog_text(&builder->trace->catalog, pod->owner_kind), "Job")
                                       ? history_of_job(builder, pod->namespace, pod->owner_name)
                                       : NULL;
    if (history)
        vec_push(history->pod_run_times, run_time);
}

static void measure_run_times(struct demand_builder *builder)
{
    const struct history *recorded = &builder->trace->history;
    EACH (pod, recorded->earlier_pods)
        add_pod_run_time(builder, pod->write, pod->run_time);
    EACH (pod, recorded->pods)
        if (pod->first && pod->outcome == OUTCOME_SUCCEEDED && pod->started != NEVER)
            add_pod_run_time(builder, pod->first, pod->ended - pod->started);
    EACH (version, recorded->versions) {
        const struct write *job = version->write;
        bool has_succeeded = job->kind == KIND_JOB && job->source == SOURCE_SNAPSHOT && !version->gone &&
                             job->phase == PHASE_SUCCEEDED && job->finished > job->created &&
                             job->finished != NEVER;
        struct cron_history *history =
            has_succeeded ? history_of_job(builder, job->namespace, job->name) : NULL;
        if (history)
            vec_push(history->job_run_times, job->finished - job->created);
    }
}

/* A recording already has the deletions of Replace, and a Job that it shows as started is not held back. */
static void link_job(struct demand_builder *builder, uint32_t index)
{
    struct workload *job = &builder->trace->demand.workloads.at[index];
    struct workload_history *own = &builder->workload_histories.at[index];
    const struct cron_history *history = history_of_job(builder, job->namespace, job->name);
    if (!history || history->versions.len == 0)
        return;
    const struct cron_job_spec *spec = spec_of(history->versions.at[0]);
    EACH (version, history->versions)
        spec = (*version)->time <= job->submitted ? spec_of(*version) : spec;
    bool may_wait =
        job->modelled && !own->versions.at[0]->found && own->versions.at[0]->write->source == SOURCE_LOG;
    job->cron_run = (struct cron_run){
        .cron_job = (uint64_t)(history - builder->cron_histories) + 1,
        .concurrency =
            may_wait && spec->concurrency == CONCURRENCY_FORBID ? CONCURRENCY_FORBID : CONCURRENCY_ALLOW,
        .latest_start =
            may_wait && spec->starting_deadline != NEVER ? job->submitted + spec->starting_deadline : NEVER,
    };
    own->usual_run_time = history->run_time == NEVER ? 0 : history->run_time;
}

void demand_link_cron_jobs(struct demand_builder *builder)
{
    struct trace *trace = builder->trace;
    size_t count = catalog_count(&trace->catalog, KIND_CRON_JOB);
    if (count == 0)
        return;
    builder->cron_histories = NEW(struct cron_history, count);
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_CRON_JOB)
            vec_push(builder->cron_histories[version->object->id].versions, version);
    measure_run_times(builder);
    for (struct cron_history *history = builder->cron_histories; history < builder->cron_histories + count;
         history++)
        history->run_time =
            samples_median(history->pod_run_times.len ? &history->pod_run_times : &history->job_run_times);
    for (uint32_t index = 0; index < trace->demand.workloads.len; index++)
        if (trace->demand.workloads.at[index].kind == KIND_JOB)
            link_job(builder, index);
}

static usec next_due(const struct trace *trace, const struct version *version, usec after, usec end)
{
    usec epoch = cron_job_epoch(trace, version->write);
    usec due = cron_next(&spec_of(version)->cron, epoch + after, epoch + end);
    return due == NEVER ? NEVER : due - epoch;
}

/* The last time after `after`, and up to `now`, at which a Job was due; or NEVER. */
static usec last_due(const struct trace *trace, const struct version *version, usec after, usec now)
{
    usec period = spec_of(version)->cron.period;
    usec last = NEVER;
    if (period)
        return now - after >= period ? after + round_down(now - after, period) : NEVER;
    for (usec span = MINUTE, from = now; last == NEVER && from > after; span *= 2) {
        from = MAX(after, now - span);
        for (usec due = from; (due = next_due(trace, version, due, now + 1)) != NEVER;)
            last = due;
    }
    return last;
}

static void note(struct trace *trace, const struct version *version, enum note_id id, const char *text)
{
    notes_add(&trace->demand_notes, id, 1,
              catalog_full_name(&trace->catalog, version->write->namespace, version->write->name).text, text);
}

/* When the version stops making Jobs, if no other follows it. */
static usec open_end(const struct schedule_walk *walk, const struct version *version, usec from)
{
    struct trace *trace = walk->builder->trace;
    if (walk->builder->until != NEVER)
        return walk->builder->until;
    if (trace->log_events && version->write->source != SOURCE_MANIFEST)
        return from;
    usec first = next_due(trace, version, from, from + LONGEST_GAP);
    if (!write_is_applied(version->write))
        note(trace, version, NOTE_GUESS,
             "CronJobs have no end, so each creates Jobs for 24 hours, or until its first; set --until to "
             "change "
             "the length");
    return MAX(MAX(from + USUAL_LENGTH, trace->end), first == NEVER ? 0 : first) + 1;
}

static void add_due(struct schedule_walk *walk, const struct version *version, usec due, usec at, usec stops)
{
    usec deadline = spec_of(version)->starting_deadline;
    usec latest = deadline == NEVER ? stops : MIN(stops, due + deadline);
    if (at > latest)
        return;
    walk->last = due;
    vec_push(walk->jobs, (struct due_job){ version, due, at, latest });
    if (++walk->builder->cron_runs > MOST_COPIES)
        decode_fail(
            walk->builder->admission->decoder, "",
            "CronJob %s: the schedule would make over %d Jobs; give it an earlier podsim/until, or give "
            "a shorter --until",
            catalog_text(&walk->builder->trace->catalog, version->write->name), MOST_COPIES);
}

/* Set `last` from what the version says, and return when the version starts to make Jobs. */
static usec take_over(struct schedule_walk *walk, const struct version *version)
{
    const struct trace *trace = walk->builder->trace;
    const struct cron_job_spec *spec = spec_of(version);
    if (version->write->source == SOURCE_MANIFEST) {
        walk->last = walk->last == NEVER ? version->time : walk->last;
        return version->time;
    }
    usec from = MAX(version->time, trace->log_events ? trace->log_to - trace->origin : trace->snapshot);
    usec stated =
        spec->last_scheduled == NEVER && spec->suspended ? version->write->created : spec->last_scheduled;
    walk->last = trace->starts_at_snapshot && stated != NEVER ? MAX(stated - trace->origin, -LONGEST) : from;
    return from;
}

/* `stops` is when the CronJob is next suspended or deleted. */
static void walk_version(struct schedule_walk *walk, const struct version *version, usec next, usec stops)
{
    struct trace *trace = walk->builder->trace;
    const struct decoder *decoder = walk->builder->admission->decoder;
    const struct cron_job_spec *spec = spec_of(version);
    usec from = take_over(walk, version);
    if (spec->suspended || next <= from)
        return;
    if (spec->problem) {
        notes_count(&trace->demand_notes, NOTE_INCOMPLETE_INPUT,
                    catalog_text(&trace->catalog, version->write->name),
                    "CronJobs create no further Jobs in podsim, as %s", spec->problem);
        return;
    }
    usec end = next == NEVER ? open_end(walk, version, from) : MIN(next, walk->builder->until);
    usec missed = from < end ? last_due(trace, version, walk->last, from) : NEVER;
    if (missed != NEVER)
        add_due(walk, version, missed, from, stops);
    usec due = spec->cron.period ? (missed == NEVER ? walk->last : missed) : MAX(from, walk->last);
    while (!decoder->failed && (due = next_due(trace, version, due, end)) != NEVER)
        add_due(walk, version, due, due, stops);
    /* Without real times, the run's start on the clock is arbitrary, so a short run shows nothing. */
    if (next == NEVER && walk->jobs.len == 0 && !trace->origin && from < end)
        note_unknown_workload(
            &trace->demand_notes, kind_name(KIND_CRON_JOB),
            catalog_text(&trace->catalog, version->write->name),
            "create no Job before the run ends, so their pods are left out; give a longer --until");
}

/* A CronJob's Jobs do end, even if the input does not show when.  Those of a manifest end at their deadline,
 * if they have one. */
static usec run_time_for(const struct schedule_walk *walk, const struct due_job *job)
{
    struct trace *trace = walk->builder->trace;
    const struct write *write = job->version->write;
    if (walk->history->run_time != NEVER)
        return walk->history->run_time;
    const struct workload_spec *spec =
        decode_body(walk->builder->admission->decoder, KIND_JOB, spec_of(job->version)->job_body);
    if (write->source == SOURCE_MANIFEST && spec->deadline != NEVER) {
        if (job == walk->jobs.at)
            note(trace, job->version, NOTE_GUESS,
                 "CronJobs have no finished Job in the input, so each Job runs until its "
                 "activeDeadlineSeconds; add their Jobs to the input, or set podsim/duration");
        return spec->deadline;
    }
    usec next = next_due(trace, job->version, job->due, job->due + 2 * LONGEST_GUESSED_RUN);
    if (job == walk->jobs.at)
        note(
            trace, job->version, NOTE_GUESS,
            "CronJobs have no finished Job in the input, so each Job runs for half the time to the next, and "
            "at most an hour; add their Jobs to the input, or set podsim/duration");
    return next == NEVER ? LONGEST_GUESSED_RUN : (next - job->due) / 2;
}

static void add_job(const struct schedule_walk *walk, const struct due_job *job)
{
    struct demand_builder *builder = walk->builder;
    struct trace *trace = builder->trace;
    struct decoder *decoder = builder->admission->decoder;
    const struct write *cron_job = job->version->write;
    sym name = cron_job_name_at(trace, cron_job, &spec_of(job->version)->cron, job->due);
    if (admission_workload(builder->admission, KIND_JOB, cron_job->namespace, name))
        return;
    struct write *write = ARENA_NEW(&builder->batch.arena, struct write, 1);
    *write = cron_job_make_job(decoder, cron_job, name, job->at);
    write->duration = write->duration == NEVER ? run_time_for(walk, job) : write->duration;
    struct object *object = ARENA_NEW(&builder->batch.arena, struct object, 1);
    *object = (struct object){ .kind = KIND_JOB, .decoded = decode_body(decoder, KIND_JOB, write->body) };
    struct version *version = ARENA_NEW(&builder->batch.arena, struct version, 1);
    *version = (struct version){ job->at, job->at, object, write, .replicas = object->workload->replicas };
    if (object->workload->managed_by) {
        if (job == walk->jobs.at)
            note_managed_elsewhere(trace, cron_job->namespace, cron_job->name, object->workload->managed_by);
        return;
    }
    uint32_t index = (uint32_t)trace->demand.workloads.len;
    vec_push(
        trace->demand.workloads,
        (struct workload){ .kind = KIND_JOB,
                           .kind_name = catalog_intern(&trace->catalog, kind_name(KIND_JOB)),
                           .namespace = write->namespace,
                           .name = name,
                           .write_name = name,
                           .modelled = true,
                           .batch = true,
                           .first_of_name = index,
                           .gang = NONE,
                           .submitted = job->at,
                           .since = job->at,
                           .cron_run = { (uint64_t)(walk->history - builder->cron_histories) + 1,
                                         spec_of(job->version)->concurrency, job->latest_start, true } });
    vec_push(builder->workload_histories, (struct workload_history){ .previous = NONE });
    vec_push(vec_last(builder->workload_histories).versions, version);
    demand_build_revisions(builder, index);
    if (cron_job->source == SOURCE_MANIFEST)
        trace->end = MAX(trace->end, job->at);
}

/* Add the Jobs that were due in one life of the CronJob.  Its deletion takes them along. */
static void add_jobs(const struct schedule_walk *walk)
{
    const struct version *deletion = walk->deletion;
    struct demand *demand = &walk->builder->trace->demand;
    uint32_t first = (uint32_t)demand->workloads.len;
    EACH (job, walk->jobs)
        if (!walk->builder->admission->decoder->failed)
            add_job(walk, job);
    for (uint32_t job = first; deletion && !deletion->orphans && job < demand->workloads.len; job++)
        demand_add_step(demand,
                        (struct step){ .time = deletion->time, .type = STEP_WORKLOAD_GONE, .subject = job });
}

static void end_life(struct schedule_walk *walk, const struct version *deletion, walk_list *lives)
{
    walk->deletion = deletion;
    vec_push(*lives, *walk);
    *walk = (struct schedule_walk){ .builder = walk->builder, .history = walk->history, .last = NEVER };
}

static void follow_schedule(struct demand_builder *builder, const struct cron_history *history,
                            walk_list *lives)
{
    struct schedule_walk walk = { .builder = builder, .history = history, .last = NEVER };
    const struct version *const *versions = history->versions.at;
    size_t count = history->versions.len;
    for (size_t i = 0, stop = 0; i < count; i++) {
        for (stop = MAX(stop, i + 1);
             stop < count && !versions[stop]->gone && !spec_of(versions[stop])->suspended;)
            stop++;
        if (versions[i]->gone)
            end_life(&walk, versions[i], lives);
        else
            walk_version(&walk, versions[i], i + 1 < count ? versions[i + 1]->time : NEVER,
                         stop < count ? versions[stop]->time : NEVER);
    }
    end_life(&walk, NULL, lives);
}

/* All the schedules are followed before any Job is built, so that too many Jobs are refused quickly. */
void demand_build_cron_jobs(struct demand_builder *builder)
{
    size_t count = builder->cron_histories ? catalog_count(&builder->trace->catalog, KIND_CRON_JOB) : 0;
    walk_list lives = { 0 };
    for (size_t id = 0; id < count && !builder->admission->decoder->failed; id++)
        follow_schedule(builder, &builder->cron_histories[id], &lives);
    EACH (life, lives) {
        add_jobs(life);
        vec_release(life->jobs);
    }
    vec_release(lives);
    for (size_t id = 0; id < count; id++) {
        vec_release(builder->cron_histories[id].versions);
        vec_release(builder->cron_histories[id].pod_run_times);
        vec_release(builder->cron_histories[id].job_run_times);
    }
    free(builder->cron_histories);
}
