/* conf.h - read a volcano-scheduler.conf, and apply Volcano's defaults
 *
 * The result is immutable, and lives in the arena of the decoder's catalog. */
#ifndef POLICY_VOLCANO_CONF_H
#define POLICY_VOLCANO_CONF_H

#include "policy/component/component.h"
#include "policy/volcano/setup.h"

bool volcano_conf_recognises(struct value document);

/* Errors are reported through the decoder.  Anything that podsim does not model is added to the policy's
 * notes. */
struct volcano_conf volcano_conf_read(const struct component_reading *source, struct value document);

#endif
