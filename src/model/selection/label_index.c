#include "model/selection/label_index.h"

#include "base/hash.h"

/* A namespace is a label with this key.  Every label set also has it with the value ANY_NAMESPACE. */
#define NAMESPACE_KEY NONE

struct list {
    uint32_t len, last;
};

static struct list list_of(const struct label_index *index, sym key, sym value)
{
    uint64_t pair = (uint64_t)map_get(&index->lists, key_pair(key, value));
    return (struct list){ (uint32_t)(pair >> 32), (uint32_t)pair };
}

static void add(struct label_index *index, sym key, sym value, uint32_t id)
{
    struct list list = list_of(index, key, value);
    map_set(&index->lists, key_pair(key, value),
            (int64_t)key_pair(list.len + 1, (uint32_t)index->entries.len));
    vec_push(index->entries, (struct label_entry){ id, list.last });
}

static void gather(const struct label_index *index, sym key, sym value, index_vec *ids)
{
    for (struct list rest = list_of(index, key, value); rest.len; rest.len--) {
        const struct label_entry *entry = vec_address(index->entries, rest.last);
        vec_push(*ids, entry->id);
        rest.last = entry->previous;
    }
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
    size_t fewest = *namespace == ANY_NAMESPACE ? SIZE_MAX : list_of(index, NAMESPACE_KEY, *namespace).len;
    EACH (requirement, *selector) {
        if (requirement->op != OP_IN)
            continue;
        size_t listed = 0;
        EACH (value, requirement->values)
            listed += list_of(index, requirement->key, *value).len;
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
    struct label_index copy = { index->entries, map_copy(&index->lists) };
    vec_unshare(copy.entries);
    return copy;
}

void label_index_release(struct label_index *index)
{
    vec_release(index->entries);
    map_release(&index->lists);
}
