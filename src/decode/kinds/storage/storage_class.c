/* storage_class.c - StorageClass: who provisions its volumes, when, and where
 *
 * Its parameters may hold secrets, and are not kept. */
#include "base/text.h"
#include "decode/kinds/storage/common.h"

#define DEFAULT_ANNOTATION "storageclass.kubernetes.io/is-default-class"
#define BETA_DEFAULT_ANNOTATION "storageclass.beta.kubernetes.io/is-default-class"

/* These are not CSI drivers, so no CSINode says that their volumes stay on one node. */
#define NODE_LOCAL_PROVISIONERS "rancher.io/local-path openebs.io/local microk8s.io/hostpath"

/* clang-format off */
static const struct field expression[] = { TEXT("key"), TEXTS("values"), DROP("") };

static const struct field fields[] = {
    OBJECT("metadata", FIELDS(
        OBJECT("annotations", FIELDS(TEXT(DEFAULT_ANNOTATION), TEXT(BETA_DEFAULT_ANNOTATION), DROP("*"))),
        DROP("*"))),
    TEXT("provisioner"), TEXT("volumeBindingMode"),
    OBJECTS("allowedTopologies", FIELDS(OBJECTS("matchLabelExpressions", expression), DROP(""))),
    DROP("*"),
};
/* clang-format on */

static struct node_term decode_topology(struct decoder *decoder, struct value value)
{
    VEC(struct requirement) requirements = { 0 };
    EACH_CHILD (item, value_at(value, "matchLabelExpressions")) {
        topology_keys values = decode_topology_keys(decoder, value_at(item.value, "values"));
        vec_push(requirements, (struct requirement){ .key = decode_symbol(decoder, item.value, "key"),
                                                     .op = OP_IN,
                                                     .values = { values.at, values.len } });
    }
    struct node_term term = { .labels.matches_nothing = requirements.len == 0 };
    arena_keep(&decoder->catalog->arena, term.labels, requirements);
    return term;
}

static sym decode_driver(struct catalog *catalog, const char *provisioner)
{
    for (const struct in_tree_plugin *plugin = in_tree_plugins; plugin->source; plugin++)
        if (same(provisioner, plugin->provisioner))
            return catalog_intern(catalog, plugin->driver);
    if (!*provisioner) /* earlier releases did not keep it in a trace */
        return UNKNOWN_DRIVER;
    /* The name of a CSI driver has no slash. */
    return strchr(provisioner, '/') ? 0 : catalog_intern(catalog, provisioner);
}

static const void *decode(struct decoder *decoder, struct value value)
{
    struct catalog *catalog = decoder->catalog;
    struct storage_class_spec *class = ARENA_NEW(&catalog->arena, struct storage_class_spec, 1);
    struct value annotations = value_at(value, "metadata.annotations");
    const char *provisioner = text_at(value, "provisioner");
    class->driver = decode_driver(catalog, provisioner);
    class->provisions = !same(provisioner, NO_PROVISIONER);
    class->waits_for_pod =
        decode_choice(decoder, value, "volumeBindingMode", "Immediate WaitForFirstConsumer", 0);
    class->is_default = same(value_text(value_get(annotations, DEFAULT_ANNOTATION)), "true") ||
                        same(value_text(value_get(annotations, BETA_DEFAULT_ANNOTATION)), "true");
    class->is_guessed = value_exists(value_get(value, INFERRED));
    VEC(struct node_term) terms = { 0 };
    EACH_CHILD (term, value_at(value, "allowedTopologies"))
        vec_push(terms, decode_topology(decoder, term.value));
    class->allowed_topologies.present = terms.len;
    arena_keep(&catalog->arena, class->allowed_topologies, terms);
    class->keys = is_one_of(provisioner, NODE_LOCAL_PROVISIONERS)
                      ? (topology_keys){ arena_copy(&catalog->arena, &catalog->hostname_key, sizeof(sym)), 1 }
                      : keys_of_selector(catalog, &class->allowed_topologies);
    return class;
}

const struct kind_type storage_class_kind = {
    .name = "StorageClass",
    .group = "storage.k8s.io",
    .resource = "storageclasses",
    .flags = KIND_IN_VIEW,
    .fields = fields,
    .plain_fields = "volumeBindingMode",
    .decode = decode,
};
