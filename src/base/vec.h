/* vec.h - growable arrays and read-only spans
 *
 * A zeroed VEC is empty and ready.  Growing a VEC may move its elements, so a push invalidates pointers into
 * it.  The macros take the VEC itself, not a pointer, and evaluate it more than once. */
#ifndef BASE_VEC_H
#define BASE_VEC_H

#include <assert.h>
#include <string.h>

#include "base/mem.h"

#define VEC(type)                                                                                            \
    struct {                                                                                                 \
        type *at;                                                                                            \
        size_t len, cap;                                                                                     \
    }
#define SPAN(type)                                                                                           \
    struct {                                                                                                 \
        type const *at;                                                                                      \
        size_t len;                                                                                          \
    }

typedef VEC(uint32_t) index_vec;

/* Loop with `item` pointing at each element of a VEC or SPAN.  The comma operator removes any const from the
 * pointer itself, so that it can be incremented. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared */
#define EACH(item, v)                                                                                        \
    for (__typeof__(((void)0, (v).at)) item = (v).at; (item) && (item) < (v).at + (v).len; (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define vec_item_size(v) sizeof(__typeof__((v).at[0]))

#define vec_reserve(v, count)                                                                                \
    ((count) > (v).cap                                                                                       \
         ? (void)((v).at = mem_resize((v).at, (v).cap = MAX((count), 2 * (v).cap), vec_item_size(v)))        \
         : (void)0)

#define vec_push(v, ...) (vec_reserve(v, (v).len + 1), (v).at[(v).len] = (__VA_ARGS__), (void)(v).len++)

/* Make the length at least `count`, with zeroed new elements. */
#define vec_extend(v, count)                                                                                 \
    ((count) > (v).len                                                                                       \
         ? (void)(vec_reserve(v, count),                                                                     \
                  memset((v).at + (v).len, 0, ((count) - (v).len) * vec_item_size(v)), (v).len = (count))    \
         : (void)0)

/* The address of an element, with an assertion that the index is in range. */
#define vec_address(v, index) (assert((v).at && (index) < (v).len), &(v).at[index])

#define vec_last(v) ((v).at[(v).len - 1])

/* Remove an element by moving the last one into its place. */
#define vec_swap_out(v, index) ((v).at[index] = vec_last(v), (void)(v).len--)

/* Remove or insert an element, keeping the order of the others.  Both evaluate `index` only once. */
#define vec_remove(v, index) vec_close_gap((v).at, &(v).len, vec_item_size(v), index)
#define vec_insert(v, index, ...)                                                                            \
    (vec_reserve(v, (v).len + 1),                                                                            \
     vec_open_gap((v).at, &(v).len, vec_item_size(v), index, (__typeof__((v).at[0])[]){ __VA_ARGS__ }))
void vec_close_gap(void *items, size_t *count, size_t size, size_t index);
void vec_open_gap(void *items, size_t *count, size_t size, size_t index, const void *item);

#define vec_sort(v, compare) ((v).len > 1 ? qsort((v).at, (v).len, vec_item_size(v), compare) : (void)0)

/* The last argument is passed to `compare` as its third.  The length is tested because an empty VEC has a
 * NULL array, which qsort must not be given. */
#define vec_sort_with(v, compare, ...)                                                                       \
    ((v).len > 1 ? qsort_r((v).at, (v).len, vec_item_size(v), compare, (void *)(__VA_ARGS__)) : (void)0)

/* Give a VEC that was copied by assignment an array of its own. */
#define vec_unshare(v)                                                                                       \
    ((v).cap = (v).len, (void)((v).at = (v).len ? memcpy(mem_alloc((v).len, vec_item_size(v)), (v).at,       \
                                                         (v).len * vec_item_size(v))                         \
                                                : NULL))

#define vec_release(v) (free((v).at), (v).at = NULL, (void)((v).len = (v).cap = 0))

/* Remove the first element equal to `value`, keeping the order of the rest.  Return false if there is
 * none. */
bool index_vec_remove(index_vec *v, uint32_t value);

bool index_vec_has(const index_vec *v, uint32_t value);
void index_vec_sort(index_vec *v);

#endif
