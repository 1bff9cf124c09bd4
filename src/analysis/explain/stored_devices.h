/* stored_devices.h - read back which devices the pods of a stored run had */
#ifndef ANALYSIS_EXPLAIN_STORED_DEVICES_H
#define ANALYSIS_EXPLAIN_STORED_DEVICES_H

#include "model/change.h"
#include "results/db/database.h"
#include "run/run.h"

typedef VEC(struct change) device_changes;

/* A CHANGE_DEVICES for each of the run's pods that had devices.  The caller releases the list. */
device_changes stored_devices_load(struct database *database, int64_t run_id, const struct run *run,
                                   struct catalog *catalog);

#endif
