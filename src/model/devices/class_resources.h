/* class_resources.h - the extended resources that DeviceClasses name, for code that has no cluster to ask */
#ifndef MODEL_DEVICES_CLASS_RESOURCES_H
#define MODEL_DEVICES_CLASS_RESOURCES_H

#include "base/hash.h"
#include "base/text.h"
#include "model/catalog.h"
#include "model/devices/specs.h"

/* The decoder of DeviceClass sets this key in the catalog's `decoded`. */
static inline uint64_t class_resource_key(sym name)
{
    return hash_mix(hash_text("extendedResourceName"), name);
}

/* Whether some version of some class may provide the resource. */
static inline bool catalog_has_class_for(const struct catalog *catalog, uint32_t resource)
{
    return resource >= FIRST_SCALAR && catalog_count(catalog, KIND_DEVICE_CLASS) &&
           (map_get(&catalog->decoded, class_resource_key(catalog->resources.at[resource])) ||
            starts_with(catalog_resource_name(catalog, resource), CLASS_RESOURCE_PREFIX));
}

#endif
