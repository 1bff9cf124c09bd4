/* pod_records.h - a pod's life while it is being folded */
#ifndef INPUT_HISTORY_POD_RECORDS_H
#define INPUT_HISTORY_POD_RECORDS_H

#include "input/history/history_builder.h"

enum milestone { CREATED, BOUND, STARTED, DELETED, ENDED, MILESTONES };

struct pod_record_builder {
    struct recorded_pod pod;
    uint64_t uid;
    const struct write
        *seen[MILESTONES]; /* the write that showed it happen; NULL if its time is only stated */
    const struct write *last_whole;
    uint8_t final_phase, marks;
    bool gated;
    bool has_status;       /* the log shows what its kubelet reports */
    bool from_batch_trace; /* its times come from a batch trace */
};

typedef VEC(struct pod_record_builder) pod_records;

/* Of which nothing is known yet. */
struct pod_record_builder pod_record_blank(const struct write *write);

static inline usec *time_of(struct recorded_pod *pod, enum milestone milestone)
{
    usec *const times[MILESTONES] = { &pod->created, &pod->bound, &pod->started, &pod->deleted, &pod->ended };
    return times[milestone];
}

/* Add the lives of a batch trace's job, which says only when they all started and ended. */
void pod_records_add_job(pod_records *all, struct admission *admission, const struct write *job);

/* Decide how each ended, and make them the history's pods.  Its events must name pods by their place here. */
void pod_records_publish(pod_records *all, struct trace *trace);

#endif
