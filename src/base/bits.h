/* bits.h - sets of the numbers 0 to 63, stored as the bits of one word */
#ifndef BASE_BITS_H
#define BASE_BITS_H

#include <stdint.h>

#define BIT(index) ((uint64_t)1 << (index))

/* Loop with `index` at each set bit, lowest first. */
#define EACH_BIT(index, word)                                                                                \
    for (uint64_t index##_left = (word), (index) = 0;                                                        \
         index##_left && ((index) = bits_lowest(index##_left), 1); index##_left &= index##_left - 1)

/* bits_lowest and bits_highest need a word that is not 0. */
static inline uint64_t bits_lowest(uint64_t word)
{
    return (uint64_t)__builtin_ctzll(word);
}

static inline uint64_t bits_highest(uint64_t word)
{
    return 63 - (uint64_t)__builtin_clzll(word);
}

static inline unsigned bits_count(uint64_t word)
{
    return (unsigned)__builtin_popcountll(word);
}

/* A word with the lowest `count` bits set.  All bits are set if `count` is 64 or more. */
static inline uint64_t bits_below(uint64_t count)
{
    return count >= 64 ? UINT64_MAX : BIT(count) - 1;
}

#endif
