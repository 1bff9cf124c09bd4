/* label_index.h - find what a selector may select, and which selectors may select a pod, without testing all
 *
 * An index lists ids by label, and treats a namespace as one more label.  It holds either label sets or
 * selectors.  A label set is listed under each of its labels, and a search reads only the shortest list that
 * the selector requires.  A selector is listed under only one of its requirements, and a search reads the
 * list of each of the pod's labels.
 *
 * A search misses no match, but also finds ids that do not match, so the caller must test each.  It gives
 * each id once, in ascending order.  Nothing is ever removed.  A zeroed index is empty and ready. */
#ifndef MODEL_SELECTION_LABEL_INDEX_H
#define MODEL_SELECTION_LABEL_INDEX_H

#include "model/labels.h"

/* For a selector that is not confined to one namespace. */
#define ANY_NAMESPACE NONE

struct label_index {
    VEC(index_vec) lists;
    struct map list_by_label;
};

void label_index_add_labels(struct label_index *index, sym namespace, const struct labels *labels,
                            uint32_t id);

/* Set `ids` to the label sets that the selector may select in the namespace. */
void label_index_find_labels(const struct label_index *index, sym namespace, const struct selector *selector,
                             index_vec *ids);

/* An id may be added again, with another selector. */
void label_index_add_selector(struct label_index *index, sym namespace, const struct selector *selector,
                              uint32_t id);

/* Set `ids` to the selectors that may select a pod with this namespace and these labels. */
void label_index_find_selectors(const struct label_index *index, sym namespace, const struct labels *labels,
                                index_vec *ids);

struct label_index label_index_copy(const struct label_index *index);
void label_index_release(struct label_index *index); /* the index is then empty and ready */

#endif
