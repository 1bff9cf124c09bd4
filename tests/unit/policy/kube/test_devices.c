/* test_devices.c - Dynamic Resource Allocation: which devices pods get, and what podsim cannot tell */
#include "tests/support/device_scenario.h"

/* clang-format off */
#define HELD "SELECT name, node, device FROM devices ORDER BY name, device"
#define PLACED "SELECT name, coalesce(node, 'none') FROM pods ORDER BY name"
#define WARNS(text) "SELECT count(*) FROM notes WHERE kind = 'warning' AND text LIKE '%" text "%--ignore ResourceClaim'"
#define FOUR GPU("g0", "0") GPU("g1", "1") GPU("g2", "1") GPU("g3", "0")
#define ONE CLAIM_TEMPLATE("one", WANTS("r", ""), "")
#define ONE_POD(requests, more) CLAIM_TEMPLATE("t", requests, more) POD("p", "1", "", FROM("t"))
#define ON(node) ", affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: " \
                 "[{matchFields: [{key: metadata.name, operator: In, values: [" node "]}]}]}}}"
#define ZONAL(more) SLICE_OF("z", "", "z", "nodeSelector: {nodeSelectorTerms: [{matchExpressions: [{key: " \
                             "topology.kubernetes.io/zone, operator: In, values: [z]}]}]}, devices: [{name: f" more "}]")
#define ZONES NODE("a", "8", IN_ZONE("z"), "") NODE("b", "8", IN_ZONE("z"), "") NODE("c", "8", IN_ZONE("y"), "")
#define HOLDS(device, pod) ", status: {allocation: {devices: {results: [{request: r, driver: gpu.x, pool: n, device: " \
                           device "}]}}, reservedFor: [{resource: pods, name: " pod "}]}"
#define PART(name, memory) "{name: " name ", consumesCounters: [{counterSet: card, counters: {memory: {value: " memory "}}}]}, "
#define PARTITIONED NODE("n", "8", "", "") SLICE_OF("counters", "", "n", "nodeName: n, sharedCounters: [{name: card, counters: {memory: {value: 80Gi}}}]") \
                    SLICE("n", PART("half0", "40Gi") PART("whole", "80Gi") PART("half1", "40Gi"))
#define TAINTED(effect) "{name: g0, taints: [{key: hot, effect: " effect "}]}, " GPU("g1", "0")
#define ASKS_GPU(name, meta) OBJ("Pod", name, meta, ", spec: {containers: [{name: c, resources: {limits: {x.io/gpu: 1}}}]}")
#define PROVIDER DEVICE_CLASS("gpu", ", extendedResourceName: x.io/gpu")
#define RELEASE(version) SETTINGS("kubernetes.version: '" version "'")
#define TOLERATES(more) ", tolerations: [{key: hot, operator: Exists, effect: NoExecute" more "}]"
#define RULE(meta, effect) DRA("DeviceTaintRule", "x", meta, ", spec: {deviceSelector: {device: g0}, taint: {key: hot, effect: " effect "}}")
#define EVICTED "SELECT name, CAST(time_s AS INTEGER), cause FROM evictions"
#define DROPS(gate) "SELECT (SELECT count(*) FROM notes WHERE text LIKE '%gate " gate " is off%'), count(node), " \
                    "(SELECT coalesce(group_concat(device), 'none') FROM devices) FROM pods"
#define SCORES_GPUS(strategy) SCHEDULER("profiles: [{pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: " strategy \
                                        ", resources: [{name: x.io/gpu, weight: 1}]}}}]}]")
#define UNEVEN PROVIDER GPU_NODE("four", FOUR) GPU_NODE("two", GPU("g0", "0") GPU("g1", "0")) ASKS_GPU("p", "") ASKS_GPU("q", AT("1s"))
#define RANKED GPU_CLASS NODE("large", "64", "", "") SLICE("large", GPU("g0", "0")) NODE("small", "2", "", "") SLICE("small", GPU("g0", "1")) \
               ONE_POD(FIRST_OF(CHOICE("best", WHERE(FACT("numa == 1"))) CHOICE("b", ", count: 5") CHOICE("c", ", count: 4") \
                                CHOICE("d", ", count: 3") CHOICE("any", "")), "")

