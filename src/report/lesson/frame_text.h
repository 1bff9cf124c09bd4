/* frame_text.h - a step in words: what happened, and why */
#ifndef REPORT_LESSON_FRAME_TEXT_H
#define REPORT_LESSON_FRAME_TEXT_H

#include <stdio.h>

#include "analysis/explain/stored_cluster.h"
#include "analysis/lesson/frames.h"
#include "analysis/lesson/lesson.h"
#include "report/render/document.h"
#include "report/render/format.h"

/* A run, with what is needed to describe its steps.  It must not move once it is open. */
struct narration {
    struct lesson_run *lesson_run;
    struct frames frames;
    struct stored_cluster stored_cluster;
};

/* Errors are left in the playing's database.  Close the narration either way. */
void narration_open(struct narration *narration, struct lesson_run *lesson_run,
                    struct permissions permissions);
void narration_close(struct narration *narration);

static inline bool is_node_event(enum frame_event_kind kind)
{
    return kind == FRAME_NODE_JOINS || kind == FRAME_NODE_CHANGES || kind == FRAME_NODE_LEAVES;
}

static inline bool is_wait_event(enum frame_event_kind kind)
{
    return kind == FRAME_POD_WAITS || kind == FRAME_JOB_WAITS;
}

/* Seconds, to FRAME_RESOLUTION and with no trailing zeros: "70 s", "0.5 s". */
struct brief frame_time_text(usec time);

/* The same for an instant of the run, with the real time if the trace has real times. */
struct phrase frame_instant_text(const struct frames *frames, usec time);

/* One sentence, without its time or a full stop. */
void frame_headline(const struct frames *frames, frame step, struct text *out);

/* Labelled lines, and each node's scores or refusal; nothing for a step that is not a decision.  The nodes go
 * into the empty table `nodes`, or are printed if it is NULL. */
void print_frame_reasons(FILE *out, struct table *nodes, struct narration *narration, frame step);

/* What became of a pod: "node-1 after 40 s". */
void pod_result_text(const struct frames *frames, uint32_t pod, struct text *out);

#endif
