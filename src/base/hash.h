/* hash.h - hashes and seeded random numbers, the same on every machine
 *
 * A random draw is a hash of (seed, purpose, object, attempt), not the next value of a generator.  Skipping
 * one draw therefore changes no other draw, and a seed gives the same draws under every policy. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Append only: renumbering would change the draws, so stored runs could no longer be reproduced. */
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
    DRAW_POD_UID,
    DRAW_OFFERING,
    DRAW_TOPOLOGY_DOMAIN,
    DRAW_POOL_ORDER,
    DRAW_INTERRUPTION,
};

uint64_t hash_bytes(const void *bytes, size_t size);
uint64_t hash_text(const char *text);

/* Mix `value` into `hash`.  The order in which values are mixed matters.  The constants are SplitMix64's. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    uint64_t x = hash * 0xd1342543de82ef95 + value + 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

/* Pack two 32-bit numbers into one key, which cannot collide with that of another pair. */
static inline uint64_t key_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* A reserved seed that turns randomness off.  Every draw is 0, so ties between pods are broken by order of
 * creation, and ties between nodes by name. */
#define SEED_BY_NAME UINT64_MAX

static inline uint64_t draw(uint64_t seed, enum draw_purpose purpose, uint64_t object, uint64_t attempt)
{
    return seed == SEED_BY_NAME ? 0 : hash_mix(hash_mix(hash_mix(seed, purpose), object), attempt);
}

/* Convert a draw to a number strictly between 0 and 1. */
static inline double draw_fraction(uint64_t drawn)
{
    return ((double)(drawn >> 12) + 0.5) * 0x1p-52;
}

#endif
