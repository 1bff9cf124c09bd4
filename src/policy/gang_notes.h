/* gang_notes.h - say what a policy ignores of the gangs that the input declares */
#ifndef POLICY_GANG_NOTES_H
#define POLICY_GANG_NOTES_H

#include "policy/component/policy.h"

/* A rule that the policy ignores, and that could keep a gang from starting, is an omission. */
void note_ignored_gangs(struct policy *policy, const struct trace *trace);

#endif
