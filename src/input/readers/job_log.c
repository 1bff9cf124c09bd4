#include "input/readers/job_log.h"

#include "format/bounds.h"

json_t *job_resources_json(const int64_t needs[JOB_NEEDS])
{
    static const char *const names[JOB_NEEDS] = { "cpu", "memory", "nvidia.com/gpu" };
    json_t *listed = json_object();
    for (enum job_need need = 0; need < JOB_NEEDS; need++)
        if (needs[need])
            json_object_set_new(listed, names[need],
                                json_sprintf("%lld%s", (long long)needs[need], need == NEED_CPU ? "m" : ""));
    return listed;
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

static int64_t pod_total(const struct job_log *log)
{
    int64_t total = 0;
    EACH (job, log->jobs)
        total += job->pods;
    return total;
}

static int64_t largest_block(const struct job_log *log)
{
    int64_t block = log->nodes ? log->processors / log->nodes : 1;
    EACH (job, log->jobs)
        block = job->by_processor ? common_divisor(block, job->pods) : block;
    return block;
}

/* If the trace would have too many pods, make one pod for each block of processors.  Large machines allocate
 * processors in fixed blocks, so the jobs still fit in the same way. */
static void group_processors(struct reader *reader, struct job_log *log)
{
    int64_t block = largest_block(log);
    if (block <= 1 || pod_total(log) <= MOST_RECORDED_PODS)
        return;
    EACH (job, log->jobs) {
        if (job->by_processor) {
            job->pods /= block;
            job->needs[NEED_CPU] *= block;
            notes_count(&reader->trace->reading_notes, NOTE_GUESS, "",
                        "jobs get one pod for each block of %lld processors, because one pod for each "
                        "processor would be too many",
                        (long long)block);
        }
    }
}

static sym annotations_of(struct decoder *decoder, const struct logged_job *job)
{
    json_t *annotations =
        json_pack("{so}", "podsim/gang-minimum", json_sprintf("%lld", (long long)job->pods));
    if (job->estimate != NEVER)
        json_object_set_new(annotations, "podsim/estimate", json_sprintf("%.16gs", seconds(job->estimate)));
    if (job->queue)
        json_object_set_new(annotations, "podsim/queue",
                            json_string(catalog_text(decoder->catalog, job->queue)));
    return decode_intern(decoder, annotations);
}

static void add_job(struct reader *reader, const struct logged_job *job, bool with_recorded_times)
{
    struct decoder *decoder = &reader->decoder;
    struct write write = write_blank(SOURCE_MANIFEST);
    write.time = write.received = job->submitted;
    write.id = ++reader->position;
    write.kind = KIND_JOB;
    write.flags = WRITE_WHOLE;
    write.namespace = catalog_intern(decoder->catalog, "default");
    write.name = job->name;
    write.annotations = annotations_of(decoder, job);
    write.body = decode_intern(decoder, json_pack("{s{sIsI}}", "spec", "completions", (json_int_t)job->pods,
                                                  "parallelism", (json_int_t)job->pods));
    write.pod_spec =
        decode_intern(decoder, json_pack("{s[{sss{so}}]}", "containers", "name", "main", "resources",
                                         "requests", job_resources_json(job->needs)));
    write.duration = job->run_time;
    if (with_recorded_times && job->started != NEVER) {
        write.scheduled = job->started;
        write.finished = job->started + job->run_time;
    }
    vec_push(reader->trace->writes, write);
}

/* Exports of overlapping periods can list the same job twice. */
static void drop_repeats(struct reader *reader, struct job_log *log)
{
    struct map index_of = { 0 };
    size_t kept = 0;
    EACH (job, log->jobs) {
        uint32_t index = map_index(&index_of, job->name);
        struct logged_job *same_name = index == NONE ? NULL : &log->jobs.at[index];
        if (same_name && same_name->submitted == job->submitted && same_name->started == job->started) {
            same_name->run_time = MAX(same_name->run_time, job->run_time);
            reader_note(reader, NOTE_SKIPPED, catalog_text(&reader->trace->catalog, job->name),
                        "jobs that are listed twice");
            continue;
        }
        if (same_name) /* the job was requeued, or job IDs have wrapped around */
            job->name = symbols_format(&reader->trace->catalog.symbols, "%s-again-%zu",
                                       catalog_text(&reader->trace->catalog, job->name), kept);
        map_set_index(&index_of, job->name, kept);
        log->jobs.at[kept++] = *job;
    }
    log->jobs.len = kept;
    map_release(&index_of);
}

void job_log_finish(struct reader *reader, struct job_log *log)
{
    usec origin = NEVER;
    drop_repeats(reader, log);
    EACH (job, log->jobs)
        origin = job->dated ? MIN(origin, job->submitted) : origin;
    EACH (job, log->jobs) {
        job->submitted -= job->dated ? origin : 0;
        job->started -= job->dated && job->started != NEVER ? origin : 0;
    }
    group_processors(reader, log);
    bool has_nodes = false;
    EACH (write, reader->trace->writes)
        has_nodes |= write->kind == KIND_NODE;
    if (log->jobs.len && !has_nodes)
        job_log_add_nodes(reader, log);
    bool with_recorded_times = pod_total(log) <= MOST_RECORDED_PODS;
    EACH (job, log->jobs) {
        add_job(reader, job, with_recorded_times);
        if (!with_recorded_times && job->started != NEVER)
            reader_note(reader, NOTE_SKIPPED, "",
                        "jobs' recorded starts, because the trace has too many pods to keep them; to use `-p "
                        "recorded`, give fewer jobs");
    }
    vec_release(log->jobs);
}
