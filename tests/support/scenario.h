/* scenario.h - short manifests for tests, and what a replay of them stores */
#ifndef TESTS_SCENARIO_H
#define TESTS_SCENARIO_H

#include "policy/component/policy.h"
#include "tests/support/unit.h"

/* clang-format off */
/* Arguments are pieces of YAML's flow style.  `meta` and `more` may be empty, and otherwise start with
 * a comma. */
#define OBJ(kind, name, meta, more) "---\n{kind: " kind ", metadata: {name: " name meta "}" more "}\n"
#define NODE(name, cpu, meta, more) \
    OBJ("Node", name, meta, ", status: {allocatable: {cpu: " cpu ", memory: 64Gi, pods: 110}}" more)
#define CPU(cpu) "containers: [{name: c, resources: {requests: {cpu: " cpu "}}}]"
#define POD(name, cpu, meta, more) OBJ("Pod", name, meta, ", spec: {" CPU(cpu) more "}")
#define TEMPLATE(cpu, meta, more) \
    "template: {metadata: {labels: {app: a}" meta "}, spec: {" CPU(cpu) more "}}"
#define WORKLOAD(kind, meta, spec) \
    OBJ(kind, "a", meta, ", spec: {selector: {matchLabels: {app: a}}, " spec "}")
#define WITH(annotations) ", annotations: {" annotations "}"
#define AT(time) WITH("podsim/at: " time)
#define LASTS(time) WITH("podsim/duration: " time)
#define LABELS(labels) ", labels: {" labels "}"
#define IN_ZONE(zone) LABELS("topology.kubernetes.io/zone: " zone)
#define SCHEDULER(body) \
    "---\n{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, " body "}\n"
#define POLICY(body) "---\n{kind: Policy, " body "}\n"
#define SETTINGS(pairs) POLICY("settings: {" pairs "}")
/* clang-format on */

struct scenario {
    const char *name;
    const char *input;    /* manifests, or audit events */
    const char *policy;   /* left out for the default */
    const char *sql;      /* on the stored run */
    const char *expected; /* its rows, joined by "; ", with spaces between their columns */
};

/* For RUN_TABLE.  The fast path must give what is expected, and the reference path the same tables. */
void check_scenario(void **state);

struct policy_mistake {
    const char *name;
    const char *policy;
    const char *message; /* part of the error */
};

/* For RUN_TABLE.  The policy must be refused. */
void check_policy_mistake(void **state);

/* Load the text as `-p` would, from a temporary file named "policy".  NULL on failure, with err set. */
struct policy *try_policy(const char *text, struct trace *trace, struct error *err);

/* Each fails the test if the text is refused. */
struct trace *trace_of(const char *text);
struct policy *policy_of(const char *text, struct trace *trace);

/* Store the run in memory and query it.  Every metric must have been declared.  The caller frees the result.
 */
char *query_run(const struct run *run, const char *sql);

/* Store both runs, and compare every table that the database has. */
void assert_same_tables(const struct run *fast_run, const struct run *reference_run);

#endif
