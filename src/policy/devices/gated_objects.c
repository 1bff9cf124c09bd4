#include "policy/devices/gated_objects.h"

#include "decode/decode.h"
#include "model/devices/gates.h"

/* Each is a member of the spec, or of a device.  A rule without a selector taints nothing. */
static const struct {
    enum feature gate;
    const char *name;
} gated_fields[] = {
    { FEATURE_DEVICE_TAINTS, "taints" },
    { FEATURE_DEVICE_TAINT_RULES, "deviceSelector" },
    { FEATURE_PARTITIONABLE_DEVICES, "sharedCounters" },
    { FEATURE_PARTITIONABLE_DEVICES, "consumesCounters" },
    { FEATURE_DEVICE_EXTENDED_RESOURCES, "extendedResourceName" },
};

static void drop_field(json_t *spec, const char *name)
{
    json_t *devices = json_object_get(spec, "devices");
    json_object_del(spec, name);
    for (size_t i = 0; i < json_array_size(devices); i++) {
        json_object_del(json_array_get(devices, i), name);
        json_object_del(json_object_get(json_array_get(devices, i), "basic"), name);
    }
}

const struct object *drop_gated_device_fields(struct run *run, const struct object *object)
{
    uint64_t off = device_object_gates(object) & ~BIT(FEATURE_DYNAMIC_RESOURCE_ALLOCATION);
    off &= off ? ~(settings_release(&run->settings).features | run->settings.gates_in_use) : 0;
    if (!off)
        return object;
    json_t *body = json_loads(catalog_text(run->catalog, object->body), 0, NULL);
    for (size_t i = 0; i < ARRAY_LEN(gated_fields); i++)
        if (off & BIT(gated_fields[i].gate))
            drop_field(json_object_get(body, "spec"), gated_fields[i].name);
    EACH_BIT (gate, off)
        notes_count(&run->notes, NOTE_WARNING, catalog_text(run->catalog, object->name),
                    "%s objects set fields that Kubernetes v%s drops, as its feature gate %s is off; podsim "
                    "drops them too",
                    kind_name(object->kind), version_text(settings_version(&run->settings)).text,
                    feature_gate((enum feature)gate));

    struct decoder decoder;
    struct error unused; /* the object has been decoded with more fields */
    decoder_init(&decoder, run_edit_catalog(run), &unused);
    const struct object *stored =
        decode_object(&decoder, object->kind, (struct object_name){ object->namespace, object->name },
                      object->labels->text, decode_intern(&decoder, body));
    decoder_release(&decoder);
    return stored;
}
