/* pod_readiness.c - when a recorded pod became ready, and whether it keeps failing */
#include "input/history/pod_records.h"
#include "input/objects/phases.h"

/* A time in a condition is rounded down to the second, and the update takes a moment to reach the log. */
#define REPORTING_TIME (2 * SECOND)

static void note_failures(const struct trace *trace, struct recorded_pod *pod, const struct write *write)
{
    pod->keeps_failing |= write->restarted ||
                          (write->reason && is_failure_to_run(catalog_text(&trace->catalog, write->reason)));
}

void pod_record_take_stated_readiness(const struct trace *trace, struct pod_record_builder *record,
                                      const struct write *write, usec latest)
{
    struct recorded_pod *pod = &record->pod;
    usec changed = trace_time(trace, write, write->readiness_changed);
    note_failures(trace, pod, write);
    /* After a restart, the stated times are not those of the pod's first start. */
    pod->start_is_timed |=
        write->scheduled != NEVER && write->started != NEVER && pod->started != NEVER && !write->restarted;
    if (write->readiness == READINESS_UNKNOWN || phase_has_ended(write->phase) || pod->ready != NEVER)
        return;
    pod->shows_readiness = true;
    bool changed_later = changed != NEVER && changed > latest;
    if (write->readiness == READINESS_FALSE && !changed_later)
        return;
    record->is_ready = true;
    pod->ready_is_timed = write->readiness == READINESS_TRUE && changed != NEVER && !write->restarted;
    pod->ready = write->readiness == READINESS_TRUE && changed != NEVER ? changed : pod->started;
}

void pod_record_follow_readiness(struct trace *trace, struct pod_record_builder *record, uint32_t index,
                                 const struct write *write)
{
    struct recorded_pod *pod = &record->pod;
    /* A whole pod without a phase was rebuilt from a patch, and its status is an old copy. */
    bool has_old_status = (write->flags & WRITE_WHOLE) && write->phase == PHASE_UNKNOWN;
    if (has_old_status || phase_has_ended(write->phase) || pod->deleted != NEVER)
        return;
    note_failures(trace, pod, write);
    pod->shows_readiness |= write->readiness != READINESS_UNKNOWN;
    if (write->readiness == READINESS_UNKNOWN || record->is_ready == (write->readiness == READINESS_TRUE))
        return;
    usec logged = trace_time(trace, write, write->time);
    record->is_ready = !record->is_ready;
    if (pod->ready != NEVER) {
        vec_push(trace->history.events, (struct pod_event){ logged, trace_time(trace, write, write->received),
                                                            index, POD_READINESS, write, NULL });
        return;
    }
    usec stated = trace_time(trace, write, write->readiness_changed);
    pod->ready = stated < logged - REPORTING_TIME && !record->seen[STARTED] ? stated : logged;
    pod->ready_is_timed = write->source == SOURCE_LOG;
}
