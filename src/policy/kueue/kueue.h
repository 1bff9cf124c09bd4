/* kueue.h - Kueue v0.10.3: whole jobs are admitted against quota, and another scheduler places their pods */
#ifndef POLICY_KUEUE_KUEUE_H
#define POLICY_KUEUE_KUEUE_H

#include "policy/component/component.h"

/* Reads Kueue's own Configuration. */
extern const struct component_type kueue_component;

#endif
