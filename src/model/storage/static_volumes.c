/* static_volumes.c - a cluster may have thousands of local volumes, so they are listed by a label that their
 * nodes must have.  A list may hold a volume that is no longer free, so each is checked when it is read. */
#include "model/storage/static_volumes.h"

#include "base/hash.h"
#include "model/storage/records_internal.h"

/* Two lists of each class go by no label: one has all its volumes, and one those that require no label. */
#define ALL_VOLUMES key_pair(NONE, 0)
#define ANY_NODE key_pair(NONE, 1)

static void add_to_list(struct cluster_storage *storage, const struct object *volume, uint64_t label)
{
    uint64_t key = hash_mix(volume->volume->class, label);
    if (map_index(&storage->list_by_key, key) == NONE) {
        map_set_index(&storage->list_by_key, key, storage->lists.len);
        vec_push(storage->lists, (index_vec){ 0 });
    }
    index_vec *list = vec_address(storage->lists, map_index(&storage->list_by_key, key));
    vec_push(*list, volume->id);
}

static void add_by_term(struct cluster_storage *storage, const struct object *volume,
                        const struct node_term *term)
{
    const struct requirement *narrowest = NULL;
    EACH (requirement, term->labels)
        if (requirement->op == OP_IN && (!narrowest || requirement->key == storage->hostname_key))
            narrowest = requirement;
    if (!narrowest) {
        add_to_list(storage, volume, ANY_NODE);
        return;
    }
    if (!index_vec_has(&storage->listed_keys, narrowest->key))
        vec_push(storage->listed_keys, narrowest->key);
    EACH (value, narrowest->values)
        add_to_list(storage, volume, key_pair(narrowest->key, *value));
}

/* A driver deletes a volume with its claim, so such a volume never becomes free. */
static bool may_become_free(const struct object *volume)
{
    return volume->volume->claim == NONE || !volume->volume->driver;
}

void static_volumes_add(const struct cluster *cluster, const struct object *volume,
                        const struct object *before)
{
    const struct volume_spec *spec = volume->volume;
    /* A volume's node affinity cannot change. */
    if (!may_become_free(volume) ||
        (before && may_become_free(before) && before->volume->class == spec->class))
        return;
    add_to_list(cluster->storage, volume, ALL_VOLUMES);
    if (!spec->node_affinity.present || spec->migrated_affinity.present)
        add_to_list(cluster->storage, volume, ANY_NODE);
    else
        EACH (term, spec->node_affinity)
            add_by_term(cluster->storage, volume, term);
}

/* A pod that is already on a node takes a volume for its ephemeral claim like any other pod, so the volume
 * that the input shows it to have must be free for that. */
static bool is_claimed(const struct cluster *cluster, const struct volume_spec *spec)
{
    const struct object *claim = cluster_object(cluster, KIND_PVC, spec->claim);
    const struct object *class = cluster_object(cluster, KIND_STORAGE_CLASS, spec->class);
    return spec->claim != NONE &&
           !(claim && claim->pvc->is_ephemeral && class && !class->storage_class->provisions);
}

static bool suits(const struct cluster *cluster, const struct volume_search *search,
                  const struct object *volume)
{
    const struct volume_state *state = volume_state(cluster, volume->id);
    const struct volume_spec *spec = volume->volume;
    const struct pvc_spec *claim = search->claim;
    return !state->holder && !state->is_released && !spec->is_unavailable && spec->class == search->class &&
           spec->size >= claim->size && spec->block == claim->block && !(claim->modes & ~spec->modes) &&
           !is_claimed(cluster, spec) && selector_matches(&claim->selector, volume->labels) &&
           (!search->node || volume_affinity_matches(volume, search->node));
}

static bool is_better(const struct catalog *catalog, const struct object *a, const struct object *b)
{
    if (a->volume->size != b->volume->size)
        return a->volume->size < b->volume->size;
    return strcmp(catalog_text(catalog, a->name), catalog_text(catalog, b->name)) < 0;
}

static const struct object *best_in_list(const struct cluster *cluster, const struct volume_search *search,
                                         uint64_t label, const struct object *best)
{
    uint32_t list = map_index(&cluster->storage->list_by_key, hash_mix(search->class, label));
    if (list == NONE)
        return best;
    EACH (id, cluster->storage->lists.at[list]) {
        const struct object *volume = cluster_object(cluster, KIND_VOLUME, *id);
        if (best && search->takes_any)
            break;
        if (volume && suits(cluster, search, volume) && (!best || is_better(cluster->catalog, volume, best)))
            best = volume;
    }
    return best;
}

uint32_t static_volumes_find(const struct cluster *cluster, const struct volume_search *search)
{
    const struct object *best = best_in_list(cluster, search, search->node ? ANY_NODE : ALL_VOLUMES, NULL);
    if (search->node)
        EACH (key, cluster->storage->listed_keys)
            best =
                best_in_list(cluster, search, key_pair(*key, labels_get(search->node->labels, *key)), best);
    return best ? best->id : NONE;
}
