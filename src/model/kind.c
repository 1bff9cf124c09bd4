#include "model/kind.h"

#include <stdio.h>

#include "base/suggest.h"
#include "base/text.h"

_Static_assert(KINDS <= UINT8_MAX, "a write keeps its kind in one byte");

static const struct kind_type other_kind = { .name = "other", .group = "", .resource = "" };

const struct kind_type *const kind_types[KINDS] = {
#define KIND(id, descriptor) [id] = &(descriptor),
#include "model/kinds.def"
#undef KIND
    [KIND_OTHER] = &other_kind,
};

/* Indexed by the code that trace files store.  Released trace files depend on this list, so never change
 * it. */
static const enum kind coded_kinds[KIND_CODE_OTHER] = {
    KIND_POD,          KIND_NODE,       KIND_NAMESPACE, KIND_SERVICE,    KIND_PRIORITY_CLASS,
    KIND_PDB,          KIND_VOLUME,     KIND_PVC,       KIND_DEPLOYMENT, KIND_REPLICA_SET,
    KIND_STATEFUL_SET, KIND_DAEMON_SET, KIND_JOB,
};

struct qualified_kind kind_qualified(enum kind kind)
{
    const struct kind_type *type = kind_types[kind];
    struct qualified_kind name;
    if (strchr(type->group, '.'))
        snprintf(name.text, sizeof name.text, "%s.%s", type->name, type->group);
    else
        snprintf(name.text, sizeof name.text, "%s", type->name);
    return name;
}

enum kind kind_qualified_as(const char *text)
{
    size_t name_size = strcspn(text, ".");
    for (enum kind kind = 0; kind < KIND_OTHER; kind++) {
        const struct kind_type *type = kind_types[kind];
        if (strncmp(text, type->name, name_size) == 0 && !type->name[name_size] &&
            (strchr(type->group, '.') ? text[name_size] && same(text + name_size + 1, type->group)
                                      : !text[name_size]))
            return kind;
    }
    return KIND_OTHER;
}

static enum kind find(const char *name, bool by_resource, const char *group)
{
    for (enum kind kind = 0; kind < KIND_OTHER; kind++) {
        const struct kind_type *type = kind_types[kind];
        if (same(by_resource ? type->resource : type->name, name) &&
            (!group || same(type->group, group) || (type->former_group && same(type->former_group, group))))
            return kind;
    }
    return KIND_OTHER;
}

enum kind kind_named(const char *name, const char *group)
{
    return find(name, false, group);
}

enum kind kind_of_resource(const char *resource, const char *group)
{
    return find(resource, true, same(group, "core") ? "" : group);
}

enum kind kind_spelt_like(const char *name)
{
    struct suggestion nearest = { 0 };
    for (enum kind kind = 0; kind < KIND_OTHER; kind++)
        suggestion_consider(&nearest, name, kind_name(kind));
    /* Allow only one wrong letter, because two real kinds can differ by two, as Role and Node do. */
    return nearest.word && nearest.distance <= 1 ? kind_named(nearest.word, NULL) : KIND_OTHER;
}

uint8_t kind_code(enum kind kind)
{
    uint8_t code = 0;
    while (code < KIND_CODE_OTHER && coded_kinds[code] != kind)
        code++;
    return code;
}

enum kind kind_with_code(uint8_t code)
{
    return code < KIND_CODE_OTHER ? coded_kinds[code] : KIND_OTHER;
}
