#include "decode/kinds/storage/pod_volumes.h"

#include "base/text.h"
#include "decode/kinds/storage/common.h"

/* clang-format off */
static const struct field by_volume_id[] = { DIGEST("volumeID"), DROP("*") };

const struct field pod_volume_fields[] = {
    TEXT("name"), OBJECT("persistentVolumeClaim", FIELDS(TEXT("claimName"), DROP("readOnly"))),
    OBJECT("ephemeral", FIELDS(OBJECT("volumeClaimTemplate", claim_template_fields), DROP("*"))),
    OBJECT("hostPath", no_fields), OBJECT("emptyDir", FIELDS(TEXT("medium"), DROP("*"))),
    OBJECT("image", FIELDS(TEXT("reference"), DROP("*"))),
    OBJECT("awsElasticBlockStore", by_volume_id), OBJECT("cinder", by_volume_id),
    OBJECT("portworxVolume", by_volume_id), OBJECT("azureDisk", FIELDS(DIGEST("diskName"), DROP("*"))),
    OBJECT("gcePersistentDisk", FIELDS(DIGEST("pdName"), FLAG("readOnly"), DROP("*"))),
    OBJECT("iscsi", FIELDS(DIGEST("iqn"), FLAG("readOnly"), DROP("*"))),
    OBJECT("rbd", FIELDS(TEXT("pool"), DIGEST("image"), FLAG("readOnly"), DROP("*"))), DROP("*"),
};
/* clang-format on */

/* Return false if the volume is no disk, or does not say which. */
static bool decode_disk(struct decoder *decoder, struct child source, struct inline_disk *disk)
{
    const struct in_tree_plugin *plugin = in_tree_plugins;
    while (plugin->source && !same(plugin->source, source.key))
        plugin++;
    if (!plugin->source || !*text_at(source.value, plugin->handle))
        return false;
    const char *pool = text_at(source.value, "pool");
    pool = same(pool, "rbd") ? "" : pool; /* the default */
    disk->driver = catalog_intern(decoder->catalog, plugin->driver);
    disk->handle = symbols_format(&decoder->catalog->symbols, "%s%s%s", pool, *pool ? "/" : "",
                                  text_at(source.value, plugin->handle));
    disk->excludes_others = plugin->excludes_others;
    disk->read_only = value_flag(value_at(source.value, "readOnly"));
    return true;
}

void decode_pod_volumes(struct decoder *decoder, struct pod_spec *spec, struct value volumes)
{
    struct arena *arena = &decoder->catalog->arena;
    VEC(sym) names = { 0 };
    VEC(const struct pvc_spec *) ephemeral = { 0 };
    VEC(struct inline_disk) disks = { 0 };
    EACH_CHILD (volume, volumes) {
        EACH_CHILD (source, volume.value) {
            struct inline_disk disk;
            if (same(source.key, "persistentVolumeClaim"))
                vec_push(names, decode_symbol(decoder, source.value, "claimName"));
            else if (same(source.key, "ephemeral"))
                vec_push(ephemeral, persistent_volume_claim_kind.decode(
                                        decoder, value_at(source.value, "volumeClaimTemplate")));
            else if (is_one_of(source.key, "emptyDir hostPath"))
                spec->local_storage = true;
            else if (decode_disk(decoder, source, &disk))
                vec_push(disks, disk);
            else if (!is_one_of(source.key, "name image"))
                spec->unmodelled = "inline disks without an identifier";
        }
    }
    if (names.len + ephemeral.len + disks.len) {
        struct pod_volumes *kept = ARENA_NEW(arena, struct pod_volumes, 1);
        arena_keep(arena, kept->ephemeral, ephemeral);
        arena_keep(arena, kept->disks, disks);
        spec->volumes = kept;
    }
    arena_keep(arena, spec->pvc_names, names);
}

json_t *claim_as_template(const struct catalog *catalog, const struct object *claim)
{
    json_t *template = json_loads(catalog_text(catalog, claim->body), 0, NULL);
    json_t *metadata = json_object_get(template, "metadata");
    json_object_del(template, "status");
    json_object_del(json_object_get(template, "spec"), "volumeName");
    json_object_del(metadata, "deletionTimestamp");
    json_object_del(json_object_get(metadata, "annotations"), SELECTED_NODE_ANNOTATION);
    return template;
}

const struct shape *shape_with_spec(struct decoder *decoder, const struct shape *shape, json_t *spec)
{
    return decode_shape(
        decoder, &(struct shape_parts){ shape->namespace, shape->labels->text, decode_intern(decoder, spec),
                                        shape->owner_selector_text, shape->priority, shape->never_preempts });
}

const struct shape *shape_with_own_claims(struct decoder *decoder, const struct shape *shape,
                                          const struct map *claims)
{
    struct catalog *catalog = decoder->catalog;
    bool differs = false;
    EACH (id, shape->pvcs)
        differs |= map_get(claims, *id) != 0;
    if (!differs)
        return shape;
    json_t *spec = json_loads(catalog_text(catalog, shape->spec->text), 0, NULL);
    json_t *volumes = json_object_get(spec, "volumes");
    for (size_t i = 0, named = 0; i < json_array_size(volumes); i++) {
        json_t *volume = json_array_get(volumes, i);
        const struct object *claim = json_object_get(volume, "persistentVolumeClaim")
                                         ? map_pointer(claims, shape->pvcs.at[named++])
                                         : NULL;
        if (!claim)
            continue;
        json_object_del(volume, "persistentVolumeClaim");
        json_object_set_new(volume, "ephemeral",
                            json_pack("{so}", "volumeClaimTemplate", claim_as_template(catalog, claim)));
    }
    return shape_with_spec(decoder, shape, spec);
}
