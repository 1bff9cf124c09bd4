/* obstacle.h - what kept some pods from a node, or from being created, at one instant of a replay */
#ifndef ANALYSIS_FIT_OBSTACLE_H
#define ANALYSIS_FIT_OBSTACLE_H

#include "analysis/explain/node_diagnosis.h"
#include "analysis/fit/change_replay.h"

/* Its texts last as long as the replay. */
struct obstacle {
    struct reason reason;
    /* For a quota or a queue, only `amounts` is set.  Nodes are listed only if they were examined. */
    struct node_diagnosis diagnosis;
    const char *autoscaler; /* why no node was added, as a clause; or NULL */
    size_t victims;         /* if not 0, the pods found room only by preempting this many */
};

/* Set `replay` and `examines_nodes`, and zero the rest. */
struct obstacle_finder {
    const struct change_replay *replay;
    bool examines_nodes;
    struct rebuilt_cluster cluster; /* as it was at `time` */
    usec time;
};

/* The wait of one of the gangs at that time for admission, a quota or a scheduler of gangs; or NULL. */
const struct run_gang_wait *gang_wait_at(const struct run *run, const index_vec *gangs, usec time);

/* Return NULL if none of the pods and gangs was waiting.  The caller destroys the obstacle. */
struct obstacle *obstacle_at(struct obstacle_finder *finder, const index_vec *pods, const index_vec *gangs,
                             usec time);
void obstacle_destroy(struct obstacle *obstacle); /* accepts NULL */
void obstacle_finder_release(struct obstacle_finder *finder);

#endif
