/* schema.h - the tables of a results file, which podsim-results(5) describes
 *
 * The schema only grows: by whole tables and views, and by columns at the end of a table.  So one rule
 * upgrades a file of any older version, and runs that were stored in it have NULL in the new columns. */
#ifndef RESULTS_DB_SCHEMA_H
#define RESULTS_DB_SCHEMA_H

#include "results/db/database.h"

/* NULL ends the statements. */
extern const char *const results_schema[];

enum schema_target {
    SCHEMA_IN_FILE,       /* inside a transaction that writes */
    SCHEMA_IN_APPEARANCE, /* through temporary tables and views, which leave the file as it is */
};

/* Add whatever the database lacks. */
void schema_complete(struct database *database, enum schema_target target);

#endif
