/* descriptions.h - the documents of kind WorkloadKind, which say how operators' objects make pods
 *
 * Those in workloads/ are compiled into podsim, and are parsed only when an input needs them.  One in the
 * input takes the place of a bundled one.  A zeroed list is empty and ready. */
#ifndef INPUT_OBJECTS_OPERATORS_DESCRIPTIONS_H
#define INPUT_OBJECTS_OPERATORS_DESCRIPTIONS_H

#include <jansson.h>

#include "base/error.h"
#include "base/map.h"
#include "base/vec.h"
#include "format/value.h"

#define DESCRIPTION_KIND "WorkloadKind"

/* What podsim knows of one kind. */
struct description {
    json_t *spec; /* of the document, which may describe other kinds too */
    const char *kind, *group;
    bool is_deployment;
    json_t *expression, *definitions;
};

struct descriptions {
    VEC(struct description) list;
    struct map indices; /* by kind or resource, and group */
    bool has_bundled;
};

/* Return 0, or -1 with err set if the document is not valid. */
int descriptions_add(struct descriptions *descriptions, struct value document, struct error *err);

/* These return NULL if there is no such description.  The result is valid until the next is added.  An empty
 * `group` stands for any. */
const struct description *description_of_kind(struct descriptions *descriptions, const char *kind,
                                              const char *group);
const struct description *description_of_resource(struct descriptions *descriptions, const char *resource,
                                                  const char *group);

void descriptions_release(struct descriptions *descriptions);

#endif