static const struct scenario allocation[] = {
    { .name = "each pod has its own claim from a template",
      .input = GPU_CLASS GPU_NODE("n", GPU("g0", "0") GPU("g1", "0")) ONE WORKLOAD("Deployment", "", "replicas: 3, " TEMPLATE("1", "", FROM("one"))),
      .sql = "SELECT count(node), count(DISTINCT shape_id), (SELECT group_concat(device) FROM devices), "
             "(SELECT cause || ' ' || detail FROM final_causes), (SELECT value FROM summary WHERE metric = 'gpu_allocation_percent') + 0 = 100, "
             "(SELECT count(*) FROM notes WHERE kind = 'warning') FROM pods",
      .expected = "2 1 g0,g1 constraint DynamicResources 1 0" },
    { .name = "a pod's end frees its devices for a waiting pod",
      .input = GPU_CLASS GPU_NODE("n", GPU("g0", "0")) ONE POD("p", "1", LASTS("30s"), FROM("one")) POD("q", "1", AT("1s"), FROM("one")),
      .sql = "SELECT name, CAST(from_s / 10 AS INTEGER) FROM devices", .expected = "p 0; q 3" },
    { .name = "an earlier request gives a device back",
      .input = GPU_CLASS GPU_NODE("n", GPU("g0", "0") GPU("g1", "1")) ONE_POD(WANTS("any", "") WANTS("zero", WHERE(FACT("numa == 0"))), ""),
      .sql = "SELECT request, device FROM devices", .expected = "any g1; zero g0" },
    { .name = "matchAttribute",
      .input = GPU_CLASS GPU_NODE("n", FOUR) ONE_POD(WANTS("r", ", count: 2"), ", constraints: [{matchAttribute: gpu.x/numa}]"),
      .sql = HELD, .expected = "p n g0; p n g3" },
    { .name = "a device without the attribute matches nothing",
      .input = GPU_CLASS GPU_NODE("n", "{name: g0}") ONE_POD(WANTS("r", ""), ", constraints: [{matchAttribute: gpu.x/numa}]"),
      .sql = PLACED, .expected = "p none" },
    { .name = "distinctAttribute, on some of the requests",
      .input = GPU_CLASS GPU_NODE("n", FOUR) ONE_POD(WANTS("a", "") WANTS("b", "") WANTS("c", ""), ", constraints: [{distinctAttribute: gpu.x/numa, requests: [b, c]}]"),
      .sql = "SELECT device FROM devices", .expected = "g0; g1; g3" },
    { .name = "All fails if one is taken, or none matches",
      .input = GPU_CLASS GPU_NODE("n", FOUR) ONE CLAIM_TEMPLATE("all", WANTS("r", ", allocationMode: All"), "")
               CLAIM_TEMPLATE("ones", WANTS("r", ", allocationMode: All" WHERE(FACT("numa == 1"))), "")
               CLAIM_TEMPLATE("none", WANTS("r", ", allocationMode: All" WHERE("false")), "")
               POD("p", "1", "", FROM("one")) POD("q", "1", AT("1s"), FROM("all")) POD("r", "1", AT("2s"), FROM("ones")) POD("s", "1", "", FROM("none")),
      .sql = "SELECT name, device FROM devices UNION ALL SELECT count(node), '' || count(*) FROM pods", .expected = "p g0; r g1; r g2; 2 4" },
    { .name = "firstAvailable",
      .input = GPU_CLASS GPU_NODE("n", FOUR) ONE_POD(FIRST_OF(CHOICE("eight", ", count: 8") CHOICE("two", ", count: 2") CHOICE("one", "")), ""),
      .sql = "SELECT request, count(*) FROM devices", .expected = "r/two 2" },
    { .name = "an earlier choice scores from v1.35", .input = RANKED, .policy = RELEASE("1.35"), .sql = PLACED, .expected = "p small" },
    { .name = "and not before", .input = RANKED, .policy = RELEASE("1.34"), .sql = PLACED, .expected = "p large" },
    { .name = "a shared claim keeps its pods on one node, until the last has gone",
      .input = GPU_CLASS GPU_NODE("a", FOUR) GPU_NODE("b", FOUR) SHARED_CLAIM("s", WANTS("r", ""), "")
               POD("p", "1", LASTS("10s"), SHARES("s") ON("a")) POD("q", "1", WITH("podsim/at: 1s, podsim/duration: 30s"), SHARES("s"))
               POD("r", "1", AT("2s"), SHARES("s") ON("b")),
      .sql = "SELECT name, node, device, CAST(from_s / 10 AS INTEGER) FROM devices", .expected = "p a g0 0; q a g0 0; r b g0 3" },
    { .name = "a device of a zone is given once",
      .input = GPU_CLASS ZONES ZONAL("") ONE POD("p", "1", "", FROM("one") ON("a")) POD("q", "1", AT("1s"), FROM("one")),
      .sql = PLACED, .expected = "p a; q none" },
    { .name = "and is shared across the zone",
      .input = GPU_CLASS ZONES ZONAL("") SHARED_CLAIM("s", WANTS("r", ""), "") POD("p", "1", "", SHARES("s") ON("a"))
               POD("q", "1", AT("1s"), SHARES("s") ON("b")) POD("r", "1", AT("1s"), SHARES("s") ON("c")),
      .sql = PLACED, .expected = "p a; q b; r none" },
    { .name = "unless it binds to a node",
      .input = GPU_CLASS ZONES ZONAL(", bindsToNode: true") SHARED_CLAIM("s", WANTS("r", ""), "") POD("p", "1", "", SHARES("s") ON("a"))
               POD("q", "1", AT("1s"), SHARES("s") ON("b")),
      .sql = PLACED, .expected = "p a; q none" },
    { .name = "each device may name its node",
      .input = GPU_CLASS ZONES SLICE_OF("s", "", "s", "perDeviceNodeSelection: true, devices: [{name: x, nodeName: a}, {name: y, nodeName: b}]")
               ONE POD("p", "1", "", FROM("one") ON("b")),
      .sql = HELD, .expected = "p b y" },
    { .name = "admin access takes nothing",
      .input = GPU_CLASS GPU_NODE("n", GPU("g0", "0")) ONE CLAIM_TEMPLATE("admin", WANTS("r", ", adminAccess: true"), "")
               POD("p", "1", "", FROM("admin")) POD("q", "1", AT("1s"), FROM("one")) POD("r", "1", AT("2s"), FROM("admin")),
      .sql = HELD, .expected = "p n g0; q n g0; r n g0" },
    { .name = "a taint", .input = GPU_CLASS GPU_NODE("n", TAINTED("NoSchedule")) ONE_POD(WANTS("r", ""), ""), .sql = HELD, .expected = "p n g1" },
    { .name = "a taint without effect", .input = GPU_CLASS GPU_NODE("n", TAINTED("None")) ONE_POD(WANTS("r", ""), ""), .sql = HELD, .expected = "p n g0" },
    { .name = "a tolerated taint",
      .input = GPU_CLASS GPU_NODE("n", TAINTED("NoSchedule")) ONE_POD(WANTS("r", ", tolerations: [{key: hot, operator: Exists}]"), ""),
      .sql = HELD, .expected = "p n g0" },
    { .name = "a DeviceTaintRule",
      .input = GPU_CLASS GPU_NODE("n", FOUR) ONE_POD(WANTS("r", ""), "")
               DRA("DeviceTaintRule", "x", "", ", spec: {deviceSelector: {pool: n, device: g0}, taint: {key: hot, effect: NoSchedule}}"),
      .sql = HELD, .expected = "p n g1" },
    { .name = "NoExecute deletes the device's pod",
      .input = GPU_CLASS GPU_NODE("n", FOUR) ONE POD("p", "1", "", FROM("one")) POD("q", "1", AT("1s"), FROM("one")) RULE(AT("20s"), "NoExecute"),
      .sql = EVICTED, .expected = "p 20 device-taint" },
    { .name = "after its tolerationSeconds",
      .input = GPU_CLASS GPU_NODE("n", FOUR) ONE_POD(WANTS("r", TOLERATES(", tolerationSeconds: 30")), "") RULE(AT("20s"), "NoExecute"),
      .sql = EVICTED, .expected = "p 50 device-taint" },
    { .name = "unless the taint goes first",
      .input = GPU_CLASS GPU_NODE("n", FOUR) ONE_POD(WANTS("r", TOLERATES(", tolerationSeconds: 30")), "")
               RULE(WITH("podsim/at: 20s, podsim/until: 40s"), "NoExecute"),
      .sql = "SELECT outcome FROM pods", .expected = "running" },
    { .name = "or is tolerated for good",
      .input = GPU_CLASS GPU_NODE("n", FOUR) ONE_POD(WANTS("r", TOLERATES("")), "") RULE(AT("20s"), "NoExecute"),
      .sql = "SELECT outcome FROM pods", .expected = "running" },
    { .name = "a slice's new taint moves a Deployment's pod",
      .input = GPU_CLASS GPU_NODE("n", FOUR) ONE WORKLOAD("Deployment", "", "replicas: 1, " TEMPLATE("1", "", FROM("one")))
               SLICE_OF("n", AT("20s"), "n", "nodeName: n, devices: [" TAINTED("NoExecute") "]"),
      .sql = "SELECT device, CAST(from_s AS INTEGER) FROM devices", .expected = "g0 0; g1 20" },
    { .name = "no taints before v1.36", .input = GPU_CLASS GPU_NODE("n", TAINTED("NoExecute")) ONE_POD(WANTS("r", ""), ""),
      .policy = RELEASE("1.35"), .sql = DROPS("DRADeviceTaints"), .expected = "1 1 g0" },
    { .name = "no rules before v1.37", .input = GPU_CLASS GPU_NODE("n", FOUR) RULE("", "NoSchedule") ONE_POD(WANTS("r", ""), ""),
      .policy = RELEASE("1.36"), .sql = DROPS("DRADeviceTaintRules"), .expected = "1 1 g0" },
    { .name = "no counters before v1.36", .input = GPU_CLASS GPU_NODE("n", PART("a", "1") PART("b", "1")) ONE_POD(WANTS("r", ", count: 2"), ""),
      .policy = RELEASE("1.35"), .sql = DROPS("DRAPartitionableDevices"), .expected = "1 1 a,b" },
    { .name = "no extended resources before v1.36", .input = PROVIDER GPU_NODE("n", FOUR) ASKS_GPU("p", ""),
      .policy = RELEASE("1.35"), .sql = DROPS("DRAExtendedResource"), .expected = "1 0 none" },
    { .name = "MostAllocated counts a class's devices", .input = UNEVEN, .policy = SCORES_GPUS("MostAllocated"), .sql = PLACED, .expected = "p two; q two" },
    { .name = "so does LeastAllocated", .input = UNEVEN, .policy = SCORES_GPUS("LeastAllocated"),
      .sql = "SELECT node FROM pods WHERE name = 'p'", .expected = "four" },
    { .name = "partitions share their counters",
      .input = GPU_CLASS PARTITIONED ONE POD("p", "1", "", FROM("one")) POD("q", "1", AT("1s"), FROM("one")) POD("r", "1", AT("2s"), FROM("one")),
      .sql = HELD, .expected = "p n half0; q n half1" },
    { .name = "within one claim too", .input = GPU_CLASS PARTITIONED ONE_POD(WANTS("r", ", count: 3"), ""), .sql = PLACED, .expected = "p none" },
    { .name = "a class provides a resource on the nodes that lack it",
      .input = PROVIDER GPU_NODE("slices", GPU("g0", "0")) OBJ("Node", "plugin", "", ", status: {allocatable: {x.io/gpu: 1, cpu: 1, memory: 1Gi, pods: 9}}")
               ASKS_GPU("p", "") ASKS_GPU("q", AT("1s")) ASKS_GPU("r", AT("2s")),
      .sql = "SELECT count(node), count(DISTINCT node), (SELECT node || ' ' || request FROM devices), "
             "(SELECT count(*) FROM notes WHERE kind = 'warning') FROM pods", .expected = "2 2 slices x.io/gpu 0" },
    { .name = "even if the class comes late",
      .input = DRA("DeviceClass", "gpu", AT("20s"), ", spec: {extendedResourceName: x.io/gpu}") GPU_NODE("n", FOUR) ASKS_GPU("p", ""),
      .sql = "SELECT device, CAST(from_s AS INTEGER) FROM devices", .expected = "g0 20" },
    { .name = "a late slice wakes the pod",
      .input = GPU_CLASS NODE("n", "8", "", "") SLICE_OF("n", AT("20s"), "n", "nodeName: n, devices: [{name: g0}]") ONE_POD(WANTS("r", ""), ""),
      .sql = "SELECT CAST(from_s AS INTEGER) FROM devices", .expected = "20" },
    { .name = "only a pool's newest generation counts",
      .input = GPU_CLASS NODE("n", "8", "", "") SLICE_OF("a", "", "n, generation: 1", "nodeName: n, devices: [{name: old}]")
               SLICE_OF("b", "", "n, generation: 2", "nodeName: n, devices: [{name: new}]") ONE_POD(WANTS("r", ""), ""),
      .sql = HELD, .expected = "p n new" },
    { .name = "a class that does not exist",
      .input = DEVICE_CLASS("other", "") GPU_NODE("n", FOUR) ONE_POD(WANTS("r", ""), ""), .sql = PLACED, .expected = "p none" },
    { .name = "preemption frees no devices",
      .input = GPU_CLASS GPU_NODE("n", GPU("g0", "0")) ONE POD("p", "8", "", FROM("one")) POD("q", "1", AT("5s"), FROM("one") ", priority: 9"),
      .sql = "SELECT count(node), (SELECT count(*) FROM evictions) FROM pods", .expected = "1 0" },
    { .name = "but makes room beside a free one",
      .input = GPU_CLASS GPU_NODE("n", FOUR) ONE POD("p", "8", "", FROM("one")) POD("q", "1", AT("5s"), FROM("one") ", priority: 9"),
      .sql = HELD, .expected = "p n g0; q n g0" },
    { .name = "a pod on a node keeps its allocation",
      .input = GPU_CLASS GPU_NODE("n", FOUR) SHARED_CLAIM("s", WANTS("r", ""), HOLDS("g2", "p")) POD("p", "1", "", SHARES("s") ", nodeName: n"),
      .sql = HELD, .expected = "p n g2" },
    { .name = "a claim holds its devices for a pod that the input lacks",
      .input = GPU_CLASS GPU_NODE("n", FOUR) SHARED_CLAIM("s", WANTS("r", ""), HOLDS("g0", "unseen")) ONE_POD(WANTS("r", ""), ""),
      .sql = HELD, .expected = "p n g1" },
    { .name = "v1beta1",
      .input = GPU_CLASS GPU_NODE("n", "{name: g0, basic: {attributes: {numa: {int: 0}}}}, {name: g1, basic: {attributes: {numa: {int: 1}}}}")
               ONE_POD(CHOICE("r", WHERE(FACT("numa == 1"))), ""),
      .sql = HELD, .expected = "p n g1" },
};

