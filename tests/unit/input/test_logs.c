/* What a log's clients, patches, resizes and numbers mean for a replay. */
#include "tests/support/audit_scenario.h"

/* clang-format off */
#define BIND_BY(time, user, name) \
    EVENT(time, user, "create", A_POD(name) ", subresource: binding", "201", ", requestObject: {target: {name: n}}")
#define RUNNING START CREATE("01", "p", "") RUN("02", "p", "n")
#define REMOVALS "SELECT name, outcome, (SELECT cause FROM evictions e WHERE e.name = pods.name) FROM pods"

static const struct scenario clients[] = {
    { .name = "a client that binds pods is a scheduler, whatever its name",
      .input = RUNNING DELETE("05", "placer", "p") CREATE("06", "q", "") BIND_BY("07", "placer", "q"),
      .policy = RECORDED, .sql = REMOVALS, .expected = "p evicted preemption; q running -" },
    { .name = "a client that binds none is not, whatever its name",
      .input = RUNNING DELETE("05", "batch-scheduler", "p"),
      .policy = RECORDED, .sql = REMOVALS, .expected = "p deleted -" },
    { .name = "a scheduler may preempt by eviction",
      .input = START CREATE("01", "p", "") BIND_BY("02", "placer", "p") EVICT("05", "placer", "p"),
      .policy = RECORDED, .sql = REMOVALS, .expected = "p evicted preemption" },
    { .name = "a client that binds and deletes its own pod preempts nothing",
      .input = START CREATE("01", "p", "") BIND_BY("02", "admin", "p") DELETE("05", "admin", "p"),
      .policy = RECORDED, .sql = REMOVALS, .expected = "p deleted -" },
    { .name = "an autoscaler's deletion is no demand",
      .input = RUNNING DELETE("05", "karpenter", "p") END,
      .sql = REMOVALS, .expected = "p running -" },
};

#define A_DEPLOYMENT "resource: deployments, apiGroup: apps, name: a"
#define DEPLOYMENT(meta, spec, container, pod) \
    "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a" meta "}, spec: {" spec "selector: {matchLabels: " \
    "{app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: 'x:1'" container "}]" \
    pod "}}}}"
#define STORED(time, user, verb, code, container, pod) \
    EVENT(time, user, verb, A_DEPLOYMENT, code, ", responseObject: " \
          DEPLOYMENT(", creationTimestamp: " STAMP("01"), "", container DEFAULTS, pod POD_DEFAULTS))
#define DEFAULTS ", imagePullPolicy: IfNotPresent, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File"
#define POD_DEFAULTS ", dnsPolicy: ClusterFirst, restartPolicy: Always, schedulerName: default-scheduler, " \
                     "securityContext: {}, terminationGracePeriodSeconds: 30"
#define ASKS(cpu) ", resources: {requests: {cpu: " cpu "}}"
#define ENV(value) ", env: [{name: MODE, value: " value "}]"
#define CREATED STORED("01", "admin", "create", "201", ASKS("500m") ENV("a"), "")
#define APPLY(time, code, manager, spec, container, pod) \
    EVENT(time, "admin", "patch", A_DEPLOYMENT, code, ", requestURI: '/a?fieldManager=" manager "', requestObject: " \
          DEPLOYMENT("", spec, container, pod))
#define PATCH(time, patch) EVENT(time, "admin", "patch", A_DEPLOYMENT, "200", ", requestObject: " patch)
#define PATCH_CONTAINER(time, fields) PATCH(time, "{spec: {template: {spec: {containers: [{name: c" fields "}]}}}}")
#define NOWHERE ", nodeSelector: {pool: gone}"
#define LIVES "SELECT round(created_s), outcome FROM pods"

