/* policy_in_input.h - the cluster's own configuration files, where they are among the inputs */
#ifndef CLI_POLICY_IN_INPUT_H
#define CLI_POLICY_IN_INPUT_H

#include "cli/loaded_inputs.h"

/* Unless -p is given, replace the loaded policy with the inputs, and the files directly in input folders,
 * that only configure kube-scheduler, Volcano, Kueue or a descheduler.  `name` keeps the policy's new name,
 * so release it after `loaded`.  Return 0, or -1 with the invocation's error set. */
int use_policy_in_input(struct loaded_inputs *loaded, struct invocation *call, struct text *name);

#endif
