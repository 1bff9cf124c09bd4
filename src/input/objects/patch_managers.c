/* patch_managers.c - tracks who owns each field, as the API server does in managedFields
 *
 * A field manager owns the fields that it applies, and shares those to which another gives the same value.
 * Any write that changes a field takes it from its other owners.  A field that its manager stops applying is
 * removed, unless someone else owns it.  A field is known here by a digest of its path.
 *
 * Tracking starts at an object's first server-side apply, so the fields that it had before have no owner. */
#include "base/hash.h"
#include "input/objects/patch_internal.h"

/* The value of a field whose parts are owned separately. */
enum { HAS_PARTS = 1 };

/* In an applied configuration, a quantity such as "0.5".  The API server compares it as text with the stored
 * "500m", and so takes it for a change. */
enum { RESPELLED = 2 };

static bool has_parts(const char *name, const json_t *value)
{
    if (json_is_object(value))
        return !is_atomic_object(name);
    return keys_of_list(name, PATCH_APPLY) && json_is_object(json_array_get(value, 0));
}

static uint64_t path_of_item(uint64_t list, const char *name, const json_t *item)
{
    return hash_mix(list, item_identity(keys_of_list(name, PATCH_APPLY), PATCH_APPLY, item));
}

/* Map the path of each field within the object to a digest of its value. */
static void add_fields(struct map *fields, uint64_t path, const char *name, json_t *object,
                       bool is_configuration)
{
    const char *key;
    json_t *value;
    map_set(fields, path, HAS_PARTS);
    json_object_foreach(object, key, value)
    {
        uint64_t below = hash_mix(path, hash_text(key));
        if (json_is_null(value) || same(key, PATCH_FORM))
            continue;
        if (is_configuration && is_respelled(name, value))
            map_set(fields, below, RESPELLED);
        else if (!has_parts(key, value))
            map_set(fields, below, (int64_t)hash_mix(1, stored_digest(name, key, value)));
        else if (json_is_object(value))
            add_fields(fields, below, key, value, is_configuration);
        else
            for (size_t i = 0; i < json_array_size(value); i++)
                add_fields(fields, path_of_item(below, key, json_array_get(value, i)), key,
                           json_array_get(value, i), is_configuration);
    }
}

static struct map fields_of(json_t *tree)
{
    struct map fields = { 0 };
    add_fields(&fields, 0, "", tree, json_object_get(tree, PATCH_FORM));
    return fields;
}

struct field_manager *managers_find(const struct managed_fields *managed, uint64_t name)
{
    EACH (manager, managed->appliers)
        if (manager->name == name)
            return manager;
    return NULL;
}

/* Return whether the field had an owner. */
static bool take_from_owners(struct managed_fields *managed, uint64_t path)
{
    bool was_owned = map_get(&managed->updated, path);
    map_set(&managed->updated, path, 0);
    EACH (manager, managed->appliers) {
        was_owned |= map_get(&manager->owned, path) != 0;
        map_set(&manager->owned, path, 0);
    }
    return was_owned;
}

enum writer { BY_APPLY, BY_UPDATE, BY_SCALING };

static void move_to(struct managed_fields *managed, json_t *tree, enum writer writer)
{
    struct map fields = fields_of(tree);
    EACH (before, managed->values)
        if (before->value && !map_get(&fields, before->key))
            take_from_owners(managed, before->key);
    EACH (after, fields) {
        if (!after->value || map_get(&managed->values, after->key) == after->value)
            continue;
        /* The subresource `scale` tracks the replicas only if they have an owner already. */
        bool was_owned = take_from_owners(managed, after->key);
        if (writer == BY_UPDATE || (writer == BY_SCALING && was_owned))
            map_set(&managed->updated, after->key, 1);
    }
    map_release(&managed->values);
    managed->values = fields;
}

void managers_record_update(struct managed_fields *managed, json_t *tree)
{
    if (managed->appliers.len)
        move_to(managed, tree, BY_UPDATE);
}

void managers_record_scaling(struct managed_fields *managed, json_t *tree)
{
    if (managed->appliers.len)
        move_to(managed, tree, BY_SCALING);
}

void managers_record_apply(struct managed_fields *managed, json_t *tree, json_t *configuration)
{
    enum { MOST_MANAGERS = 32 }; /* each costs time at every write, and a real object has a few */
    const json_t *form = json_object_get(configuration, PATCH_FORM);
    struct map applied = fields_of(configuration);
    move_to(managed, tree, BY_APPLY);
    EACH (field, applied)
        if (field->value == RESPELLED)
            take_from_owners(managed, field->key);
    struct field_manager *manager = managers_find(managed, digest_in(form, "manager"));
    if (!manager && managed->appliers.len < MOST_MANAGERS)
        vec_push(managed->appliers, (struct field_manager){ 0 });
    manager = manager ? manager : &vec_last(managed->appliers);
    map_release(&manager->owned);
    *manager = (struct field_manager){ digest_in(form, "manager"), digest_in(form, "dropped"), applied };
}

struct pruning {
    const struct managed_fields *managed;
    const struct field_manager *manager;
    struct map applied; /* the fields that the manager applies now */
};

static bool is_abandoned(const struct pruning *pruning, uint64_t path)
{
    if (!map_get(&pruning->manager->owned, path) || map_get(&pruning->applied, path))
        return false;
    EACH (other, pruning->managed->appliers)
        if (other != pruning->manager && map_get(&other->owned, path))
            return false;
    return !map_get(&pruning->managed->updated, path);
}

static void prune(const struct pruning *pruning, uint64_t path, json_t *object);

/* An abandoned item goes as a whole, whoever owns the fields in it. */
static void prune_list(const struct pruning *pruning, uint64_t path, const char *name, json_t *list)
{
    for (size_t i = json_array_size(list); i-- > 0;) {
        uint64_t item = path_of_item(path, name, json_array_get(list, i));
        if (is_abandoned(pruning, item))
            json_array_remove(list, i);
        else
            prune(pruning, item, json_array_get(list, i));
    }
}

static void prune(const struct pruning *pruning, uint64_t path, json_t *object)
{
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(object, next, key, value)
    {
        uint64_t below = hash_mix(path, hash_text(key));
        bool goes = is_abandoned(pruning, below);
        if (has_parts(key, value) && json_is_array(value)) {
            prune_list(pruning, below, key, value);
            goes = json_array_size(value) == 0;
        } else if (has_parts(key, value)) {
            prune(pruning, below, value);
            goes &= json_object_size(value) == 0;
        }
        if (goes)
            json_object_del(object, key);
    }
}

void managers_prune(const struct managed_fields *managed, json_t *tree, json_t *configuration)
{
    const json_t *form = json_object_get(configuration, PATCH_FORM);
    struct pruning pruning = { managed, .manager = managers_find(managed, digest_in(form, "manager")) };
    if (!pruning.manager)
        return;
    pruning.applied = fields_of(configuration);
    prune(&pruning, 0, tree);
    map_release(&pruning.applied);
}

void managers_release(struct managed_fields *managed)
{
    EACH (manager, managed->appliers)
        map_release(&manager->owned);
    vec_release(managed->appliers);
    map_release(&managed->updated);
    map_release(&managed->values);
}
