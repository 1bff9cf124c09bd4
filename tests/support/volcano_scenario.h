/* volcano_scenario.h - short configurations of Volcano for tests, and queries about its runs */
#ifndef TESTS_VOLCANO_SCENARIO_H
#define TESTS_VOLCANO_SCENARIO_H

#include "tests/support/gang_scenario.h"

/* clang-format off */
#define CONF(actions, tiers) "{actions: '" actions "', tiers: [" tiers "]}\n"
#define TIER(plugins) "{plugins: [" plugins "]}, "
#define INSTALLED POLICY("use: [gang]")
#define FIRST_TIER TIER("{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}")
#define NESTED \
    CONF("enqueue, allocate, reclaim", \
         TIER("{name: gang, enableReclaimable: false}, {name: capacity, enableHierarchy: true}"))
#define QUEUE(name, spec) VOLCANO_QUEUE_OF(name, spec)
#define IN(queue) ", queue: " queue
#define ELASTIC ", minAvailable: 1"
#define URGENT ", priorityClassName: urgent"
#define CLASS OBJ("PriorityClass", "urgent", "", ", value: 1000")
#define IDLER(name, more) OBJ("Pod", name, "", ", spec: {containers: [{name: c}]" more "}")

#define PLACED "SELECT name, CAST(placed_s AS INTEGER) FROM jobs ORDER BY 1"
#define BOUND "SELECT name, CAST(scheduled_s AS INTEGER) FROM pods ORDER BY 1"
#define RUNNING_AT(time) \
    "SELECT job, count(*) FROM pods WHERE scheduled_s < " time " AND coalesce(ended_s, 1e9) > " time \
    " GROUP BY 1"
#define EVICTED "SELECT name, cause, CAST(time_s AS INTEGER) FROM evictions ORDER BY 3, 1"
#define WAIT_REASONS(job) \
    "SELECT cause, detail, message FROM job_causes WHERE name = '" job "' AND cause <> 'next session'"
#define POD_CAUSES "SELECT name, cause, detail FROM causes WHERE seconds >= 1 ORDER BY 1, 2"
/* clang-format on */

#endif
