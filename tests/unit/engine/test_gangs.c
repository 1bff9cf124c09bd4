/* Gangs from every system, their work, and Volcano's Job controller, under the default scheduler. */
#include "tests/support/audit_scenario.h"
#include "tests/support/gang_scenario.h"

/* clang-format off */
#define ROOMY NODE("n", "64", "", "")
#define TERMS "SELECT name, gang, size, minimum, queue, priority FROM jobs"
#define MEMBERS(count, labels, annotations) \
    POD("p", "1", LABELS(labels) WITH("podsim/count: " count ", podsim/duration: 5s, " annotations), "")
#define NOTED(text) "SELECT count FROM notes WHERE text LIKE '%" text "%'"

static const struct scenario sources[] = {
    { .name = "a Volcano Job",
      .input = ROOMY OBJ("PriorityClass", "high", "", ", value: 7")
               VCJOB("a", "", ROLE("ps", "1", "1", "5s", "") "," ROLE("w", "4", "1", "5s", ""),
                     ", minAvailable: 3, queue: q, priorityClassName: high"),
      .sql = TERMS,
      .expected = "a a 5 3 q 7" },
    { .name = "a Volcano Job's default minimum is the sum of its tasks' minimums",
      .input = ROOMY
               VCJOB("a", "",
                     ROLE("ps", "1", "1", "5s", "") "," ROLE("w", "4", "1", "5s", ", minAvailable: 2"), ""),
      .sql = TERMS,
      .expected = "a a 5 3 default 0" },
    { .name = "a Volcano Job's pods are named after its tasks",
      .input = ROOMY GANG("a", "2", "1", "5s", "", ""),
      .sql = "SELECT name, job FROM pods",
      .expected = "a-w-0 a; a-w-1 a" },
    { .name = "a Volcano PodGroup of bare pods",
      .input = ROOMY CUSTOM("scheduling.volcano.sh/v1beta1", "PodGroup", "g", "", "minMember: 2, queue: q")
               MEMBERS("3", "", "scheduling.k8s.io/group-name: g"),
      .sql = TERMS,
      .expected = "g g 3 2 q 0" },
    { .name = "a Coscheduling PodGroup of two Jobs",
      .input = ROOMY CUSTOM("scheduling.x-k8s.io/v1alpha1", "PodGroup", "g", "", "minMember: 2")
               OBJ("Job", "j", WITH("podsim/count: 2"),
                   ", spec: {template: {metadata: {labels: {scheduling.x-k8s.io/pod-group: g}}, spec: {"
                   CPU("1") "}}}"),
      .sql = TERMS,
      .expected = "j-0 g 1 2 default 0; j-1 g 1 2 default 0" },
    { .name = "a group without its PodGroup is guessed to need all its pods",
      .input = ROOMY MEMBERS("3", "scheduling.x-k8s.io/pod-group: g", ""),
      .sql = "SELECT minimum, count FROM jobs, notes WHERE text LIKE '%PodGroups are not%'",
      .expected = "3 1" },
    { .name = "a Kueue Job runs although it is suspended",
      .input = ROOMY OBJ("WorkloadPriorityClass", "w", "", ", apiVersion: kueue.x-k8s.io/v1beta1, value: 9")
               OBJ("Job", "a", LABELS("kueue.x-k8s.io/queue-name: lq, kueue.x-k8s.io/priority-class: w"),
                   ", spec: {suspend: true, parallelism: 2, completions: 4, " TEMPLATE("1", LASTS("5s"), "")
                   "}"),
      .sql = "SELECT size, minimum, queue, priority, outcome FROM jobs",
      .expected = "4 2 lq 9 succeeded" },
    { .name = "a Kueue pod group loses its gate",
      .input = ROOMY
               POD("p", "1",
                   LABELS("kueue.x-k8s.io/queue-name: lq, kueue.x-k8s.io/pod-group-name: g")
                   WITH("podsim/count: 2, podsim/duration: 5s, kueue.x-k8s.io/pod-group-total-count: 2"),
                   ", schedulingGates: [{name: kueue.x-k8s.io/admission}]"),
      .sql = "SELECT name, minimum, outcome FROM jobs",
      .expected = "g 2 succeeded" },
    { .name = "YuniKorn's task groups, without their placeholders",
      .input = ROOMY
               MEMBERS("3", "applicationId: app, queue: root.a",
                       "yunikorn.apache.org/task-group-name: t, "
                       "yunikorn.apache.org/task-groups: '[{\"name\": \"t\", \"minMember\": 2}]'")
               POD("tg", "1",
                   LABELS("applicationId: app")
                   WITH("yunikorn.apache.org/task-group-name: t, yunikorn.apache.org/placeholder: 'true'"),
                   ""),
      .sql = "SELECT name, minimum, queue, (SELECT count(*) FROM pods) FROM jobs",
      .expected = "app 2 root.a 3" },
    { .name = "podsim's own annotations",
      .input = ROOMY PLAIN_JOB("a", "4", "1", "5s", WITH("podsim/gang-minimum: 3, podsim/queue: q")),
      .sql = TERMS,
      .expected = "a a 4 3 q 0" },
    { .name = "a plain Job is a gang of one",
      .input = ROOMY PLAIN_JOB("a", "4", "1", "5s", ""),
      .sql = TERMS,
      .expected = "a a 4 1 default 0" },
    { .name = "gangs.everyJob makes a plain Job need all its pods",
      .input = ROOMY PLAIN_JOB("a", "4", "1", "5s", ""),
      .policy = SETTINGS("gangs.everyJob: true"),
      .sql = TERMS,
      .expected = "a a 4 4 default 0" },
    { .name = "a minimum above the size",
      .input = ROOMY CUSTOM("scheduling.x-k8s.io/v1alpha1", "PodGroup", "g", "", "minMember: 5")
               MEMBERS("3", "scheduling.x-k8s.io/pod-group: g", ""),
      .sql = NOTED("above their size (5 of 3 pods)"),
      .expected = "1" },
    { .name = "a topology request",
      .input = ROOMY
               MEMBERS("2", "kueue.x-k8s.io/pod-group-name: g",
                       "kueue.x-k8s.io/podset-required-topology: rack"),
      .sql = NOTED("ask Kueue for a topology"),
      .expected = "1" },
};

