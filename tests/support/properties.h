/* properties.h - what every seeded property test does: run both paths, and check what must hold of any run */
#ifndef TESTS_PROPERTIES_H
#define TESTS_PROPERTIES_H

#include "tests/support/scenario.h"

/* Run `check` as a test of its own for each of `usual` seeds, or for PODSIM_SEEDS of them.  Return the number
 * of failures; a PODSIM_SEEDS that asks for none is one. */
int run_seeds(const char *name, size_t usual, void (*check)(uint64_t seed));

/* Replay on the fast and the reference path, which must store the same rows, in which every wait has its
 * causes and the tables agree.  Then give the run to `check`. */
void check_both_paths(const char *manifests, const char *policy, uint64_t seed,
                      void (*check)(const struct run *run));

/* The query, on the stored run, must give no rows. */
void assert_no_rows(const struct run *run, const char *sql);

#endif
