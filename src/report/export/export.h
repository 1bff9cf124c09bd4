/* export.h - results for other programs to read: CSV, JSON and Prometheus text
 *
 * Each takes every run of the subject, of every seed.  Errors are left in the database or the stream. */
#ifndef REPORT_EXPORT_EXPORT_H
#define REPORT_EXPORT_EXPORT_H

#include <jansson.h>
#include <stdio.h>

#include "report/render/subject.h"

/* If `table` is NULL, write a row for each run and metric, or the differences or points of a comparison or
 * sweep that was asked for.  Otherwise write the subject's rows of that table or view.  It is an error if
 * there is no such table. */
void export_csv(FILE *out, struct database *database, const struct subject *subject, const char *table);

void export_json(FILE *out, struct database *database, const struct subject *subject);

/* A query's row as an object, with a member for each column from that one on. */
json_t *row_json(sqlite3_stmt *query, int first_column);

/* The metrics of kube-apiserver-audit-exporter, with the values that they would have at each run's end. */
void export_prometheus(FILE *out, struct database *database, const struct subject *subject);

#endif
