#include "base/sparse_array.h"

void sparse_array_release(struct sparse_array *array)
{
    EACH (page, array->pages)
        free(page->items);
    EACH (items, array->spare_pages)
        free(*items);
    vec_release(array->pages);
    vec_release(array->spare_pages);
    array->len = 0;
}

static char *take_blank_page(struct sparse_array *array)
{
    if (array->spare_pages.len)
        return array->spare_pages.at[--array->spare_pages.len];
    char *items = mem_uninitialised(SPARSE_PAGE_ITEMS * array->item_size);
    for (size_t place = 0; place < SPARSE_PAGE_ITEMS; place++)
        memcpy(items + place * array->item_size, array->blank, array->item_size);
    return items;
}

void sparse_array_add(struct sparse_array *array, uint32_t index)
{
    array->len = MAX(array->len, (size_t)index + 1);
    vec_extend(array->pages, (size_t)index / SPARSE_PAGE_ITEMS + 1);
    struct sparse_page *page = vec_address(array->pages, index / SPARSE_PAGE_ITEMS);
    if (!page->items)
        page->items = take_blank_page(array);
    page->present |= UINT32_C(1) << index % SPARSE_PAGE_ITEMS;
}

void sparse_array_remove(struct sparse_array *array, uint32_t index)
{
    if (!sparse_array_has(array, index))
        return;
    struct sparse_page *page = vec_address(array->pages, index / SPARSE_PAGE_ITEMS);
    memcpy(page->items + index % SPARSE_PAGE_ITEMS * array->item_size, array->blank, array->item_size);
    page->present &= ~(UINT32_C(1) << index % SPARSE_PAGE_ITEMS);
    if (page->present)
        return;
    vec_push(array->spare_pages, page->items);
    page->items = NULL;
}
