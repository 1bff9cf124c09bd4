/* stored_policy.h - keep secrets out of the copy of a policy that results store
 *
 * Plugins' arguments have no fixed form, and may hold tokens.  Of a built-in plugin's arguments, only the
 * fields that podsim reads are stored.  Of a loaded plugin's, only numbers and booleans are.  The rest is
 * withheld, and `explain` reads it from the policy's files again if they have not changed. */
#ifndef POLICY_STORED_POLICY_H
#define POLICY_STORED_POLICY_H

#include "policy/component/policy.h"

/* Remove from `documents`, the policy's resolved documents, all that must not be stored.  Return whether a
 * loaded plugin's arguments were withheld; those arguments then have the key WITHHELD_ARGUMENTS. */
bool stored_policy_remove_secrets(json_t *documents, const struct policy *policy);

#endif
