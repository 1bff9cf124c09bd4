/* pod_records.h - a pod's record while the history is being built */
#ifndef INPUT_HISTORY_POD_RECORDS_H
#define INPUT_HISTORY_POD_RECORDS_H

#include "input/history/history_builder.h"

enum milestone { CREATED, BOUND, STARTED, DELETED, ENDED, MILESTONES };

struct pod_record_builder {
    struct recorded_pod pod;
    uint64_t uid;
    /* The write that logged each milestone.  NULL if the time is unknown or only stated inside the pod. */
    const struct write *seen[MILESTONES];
    const struct write *last_whole;
    uint8_t final_phase;
    uint8_t marks; /* the flags of its writes, combined */
    bool gated;
    bool is_reclaimed;     /* its preemption is for the sake of another queue */
    bool is_ready;         /* as its latest write says */
    bool has_status;       /* the log has its kubelet's status updates */
    bool from_batch_trace; /* its times come from a batch trace */
};

typedef VEC(struct pod_record_builder) pod_records;

/* Return a record for the write's pod, with no times and no node. */
struct pod_record_builder pod_record_blank(const struct write *write);

static inline usec *time_of(struct recorded_pod *pod, enum milestone milestone)
{
    usec *const times[MILESTONES] = { &pod->created, &pod->bound, &pod->started, &pod->deleted, &pod->ended };
    return times[milestone];
}

/* In pod_readiness.c.  Apply what a write says about the pod's readiness: a status update in a log, or a pod
 * whose earlier life the input does not show.  Times stated inside the pod count only up to `latest`. */
void pod_record_follow_readiness(struct trace *trace, struct pod_record_builder *record, uint32_t index,
                                 const struct write *write);
void pod_record_take_stated_readiness(const struct trace *trace, struct pod_record_builder *record,
                                      const struct write *write, usec latest);

/* Add a record for each pod of a job from a batch trace.  All the pods get the job's start and end. */
void pod_records_add_job(pod_records *all, struct admission *admission, const struct write *job);

/* Decide each pod's outcome, and add the pods to the trace's history.  Events that are already in the history
 * must refer to pods by their index in `all`; they are renumbered. */
void pod_records_publish(pod_records *all, struct trace *trace);

#endif
