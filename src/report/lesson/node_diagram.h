/* node_diagram.h - nodes with their pods, and a timeline, drawn for a terminal
 *
 * The page of a lesson uses the same measurements. */
#ifndef REPORT_LESSON_NODE_DIAGRAM_H
#define REPORT_LESSON_NODE_DIAGRAM_H

#include <stdio.h>

#include "analysis/lesson/frames.h"

/* Colour tells the pods of one owner from those of another, and nothing depends on it. */
struct terminal {
    FILE *out;
    bool colour;
};

void print_node_diagram(struct terminal terminal, const struct frames *frames,
                        const struct node_diagram *node_diagram);
void print_timeline(struct terminal terminal, const struct frames *frames);

/* For the resource that is drawn: a node's allocatable amount, and its load in words such as "3 of 4 cpu". */
int64_t node_diagram_capacity(const struct frames *frames, const struct node_diagram *node_diagram,
                              uint32_t node);
void node_diagram_load_text(const struct frames *frames, const struct node_diagram *node_diagram,
                            uint32_t node, struct text *out);

enum pod_stage { STAGE_WAITING, STAGE_IDLE, STAGE_RUNNING, POD_STAGES };

/* When each stage of a pod's life begins, and then when the last ends; in order, and within the run. */
void pod_stage_bounds(const struct run *run, const struct run_pod *pod, usec bounds[POD_STAGES + 1]);

/* A timeline runs from 0 to a whole number of ticks. */
struct time_axis {
    usec tick, end;
};
struct time_axis time_axis_of(const struct run *run);

#endif
