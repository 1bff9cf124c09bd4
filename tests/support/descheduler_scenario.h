/* descheduler_scenario.h - short manifests and policies for the tests of deschedulers */
#ifndef TESTS_DESCHEDULER_SCENARIO_H
#define TESTS_DESCHEDULER_SCENARIO_H

#include "tests/support/scenario.h"

/* clang-format off */
#define SIZED(name, cpu, memory, slots, meta, more) \
    OBJ("Node", name, meta, \
        ", status: {allocatable: {cpu: " cpu ", memory: " memory ", pods: " slots "}}" more)
#define CORDONED ", spec: {unschedulable: true}"
#define TAINTED(effect) ", spec: {taints: [{key: k, value: v, effect: " effect "}]}"
#define TIER(name) LABELS("tier: " name)
#define COPIES(count) WITH("podsim/count: '" count "'")
#define OWNED_BY(kind, name) \
    ", ownerReferences: [{apiVersion: apps/v1, kind: " kind ", name: " name ", controller: true}]"
#define OWNED OWNED_BY("ReplicaSet", "rs")

/* A ReplicaSet's pod, found on a node. */
#define ON(node, name, cpu, meta, more) POD(name, cpu, OWNED meta, ", nodeName: " node more)
#define ASKING(node, name, containers) \
    OBJ("Pod", name, OWNED, ", spec: {nodeName: " node ", containers: [" containers "]}")
#define CONTAINER(name, cpu, memory) \
    "{name: " name ", resources: {requests: {cpu: " cpu ", memory: " memory "}}}"

#define ONE_PASS SETTINGS("descheduler.interval: 0s, descheduler.start: 1s")
#define EVERY(interval) SETTINGS("descheduler.interval: " interval)
#define DOCUMENT(kind, body) "---\n{apiVersion: descheduler/v1alpha2, kind: " kind ", " body "}\n"

/* `top` may be empty, and otherwise ends with a comma. */
#define DESCHEDULER(top, evictor, round, plugin, args) \
    DOCUMENT("DeschedulerPolicy", \
             top "profiles: [{name: p, " "pluginConfig: [{name: DefaultEvictor, args: {" evictor \
             "}}, {name: " plugin ", args: {" args "}}], " "plugins: {" round ": {enabled: [" plugin \
             "]}}}]")

#define NODES_OF(tier) "{name: " tier ", nodeSelector: {matchLabels: {tier: " tier "}}}"
#define GOLD_TO_SILVER "evictionOrder: [" NODES_OF("gold") ", " NODES_OF("silver") "]"
#define KOORDINATOR(top, controller, args) \
    DOCUMENT("DeschedulerConfiguration", \
             top "profiles: [{" "pluginConfig: [{name: MigrationController, args: {" controller \
             "}}, {name: CustomPriority, args: {" args "}}], " \
             "plugins: {balance: {enabled: [{name: CustomPriority}]}}}]")

/* A MigrationController that accepts every pod at once. */
#define OPEN_GATES \
    "defaultJobMode: EvictDirectly, objectLimiters: {workload: {duration: 0s}}, skipEvictionGates: " \
    "[MaxMigratingPerNode, MaxMigratingPerWorkload, MaxUnavailablePerWorkload, ExpectedReplicas]"

#define WHO_WENT "SELECT name FROM evictions ORDER BY name"
#define EVICTIONS "SELECT count(*) FROM evictions"
#define EVICTED_FROM "SELECT node, count(*) FROM evictions GROUP BY node"
#define REFUSED "SELECT reason, count(*) FROM eviction_refusals GROUP BY reason"
#define EVICTIONS_AND_REFUSED \
    "SELECT 'evicted', count(*) FROM evictions UNION ALL SELECT * FROM (" REFUSED ")"
/* clang-format on */

#endif
