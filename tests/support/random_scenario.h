/* random_scenario.h - a seeded cluster, workload and policy that use every rule that podsim models */
#ifndef TESTS_RANDOM_SCENARIO_H
#define TESTS_RANDOM_SCENARIO_H

#include "base/text.h"

/* Every fourth seed has over a hundred nodes, so that scans are sampled and span several blocks. */
void random_manifests(uint64_t seed, struct text *out);

/* With `faults`, the scheduler's view may be wrong. */
void random_policy(uint64_t seed, bool faults, struct text *out);

#endif