#define TWELVE NODES("n", "10", "6", "0s") NODES("late", "2", "6", "100s") GANG("a", "12", "4", "60s", "", "")
#define DRAINED(time) NODE("x", "1", WITH("podsim/drain: " time), "")
#define INTERRUPTED DRAINED("50s") NODE("y", "1", "", "") NODE("z", "1", AT("70s"), "")
#define END_AND_LOSS "SELECT round(finished_s), round(lost_cpu_s), round(idle_cpu_s), outcome FROM jobs"

static const struct scenario work[] = {
    { .name = "ten of twelve bind at once, and wait for the rest",
      .input = TWELVE,
      .sql = "SELECT sum(scheduled_s < 1), round(min(ended_s)), round(max(ended_s)), round(idle_cpu_s, -1) "
             "FROM pods, jobs",
      .expected = "10 160 160 4000" },
    { .name = "two gangs that share the room deadlock",
      .input = NODES("n", "2", "1", "0s") POD("a", "1", LABELS("scheduling.x-k8s.io/pod-group: a"), "")
               POD("b", "1", LABELS("scheduling.x-k8s.io/pod-group: b"), "")
               POD("a2", "1", LABELS("scheduling.x-k8s.io/pod-group: a") AT("1s"), "")
               POD("b2", "1", LABELS("scheduling.x-k8s.io/pod-group: b") AT("1s"), ""),
      .sql = NOTED("end in deadlock"),
      .expected = "2" },
    { .name = "a gang that half fits is stuck, and the run ends",
      .input = NODES("n", "2", "1", "0s") GANG("a", "3", "1", "5s", "", ""),
      .sql = "SELECT deadlocked, outcome, (SELECT value FROM summary WHERE metric = 'gangs.deadlocked') "
             "FROM jobs",
      .expected = "1 unfinished 1" },
    { .name = "members beyond the minimum follow",
      .input = NODES("n", "2", "1", "0s") GANG("a", "3", "1", "10s", "", ", minAvailable: 2"),
      .sql = END_AND_LOSS,
      .expected = "20 0 0 succeeded" },
    { .name = "an eviction costs the whole gang its work",
      .input = INTERRUPTED GANG("a", "2", "1", "100s", "", ""),
      .sql = END_AND_LOSS,
      .expected = "170 100 20 succeeded" },
    { .name = "a checkpoint saves work, and a restart costs time",
      .input = INTERRUPTED GANG("a", "2", "1", "100s", "", ""),
      .policy = SETTINGS("jobs: {checkpointInterval: 20s, restartCost: 5s}"),
      .sql = END_AND_LOSS,
      .expected = "135 20 20 succeeded" },
    { .name = "a plain Job's other pods carry on",
      .input = INTERRUPTED PLAIN_JOB("a", "2", "1", "100s", ""),
      .policy = SETTINGS("jobs.checkpointInterval: 20s"),
      .sql = "SELECT round(ended_s), outcome FROM pods ORDER BY 1",
      .expected = "50 evicted; 100 succeeded; 130 succeeded" },
};

