/* kind.h - the kinds of Kubernetes object that podsim reads
 *
 * Each kind has a descriptor in a file of its own under decode/kinds, and a line in kinds.def.  Code that
 * treats several kinds alike tests a flag, never the order of the enum. */
#ifndef MODEL_KIND_H
#define MODEL_KIND_H

#include <stdbool.h>
#include <stdint.h>

enum kind {
#define KIND(id, descriptor) id,
#include "model/kinds.def"
#undef KIND
    KIND_OTHER, /* any kind that is not in the list, such as that of a pod's owner */
    KINDS
};

enum kind_flag {
    KIND_NAMESPACED = 1 << 0,
    /* The kind has a pod template in spec.template, and `decode` returns a `struct workload_spec`. */
    KIND_IS_WORKLOAD = 1 << 1,
    /* The kind's controller creates pods, but the kind does not have the form that KIND_IS_WORKLOAD
     * requires. */
    KIND_MAKES_PODS = 1 << 2,
    /* A replay puts objects of this kind in the cluster, where schedulers and controllers see them change.
     * Results store every version, so that `explain` sees them too. */
    KIND_IN_VIEW = 1 << 3,
    /* The kind affects scheduling, so a trace keeps its objects, but podsim does not act on them.  The user
     * gets a warning. */
    KIND_NOT_MODELLED = 1 << 4,
    /* The kind's content is all under `spec` and `status`.  An unexpected top-level key in a manifest is
     * probably indented too little, so the user gets a warning. */
    KIND_HAS_ONLY_SPEC_AND_STATUS = 1 << 5,
    /* The kind's `fields` list whole maps of annotations, of which a trace keeps only the usual ones. */
    KIND_EMBEDS_ANNOTATIONS = 1 << 12,
};

struct decoder;
struct field;
struct value;

struct kind_type {
    const char *name, *group, *resource; /* as in "Deployment", "apps", "deployments" */
    const char *former_group;            /* an earlier API group with the same schema, or NULL */
    unsigned flags;

    /* What a trace keeps of the object, apart from its metadata and its pod template. */
    const struct field *fields;

    /* Optional.  The names of the fields whose values are API constants, separated by spaces.  `--anonymize`
     * keeps these values, and replaces every other text.  The Pod kind's list applies to every kind, since
     * many kinds embed a pod spec. */
    const char *plain_fields;

    /* Optional.  Build the `decoded` member of `struct object`, in the catalog's arena.  Errors are recorded
     * in the decoder. */
    const void *(*decode)(struct decoder *decoder, struct value object);

    /* Optional.  Refuse a manifest that the kind's admission webhook would refuse. */
    void (*check)(struct decoder *decoder, struct value object);
};

#define KIND(id, descriptor) extern const struct kind_type descriptor;
#include "model/kinds.def"
#undef KIND

extern const struct kind_type *const kind_types[KINDS];

static inline bool kind_has(enum kind kind, unsigned any_of_flags)
{
    return kind_types[kind]->flags & any_of_flags;
}

static inline bool kind_is_workload(enum kind kind)
{
    return kind_has(kind, KIND_IS_WORKLOAD);
}

static inline bool kind_makes_pods(enum kind kind)
{
    return kind_has(kind, KIND_IS_WORKLOAD | KIND_MAKES_PODS);
}

/* "Node", "Job" and so on.  Two kinds may share a name. */
static inline const char *kind_name(enum kind kind)
{
    return kind_types[kind]->name;
}

/* A name that is unique among kinds: "Job.batch.volcano.sh" if the API group is a domain name, or else "Job".
 * A write's owner_kind has the same form. */
struct qualified_kind {
    char text[128];
};
struct qualified_kind kind_qualified(enum kind kind);

/* These lookups return KIND_OTHER if no kind matches. kind_named takes a NULL `group` to mean any group. */
enum kind kind_qualified_as(const char *text);
enum kind kind_named(const char *name, const char *group);
enum kind kind_of_resource(const char *resource, const char *group);
enum kind kind_spelt_like(const char *name); /* the same name, or one letter off */

/* Trace files give each of thirteen kinds a number.  Every other kind has KIND_CODE_OTHER, and is stored with
 * its qualified name, so a new kind leaves the format as it is. */
enum { KIND_CODE_OTHER = 13 };
uint8_t kind_code(enum kind kind);
enum kind kind_with_code(uint8_t code);

#endif
