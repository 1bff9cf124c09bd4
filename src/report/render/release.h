/* release.h - the release of Kubernetes that a run modelled, in words */
#ifndef REPORT_RENDER_RELEASE_H
#define REPORT_RENDER_RELEASE_H

#include "base/text.h"
#include "model/release.h"
#include "results/db/database.h"

/* As "v1.32.3, from the scheduler's user agent".  `origin` is a value of the column `settings.origin`. */
void describe_release(kube_version version, const char *origin, struct text *out);

/* The same for a stored run, whose version is returned.  Results that store none give 0, and no text. */
kube_version describe_stored_release(struct database *database, int64_t run_id, struct text *out);

#endif
