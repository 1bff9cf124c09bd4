/* persistent_volume_claim.c - PersistentVolumeClaim: its volume, or what volume it asks for
 *
 * A claim's template, in a StatefulSet or in an ephemeral volume, is decoded in the same way. */
#include "base/text.h"
#include "decode/kinds/storage/common.h"

/* clang-format off */
static const struct field spec_fields[] = {
    TEXT("volumeName"), TEXT("storageClassName"), TEXTS("accessModes"), TEXT("volumeMode"),
    OBJECT("selector", selector_fields), OBJECT("resources", FIELDS(MAP("requests"), DROP("*"))), DROP("*"),
};

const struct field claim_template_fields[] = {
    OBJECT("metadata", FIELDS(TEXT("name"), OBJECT("annotations", FIELDS(TEXT(CLASS_ANNOTATION), DROP("*"))),
                              DROP("*"))),
    OBJECT("spec", spec_fields), DROP("*"),
};

static const struct field fields[] = {
    OBJECT("metadata", FIELDS(
        OBJECT("annotations", FIELDS(TEXT(CLASS_ANNOTATION), TEXT(SELECTED_NODE_ANNOTATION), DROP("*"))),
        OBJECTS("ownerReferences", FIELDS(TEXT("kind"), FLAG("controller"), DROP("*"))),
        TEXT("deletionTimestamp"), DROP("*"))),
    OBJECT("spec", spec_fields), OBJECT("status", FIELDS(TEXT("phase"), DROP("*"))), DROP("*"),
};
/* clang-format on */

static const void *decode(struct decoder *decoder, struct value value)
{
    struct pvc_spec *pvc = ARENA_NEW(&decoder->catalog->arena, struct pvc_spec, 1);
    struct value selected = value_get(value_at(value, "metadata.annotations"), SELECTED_NODE_ANNOTATION);
    struct value inferred = value_get(value, INFERRED);
    pvc->volume = decode_reference(decoder, KIND_VOLUME, value_at(value, "spec.volumeName"));
    pvc->class = decode_reference(decoder, KIND_STORAGE_CLASS, class_name_of(value));
    pvc->has_default_class = !value_exists(class_name_of(value));
    if (value_exists(value_at(value, "spec.selector")))
        pvc->selector = decode_selector(decoder, value_at(value, "spec.selector"));
    pvc->size = decode_storage_size(decoder, value, "spec.resources.requests.storage");
    pvc->modes = decode_access_modes(decoder, value);
    pvc->block = decode_is_block(decoder, value);
    pvc->selected_node = catalog_intern(decoder->catalog, value_text(selected));
    pvc->is_lost = pvc->volume != NONE && same(text_at(value, "status.phase"), "Lost");
    pvc->is_deleted = value_exists(value_at(value, "metadata.deletionTimestamp"));
    /* A StatefulSet may also make a pod the owner of a claim, but has not always made it the controller. */
    EACH_CHILD (owner, value_at(value, "metadata.ownerReferences"))
        pvc->is_ephemeral |=
            same(text_at(owner.value, "kind"), "Pod") && value_flag(value_at(owner.value, "controller"));
    pvc->has_recorded_volume = value_exists(inferred);
    pvc->recorded_driver = decode_symbol(decoder, inferred, "driver");
    pvc->recorded_keys = decode_topology_keys(decoder, value_at(inferred, "topologyKeys"));
    return pvc;
}

const struct kind_type persistent_volume_claim_kind = {
    .name = "PersistentVolumeClaim",
    .group = "",
    .resource = "persistentvolumeclaims",
    .flags = KIND_NAMESPACED | KIND_IN_VIEW | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = fields,
    .plain_fields = "phase",
    .decode = decode,
};
