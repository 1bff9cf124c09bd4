#include "base/vec.h"

bool index_vec_remove(index_vec *v, uint32_t value)
{
    for (size_t i = 0; i < v->len; i++) {
        if (v->at[i] == value) {
            memmove(v->at + i, v->at + i + 1, (--v->len - i) * sizeof value);
            return true;
        }
    }
    return false;
}

bool index_vec_has(const index_vec *v, uint32_t value)
{
    EACH (item, *v)
        if (*item == value)
            return true;
    return false;
}

static int ascending(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

void index_vec_sort(index_vec *v)
{
    vec_sort(*v, ascending);
}

void vec_close_gap(void *items, size_t *count, size_t size, size_t index)
{
    char *gap = (char *)items + index * size;
    memmove(gap, gap + size, (--*count - index) * size);
}

void vec_open_gap(void *items, size_t *count, size_t size, size_t index, const void *item)
{
    char *gap = (char *)items + index * size;
    memmove(gap + size, gap, ((*count)++ - index) * size);
    memcpy(gap, item, size);
}
