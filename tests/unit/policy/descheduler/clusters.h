/* clusters.h - nodes, pods and policies that the tests of several descheduler plugins use
 *
 * In those tests, a row whose name starts with a number restates a scenario of upstream's unit tests. */
#ifndef TESTS_UNIT_POLICY_DESCHEDULER_CLUSTERS_H
#define TESTS_UNIT_POLICY_DESCHEDULER_CLUSTERS_H

#include "tests/support/descheduler_scenario.h"

/* clang-format off */
#define GOLD NODE("gold", "64", TIER("gold"), "")
#define SILVER(cpu) NODE("silver", cpu, TIER("silver"), "")
#define CUSTOM(args) ONE_PASS KOORDINATOR("", OPEN_GATES, args)
#define SMALL_POD ON("gold", "a", "100m", "", "")
#define N(name, slots, more) SIZED(name, "4", "8Gi", slots, "", more)
#define EMPTY_DIR ", volumes: [{name: v, emptyDir: {}}]"
#define CRITICAL ", priority: 2000000000"
#define THREE NODE("n", "9", COPIES("3"), "")
#define GOLD_TERM "{matchExpressions: [{key: tier, operator: In, values: [gold]}]}"
#define NEEDS_GOLD ", affinity: {nodeAffinity: {" REQUIRED ": {nodeSelectorTerms: [" GOLD_TERM "]}}}"
#define ON_TAINTED(effect) \
    NODE("n", "1", "", TAINTED(effect)) NODE("other", "1", "", "") ON("n", "a", "1", "", "")
#define LIFE_TIME(top, evictor, args) DESCHEDULER(top, evictor, "deschedule", "PodLifeTime", args)
#define EVERYONE(top, evictor) ONE_PASS LIFE_TIME(top, evictor, "states: [Running]")
#define PDB(name, spec) \
    OBJ("PodDisruptionBudget", name, "", ", spec: {selector: {matchLabels: {app: a}}, " spec "}")
/* clang-format on */

#endif
