/* figures.h - a stored sweep's figures: each goal, and the mean and median wait, for every point
 *
 * A goal such as wait.p99 describes few pods, so the waits of the many are always read beside the goals. */
#ifndef REPORT_SWEEP_FIGURES_H
#define REPORT_SWEEP_FIGURES_H

#include "base/vec.h"
#include "results/db/database.h"

struct sweep_measure {
    char *metric, *unit;
    bool is_goal, maximise;
    bool is_setting; /* a goal that is a setting's value, and so has no seeds and no noise */
    double *values;  /* by point, then by seed; NaN where a run is missing or lacks the metric */
    double *means;   /* by point; NaN unless every seed has a value */
    double *margins; /* by point: half the width of the mean's 95% interval; 0 with one seed */
};

enum standing { STANDING_FRONT, STANDING_DOMINATED, STANDING_UNFINISHED, STANDING_UNKNOWN };

struct sweep_point {
    char *name;
    enum standing standing;
};

struct sweep_figures {
    struct database *database;
    int64_t sweep_id;
    size_t seeds;
    VEC(struct sweep_point) points;
    VEC(struct sweep_measure) measures; /* the goals first */
};

/* Errors are left in the database. */
struct sweep_figures sweep_figures_read(struct database *database, int64_t sweep_id);
void sweep_figures_release(struct sweep_figures *figures);

/* The highest value of a metric in any of the sweep's runs; 0 if none has it. */
double sweep_highest(const struct sweep_figures *figures, const char *metric);

/* The points that have the standing, best first by the first goal.  The caller releases the list. */
index_vec sweep_points_with(const struct sweep_figures *figures, enum standing standing);

/* Below 0 if point `a` has the better mean, above 0 if `b` has.  A missing mean is the worst. */
int sweep_order(const struct sweep_measure *measure, size_t a, size_t b);

#endif
