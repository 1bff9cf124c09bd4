/* conf.h - a volcano-scheduler.conf, with upstream's defaults applied
 *
 * A configuration is immutable, and lives in the arena of the catalog that it was read against. */
#ifndef POLICY_VOLCANO_CONF_H
#define POLICY_VOLCANO_CONF_H

#include "policy/component/component.h"
#include "policy/volcano/setup.h"

bool volcano_conf_recognises(struct value document);

/* Failure is the decoder's.  What is not modelled goes into the policy's notes. */
struct volcano_conf volcano_conf_read(const struct component_reading *source, struct value document);

#endif
