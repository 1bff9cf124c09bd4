/* release.h - the line of a report that names the release of Kubernetes
 *
 * Errors are left in the database. */
#ifndef REPORT_TEXT_RELEASE_H
#define REPORT_TEXT_RELEASE_H

#include <jansson.h>
#include <stdio.h>

#include "report/render/subject.h"
#include "run/settings.h"

void print_release(FILE *out, const struct settings *settings);

/* Add the member `kubernetes`, with the `version`, its `source`, and the version it is `modelled_as`. */
void add_release_json(json_t *object, const struct settings *settings);

void print_stored_release(FILE *out, struct database *database, int64_t run_id);

/* The baseline's release.  For each policy that has another, also what changes between the two. */
void print_compared_releases(FILE *out, struct database *database, const struct subject *comparison);

#endif
