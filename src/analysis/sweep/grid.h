/* grid.h - every combination of the given policies and values of settings
 *
 * Points are numbered from 0, with the last axis changing fastest. */
#ifndef ANALYSIS_SWEEP_GRID_H
#define ANALYSIS_SWEEP_GRID_H

#include "base/text.h"
#include "base/vec.h"

enum { MOST_POINTS = 10000 };

struct sweep_axis {
    char *key;
    VEC(char *) values; /* at least one */
};

/* The first axis holds the policies. */
struct grid {
    VEC(struct sweep_axis) axes;
    size_t points;
};

/* Each setting has the form KEY=VALUE,VALUE,...  Return 0, or -1 with err set.  Release the grid in both
 * cases. */
int grid_parse(struct grid *grid, const char *const *policies, size_t policy_count,
               const char *const *settings, size_t setting_count, struct error *err);
void grid_release(struct grid *grid);

const char *grid_value(const struct grid *grid, size_t point, const struct sweep_axis *axis);

/* grid_name lists only the values that vary, as in "scheduler.qps=50 scheduler.burst=10". grid_spec gives the
 * whole point, in the form that policy_load takes.  The caller frees both. */
char *grid_name(const struct grid *grid, size_t point);
char *grid_spec(const struct grid *grid, size_t point);

/* A corner of the grid: each bit of `corner` chooses the first or the last value of one varying axis.  Any
 * varying axes after the third use the third bit. */
enum { GRID_CORNERS = 8 };
size_t grid_corner(const struct grid *grid, unsigned corner);

#endif
