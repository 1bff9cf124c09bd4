#include "policy/kube/block.h"

#include "base/bits.h"

#ifdef HAVE_TARGET_CLONES
#include <immintrin.h>

#define AVX512 __attribute__((target("avx512f,popcnt")))
enum { LANES = 16 };

AVX512 static void select_wide(uint32_t *out, const uint32_t *values, uint64_t mask)
{
    for (unsigned first = 0; first < BLOCK; first += LANES) {
        __mmask16 chosen = (__mmask16)(mask >> first);
        __m512i lanes = _mm512_loadu_si512(values + first);
        _mm512_storeu_si512(out, _mm512_mask_compress_epi32(lanes, chosen, lanes));
        out += bits_count(chosen);
    }
}

AVX512 static uint64_t equal_wide(const int32_t *values, int32_t wanted)
{
    uint64_t equal = 0;
    for (unsigned first = 0; first < BLOCK; first += LANES)
        equal |=
            (uint64_t)_mm512_cmpeq_epi32_mask(_mm512_loadu_si512(values + first), _mm512_set1_epi32(wanted))
            << first;
    return equal;
}
#endif

void block_select(uint32_t *restrict out, const uint32_t *restrict values, uint64_t mask)
{
#ifdef HAVE_TARGET_CLONES
    if (__builtin_cpu_supports("avx512f")) {
        select_wide(out, values, mask);
        return;
    }
#endif
    EACH_BIT (bit, mask)
        *out++ = values[bit];
}

VECTORISED static uint64_t equal_plainly(const int32_t *values, int32_t wanted)
{
    uint32_t low = 0;
    uint32_t high = 0;
    for (uint32_t i = 0; i < BLOCK / 2; i++) {
        low |= (uint32_t)(values[i] == wanted) << i;
        high |= (uint32_t)(values[BLOCK / 2 + i] == wanted) << i;
    }
    return (uint64_t)high << BLOCK / 2 | low;
}

uint64_t block_equal(const int32_t *values, int32_t wanted)
{
#ifdef HAVE_TARGET_CLONES
    if (__builtin_cpu_supports("avx512f"))
        return equal_wide(values, wanted);
#endif
    return equal_plainly(values, wanted);
}
