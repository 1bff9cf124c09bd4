#include "input/demand/operator_owners.h"

#include "base/hash.h"
#include "base/text.h"

enum { DEEPEST_OWNER = 8 };

const struct operator_spec *operated_by(const struct version *version)
{
    enum kind kind = version->object->kind;
    return kind == KIND_OPERATOR_DEPLOYMENT || kind == KIND_OPERATOR_WORKLOAD
               ? version->object->workload->operated
               : NULL;
}

sym operator_object_name(struct catalog *catalog, const struct write *write)
{
    const char *slash = strchr(catalog_text(catalog, write->name), '/');
    return slash ? catalog_intern(catalog, slash + 1) : write->name;
}

/* The API group is left out of the kind, because an ownerReference that was written by hand may lack it. */
static uint64_t key_of(const char *kind, sym namespace, const char *name, size_t name_size)
{
    return hash_mix(hash_mix(hash_bytes(kind, strcspn(kind, ".")), namespace), hash_bytes(name, name_size));
}

static void put_first(struct map *map, const char *kind, sym namespace, const char *name, const void *value)
{
    uint64_t key = key_of(kind, namespace, name, strlen(name));
    if (!map_get(map, key))
        map_set_pointer(map, key, value);
}

static void add_operator(struct operator_owners *index, const struct version *version)
{
    struct catalog *catalog = index->catalog;
    const struct operator_spec *operated = operated_by(version);
    const char *name = catalog_text(catalog, operator_object_name(catalog, version->write));
    put_first(&index->operators, catalog_text(catalog, operated->kind), version->write->namespace, name,
              version);
    EACH (child, operated->children)
        put_first(&index->by_child, catalog_text(catalog, *child), version->write->namespace, name, version);
}

void operator_owners_init(struct operator_owners *index, struct trace *trace)
{
    struct catalog *catalog = &trace->catalog;
    *index = (struct operator_owners){ .catalog = catalog };
    EACH (version, trace->history.versions)
        if (operated_by(version))
            add_operator(index, version);
    bool pods_own_pods = false;
    sym pod_kind_name = catalog_intern(catalog, "Pod");
    EACH (pod, trace->history.pods)
        pods_own_pods |= pod->first && pod->first->owner_kind == pod_kind_name;
    if (index->operators.count == 0 && !pods_own_pods)
        return;
    EACH (version, trace->history.versions)
        if (kind_is_workload(version->write->kind) && !operated_by(version))
            put_first(&index->owners, kind_name(version->write->kind), version->write->namespace,
                      catalog_text(catalog, version->write->name), version->write);
    EACH (pod, trace->history.pods)
        if (pod->first && pod->first->owner_kind)
            put_first(&index->owners, "Pod", pod->namespace, catalog_text(catalog, pod->name), pod->first);
}

void operator_owners_release(struct operator_owners *index)
{
    map_release(&index->operators);
    map_release(&index->owners);
    map_release(&index->by_child);
}

static bool has_label_of(struct catalog *catalog, const struct operator_spec *operated, sym pod_labels)
{
    const struct labels *labels = catalog_labels(catalog, pod_labels);
    EACH (role, operated->roles) {
        const struct labels *added = catalog_labels(catalog, role->added_labels);
        EACH (label, *added)
            if (strchr(catalog_text(catalog, label->key), '/') && labels_get(labels, label->key) != NONE &&
                !starts_with(catalog_text(catalog, label->key), "batch.kubernetes.io/") &&
                !starts_with(catalog_text(catalog, label->key), "app.kubernetes.io/"))
                return true;
    }
    return operated->revision_label && labels_get(labels, operated->revision_label) != NONE;
}

/* A name alone could be chance, so the pods must also have one of the operator's own labels. */
static const struct version *creator_by_name(const struct operator_owners *index, const struct write *child,
                                             sym pod_labels)
{
    const char *kind = catalog_text(index->catalog, child->owner_kind);
    const char *name = catalog_text(index->catalog, child->owner_name);
    for (size_t size = strlen(name); size > 0; size--) {
        const struct version *creator =
            name[size] && name[size] != '-'
                ? NULL
                : map_pointer(&index->by_child, key_of(kind, child->namespace, name, size));
        if (creator && has_label_of(index->catalog, operated_by(creator), pod_labels))
            return creator;
    }
    return NULL;
}

const struct version *operator_above(const struct operator_owners *index, const struct write *write)
{
    const struct version *top = NULL;
    sym pod_labels = write->pod_labels;
    for (int depth = 0; index->operators.count && write && write->owner_kind && depth < DEEPEST_OWNER;
         depth++) {
        const char *name = catalog_text(index->catalog, write->owner_name);
        uint64_t key =
            key_of(catalog_text(index->catalog, write->owner_kind), write->namespace, name, strlen(name));
        const struct version *owner = map_pointer(&index->operators, key);
        if (!owner && !map_get(&index->owners, key))
            owner = creator_by_name(index, write, pod_labels);
        top = owner ? owner : top;
        write = owner ? owner->write : map_pointer(&index->owners, key);
    }
    sym helper_label = top ? operated_by(top)->helper_label : 0;
    return helper_label && labels_get(catalog_labels(index->catalog, pod_labels), helper_label) != NONE ? NULL
                                                                                                        : top;
}

const struct write *pod_under_operator(const struct operator_owners *index, const struct write *pod)
{
    if (index->owners.count == 0 || !same(catalog_text(index->catalog, pod->owner_kind), "Pod"))
        return pod;
    const char *name = catalog_text(index->catalog, pod->owner_name);
    const struct write *owner =
        map_pointer(&index->owners, key_of("Pod", pod->namespace, name, strlen(name)));
    const char *kind = owner ? catalog_text(index->catalog, owner->owner_kind) : "";
    return strchr(kind, '.') && kind_qualified_as(kind) == KIND_OTHER ? owner : pod;
}

uint32_t operator_group_of(struct catalog *catalog, const struct operator_spec *operated, sym labels)
{
    static const char placeholder[] = { '{', '0' + PLACEHOLDER_GROUP, '}', '\0' };
    EACH (role, operated->roles) {
        const struct labels *added = catalog_labels(catalog, role->added_labels);
        EACH (label, *added) {
            sym value = labels_get(catalog_labels(catalog, labels), label->key);
            int64_t group;
            if (same(catalog_text(catalog, label->value), placeholder) && value != NONE &&
                parse_integer(catalog_text(catalog, value), &group) && group >= 0 && group < NONE)
                return (uint32_t)group;
        }
    }
    return NONE;
}
