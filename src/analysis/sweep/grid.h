/* grid.h - every combination of some policies and some settings' values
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

/* The first axis is that of the policies. */
struct grid {
    VEC(struct sweep_axis) axes;
    size_t points;
};

/* Each setting is KEY=VALUE,VALUE and so on.  Return 0, or -1 with err set; release the grid either way. */
int grid_parse(struct grid *grid, const char *const *policies, size_t policy_count,
               const char *const *settings, size_t setting_count, struct error *err);
void grid_release(struct grid *grid);

const char *grid_value(const struct grid *grid, size_t point, const struct sweep_axis *axis);

/* What varies, as in "scheduler.qps=50 scheduler.burst=10"; and the whole point as policy_load takes it.  The
 * caller frees each. */
char *grid_name(const struct grid *grid, size_t point);
char *grid_spec(const struct grid *grid, size_t point);

/* The point with each axis at its first or last value, by the bits of `corner`.  Axes past the third move
 * with the third. */
enum { GRID_CORNERS = 8 };
size_t grid_corner(const struct grid *grid, unsigned corner);

#endif