static const struct scenario controller[] = {
    { .name = "an evicted pod is made again under its name",
      .input = DRAINED("5s") NODE("y", "1", AT("5s"), "") GANG("a", "1", "1", "10s", "", ""),
      .sql = "SELECT name, outcome FROM pods",
      .expected = "a-w-0 evicted; a-w-0 succeeded" },
    { .name = "RestartJob recreates every pod",
      .input = INTERRUPTED
               GANG("a", "2", "1", "100s", "", ", policies: [{event: PodEvicted, action: RestartJob}]"),
      .sql = "SELECT outcome, count(*) FROM pods GROUP BY 1",
      .expected = "deleted 1; evicted 1; succeeded 2" },
    { .name = "RestartJob stops after maxRetry restarts",
      .input = INTERRUPTED
               GANG("a", "2", "1", "100s", "",
                    ", maxRetry: 0, policies: [{event: PodEvicted, action: RestartJob}]"),
      .sql = "SELECT round(finished_s), outcome FROM jobs",
      .expected = "50 failed" },
    { .name = "a task's completion ends the job",
      .input = ROOMY
               VCJOB("a", "",
                     ROLE("m", "1", "1", "10s", ", policies: [{event: TaskCompleted, action: CompleteJob}]")
                     "," ROLE("w", "2", "1", "1h", ""), ""),
      .sql = "SELECT round(finished_s), outcome FROM jobs",
      .expected = "10 succeeded" },
    { .name = "minSuccess ends the job",
      .input = ROOMY
               VCJOB("a", "", ROLE("m", "2", "1", "10s", "") "," ROLE("w", "2", "1", "1h", ""),
                     ", minSuccess: 2"),
      .sql = "SELECT round(finished_s), outcome FROM jobs",
      .expected = "10 succeeded" },
    { .name = "deleting a Volcano Job deletes its pods",
      .input = ROOMY GANG("a", "2", "1", "1h", WITH("podsim/until: 9s"), ""),
      .sql = "SELECT round(ended_s), outcome FROM pods",
      .expected = "9 deleted; 9 deleted" },
    { .name = "other policies are counted",
      .input = ROOMY GANG("a", "2", "1", "1s", "", ", policies: [{event: PodPending, action: AbortJob}]"),
      .sql = NOTED("have policies"),
      .expected = "1" },
};

