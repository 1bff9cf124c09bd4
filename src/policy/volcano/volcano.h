/* volcano.h - Volcano v1.15 as a component of a policy */
#ifndef POLICY_VOLCANO_VOLCANO_H
#define POLICY_VOLCANO_VOLCANO_H

#include "policy/component/component.h"

extern const struct component_type volcano_component;

#endif
