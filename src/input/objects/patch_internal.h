/* patch_internal.h - the stored form of a patch, and the operations on JSON trees that apply one
 *
 * A stored JSON Patch is a list of {"op", "path", "from", "value"}, with each pointer split into a list of
 * keys.  Any other patch is stored as an object.  Its member PATCH_FORM, which a strategic merge patch lacks,
 * has these members:
 *
 *   type       "merge" or "apply"
 *   manager    a digest of the field manager's name
 *   dropped    a digest of the dropped fields in the applied pod template
 *   template   a digest of the whole applied template, as in a write's `revision`
 *   defaulted  the same, after the API server's defaults
 *
 * An operation that replaces the whole template has the member "template" too.  A write that holds only a
 * patch has in `revision` a digest of the patch's changes to the template's dropped fields, or 0. */
#ifndef INPUT_OBJECTS_PATCH_INTERNAL_H
#define INPUT_OBJECTS_PATCH_INTERNAL_H

#include "input/objects/patch.h"
#include "input/objects/stored_template.h"

#define PATCH_FORM "$form"
#define ELEMENT_ORDER "$setElementOrder/"
#define DELETE_FROM_LIST "$deleteFromPrimitiveList/"
#define RETAIN_KEYS "$retainKeys"

enum patch_type { PATCH_STRATEGIC, PATCH_MERGE, PATCH_APPLY };
#define PATCH_TYPE_NAMES "strategic merge apply"

/* The fields that identify an item of a list which is merged rather than replaced. */
struct list_keys {
    const char *lists, *key;
    const char *apply_key, *apply_default; /* a second key that only server-side apply uses, or NULL */
};

/* Return NULL if a patch of this type replaces the list. */
const struct list_keys *keys_of_list(const char *name, enum patch_type type);
uint64_t item_identity(const struct list_keys *keys, enum patch_type type, const json_t *item);

/* Whether a server-side apply replaces the object of this name as a whole. */
bool is_atomic_object(const char *name);

void merge_patch(json_t *target, json_t *patch, enum patch_type type);

/* Return false if the operations do not fit the tree, which may then be half changed. */
bool apply_operations(json_t *tree, const json_t *operations);

/* In these, `tree` is the object after a write, and `configuration` is a stored server-side apply.  Prune the
 * tree of the fields that the configuration's manager has abandoned, and then record the apply. */
void managers_prune(const struct managed_fields *managed, json_t *tree, json_t *configuration);
void managers_record_apply(struct managed_fields *managed, json_t *tree, json_t *configuration);
void managers_record_update(struct managed_fields *managed, json_t *tree);
void managers_record_scaling(struct managed_fields *managed, json_t *tree);
struct field_manager *managers_find(const struct managed_fields *managed, uint64_t name); /* or NULL */
void managers_release(struct managed_fields *managed);

/* A digest that is equal for values which the API server stores alike, such as "0.5" and "500m" CPUs.  It is
 * 0 for a value that the server leaves out.  `parent` names the object that holds the value. */
uint64_t stored_digest(const char *parent, const char *name, json_t *value);

/* Whether the value is a quantity that the API server stores with another spelling. */
bool is_respelled(const char *parent, const json_t *value);

static inline const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline uint64_t digest_in(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

#endif
