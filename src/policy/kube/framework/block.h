/* block.h - vector operations on a block of 64 values and a 64-bit mask
 *
 * These are the steps of a node scan that compilers do not vectorise well by themselves. */
#ifndef POLICY_KUBE_FRAMEWORK_BLOCK_H
#define POLICY_KUBE_FRAMEWORK_BLOCK_H

#include <stdint.h>

enum { BLOCK = 64 };

/* Compile a function once for each instruction set.  The program picks one version when it starts. */
#ifdef HAVE_TARGET_CLONES
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

/* Copy to `out`, in order, the values whose bits are set in `mask`.  `out` must have room for a whole
 * block. */
void block_select(uint32_t *restrict out, const uint32_t *restrict values, uint64_t mask);

/* The highest of the values whose bits are set in `mask`, or -1 if no bit is set.  Those values must not be
 * negative. */
int32_t block_highest(const int32_t *values, uint64_t mask);

/* A bit for each position at which `used` plus `request` is more than `allocatable`. */
uint64_t block_exceeds(const double *used, double request, const double *allocatable);

/* A bit for each value that equals `wanted`. */
uint64_t block_equal(const int32_t *values, int32_t wanted);

#endif
