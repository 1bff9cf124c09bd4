#include "model/devices/gates.h"

static uint64_t gates_of_slice(const struct resource_slice *slice)
{
    uint64_t gates = slice->counters.len ? BIT(FEATURE_PARTITIONABLE_DEVICES) : 0;
    EACH (device, slice->devices) {
        gates |= device->taints.len ? BIT(FEATURE_DEVICE_TAINTS) : 0;
        gates |= device->consumes.len ? BIT(FEATURE_PARTITIONABLE_DEVICES) : 0;
    }
    return gates;
}

uint64_t device_object_gates(const struct object *object)
{
    uint64_t gates = kind_is_about_devices(object->kind) ? BIT(FEATURE_DYNAMIC_RESOURCE_ALLOCATION) : 0;
    if (object->kind == KIND_RESOURCE_SLICE)
        gates |= gates_of_slice(object->decoded);
    else if (object->kind == KIND_DEVICE_TAINT_RULE)
        gates |= BIT(FEATURE_DEVICE_TAINTS) | BIT(FEATURE_DEVICE_TAINT_RULES);
    else if (object->kind == KIND_DEVICE_CLASS &&
             ((const struct device_class *)object->decoded)->extended_resource)
        gates |= BIT(FEATURE_DEVICE_EXTENDED_RESOURCES);
    return gates;
}
