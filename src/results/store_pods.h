/* store_pods.h - write the table `pods`
 *
 * Rows may be added in any order, and are stored in order of pod id. */
#ifndef RESULTS_STORE_PODS_H
#define RESULTS_STORE_PODS_H

#include "results/db/rows.h"
#include "run/run.h"

struct pod_rows {
    struct rows rows;
    int64_t first_rowid;
    size_t added;
    struct full_name names[ROWS_IN_BATCH];
};

void pod_rows_open(struct pod_rows *out, struct database *database, int64_t run_id);
void pod_rows_add(struct pod_rows *out, const struct run *run, const struct run_pod *pod, uint32_t id);
void pod_rows_close(struct pod_rows *out); /* accepts zeroed or already closed rows */

#endif
