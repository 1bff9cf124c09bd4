/* backfill.h - the `fifo` and `backfill` policies
 *
 * Both start gangs in order of submission.  `backfill` adds EASY backfilling. */
#ifndef POLICY_BACKFILL_BACKFILL_H
#define POLICY_BACKFILL_BACKFILL_H

#include "policy/component/component.h"

/* Reads `kind: BatchQueue`.  This scheduler puts each pod on the node that the policy's kube-scheduler would
 * choose. */
extern const struct component_type backfill_component;

#endif
