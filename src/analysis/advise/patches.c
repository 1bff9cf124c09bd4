#include "analysis/advise/patches.h"

#include "decode/decode.h"
#include "format/yaml_writer.h"
#include "input/objects/applying.h"
#include "input/objects/stored_template.h"

json_t *patch_of(enum kind kind, const char *namespace, const char *name)
{
    const char *group = kind_types[kind]->group;
    json_t *version = json_sprintf("%s%s%s", group, *group ? "/" : "", kind == KIND_HPA ? "v2" : "v1");
    return json_pack("{sosss{ssss*s{ss}}}", "apiVersion", version, "kind", kind_name(kind), "metadata",
                     "name", name, "namespace", *namespace ? namespace : NULL, "annotations",
                     PATCH_ANNOTATION, "true");
}

json_t *patch_to_restart(enum kind kind, const char *namespace, const char *name)
{
    json_t *patch = patch_of(kind, namespace, name);
    patch_set(patch, "spec.template.metadata.annotations", json_pack("{ss}", RESTARTED_AT, "now"));
    return patch;
}

void patch_restate(json_t *patch, const struct catalog *catalog, const struct object *object)
{
    json_t *body = json_loads(catalog_text(catalog, object->body), 0, NULL);
    json_object_set(patch, "spec", member_or_create(body, "spec", json_object));
    json_decref(body);
    EACH (label, *object->labels)
        json_object_set_new(member_or_create(json_object_get(patch, "metadata"), "labels", json_object),
                            catalog_text(catalog, label->key),
                            json_string(catalog_text(catalog, label->value)));
}

void patch_set(json_t *patch, const char *path, json_t *value)
{
    char *keys = mem_string(path);
    char *rest = keys;
    const char *key = strsep(&rest, ".");
    for (; rest; key = strsep(&rest, "."))
        patch = member_or_create(patch, key, json_object);
    json_object_set_new(patch, key, value);
    free(keys);
}

const char *patches_text(struct findings *findings, const json_t *manifests)
{
    struct text text = { 0 };
    for (size_t i = 0; i < json_array_size(manifests); i++) {
        text_format(&text, "---\n");
        yaml_write(&text, json_array_get(manifests, i));
    }
    const char *kept = findings_text(findings, "%s", text_string(&text));
    text_release(&text);
    return kept;
}
