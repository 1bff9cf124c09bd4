/* subject.h - what a report is about: some runs, a comparison or a sweep */
#ifndef REPORT_RENDER_SUBJECT_H
#define REPORT_RENDER_SUBJECT_H

#include "base/vec.h"
#include "results/db/database.h"

/* As many as there are colours that can be told apart. */
enum { MOST_RUNS_DRAWN = 8 };

struct shown_run {
    int64_t id;
    char *name; /* with its number, if another run of the subject has the same name */
    double end_s;
};

/* Set one of the ids, or add runs, or do neither to get what was stored last.  Then call subject_complete. */
struct subject {
    int64_t comparison_id, sweep_id; /* or 0 */
    VEC(struct shown_run) runs;      /* to show side by side; for a comparison, each policy's first run */
    bool whole_file;                 /* nothing was asked for, so exports take every run */
    usec origin;                     /* the real time at which the runs all start, or 0 if they share none */
};

void subject_add_run(struct subject *subject, struct database *database, int64_t run_id);

/* If nothing was asked for, the subject becomes the comparison or sweep that made the file's latest run.  If
 * a replay made it, the subject becomes the latest runs of the same inputs.  Errors are left in
 * the database. */
void subject_complete(struct subject *subject, struct database *database);

/* Append what goes in the brackets of `run_id IN (...)` to take every run of the subject, of every seed. */
void subject_run_ids(const struct subject *subject, struct text *sql);

void subject_release(struct subject *subject);

/* A value of the `summary` table; NaN if the run has none. */
double stored_metric(struct database *database, int64_t run_id, const char *metric);

/* The real time at which a run starts, in microseconds since 1970; 0 if its trace has no real times. */
usec stored_origin(struct database *database, int64_t run_id);

/* A value of the column `settings.origin` in words, such as "measured from the trace". */
const char *setting_origin_text(const char *origin);

#endif
