/* capture_status.c - copies what a pod's status says into a write */
#include "input/objects/phases.h"
#include "input/objects/reader.h"

static void capture_condition(struct reader *reader, struct write *write, struct value condition)
{
    const char *type = text_at(condition, "type");
    const char *reason = text_at(condition, "reason");
    bool holds = same(text_at(condition, "status"), "True");
    if (same(type, "PodScheduled") && holds)
        write->scheduled = time_at(condition, "lastTransitionTime");
    else if (same(type, "PodScheduled"))
        write->message = decode_symbol(&reader->decoder, condition, "message");
    else if (same(type, "DisruptionTarget") && holds &&
             is_one_of(reason, "PreemptionByScheduler PreemptionByKubeScheduler"))
        write->flags |= WRITE_PREEMPTED;
    else if (same(type, "DisruptionTarget") && holds &&
             is_one_of(reason, "DeletionByTaintManager DeletionByPodGC"))
        write->flags |= WRITE_NODE_LOST;
    else if (same(type, "Ready") && same(reason, "Evict") && strstr(text_at(condition, "message"), "reclaim"))
        write->reason =
            catalog_intern(reader->decoder.catalog, "Reclaimed"); /* by Volcano's reclaim or gangreclaim */
}

static void capture_containers(struct reader *reader, struct write *write, struct value statuses)
{
    EACH_CHILD (container, statuses) {
        struct value state = value_at(container.value, "state");
        usec finished = time_at(state, "terminated.finishedAt");
        usec started = MIN(time_at(state, "running.startedAt"), time_at(state, "terminated.startedAt"));
        if (finished != NEVER && finished > 0 && (write->finished == NEVER || finished > write->finished))
            write->finished = finished;
        bool restarted = value_integer(value_at(container.value, "restartCount"), 0) > 0;
        write->restarted |= restarted;
        if (started > 0 && !restarted)
            write->started = MIN(write->started, started);
        if (!write->reason)
            write->reason = decode_symbol(&reader->decoder, state, "waiting.reason");
    }
}

/* While an init container fails, the main containers only report PodInitializing. */
static void capture_init_containers(struct reader *reader, struct write *write, struct value statuses)
{
    EACH_CHILD (container, statuses)
        if (!write->reason && is_failure_to_run(text_at(container.value, "state.waiting.reason")))
            write->reason = decode_symbol(&reader->decoder, container.value, "state.waiting.reason");
}

static void capture_readiness(struct write *write, struct value condition)
{
    const char *status = text_at(condition, "status");
    if (*status)
        write->readiness = same(status, "True") ? READINESS_TRUE : READINESS_FALSE;
    write->readiness_changed = time_at(condition, "lastTransitionTime");
    if (phase_has_ended(write->phase) && write->finished == NEVER)
        write->finished = write->readiness_changed;
}

void capture_pod_status(struct reader *reader, struct write *write, struct value pod)
{
    struct value status = value_at(pod, "status");
    write->phase = (uint8_t)(1 + word_index("Pending Running Succeeded Failed", text_at(status, "phase")));
    write->nominated = decode_symbol(&reader->decoder, status, "nominatedNodeName");
    write->reason = decode_symbol(&reader->decoder, status, "reason");
    capture_init_containers(reader, write, value_at(status, "initContainerStatuses"));
    capture_containers(reader, write, value_at(status, "containerStatuses"));
    if (write->started == NEVER)
        write->started = time_at(status, "startTime");
    EACH_CHILD (condition, value_at(status, "conditions")) {
        capture_condition(reader, write, condition.value);
        if (same(text_at(condition.value, "type"), "Ready"))
            capture_readiness(write, condition.value);
    }
}
