/* backfill.h - the policies `fifo` and `backfill`: gangs in order of submission, with or without EASY
 * backfilling */
#ifndef POLICY_BACKFILL_BACKFILL_H
#define POLICY_BACKFILL_BACKFILL_H

#include "policy/component/component.h"

/* Reads `kind: BatchQueue`.  It places every pod, on the node that the policy's kube-scheduler would choose.
 */
extern const struct component_type backfill_component;

#endif
