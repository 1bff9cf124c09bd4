/* native_gang_notes.h - say what a policy ignores of Kubernetes' own PodGroups */
#ifndef POLICY_NATIVE_GANG_NOTES_H
#define POLICY_NATIVE_GANG_NOTES_H

#include "policy/component/policy.h"

/* A rule that the policy ignores, and that could keep a gang from starting, is an omission. */
void note_ignored_pod_groups(struct policy *policy, const struct trace *trace);

#endif
