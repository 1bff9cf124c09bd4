/* audit_scenario.h - short audit logs for tests */
#ifndef TESTS_AUDIT_SCENARIO_H
#define TESTS_AUDIT_SCENARIO_H

#include "tests/support/scenario.h"

/* clang-format off */
/* Times are two digits of seconds. */
#define STAMP(time) "'2026-01-01T00:00:" time "Z'"
#define EVENT(time, user, verb, target, code, more) \
    "---\n{stage: ResponseComplete, verb: " verb ", user: {username: " user \
    "}, objectRef: {namespace: default, " target "}, " "responseStatus: {code: " code "}, stageTimestamp: " \
    STAMP(time) more "}\n"
#define A_POD(name) "resource: pods, name: " name
#define BODY(name, meta, spec, status) \
    ", responseObject: {kind: Pod, metadata: {name: " name meta "}, spec: {" CPU("1") spec "}, status: {" \
    status "}}"
#define CREATE(time, name, meta) EVENT(time, "admin", "create", A_POD(name), "201", BODY(name, meta, "", ""))
#define BIND(time, name, node) \
    EVENT(time, "kube-scheduler", "create", A_POD(name) ", subresource: binding", "201", \
          ", requestObject: {target: {name: " node "}}")
#define PHASE(time, name, phase) \
    EVENT(time, "kubelet", "patch", A_POD(name) ", subresource: status", "200", \
          ", requestObject: {status: {phase: " phase "}}")
#define RUN(time, name, node) BIND(time, name, node) PHASE(time ".001", name, "Running")
#define DELETE(time, user, name) \
    EVENT(time, user, "delete", A_POD(name), "200", ", requestObject: {gracePeriodSeconds: 0}")
#define EVICT(time, user, name) \
    EVENT(time, user, "create", A_POD(name) ", subresource: eviction", "201", "") \
    DELETE(time ".001", "kubelet", name)
#define LOGGED_NODE(time, verb, name, spec) \
    EVENT(time, "admin", verb, "resource: nodes, name: " name, "200", \
          ", responseObject: {kind: Node, metadata: {name: " name "}, spec: {" spec \
          "}, status: {allocatable: {cpu: 2, pods: 9}}}")
#define START LOGGED_NODE("00", "create", "n", "")
#define END EVENT("59", "admin", "get", "resource: nodes", "200", "")
#define OWNER(version, kind) \
    ", ownerReferences: [{apiVersion: " version ", kind: " kind ", name: a, controller: true}]"
#define OF_JOB OWNER("batch/v1", "Job")
#define JOB(time, spec) \
    EVENT(time, "admin", "create", "resource: jobs, apiGroup: batch, name: a", "201", \
          ", responseObject: {kind: Job, metadata: {name: a}, spec: {" spec TEMPLATE("1", "", "") "}}")
#define RECORDED POLICY("recorded: true")
/* clang-format on */

#endif
