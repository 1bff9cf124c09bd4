/* resource_slice.c - ResourceSlice: devices, and the nodes that can use them; and DeviceTaintRule */
#include "base/text.h"
#include "decode/kinds/devices/selectors.h"

enum { MOST_FACTS = 1024 }; /* on one device; Kubernetes allows 32 */

/* clang-format off */
static const struct field attribute_fields[] = { TEXT("string"), INTEGER("int"), FLAG("bool"), TEXT("version"), DROP("*") };
static const struct field amount_fields[] = { TEXT("value"), DROP("*") };

#define REACH_FIELDS TEXT("nodeName"), OBJECT("nodeSelector", node_selector_fields), FLAG("allNodes")

#define DEVICE_FIELDS                                                                                        \
    OBJECT_MAP("attributes", attribute_fields), OBJECT_MAP("capacity", amount_fields), REACH_FIELDS,         \
    OBJECTS("consumesCounters", FIELDS(TEXT("counterSet"), OBJECT_MAP("counters", amount_fields), DROP(""))), \
    OBJECTS("taints", taint_fields), FLAG("bindsToNode"), FLAG("allowMultipleAllocations"),                  \
    TEXTS("bindingConditions"), OBJECT("nodeAllocatableResourceMappings", no_fields),                        \
    OBJECT("nodeAllocatableResources", no_fields), DROP("bindingFailureConditions")

/* v1beta1 has a device's fields under `basic`. */
static const struct field basic_fields[] = { DEVICE_FIELDS };
static const struct field device_fields[] = { TEXT("name"), OBJECT("basic", basic_fields), DEVICE_FIELDS };

static const struct field spec_fields[] = {
    TEXT("driver"), OBJECT("pool", FIELDS(TEXT("name"), INTEGER("generation"), INTEGER("resourceSliceCount"), DROP(""))),
    REACH_FIELDS, FLAG("perDeviceNodeSelection"), OBJECTS("devices", device_fields),
    OBJECTS("sharedCounters", FIELDS(TEXT("name"), OBJECT_MAP("counters", amount_fields), DROP(""))), DROP(""),
};

static const struct field rule_spec_fields[] = {
    OBJECT("deviceSelector", FIELDS(TEXT("driver"), TEXT("pool"), TEXT("device"), DROP(""))),
    OBJECT("taint", taint_fields), DROP(""),
};
/* clang-format on */

static struct device_reach decode_reach(struct decoder *decoder, struct value from)
{
    struct device_reach reach = { decode_symbol(decoder, from, "nodeName"),
                                  decode_node_selector(decoder, value_get(from, "nodeSelector")) };
    if (!reach.node && !reach.nodes.present && !value_flag(value_get(from, "allNodes")))
        decode_fail(decoder, "devices",
                    "no node can use the devices; set nodeName, nodeSelector or allNodes");
    return reach;
}

/* Return false for an effect that does nothing, such as None. */
static bool decode_taint(struct decoder *decoder, struct value value, struct taint *taint)
{
    int effect = word_index("NoSchedule NoExecute", text_at(value, "effect"));
    *taint = (struct taint){ decode_symbol(decoder, value, "key"), decode_symbol(decoder, value, "value"),
                             effect ? EFFECT_NO_EXECUTE : EFFECT_NO_SCHEDULE };
    return effect >= 0;
}

static device_counters decode_counters(struct decoder *decoder, struct value sets, const char *name_key)
{
    VEC(struct device_counter) found = { 0 };
    device_counters counters;
    EACH_CHILD (set, sets)
        EACH_CHILD (counter, value_get(set.value, "counters"))
            vec_push(found, (struct device_counter){
                                decode_symbol(decoder, set.value, name_key),
                                catalog_intern(decoder->catalog, counter.key),
                                decode_quantity(decoder, counter.key, text_at(counter.value, "value")) });
    arena_keep(&decoder->catalog->arena, counters, found);
    return counters;
}

static void decode_attributes(struct decoder *decoder, struct device *device, sym driver,
                              struct value attributes)
{
    struct catalog *catalog = decoder->catalog;
    VEC(struct device_attribute) found = { 0 };
    EACH_CHILD (attribute, attributes) {
        sym name = strchr(attribute.key, '/') ? catalog_intern(catalog, attribute.key)
                                              : symbols_format(&catalog->symbols, "%s/%s",
                                                               catalog_text(catalog, driver), attribute.key);
        vec_push(found, (struct device_attribute){ name, value_fingerprint(attribute.value) });
        if (value_length(attribute.value) == 0)
            device->unmodelled = "a device's attribute that is a list";
    }
    arena_keep(&catalog->arena, device->attributes, found);
}

static const char *unmodelled_field(struct value device)
{
    if (value_flag(value_get(device, "allowMultipleAllocations")))
        return "a device's allowMultipleAllocations";
    if (value_length(value_get(device, "bindingConditions")))
        return "a device's bindingConditions";
    return value_exists(value_get(device, "nodeAllocatableResourceMappings")) ||
                   value_exists(value_get(device, "nodeAllocatableResources"))
               ? "a device that uses its node's allocatable resources"
               : NULL;
}

