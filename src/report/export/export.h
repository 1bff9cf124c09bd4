/* export.h - results for other programs to read: CSV, JSON and Prometheus text
 *
 * Each takes every run of the subject, of every seed.  Failure is the database's or the stream's. */
#ifndef REPORT_EXPORT_EXPORT_H
#define REPORT_EXPORT_EXPORT_H

#include <jansson.h>
#include <stdio.h>

#include "report/render/subject.h"

/* With `table` NULL: a row for each run and metric, or the differences or points of a comparison or sweep
 * that was asked for.  Otherwise the subject's rows of that table or view; one that does not exist fails the
 * database. */
void export_csv(FILE *out, struct database *database, const struct subject *subject, const char *table);

void export_json(FILE *out, struct database *database, const struct subject *subject);

/* A query's row as an object, with a member for each column from that one on. */
json_t *row_json(sqlite3_stmt *query, int first_column);

/* Under the names of kube-apiserver-audit-exporter, as they would stand at each run's end. */
void export_prometheus(FILE *out, struct database *database, const struct subject *subject);

#endif
