/* device_class.c - DeviceClass: the devices that it selects, and the extended resource that it provides */
#include "decode/kinds/devices/selectors.h"
#include "model/devices/class_resources.h"

/* `config` is free text for a driver. */
static const struct field spec_fields[] = { OBJECTS("selectors", device_selector_fields),
                                            TEXT("extendedResourceName"), DROP("config") };

static const struct field fields[] = { OBJECT("spec", spec_fields), DROP("*") };

static const void *decode(struct decoder *decoder, struct value value)
{
    struct device_class *class = ARENA_NEW(&decoder->catalog->arena, struct device_class, 1);
    class->selectors = decode_device_selectors(decoder, value_at(value, "spec.selectors"));
    class->extended_resource = decode_symbol(decoder, value, "spec.extendedResourceName");
    map_set_pointer(&decoder->catalog->decoded, class_resource_key(class->extended_resource), class);
    return class;
}

const struct kind_type device_class_kind = {
    .name = "DeviceClass",
    .group = "resource.k8s.io",
    .resource = "deviceclasses",
    .flags = KIND_IN_VIEW | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = fields,
    .decode = decode,
};
