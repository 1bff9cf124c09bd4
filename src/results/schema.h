/* schema.h - the tables of a results file; podsim-results(5) says what they mean
 *
 * Released files must open in every later release.  A change adds columns at the end, or tables; raises
 * RESULTS_FORMAT_VERSION; and comes with a tested migration. */
#ifndef RESULTS_SCHEMA_H
#define RESULTS_SCHEMA_H

/* NULL ends the list. */
extern const char *const results_schema[];

#endif
