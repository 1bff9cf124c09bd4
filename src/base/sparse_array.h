/* sparse_array.h - an array in which absent items take almost no memory
 *
 * It suits ids that are in use for a while and then never again, as those of pods are.  Neighbouring items
 * share a page, which exists only while one of them is present.  An absent item reads as the array's blank
 * item.  An item never moves, but a pointer to one that has been removed is good only until the next item is
 * added.
 *
 * Wrap these functions in accessors of the item's type.  `size` is the item's size, and is passed again so
 * that it is a constant where they are inlined. */
#ifndef BASE_SPARSE_ARRAY_H
#define BASE_SPARSE_ARRAY_H

#include "base/vec.h"

enum { SPARSE_PAGE_ITEMS = 32 };

struct sparse_page {
    char *items;      /* NULL if none is present */
    uint32_t present; /* a bit for each item */
};

struct sparse_array {
    size_t len; /* the highest index that has ever been present, plus 1 */
    VEC(struct sparse_page) pages;
    VEC(char *) spare_pages; /* all blank */
    const void *blank;
    size_t item_size;
};

/* An empty array.  `blank` must outlive it. */
static inline struct sparse_array sparse_array_make(const void *blank, size_t size)
{
    return (struct sparse_array){ .blank = blank, .item_size = size };
}

void sparse_array_release(struct sparse_array *array);

static inline const void *sparse_array_get(const struct sparse_array *array, uint32_t index, size_t size)
{
    const char *items = index < array->len ? array->pages.at[index / SPARSE_PAGE_ITEMS].items : NULL;
    return items ? items + index % SPARSE_PAGE_ITEMS * size : array->blank;
}

static inline bool sparse_array_has(const struct sparse_array *array, uint32_t index)
{
    return index < array->len &&
           (array->pages.at[index / SPARSE_PAGE_ITEMS].present >> index % SPARSE_PAGE_ITEMS & 1);
}

/* Only sparse_array_edit calls this. */
void sparse_array_add(struct sparse_array *array, uint32_t index);

/* An item to change.  If it is absent, it is added as a copy of the blank item. */
static inline void *sparse_array_edit(struct sparse_array *array, uint32_t index, size_t size)
{
    if (!sparse_array_has(array, index))
        sparse_array_add(array, index);
    return array->pages.at[index / SPARSE_PAGE_ITEMS].items + index % SPARSE_PAGE_ITEMS * size;
}

/* Removing an absent item does nothing. */
void sparse_array_remove(struct sparse_array *array, uint32_t index);

#endif