#define IN_GROUP LABELS("scheduling.x-k8s.io/pod-group: g")
#define PAIR(second_start, first_end, second_end) \
    START CREATE("01", "p", IN_GROUP) CREATE("01", "q", IN_GROUP) RUN("01", "p", "n") \
    RUN(second_start, "q", "n") PHASE(first_end, "p", "Succeeded") PHASE(second_end, "q", "Succeeded") END
#define RAN "SELECT round(ended_s - started_s) FROM pods ORDER BY name"
#define LOGGED(time, verb, resource, group, body) \
    EVENT(time, "admin", verb, "resource: " resource ", apiGroup: " group ", name: a", "201", \
          ", responseObject: " body)
#define LOGGED_VCJOB(time) \
    LOGGED(time, "create", "jobs", "batch.volcano.sh", \
           "{kind: Job, metadata: {name: a}, spec: {tasks: [" ROLE("w", "1", "1", "7s", "") "]}}")
#define KUEUE_JOB(time, verb, suspend, more) \
    LOGGED(time, verb, "jobs", "batch", \
           "{kind: Job, metadata: {name: a" LABELS("kueue.x-k8s.io/queue-name: lq") "}, spec: {suspend: " \
           suspend ", " TEMPLATE("1", "", more) "}}")
#define LIFE_OF(name, meta, spec) \
    EVENT("30", "admin", "create", A_POD(name), "201", BODY(name, meta, spec, "")) RUN("30", name, "n") \
    PHASE("40", name, "Succeeded")
#define TIMES "SELECT round(submitted_s), round(placed_s), round(finished_s) FROM jobs"

static const struct scenario recordings[] = {
    { .name = "members that ended together worked from the last start",
      .input = PAIR("11", "31", "31"),
      .sql = RAN,
      .expected = "20; 20" },
    { .name = "members that ended as far apart as they began keep their times",
      .input = PAIR("11", "21", "33"),
      .sql = RAN,
      .expected = "20; 22" },
    { .name = "a Volcano Job arrives at its creation, with its pods' measured times",
      .input = START LOGGED_VCJOB("05") LIFE_OF("a-w-0", OWNER("batch.volcano.sh/v1alpha1", "Job"), "") END,
      .sql = TIMES,
      .expected = "5 5 15" },
    { .name = "history counts the wait for admission",
      .input = START LOGGED_VCJOB("05") LIFE_OF("a-w-0", OWNER("batch.volcano.sh/v1alpha1", "Job"), "") END,
      .policy = RECORDED,
      .sql = "SELECT round(value) FROM summary WHERE metric IN ('pending.max', 'wait.max')",
      .expected = "0; 25" },
    { .name = "a Volcano Job that was never admitted is still demand",
      .input = START LOGGED_VCJOB("05") END,
      .sql = TIMES,
      .expected = "5 5 12" },
    { .name = "Kueue's suspension and flavor are outcomes",
      .input = START KUEUE_JOB("05", "create", "true", "")
               KUEUE_JOB("29", "patch", "false", ", nodeSelector: {flavor: x}")
               LIFE_OF("p", OF_JOB, ", nodeSelector: {flavor: x}") END,
      .sql = TIMES,
      .expected = "5 5 15" },
    { .name = "an operator's job arrives with its Workload",
      .input = START
               LOGGED("05", "create", "workloads", "kueue.x-k8s.io",
                      "{kind: Workload, metadata: {name: a" OWNER("kubeflow.org/v1", "PyTorchJob")
                      "}, spec: {queueName: lq}}")
               LIFE_OF("p", OWNER("kubeflow.org/v1", "PyTorchJob"), "") END,
      .sql = TIMES,
      .expected = "5 5 15" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(sources, check_scenario);
    failures += RUN_TABLE(work, check_scenario);
    failures += RUN_TABLE(controller, check_scenario);
    failures += RUN_TABLE(recordings, check_scenario);
    return failures != 0;
}
