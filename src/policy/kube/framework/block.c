#include "policy/kube/framework/block.h"

#include <string.h>

#include "base/bits.h"
#include "base/mem.h"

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

AVX512 static int32_t highest_wide(const int32_t *values, uint64_t mask)
{
    __m512i highest = _mm512_set1_epi32(-1);
    for (unsigned first = 0; first < BLOCK; first += LANES)
        highest = _mm512_mask_max_epi32(highest, (__mmask16)(mask >> first), highest,
                                        _mm512_loadu_si512(values + first));
    return _mm512_reduce_max_epi32(highest);
}

AVX512 static uint64_t exceeds_wide(const double *used, double request, const double *allocatable)
{
    uint64_t exceeds = 0;
    for (unsigned first = 0; first < BLOCK; first += LANES / 2) {
        __m512d wanted = _mm512_add_pd(_mm512_loadu_pd(used + first), _mm512_set1_pd(request));
        exceeds |= (uint64_t)_mm512_cmp_pd_mask(wanted, _mm512_loadu_pd(allocatable + first), _CMP_GT_OQ)
                   << first;
    }
    return exceeds;
}

/* Return the result of `call` if the processor has AVX-512. */
#define PREFER_WIDE(call)                                                                                    \
    if (__builtin_cpu_supports("avx512f"))                                                                   \
    return call
#else
#define PREFER_WIDE(call) (void)0
#endif

void block_select(uint32_t *restrict out, const uint32_t *restrict values, uint64_t mask)
{
#ifdef HAVE_TARGET_CLONES
    if (__builtin_cpu_supports("avx512f")) {
        select_wide(out, values, mask);
        return;
    }
#endif
    if (mask == UINT64_MAX)
        memcpy(out, values, BLOCK * sizeof *out);
    else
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
    PREFER_WIDE(equal_wide(values, wanted));
    return equal_plainly(values, wanted);
}

VECTORISED static int32_t highest_plainly(const int32_t *values, uint64_t mask)
{
    uint32_t low = (uint32_t)mask;
    uint32_t high = (uint32_t)(mask >> BLOCK / 2);
    int32_t highest = -1;
    for (uint32_t i = 0; i < BLOCK / 2; i++) {
        highest = MAX(highest, values[i] | ((int32_t)(low >> i & 1) - 1));
        highest = MAX(highest, values[BLOCK / 2 + i] | ((int32_t)(high >> i & 1) - 1));
    }
    return highest;
}

int32_t block_highest(const int32_t *values, uint64_t mask)
{
    PREFER_WIDE(highest_wide(values, mask));
    return highest_plainly(values, mask);
}

VECTORISED static uint64_t exceeds_plainly(const double *used, double request, const double *allocatable)
{
    uint64_t exceeds = 0;
    for (uint64_t i = 0; i < BLOCK; i++)
        exceeds |= (uint64_t)(used[i] + request > allocatable[i]) << i;
    return exceeds;
}

uint64_t block_exceeds(const double *used, double request, const double *allocatable)
{
    PREFER_WIDE(exceeds_wide(used, request, allocatable));
    return exceeds_plainly(used, request, allocatable);
}
