/* schema.h - the tables of a results file, which podsim-results(5) describes
 *
 * The schema only grows: by whole tables and views, and by columns at the end of a table.  So one rule
 * upgrades a file of any older version, and runs that were stored in it have NULL in the new columns. */
#ifndef RESULTS_DB_SCHEMA_H
#define RESULTS_DB_SCHEMA_H

/* The CREATE statements, ending with NULL.  Components declare further tables: see run/declaration.h. */
extern const char *const results_schema[];

#endif
