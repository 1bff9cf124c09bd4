#include "analysis/fit/starting_point.h"

/* For how long a snapshot's CronJobs go on, unless the change has one too. */
#define CRON_JOBS_GO_ON HOUR

/* A log shows the scheduler's release in its writes to pods, which a snapshot leaves out. */
static void keep_scheduler_release(write_list *writes, const struct trace *log)
{
    kube_version release = 0;
    EACH (write, log->writes)
        release = write->kind == KIND_POD ? MAX(release, write->release) : release;
    EACH (write, *writes)
        if (write->kind == KIND_POD && write->source == SOURCE_SNAPSHOT)
            write->release = release;
}

/* Replace the cluster's writes with a snapshot of the instant just after `at`. */
static int take_snapshot(struct starting_point *start, const struct replay_setup *setup, struct trace *input,
                         usec at)
{
    usec length = input->log_to - input->log_from;
    if (at != NEVER && at > length)
        return error_set(setup->err, "--at lies outside the log, which lasts %s; give a time within it",
                         duration_text(length).text);
    struct load_options options = { .from = MIN(at, length) + 1, .ends_at_until = true };
    input->log_to++;
    start->snapshot = trace_of_writes(input, start->writes.at, start->writes.len, &options, setup->err);
    input->log_to--;
    if (!start->snapshot)
        return -1;

    struct trace *snapshot = start->snapshot;
    notes_merge(&snapshot->reading_notes, &snapshot->history_notes);
    start->source = snapshot;
    start->writes.len = 0;
    EACH (write, snapshot->writes)
        if (write->source == SOURCE_MANIFEST ||
            (write->source == SOURCE_SNAPSHOT && write_latest_stated(write) <= snapshot->log_from))
            vec_push(start->writes, *write);
    snapshot->log_events = 0;
    keep_scheduler_release(&start->writes, input);
    return 0;
}

int starting_point_replay(const struct starting_point *start, const struct replay_setup *setup, usec until,
                          struct change_replay *replay)
{
    write_list cluster = { .at = start->writes.at, .len = start->cluster_writes };
    return change_replay_build(replay, setup, start->source, &cluster, until)
               ? -1
               : change_replay_run(replay, setup, NEVER);
}

/* When the pods that need not wait for others to finish are all up. */
static usec when_pods_are_up(const struct run *run, usec last_write)
{
    usec first_end = NEVER;
    usec up = last_write;
    EACH (pod, run->pods)
        if (pod->outcome == OUTCOME_SUCCEEDED && pod->ended > last_write)
            first_end = MIN(first_end, pod->ended);
    EACH (pod, run->pods) {
        bool is_service = pod->workload != NONE && !run->trace->demand.workloads.at[pod->workload].batch;
        if (pod->created >= first_end && !is_service)
            continue;
        up = MAX(up, pod->created);
        if (pod->ready != NEVER && (pod->scheduled < first_end || pod->created > first_end))
            up = MAX(up, pod->ready);
    }
    return up;
}

/* Manifests that describe the cluster come first, and so do the pods that they make. */
static int find_time(struct starting_point *start, const struct replay_setup *setup, usec at)
{
    usec last_write = -1;
    bool has_work = false;
    EACH (write, start->writes) {
        if (write->source != SOURCE_MANIFEST)
            continue;
        last_write = MAX(last_write, at == NEVER ? write->time : at);
        has_work |= write->kind == KIND_POD || kind_makes_pods(write->kind);
    }
    if (last_write < 0)
        return 0;

    struct change_replay alone = { 0 };
    int status = has_work ? starting_point_replay(start, setup, last_write + 1, &alone) : 0;
    start->time =
        round_down(alone.run ? when_pods_are_up(alone.run, last_write) : last_write, SECOND) + SECOND;
    change_replay_release(&alone);
    return status;
}

static void add_change(struct starting_point *start, const struct trace *input)
{
    EACH (original, input->writes) {
        if (!write_is_applied(original))
            continue;
        if (start->snapshot)
            copy_writes(original, 1, &input->catalog, start->snapshot);
        struct write write = start->snapshot ? vec_last(start->snapshot->writes) : *original;
        usec *const times[] = { &write.time, &write.received, &write.created, &write.deleted };
        for (size_t i = 0; i < ARRAY_LEN(times); i++)
            *times[i] += *times[i] == NEVER ? 0 : start->time;
        vec_push(start->writes, write);
    }
}

int starting_point_find(struct starting_point *start, const struct replay_setup *setup, struct trace *input,
                        usec at)
{
    bool has_nodes = false;
    *start = (struct starting_point){ .source = input };
    EACH (write, input->writes) {
        if (write_is_applied(write) || (write->source == SOURCE_MANIFEST && write->time > at))
            continue;
        vec_push(start->writes, *write);
        has_nodes |= write->kind == KIND_NODE || write->kind == KIND_NODE_POOL;
    }
    if (!has_nodes)
        return error_set(setup->err,
                         "the cluster has no nodes; give `kubectl get nodes,pods -A -o yaml` first, "
                         "and the manifests last");
    if (input->log_events && take_snapshot(start, setup, input, at))
        return -1;
    start->cluster_writes = start->writes.len;
    if (find_time(start, setup, start->snapshot ? NEVER : at))
        return -1;
    add_change(start, input);
    return 0;
}

usec end_of_cron_jobs(const struct starting_point *start)
{
    bool has_snapshot = false;
    EACH (write, start->writes) {
        if (write->kind == KIND_CRON_JOB && write_is_applied(write))
            return NEVER;
        has_snapshot |= write->source == SOURCE_SNAPSHOT;
    }
    return has_snapshot ? start->time + CRON_JOBS_GO_ON : NEVER;
}

void starting_point_release(struct starting_point *start)
{
    vec_release(start->writes);
    trace_destroy(start->snapshot);
}
