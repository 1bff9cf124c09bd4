/* decode_newer_fields.c - the fields of a pod's spec that only some releases of Kubernetes act on */
#include "base/text.h"
#include "decode/decode.h"
#include "decode/kinds/scheduling/native_gangs.h"

static void decode_image_volumes(struct decoder *decoder, struct pod_spec *spec, struct value value)
{
    VEC(sym) images = { 0 };
    EACH_CHILD (volume, value_at(value, "volumes"))
        if (value_exists(value_at(volume.value, "image")))
            vec_push(images, decode_image(decoder, text_at(volume.value, "image.reference")));
    arena_keep(&decoder->catalog->arena, spec->volume_images, images);
}

static bool restarts_all(struct value containers)
{
    EACH_CHILD (container, containers)
        EACH_CHILD (rule, value_at(container.value, "restartPolicyRules"))
            if (same(text_at(rule.value, "action"), "RestartAllContainers"))
                return true;
    return false;
}

static uint8_t needed_node_features(struct value value)
{
    struct value host_users = value_at(value, "hostUsers");
    uint8_t needed = 0;
    if (restarts_all(value_at(value, "containers")) || restarts_all(value_at(value, "initContainers")))
        needed |= BIT(NODE_FEATURE_RESTART_ALL_CONTAINERS);
    if (value_flag(value_at(value, "hostNetwork")) && value_exists(host_users) && !value_flag(host_users))
        needed |= BIT(NODE_FEATURE_USER_NAMESPACES_HOST_NETWORK);
    return needed;
}

/* Remove matchLabelKeys and mismatchLabelKeys at any depth.  Return whether they listed any key. */
static bool remove_label_keys(json_t *tree)
{
    bool removed = json_array_size(json_object_get(tree, "matchLabelKeys")) ||
                   json_array_size(json_object_get(tree, "mismatchLabelKeys"));
    json_object_del(tree, "matchLabelKeys");
    json_object_del(tree, "mismatchLabelKeys");
    for (size_t i = 0; i < json_array_size(tree); i++)
        removed |= remove_label_keys(json_array_get(tree, i));
    for (void *member = json_object_iter(tree); member; member = json_object_iter_next(tree, member))
        removed |= remove_label_keys(json_object_iter_value(member));
    return removed;
}

/* The newer gate comes first, because a release that has it has the older one too. */
static void find_gated_field(struct decoder *decoder, struct pod_spec *spec, struct value value)
{
    bool has_resources = value_length(value_at(value, "resources.requests")) ||
                         value_length(value_at(value, "resources.limits"));
    if (!has_resources && !strstr(catalog_text(decoder->catalog, spec->text), "atchLabelKeys"))
        return;
    json_t *tree = field_filter_copy_whole(value);
    json_object_del(tree, "resources");
    spec->gate = has_resources ? FEATURE_POD_LEVEL_RESOURCES : FEATURE_MATCH_LABEL_KEYS_IN_POD_AFFINITY;
    if (has_resources || remove_label_keys(json_object_get(tree, "affinity")))
        spec->text_without_gated_field = decode_intern(decoder, tree);
    else
        json_decref(tree);
}

sym decode_image(struct decoder *decoder, const char *image)
{
    const char *last_part = strrchr(image, '/');
    bool tagged = strchr(last_part ? last_part : image, ':');
    return symbols_format(&decoder->catalog->symbols, "%s%s", image, tagged ? "" : ":latest");
}

void decode_newer_fields(struct decoder *decoder, struct pod_spec *spec, struct value value)
{
    decode_image_volumes(decoder, spec, value);
    spec->node_features = needed_node_features(value);
    spec->pod_group = decode_pod_group_name(decoder, value);
    find_gated_field(decoder, spec, value);
}
