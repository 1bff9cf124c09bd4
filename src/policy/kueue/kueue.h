/* kueue.h - Kueue v0.19, which admits whole jobs against quota and leaves their pods to a scheduler */
#ifndef POLICY_KUEUE_KUEUE_H
#define POLICY_KUEUE_KUEUE_H

#include "policy/component/component.h"

/* Reads Kueue's own Configuration. */
extern const struct component_type kueue_component;

#endif
