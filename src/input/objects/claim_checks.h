/* claim_checks.h - the API server's checks on the device claims in a manifest that is applied */
#ifndef INPUT_OBJECTS_CLAIM_CHECKS_H
#define INPUT_OBJECTS_CLAIM_CHECKS_H

#include "base/notes.h"
#include "format/value.h"
#include "model/object.h"

/* Return why the API server refuses a claim, a template or a workload's use of one, or NULL.  What it may
 * refuse is counted in `notes`, where it withholds a yes. */
const char *check_device_claims(struct value manifest, enum kind kind, struct notes *notes);

#endif
