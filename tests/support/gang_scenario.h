/* gang_scenario.h - short manifests of gangs and queues for tests; the arguments are as in scenario.h */
#ifndef TESTS_GANG_SCENARIO_H
#define TESTS_GANG_SCENARIO_H

#include "tests/support/scenario.h"

/* clang-format off */
#define CUSTOM(version, kind, name, meta, spec) \
    OBJ(kind, name, meta, ", apiVersion: " version ", spec: {" spec "}")
#define ROLE(name, replicas, cpu, time, more) \
    "{name: " name ", replicas: " replicas ", " TEMPLATE(cpu, LASTS(time), "") more "}"
#define VCJOB(name, meta, roles, more) \
    CUSTOM("batch.volcano.sh/v1alpha1", "Job", name, meta, "tasks: [" roles "]" more)
#define GANG(name, size, cpu, time, meta, more) VCJOB(name, meta, ROLE("w", size, cpu, time, ""), more)
#define PLAIN_JOB(name, size, cpu, time, meta) \
    OBJ("Job", name, meta, \
        ", spec: {parallelism: " size ", completions: " size ", " TEMPLATE(cpu, LASTS(time), "") "}")
#define VOLCANO_QUEUE_OF(name, spec) CUSTOM("scheduling.volcano.sh/v1beta1", "Queue", name, "", spec)
#define KUEUE_OBJECT(kind, name, meta, spec) CUSTOM("kueue.x-k8s.io/v1beta1", kind, name, meta, spec)
#define NODES(name, count, cpu, at) NODE(name, cpu, WITH("podsim/count: " count ", podsim/at: " at), "")
/* clang-format on */

#endif
