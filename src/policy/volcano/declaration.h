/* declaration.h - Volcano's settings */
#ifndef POLICY_VOLCANO_DECLARATION_H
#define POLICY_VOLCANO_DECLARATION_H

#include "run/run.h"

extern const struct declaration volcano_declaration;

extern const struct setting_type volcano_period_setting;

#endif
