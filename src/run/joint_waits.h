/* joint_waits.h - stretches of time in which many pods waited for the same cause
 *
 * In a recorded backlog, each brief opening on a node interrupts the cause of every pod that would fit.  The
 * stretches between such interruptions are stored once, as a series, and each pod refers to a range of it. */
#ifndef RUN_JOINT_WAITS_H
#define RUN_JOINT_WAITS_H

#include "run/run.h"

struct series_stretch {
    usec from, to;
    usec earlier; /* the total length of the stretches before this one */
};

/* In order of time.  No stretch is empty, and no two touch. */
typedef VEC(struct series_stretch) stretch_series;

/* The stretches from `first` to before `end` belong to one entry of run.waits, whose cause claims room.  They
 * count in its duration, but are not in run.stretches.  The entry has a stretch of its own before them and
 * another after them, and neither touches them. */
struct joint_wait {
    uint32_t wait, series;
    uint32_t first, end;
};

struct joint_waits {
    VEC(stretch_series) series;
    VEC(struct joint_wait) waits;
};

/* The total length of the stretches from `first` to before `end`, of which there must be at least one. */
static inline usec series_total(const stretch_series *series, size_t first, size_t end)
{
    const struct series_stretch *last = &series->at[end - 1];
    return last->earlier + (last->to - last->from) - series->at[first].earlier;
}

static inline void joint_waits_release(struct joint_waits *joint)
{
    EACH (series, joint->series)
        vec_release(*series);
    vec_release(joint->series);
    vec_release(joint->waits);
}

#endif