#define OMISSION(title, manifests, text) { .name = (title), .input = (manifests), .sql = WARNS(text), .expected = "1" }
#define BEFORE_ITS_GATE(manifests, version, gate) \
    { .name = (gate), .input = (manifests), .policy = RELEASE(version), .sql = WARNS("gate " gate), .expected = "1" }

static const struct scenario omissions[] = {
    OMISSION("no template", GPU_CLASS GPU_NODE("n", FOUR) POD("p", "1", "", FROM("t")), "no such claim or template"),
    OMISSION("the form before v1.31",
             GPU_CLASS GPU_NODE("n", FOUR) ONE POD("p", "1", "", ", resourceClaims: [{name: c, source: {resourceClaimTemplateName: one}}]"), "`source`"),
    OMISSION("no slices", GPU_CLASS NODE("n", "8", "", "") ONE_POD(WANTS("r", ""), ""), "no ResourceSlices"),
    OMISSION("no slices for a resource", PROVIDER NODE("n", "8", "", "") ASKS_GPU("p", ""), "no ResourceSlices"),
    OMISSION("no classes", GPU_NODE("n", FOUR) ONE_POD(WANTS("r", ""), ""), "no DeviceClasses"),
    OMISSION("an unknown function", GPU_CLASS GPU_NODE("n", FOUR) ONE_POD(WANTS("r", WHERE("device.driver.split(\".\") == []")), ""), "the function split"),
    OMISSION("a selector that fails", GPU_CLASS GPU_NODE("n", FOUR) ONE_POD(WANTS("r", WHERE(FACT("absent == 1"))), ""), "no such key"),
    { .name = "a limit of podsim's refuses no device",
      .input = GPU_CLASS GPU_NODE("n", FOUR) ONE_POD(WANTS("r", WHERE("device.driver.matches(\"(g)+?\")")), ""),
      .sql = "SELECT device, (" WARNS("cannot evaluate, because a regular expression") ") FROM devices", .expected = "g0 1" },
    { .name = "nor does a shareable device run out",
      .input = GPU_CLASS GPU_NODE("n", "{name: g, allowMultipleAllocations: true}") ONE_POD(WANTS("r", "") WANTS("s", ""), "")
               POD("q", "1", AT("1s"), FROM("t")),
      .sql = HELD, .expected = "p n g; p n g; q n g; q n g" },
    OMISSION("capacity", GPU_CLASS GPU_NODE("n", FOUR) ONE_POD(WANTS("r", ", capacity: {requests: {memory: 1Gi}}"), ""), "capacity"),
    OMISSION("a shareable device", GPU_CLASS GPU_NODE("n", "{name: g, allowMultipleAllocations: true}") ONE_POD(WANTS("r", ""), ""), "allowMultiple"),
    OMISSION("binding conditions", GPU_CLASS GPU_NODE("n", "{name: g, bindingConditions: [up]}") ONE_POD(WANTS("r", ""), ""), "bindingConditions"),
    OMISSION("a device that is tolerated only for a time",
             GPU_CLASS GPU_NODE("n", TAINTED("NoExecute")) ONE_POD(WANTS("r", TOLERATES(", tolerationSeconds: 30")), ""), "NoExecute"),
    OMISSION("an incomplete pool",
             GPU_CLASS NODE("n", "8", "", "") SLICE_OF("n", "", "n, resourceSliceCount: 2", "nodeName: n, devices: [{name: g}]") ONE_POD(WANTS("r", ""), ""),
             "lacks some of its ResourceSlices"),
    OMISSION("a quota",
             GPU_CLASS GPU_NODE("n", FOUR) ONE_POD(WANTS("r", ""), "")
             OBJ("ResourceQuota", "q", "", ", spec: {hard: {gpu.deviceclass.resource.k8s.io/devices: 0}}"), "ResourceQuota"),
    OMISSION("nodeName without devices",
             GPU_CLASS GPU_NODE("n", FOUR) NODE("bare", "8", "", "") ONE POD("p", "1", "", FROM("one") ", nodeName: bare"), "would not start"),
    BEFORE_ITS_GATE(GPU_CLASS GPU_NODE("n", FOUR) ONE_POD(WANTS("r", ""), ""), "1.33", "DynamicResourceAllocation"),
    { .name = "the plugin is off", .input = GPU_CLASS GPU_NODE("n", FOUR) ONE_POD(WANTS("r", ", count: 5"), ""),
      .policy = SCHEDULER("profiles: [{plugins: {multiPoint: {disabled: [{name: DynamicResources}]}}}]"),
      .sql = WARNS("would not start"), .expected = "1" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(allocation, check_scenario) + RUN_TABLE(omissions, check_scenario) != 0;
}