static const struct scenario patches[] = {
    { .name = "a first apply of what is there, less its defaults, is no rollout",
      .input = START CREATED APPLY("10", "200", "flux", "", ASKS("0.5") ENV("a"), "") END,
      .sql = LIVES, .expected = "1 running" },
    { .name = "a first apply with another environment is one",
      .input = START CREATED APPLY("10", "200", "flux", "", ASKS("0.5") ENV("b"), "") END,
      .sql = LIVES, .expected = "1 deleted; 10 running" },
    { .name = "and it is counted as a guess",
      .input = START CREATED APPLY("10", "200", "flux", "", ASKS("0.5") ENV("b"), "") END,
      .sql = "SELECT kind, count FROM notes WHERE text LIKE 'server-side%'", .expected = "guess 1" },
    { .name = "a field stays while another manager applies it",
      .input = START APPLY("01", "201", "flux", "", "", NOWHERE) APPLY("05", "200", "mesh", "", "", NOWHERE)
               APPLY("10", "200", "flux", "", "", "") APPLY("20", "200", "mesh", "", "", "") END,
      .sql = LIVES, .expected = "1 deleted; 20 running" },
    { .name = "replicas that were scaled stay when the manager stops applying them",
      .input = START APPLY("01", "201", "flux", "replicas: 2, ", "", "")
               EVENT("05", "hpa", "patch", A_DEPLOYMENT ", subresource: scale", "200", ", requestObject: {spec: {replicas: 3}}")
               APPLY("10", "200", "flux", "", "", "") END,
      .sql = "SELECT count(*) FROM pods WHERE outcome = 'running'", .expected = "3" },
    { .name = "a patch of the environment is a rollout, and repeating it is none",
      .input = START CREATED PATCH_CONTAINER("10", ENV("b")) PATCH_CONTAINER("20", ENV("b")) END,
      .sql = LIVES, .expected = "1 deleted; 10 running" },
    { .name = "taking back a stalled rollout keeps the old pod",
      .input = START CREATED PATCH_CONTAINER("10", ASKS("9")) PATCH_CONTAINER("20", ASKS("500m")) END,
      .sql = LIVES, .expected = "1 running; 10 deleted" },
    { .name = "the controller's write of the patched template is no second rollout",
      .input = START CREATED PATCH_CONTAINER("10", ENV("b"))
               STORED("15", "kube-controller-manager", "update", "200", ASKS("500m") ENV("b"), "") END,
      .sql = LIVES, .expected = "1 deleted; 10 running" },
    { .name = "a JSON merge patch made from the stored object replaces the containers",
      .input = START CREATED
               PATCH("10", "{spec: {template: {spec: {containers: [{name: d, image: 'x:1'" ASKS("1500m") DEFAULTS "}]}}}}")
               EVENT("12", "admin", "create", A_POD("q"), "201",
                     ", responseObject: {kind: Pod, metadata: {name: q}, spec: {" CPU("500m") "}}") END,
      .sql = "SELECT outcome FROM pods WHERE name = 'q'", .expected = "running" },
    { .name = "a pod's remaining gates replace its gates",
      .input = START EVENT("01", "admin", "create", A_POD("p"), "201", BODY("p", "", ", schedulingGates: [{name: a}, {name: b}]", ""))
               EVENT("05", "admin", "patch", A_POD("p"), "200", ", requestObject: {spec: {schedulingGates: [{name: b}]}}")
               EVENT("09", "admin", "patch", A_POD("p"), "200",
                     ", requestObject: {spec: {schedulingGates: [{name: b, $patch: delete}]}}") END,
      .sql = "SELECT round(scheduled_s) FROM pods", .expected = "9" },
};

#define RESIZE(time, cpu) \
    EVENT(time, "admin", "patch", A_POD("p") ", subresource: resize", "200", ", requestObject: {spec: {" CPU(cpu) "}}")
#define RESIZING(asked, held, condition) \
    NODE("n", "4", "", "") POD("q", "2", AT("5s"), "") \
    OBJ("Pod", "p", ", uid: u, creationTimestamp: " STAMP("00"), ", spec: {nodeName: n, " CPU(asked) "}, status: {" \
        "phase: Running, conditions: [{" condition ", status: 'True'}], containerStatuses: [{name: c" ASKS(held) "}]}")
#define OUTCOME_OF_Q "SELECT outcome FROM pods WHERE name = 'q'"

static const struct scenario resizes[] = {
    { .name = "a resized pod takes more of its node",
      .input = RUNNING RESIZE("05", "2") CREATE("10", "q", "") END,
      .sql = OUTCOME_OF_Q, .expected = "pending" },
    { .name = "and counts in the utilisation until it ends",
      .input = RUNNING RESIZE("20", "2") DELETE("40", "admin", "p") END,
      .policy = RECORDED,
      .sql = "SELECT round(value) FROM summary WHERE metric = 'utilisation.cpu'", .expected = "49" },
    { .name = "a pod that shrinks makes room",
      .input = RUNNING RESIZE("05", "2") CREATE("10", "q", "") RESIZE("20", "500m") END,
      .sql = "SELECT round(scheduled_s) FROM pods WHERE name = 'q'", .expected = "20" },
    { .name = "an infeasible resize takes nothing",
      .input = RESIZING("64", "1", "type: PodResizePending, reason: Infeasible"),
      .sql = OUTCOME_OF_Q, .expected = "running" },
    { .name = "a deferred resize takes what it asks",
      .input = RESIZING("3", "1", "type: PodResizePending, reason: Deferred"),
      .sql = OUTCOME_OF_Q, .expected = "pending" },
    { .name = "a pod frees nothing until it has shrunk",
      .input = RESIZING("1", "3", "type: PodResizeInProgress"),
      .sql = OUTCOME_OF_Q, .expected = "pending" },
};

#define HUGE_POD(time, name, cpu, spec) \
    EVENT(time, "admin", "create", A_POD(name), "201", \
          ", responseObject: {kind: Pod, metadata: {name: " name "}, spec: {" CPU(cpu) spec "}}")

static const struct scenario numbers[] = {
    { .name = "pods that ask for more than podsim can count fit nowhere",
      .input = START HUGE_POD("01", "p", "8Ei", "") HUGE_POD("02", "q", "8Ei", "") END,
      .sql = "SELECT outcome, (SELECT count FROM notes WHERE text LIKE 'logged objects have a number%') FROM pods",
      .expected = "pending 2; pending 2" },
    { .name = "a rollout may have the largest surge",
      .input = START APPLY("01", "201", "flux", "strategy: {rollingUpdate: {maxSurge: 2147483647}}, ", "", "") END,
      .sql = LIVES, .expected = "1 running" },
    { .name = "a Job may have the largest parallelism",
      .input = START JOB("01", "parallelism: 2147483647, completions: 2, ") END,
      .sql = "SELECT count(*) FROM pods", .expected = "2" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(clients, check_scenario);
    failures += RUN_TABLE(patches, check_scenario);
    failures += RUN_TABLE(resizes, check_scenario);
    failures += RUN_TABLE(numbers, check_scenario);
    return failures != 0;
}
