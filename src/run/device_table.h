/* device_table.h - which pod had which device in a run */
#ifndef RUN_DEVICE_TABLE_H
#define RUN_DEVICE_TABLE_H

#include "run/run.h"

/* It declares the table `devices`. */
extern const struct declaration device_table_declaration;

/* count_gpu_devices at the end of the run. */
void run_count_gpu_devices(const struct run *run, int64_t *offered, int64_t *allocated);

#endif
