/* Every scheduler and controller follows the nodes and shapes that a run creates.  Each cluster grows from
 * one node to far more than the 64 that the caches start with. */
#include "tests/support/gang_scenario.h"

/* clang-format off */
#define SEED_NODE NODE("n", "1", LABELS("pool: p"), "")
#define POOL "---\n{kind: NodePools, pools: [{name: p, labels: {pool: p}, max: 400}]}\n"
#define WITH_POOL(name) POLICY("use: [" name "]") POOL
#define ALONE \
    ", affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " \
    "[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: a}}}]}}"
#define SPREAD \
    ", topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, " \
    "whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: a}}}]"
#define SERVICE_OF(cpu, more) WORKLOAD("Deployment", "", "replicas: 150, " TEMPLATE(cpu, "", more))
#define JOB_OF(name, meta, cpu, more) \
    OBJ("Job", name, meta, ", spec: {parallelism: 75, completions: 75, " TEMPLATE(cpu, LASTS("1h"), more) "}")
#define TWO_JOBS(cpu, more) JOB_OF("x", "", cpu, more) JOB_OF("y", AT("10m"), cpu, more)
#define QUEUED(name, at) \
    JOB_OF(name, AT(at) LABELS("kueue.x-k8s.io/queue-name: l"), "100m", ALONE)
#define FLAVORED_QUEUE \
    KUEUE_OBJECT("ResourceFlavor", "f", "", "nodeLabels: {pool: p}") \
    KUEUE_OBJECT("ClusterQueue", "q", "", \
                 "namespaceSelector: {}, resourceGroups: [{coveredResources: [cpu], flavors: " \
                 "[{name: f, resources: [{name: cpu, nominalQuota: 99}]}]}]") \
    KUEUE_OBJECT("LocalQueue", "l", "", "clusterQueue: q")
#define NODES_USED "SELECT count(node), count(DISTINCT node) FROM pods"

static const struct scenario rows[] = {
    { .name = "kube-scheduler, with spread",
      .input = SEED_NODE SERVICE_OF("1", SPREAD),
      .policy = WITH_POOL("default"),
      .sql = NODES_USED,
      .expected = "150 150" },
    { .name = "with anti-affinity and a stale cache",
      .input = SEED_NODE TWO_JOBS("100m", ALONE),
      .policy = WITH_POOL("default") SETTINGS("faults.cacheLag: 1s"),
      .sql = NODES_USED,
      .expected = "150 150" },
    { .name = "Volcano",
      .input = SEED_NODE TWO_JOBS("1", ""),
      .policy = WITH_POOL("gang"),
      .sql = NODES_USED,
      .expected = "150 150" },
    { .name = "backfill",
      .input = SEED_NODE TWO_JOBS("1", ""),
      .policy = WITH_POOL("backfill"),
      .sql = NODES_USED,
      .expected = "150 150" },
    { .name = "deschedulers",
      .input = SEED_NODE SERVICE_OF("1", SPREAD),
      .policy = WITH_POOL("default, deschedule-spread"),
      .sql = NODES_USED,
      .expected = "150 150" },
    { .name = "a shape that Kueue makes counts in the anti-affinity of pods that were placed before",
      .input = SEED_NODE FLAVORED_QUEUE QUEUED("x", "0s") QUEUED("y", "10m"),
      .policy = WITH_POOL("kueue, deschedule-spread"),
      .sql = NODES_USED,
      .expected = "150 150" },
    { .name = "only the shapes that Kueue admits are stored",
      .input = SEED_NODE FLAVORED_QUEUE QUEUED("x", "0s")
               JOB_OF("huge", LABELS("kueue.x-k8s.io/queue-name: l"), "2", ""),
      .policy = WITH_POOL("kueue"),
      .sql = "SELECT count(*) FROM specs WHERE json LIKE '%nodeSelector%'",
      .expected = "1" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(rows, check_scenario) != 0;
}
