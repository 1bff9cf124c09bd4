/* board.h - nodes with their pods, and a timeline, drawn for a terminal; and the figures that a page shares
 */
#ifndef REPORT_LESSON_BOARD_H
#define REPORT_LESSON_BOARD_H

#include <stdio.h>

#include "analysis/lesson/steps.h"

/* Colour tells the pods of one owner from those of another, and nothing depends on it. */
struct easel {
    FILE *out;
    bool colour;
};

void print_board(struct easel easel, const struct steps *steps, const struct board *board);
void print_timeline(struct easel easel, const struct steps *steps);

/* The cluster before any pod has come. */
struct board opening_board(const struct steps *steps);

/* Of the resource that is drawn: what a node has, and the words "3 of 4 cpu". */
int64_t board_capacity(const struct steps *steps, const struct board *board, uint32_t node);
void board_load_text(const struct steps *steps, const struct board *board, uint32_t node, struct text *out);

enum spell { SPELL_WAITING, SPELL_IDLE, SPELL_RUNNING, SPELLS };

/* When each spell of a pod's life begins, and then when the last ends; in order, and within the run. */
void pod_spells(const struct run *run, const struct run_pod *pod, usec bounds[SPELLS + 1]);

/* A timeline runs from 0 to a whole number of ticks. */
struct time_axis {
    usec tick, end;
};
struct time_axis time_axis_of(const struct run *run);

#endif
