/* kueue.h - Kueue v0.19, which admits whole jobs against quota and leaves their pods to a scheduler */
#ifndef POLICY_KUEUE_KUEUE_H
#define POLICY_KUEUE_KUEUE_H

#include "policy/component/component.h"

/* Reads Kueue's own Configuration. */
extern const struct component_type kueue_component;

/* If the policy lacks Kueue, warn of the topology requests that nothing will meet. */
void kueue_note_absence(struct policy *policy, const struct trace *trace);

#endif
