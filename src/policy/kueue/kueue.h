/* kueue.h - Kueue v0.10.3: whole jobs are admitted against quota, and another scheduler places their pods */
#ifndef POLICY_KUEUE_KUEUE_H
#define POLICY_KUEUE_KUEUE_H

#include "policy/component/part.h"

/* Reads Kueue's own Configuration. */
extern const struct part_kind kueue_part;

#endif
