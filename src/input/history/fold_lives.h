/* fold_lives.h - a pod's life while it is being folded */
#ifndef INPUT_HISTORY_FOLD_LIVES_H
#define INPUT_HISTORY_FOLD_LIVES_H

#include "input/history/fold.h"

enum milestone { CREATED, BOUND, STARTED, DELETED, ENDED, MILESTONES };

struct life {
    struct recorded_pod pod;
    uint64_t uid;
    const struct write
        *seen[MILESTONES]; /* the write that showed it happen; NULL if its time is only stated */
    const struct write *last_whole;
    uint8_t final_phase, marks;
    bool gated;
    bool has_status; /* the log shows what its kubelet reports */
    bool tabulated;  /* its times come from a batch trace */
};

typedef VEC(struct life) lives;

/* Of which nothing is known yet. */
struct life life_blank(const struct write *write);

static inline usec *time_of(struct recorded_pod *pod, enum milestone milestone)
{
    usec *const times[MILESTONES] = { &pod->created, &pod->bound, &pod->started, &pod->deleted, &pod->ended };
    return times[milestone];
}

/* Add the lives of a batch trace's job, which says only when they all started and ended. */
void lives_add_job(lives *all, struct admission *admission, const struct write *job);

/* Decide how each ended, and make them the history's pods.  Its events must name pods by their place here. */
void lives_publish(lives *all, struct trace *trace);

#endif
