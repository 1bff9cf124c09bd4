/* hash.h - hashes and seeded random numbers, the same on every machine
 *
 * A draw is a hash of (seed, purpose, object, attempt), not the next value of a stream.  A skipped step
 * therefore shifts no other draw, and one seed gives paired draws under different policies. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Append only: the numbers are part of every stored run's meaning. */
enum draw_purpose {
    DRAW_NODE_TIE,
    DRAW_PREEMPTION_ORDER,
    DRAW_VICTIM_TIE,
    DRAW_GENERATED_SIZE,
    DRAW_GENERATED_GAP,
    DRAW_GENERATED_DURATION,
    DRAW_NODE_ORDER,
    DRAW_GPU,
    DRAW_INFLATION_ORDER,
    DRAW_INFLATION_COPY,
};

uint64_t hash_bytes(const void *bytes, size_t size);
uint64_t hash_text(const char *text);

/* Fold `value` into `hash`; the order of folding matters.  The constants are SplitMix64's. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    uint64_t x = hash * 0xd1342543de82ef95 + value + 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

/* Two 32-bit numbers as one exact key. */
static inline uint64_t key_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* No user's seed.  Every draw is 0, so that pods that tie go in order of creation; nodes go by name. */
#define SEED_BY_NAME UINT64_MAX

static inline uint64_t draw(uint64_t seed, enum draw_purpose purpose, uint64_t object, uint64_t attempt)
{
    return seed == SEED_BY_NAME ? 0 : hash_mix(hash_mix(hash_mix(seed, purpose), object), attempt);
}

/* A draw as a number strictly between 0 and 1. */
static inline double draw_fraction(uint64_t drawn)
{
    return ((double)(drawn >> 12) + 0.5) * 0x1p-52;
}

#endif
