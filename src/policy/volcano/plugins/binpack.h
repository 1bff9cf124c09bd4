/* binpack.h - the binpack plugin's score, before it is rounded to the profiles' unit */
#ifndef POLICY_VOLCANO_PLUGINS_BINPACK_H
#define POLICY_VOLCANO_PLUGINS_BINPACK_H

#include "policy/volcano/plugin.h"

/* `args` are those of the plugin's entry in a configuration. */
double binpack_score(const void *args, const struct cluster *cluster, amounts needs, uint32_t node);

#endif
