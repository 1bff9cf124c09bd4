/* starting_point.h - the cluster that the manifests are applied to, and the instant at which they are
 *
 * A snapshot is taken as it is, and a log as a snapshot of its end.  A cluster that is itself written as
 * manifests is replayed first, until its pods are up. */
#ifndef ANALYSIS_FIT_STARTING_POINT_H
#define ANALYSIS_FIT_STARTING_POINT_H

#include "analysis/fit/change_replay.h"

struct starting_point {
    const struct trace *source; /* has the writes' texts */
    struct trace *snapshot;     /* the source, if it was made from a log; or NULL */
    write_list writes;          /* the cluster's, and then the change's */
    size_t cluster_writes;
    usec time;
};

/* `input` was read with a change.  `at` is the time in it to start from, or NEVER for its end.  Return 0, or
 * -1 with the setup's error set.  Release the starting point in both cases. */
int starting_point_find(struct starting_point *start, const struct replay_setup *setup, struct trace *input,
                        usec at);
void starting_point_release(struct starting_point *start);

/* The `until` for change_replay_build. */
usec end_of_cron_jobs(const struct starting_point *start);

/* Replay the cluster without the change.  Its CronJobs create no Jobs after `until`. */
int starting_point_replay(const struct starting_point *start, const struct replay_setup *setup, usec until,
                          struct change_replay *replay);

#endif
