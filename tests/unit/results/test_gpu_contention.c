/* test_gpu_contention.c - idle GPU-hours, preempted GPU-hours, and each queue's wait and share */
#include "tests/support/gang_scenario.h"

/* clang-format off */
#define GPU_NODE(name, gpus) \
    OBJ("Node", name, "", ", status: {allocatable: {cpu: 64, memory: 64Gi, pods: 110, nvidia.com/gpu: " gpus "}}")
#define GPU_JOB(name, pods, gpus, lasts, meta, more) \
    OBJ("Job", name, meta, \
        ", spec: {parallelism: " pods ", completions: " pods ", template: {metadata: {annotations: " \
        "{podsim/duration: " lasts "}}, spec: {containers: [{name: c, resources: {limits: {nvidia.com/gpu: " gpus \
        "}}}]" more "}}}")
#define IN_QUEUE(name, at) WITH("podsim/queue: " name ", podsim/at: " at)
#define AS_GANG(minimum, at) WITH("podsim/gang-minimum: '" minimum "', podsim/at: " at)
#define IN_LOCAL_QUEUE(namespace) ", namespace: " namespace LABELS("kueue.x-k8s.io/queue-name: main")
#define METRIC(name) "SELECT round(value, 1) FROM summary WHERE metric = '" name "'"
#define BY_QUEUE(prefix, divisor) \
    "SELECT substr(metric, instr(metric, '.') + 1), round(value / " divisor ") FROM summary " \
    "WHERE metric GLOB '" prefix ".*'"
#define BEHIND_THREE GPU_NODE("n", "8") GPU_JOB("a", "1", "3", "1h", "", "") \
    GPU_JOB("g", "3", "2", "1h", AS_GANG("3", "1s"), "")
#define TWO_QUEUES GPU_NODE("n", "8") GPU_JOB("a", "1", "6", "2h", IN_QUEUE("first", "0s"), "") \
    GPU_JOB("b", "1", "4", "5h", IN_QUEUE("second", "1h"), "")
#define BROKEN_AT_ONE_HOUR GPU_NODE("n", "8") GPU_JOB("g", "2", "4", "2h", AS_GANG("2", "0s"), "")

static const struct scenario scenarios[] = {
    { .name = "free GPUs that nobody waits for are not idle",
      .input = GPU_NODE("n", "8") GPU_JOB("a", "1", "1", "9h", "", ""),
      .sql = METRIC("gpu_hours.idle"),
      .expected = "0" },
    { .name = "free GPUs are idle while a larger pod waits",
      .input = TWO_QUEUES,
      .sql = METRIC("gpu_hours.idle"),
      .expected = "2" },
    { .name = "free GPUs count only up to what waits",
      .input = GPU_NODE("n", "8") GPU_JOB("a", "1", "1", "1h", "", "")
               GPU_JOB("b", "1", "2", "1h", "", ", nodeSelector: {no: where}"),
      .sql = METRIC("gpu_hours.idle"),
      .expected = "2" },
    { .name = "GPUs that an incomplete gang holds are idle",
      .input = BEHIND_THREE,
      .sql = METRIC("gpu_hours.idle"),
      .expected = "5" },
    { .name = "the same GPUs are idle if the gang waits without them",
      .input = BEHIND_THREE,
      .policy = POLICY("use: [native-gang]"),
      .sql = METRIC("gpu_hours.idle"),
      .expected = "5" },
    { .name = "or if it waits for admission",
      .input = BEHIND_THREE,
      .policy = POLICY("use: [kueue]"),
      .sql = METRIC("gpu_hours.idle"),
      .expected = "5" },
    { .name = "a job that is never admitted waits too",
      .input = GPU_NODE("n", "8") GPU_JOB("a", "1", "3", "1h", "", "") GPU_JOB("g", "5", "2", "1h", AT("1s"), ""),
      .policy = POLICY("use: [kueue]"),
      .sql = METRIC("gpu_hours.idle"),
      .expected = "5" },
    { .name = "preempting one member loses the whole gang's work",
      .input = BROKEN_AT_ONE_HOUR GPU_JOB("urgent", "1", "4", "1m", AT("1h"), ", priority: 5"),
      .sql = METRIC("gpu_hours.preempted"),
      .expected = "8" },
    { .name = "work that is lost with a node was not preempted",
      .input = OBJ("Node", "gone", WITH("podsim/until: 1h"),
                   ", status: {allocatable: {cpu: 8, pods: 9, nvidia.com/gpu: 8}}")
               GPU_JOB("g", "2", "4", "2h", AS_GANG("2", "0s"), ""),
      .sql = "SELECT value > 0 FROM summary WHERE metric IN ('gpu_hours.preempted', "
             "'work_lost.nvidia.com/gpu_seconds') ORDER BY metric",
      .expected = "0; 1" },
    { .name = "each queue has its jobs' mean wait",
      .input = TWO_QUEUES,
      .sql = BY_QUEUE("gpu_queue_wait", "60"),
      .expected = "first 0; second 60" },
    { .name = "shares cover only the time in which work waited",
      .input = TWO_QUEUES,
      .sql = BY_QUEUE("gpu_queue_share", "1"),
      .expected = "first 75; second 0" },
    { .name = "LocalQueues of one name are told apart",
      .input = GPU_NODE("n", "8") GPU_JOB("a", "1", "1", "1m", IN_LOCAL_QUEUE("red"), "")
               GPU_JOB("b", "1", "1", "1m", IN_LOCAL_QUEUE("blue"), ""),
      .sql = BY_QUEUE("gpu_queue_wait", "60"),
      .expected = "blue/main 0; red/main 0" },
    { .name = "a run in which no pod wants a GPU has none of these metrics",
      .input = GPU_NODE("n", "8") PLAIN_JOB("a", "1", "1", "1m", ""),
      .sql = "SELECT count(*) FROM summary WHERE metric GLOB 'gpu_hours.*' OR metric GLOB 'gpu_queue_*'",
      .expected = "0" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(scenarios, check_scenario) != 0;
}