static struct device decode_device(struct decoder *decoder, sym driver, struct value item)
{
    struct value value = value_exists(value_get(item, "basic")) ? value_get(item, "basic") : item;
    struct device device = { .name = decode_symbol(decoder, item, "name"),
                             .unmodelled = unmodelled_field(value) };
    if (!device.name)
        decode_fail(decoder, "devices", "a device has no name; write one such as gpu-0");
    if (value_length(value_get(value, "attributes")) + value_length(value_get(value, "capacity")) >
        MOST_FACTS)
        decode_fail(decoder, "attributes",
                    "a device has over %d attributes and capacities; keep those that selectors test",
                    MOST_FACTS);
    if (decoder->failed)
        return device;
    device.facts = decode_device_facts(decoder, driver, value);
    device.binds_to_node = value_flag(value_get(value, "bindsToNode"));
    device.is_shareable = value_flag(value_get(value, "allowMultipleAllocations"));
    if (!device.is_shareable)
        device.consumes = decode_counters(decoder, value_get(value, "consumesCounters"), "counterSet");
    decode_attributes(decoder, &device, driver, value_get(value, "attributes"));
    VEC(struct taint) taints = { 0 };
    struct taint taint;
    EACH_CHILD (each, value_get(value, "taints"))
        if (decode_taint(decoder, each.value, &taint))
            vec_push(taints, taint);
    arena_keep(&decoder->catalog->arena, device.taints, taints);
    return device;
}

static void decode_devices(struct decoder *decoder, struct resource_slice *slice, struct value spec)
{
    bool is_per_device = value_flag(value_get(spec, "perDeviceNodeSelection"));
    struct device_reach reach = { 0 };
    VEC(struct device) devices = { 0 };
    struct map names = { 0 };
    EACH_CHILD (item, value_get(spec, "devices")) {
        struct value basic = value_get(item.value, "basic");
        struct device device = decode_device(decoder, slice->driver, item.value);
        if (is_per_device)
            reach = decode_reach(decoder, value_exists(basic) ? basic : item.value);
        else if (devices.len == 0)
            reach = decode_reach(decoder, spec);
        device.reach = reach;
        if (map_add(&names, device.name, 1) > 1)
            decode_fail(decoder, text_at(item.value, "name"), "two devices are named %s; rename one",
                        text_at(item.value, "name"));
        vec_push(devices, device);
    }
    arena_keep(&decoder->catalog->arena, slice->devices, devices);
    map_release(&names);
}

static const void *decode(struct decoder *decoder, struct value value)
{
    struct resource_slice *slice = ARENA_NEW(&decoder->catalog->arena, struct resource_slice, 1);
    slice->driver = decode_symbol(decoder, value, "spec.driver");
    slice->pool = decode_symbol(decoder, value, "spec.pool.name");
    slice->node = decode_symbol(decoder, value, "spec.nodeName");
    slice->generation = MAX(0, value_integer(value_at(value, "spec.pool.generation"), 0));
    slice->pool_size = value_integer(value_at(value, "spec.pool.resourceSliceCount"), 0);
    slice->counters = decode_counters(decoder, value_at(value, "spec.sharedCounters"), "name");
    if (value_exists(value_get(value, "spec")) && (!slice->driver || !slice->pool)) /* v1alpha2 has no spec */
        decode_fail(decoder, "spec",
                    "the slice has no driver or no pool; set spec.driver and spec.pool.name");
    decode_devices(decoder, slice, value_get(value, "spec"));
    return slice;
}

const struct kind_type resource_slice_kind = {
    .name = "ResourceSlice",
    .group = "resource.k8s.io",
    .resource = "resourceslices",
    .flags = KIND_IN_VIEW | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = FIELDS(OBJECT("spec", spec_fields), DROP("*")),
    .decode = decode,
};

static const void *decode_rule(struct decoder *decoder, struct value value)
{
    struct device_taint_rule *rule = ARENA_NEW(&decoder->catalog->arena, struct device_taint_rule, 1);
    struct value selector = value_at(value, "spec.deviceSelector");
    rule->has_effect =
        decode_taint(decoder, value_at(value, "spec.taint"), &rule->taint) && value_exists(selector);
    rule->driver = decode_symbol(decoder, selector, "driver");
    rule->pool = decode_symbol(decoder, selector, "pool");
    rule->device = decode_symbol(decoder, selector, "device");
    return rule;
}

const struct kind_type device_taint_rule_kind = {
    .name = "DeviceTaintRule",
    .group = "resource.k8s.io",
    .resource = "devicetaintrules",
    .flags = KIND_IN_VIEW | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = FIELDS(OBJECT("spec", rule_spec_fields), DROP("*")),
    .decode = decode_rule,
};
