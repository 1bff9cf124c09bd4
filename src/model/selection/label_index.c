#include "model/selection/label_index.h"

#include "base/hash.h"

/* A namespace is a label with this key.  Every label set also has it with the value ANY_NAMESPACE. */
#define NAMESPACE_KEY NONE

static const index_vec *list_of(const struct label_index *index, sym key, sym value)
{
    static const index_vec empty = { 0 };
    uint32_t list = map_index(&index->list_by_label, key_pair(key, value));
    return list == NONE ? &empty : &index->lists.at[list];
}

static void add(struct label_index *index, sym key, sym value, uint32_t id)
{
    if (map_index(&index->list_by_label, key_pair(key, value)) == NONE) {
        map_set_index(&index->list_by_label, key_pair(key, value), index->lists.len);
        vec_push(index->lists, (index_vec){ 0 });
    }
    index_vec *list = vec_address(index->lists, map_index(&index->list_by_label, key_pair(key, value)));
    vec_push(*list, id);
}

static void gather(const struct label_index *index, sym key, sym value, index_vec *ids)
{
    const index_vec *list = list_of(index, key, value);
    EACH (id, *list)
        vec_push(*ids, *id);
}

static void sort_without_repeats(index_vec *ids)
{
    size_t kept = 0;
    index_vec_sort(ids);
    EACH (id, *ids)
        if (kept == 0 || ids->at[kept - 1] != *id)
            ids->at[kept++] = *id;
    ids->len = kept;
}

/* Of all that a selector requires, the part with the shortest lists: its namespace, or one requirement of the
 * form "key in (values)".  The result may point to `namespace`. */
static struct requirement rarest_requirement(const struct label_index *index, const sym *namespace,
                                             const struct selector *selector)
{
    struct requirement rarest = { .key = NAMESPACE_KEY, .op = OP_IN, .values = { namespace, 1 } };
    size_t fewest = *namespace == ANY_NAMESPACE ? SIZE_MAX : list_of(index, NAMESPACE_KEY, *namespace)->len;
    EACH (requirement, *selector) {
        if (requirement->op != OP_IN)
            continue;
        size_t listed = 0;
        EACH (value, requirement->values)
            listed += list_of(index, requirement->key, *value)->len;
        if (listed <= fewest) {
            rarest = *requirement;
            fewest = listed;
        }
    }
    return rarest;
}

void label_index_add_labels(struct label_index *index, sym namespace, const struct labels *labels,
                            uint32_t id)
{
    add(index, NAMESPACE_KEY, ANY_NAMESPACE, id);
    add(index, NAMESPACE_KEY, namespace, id);
    EACH (label, *labels)
        add(index, label->key, label->value, id);
}

void label_index_find_labels(const struct label_index *index, sym namespace, const struct selector *selector,
                             index_vec *ids)
{
    ids->len = 0;
    if (selector->matches_nothing)
        return;
    struct requirement rarest = rarest_requirement(index, &namespace, selector);
    EACH (value, rarest.values)
        gather(index, rarest.key, *value, ids);
    sort_without_repeats(ids);
}

void label_index_add_selector(struct label_index *index, sym namespace, const struct selector *selector,
                              uint32_t id)
{
    if (selector->matches_nothing)
        return;
    struct requirement rarest = rarest_requirement(index, &namespace, selector);
    EACH (value, rarest.values)
        add(index, rarest.key, *value, id);
}

void label_index_find_selectors(const struct label_index *index, sym namespace, const struct labels *labels,
                                index_vec *ids)
{
    ids->len = 0;
    gather(index, NAMESPACE_KEY, ANY_NAMESPACE, ids);
    gather(index, NAMESPACE_KEY, namespace, ids);
    EACH (label, *labels)
        gather(index, label->key, label->value, ids);
    sort_without_repeats(ids);
}

struct label_index label_index_copy(const struct label_index *index)
{
    struct label_index copy = { index->lists, map_copy(&index->list_by_label) };
    vec_unshare(copy.lists);
    EACH (list, copy.lists)
        vec_unshare(*list);
    return copy;
}

void label_index_release(struct label_index *index)
{
    EACH (list, index->lists)
        vec_release(*list);
    vec_release(index->lists);
    map_release(&index->list_by_label);
}
