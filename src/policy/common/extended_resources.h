/* extended_resources.h - what the admission plugin ExtendedResourceToleration does to a pod */
#ifndef POLICY_COMMON_EXTENDED_RESOURCES_H
#define POLICY_COMMON_EXTENDED_RESOURCES_H

#include "decode/decode.h"
#include "run/settings.h"

/* Whether the API server has the plugin. */
extern const struct setting_type extended_resource_toleration_setting;

/* Return the shape with a toleration for each extended resource that it requests and that is a key in
 * `taints`. That is the same shape if it lacks none.  Other tolerations that the plugin adds would change
 * nothing. */
const struct shape *with_extended_resource_tolerations(struct decoder *decoder, const struct shape *shape,
                                                       const struct map *taints);

/* The resource of which the shape lacks such a toleration, or NONE. */
uint32_t untolerated_resource(const struct catalog *catalog, const struct shape *shape,
                              const struct map *taints);

/* Add the keys of the node's taints that are named after an extended resource to `taints`. */
void add_resource_taints(const struct catalog *catalog, const struct object *node, struct map *taints);

#endif
