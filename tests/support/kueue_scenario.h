/* kueue_scenario.h - short manifests of Kueue's queues and jobs, and queries on their runs */
#ifndef TESTS_KUEUE_SCENARIO_H
#define TESTS_KUEUE_SCENARIO_H

#include "tests/support/gang_scenario.h"

/* clang-format off */
/* Most tests are of decisions, so Kueue learns of freed quota at once. */
#define AT_ONCE "kueue.requeuePeriod: 0s, kueue.jobStatusDelay: 0s"
#define KUEUE POLICY("use: [kueue], settings: {" AT_ONCE "}")
#define CONFIGURATION(version, body) \
    "---\n{apiVersion: config.kueue.x-k8s.io/" version ", kind: Configuration, " body "}\n"
#define WAITING(fields) CONFIGURATION("v1beta1", "waitForPodsReady: {enable: true" fields "}")
#define FLAVOR(name, spec) KUEUE_OBJECT("ResourceFlavor", name, "", spec)
#define QUOTA(flavor, cpu) "{name: " flavor ", resources: [{name: cpu, nominalQuota: " cpu "}]}"
#define CLUSTER_QUEUE(name, spec) \
    KUEUE_OBJECT("ClusterQueue", name, "", spec) \
    KUEUE_OBJECT("LocalQueue", "to-" name, "", "clusterQueue: " name)
#define QUEUE_OF(name, flavors, more) \
    CLUSTER_QUEUE(name, \
        "namespaceSelector: {}, resourceGroups: [{coveredResources: [cpu], flavors: [" flavors "]}]" more)
#define QUEUE(name, cpu, more) QUEUE_OF(name, QUOTA("f", cpu), more)
#define MEMBER(name, cpu, more) QUEUE(name, cpu, ", cohort: all" more)
#define TO(queue) LABELS("kueue.x-k8s.io/queue-name: to-" queue)
#define JOB_WITH(name, queue, pods, at, more) \
    OBJ("Job", name, TO(queue) AT(at), \
        ", spec: {parallelism: " pods ", completions: " pods ", " TEMPLATE("1", LASTS("100s"), more) "}")
#define JOB(name, queue, pods, at) JOB_WITH(name, queue, pods, at, "")
#define RANKED(name, queue, pods, at, priority) JOB_WITH(name, queue, pods, at, ", priority: " priority)
#define ROOMY NODE("n", "99", "", "") FLAVOR("f", "")
#define PREEMPTS(rules) ", preemption: {" rules "}"
#define WARNINGS "SELECT count, text FROM notes WHERE kind = 'warning'"
#define WAIT_REASON(job) \
    "SELECT cause, detail, message FROM job_causes WHERE name = '" job "' ORDER BY seconds DESC LIMIT 1"
#define STARTS "SELECT job, round(min(scheduled_s)) FROM pods GROUP BY 1"
#define EVICTED \
    "SELECT job, cause, count(*) FROM evictions JOIN (SELECT pod_id, job FROM pods) USING (pod_id) " \
    "GROUP BY 1, 2"
#define NODES_USED "SELECT DISTINCT job, node FROM pods ORDER BY 1, 2"
/* clang-format on */

#endif
