/* Claims, volumes, StorageClasses and attach limits, from manifests, snapshots and logs. */
#include "tests/support/audit_scenario.h"
#include "tests/support/volume_scenario.h"

/* clang-format off */
#define LASTS_A_MINUTE OBJ("Namespace", "late", AT("1m"), "")
/* The scheduler prefers m, which is emptier. */
#define TWO_ZONES NODE("m", "99", IN_ZONE("a"), "") NODE("n", "9", IN_ZONE("b"), "") LASTS_A_MINUTE
#define PLACES "SELECT name, node, round(scheduled_s) FROM pods ORDER BY name, pod_id"
#define BY_NODE "SELECT node, count(*) FROM pods GROUP BY 1 ORDER BY 1"
#define BLOCKED "SELECT DISTINCT name, detail FROM causes WHERE cause = 'constraint' ORDER BY 1"
#define GUESSES(text) "SELECT sum(count) FROM notes WHERE text LIKE '%" text "%'"
#define ON(node) ", nodeSelector: {" HOST ": " node "}"
#define LOCAL CLASS("local", NO_PROVISIONER_NAME, "", WAITS)
#define DISK CLASS("disk", "disk", "", WAITS)

/* p takes the claim on m.  q and r then try for it on another node of its zone, and in another zone. */
#define FOLLOWERS \
    TWO_ZONES NODE("o", "9", IN_ZONE("a"), "") POD("p", "1", "", USES("c") ON("m")) \
    POD("q", "1", AT("1s"), USES("c") ON("o")) POD("r", "1", AT("1s"), USES("c") ON("n"))
#define PLACED "SELECT name FROM pods WHERE node IS NOT NULL ORDER BY 1"

static const struct scenario topologies[] = {
    { .name = "a driver's zone key keeps a new volume in its first pod's zone",
      .input = FOLLOWERS DISK CLAIM("c", "", ONCE("disk")) CSI_NODE("m", "", KEYS(ZONE)),
      .sql = PLACED, .expected = "p; q" },
    { .name = "a driver's node key keeps it on the node",
      .input = FOLLOWERS DISK CLAIM("c", "", ONCE("disk")) CSI_NODE("m", "", KEYS(HOST)),
      .sql = PLACED, .expected = "p" },
    { .name = "a driver without keys makes volumes that reach every node",
      .input = FOLLOWERS DISK CLAIM("c", "", ONCE("disk")) CSI_NODE("m", "", ""),
      .sql = PLACED, .expected = "p; q; r" },
    { .name = "another volume of the class shows its topology",
      .input = FOLLOWERS DISK CLAIM("c", "", ONCE("disk"))
               VOLUME("v", "", OFFERS("disk", "1Gi") REACHES(HOST, "n") ", csi: {driver: disk}, claimRef: {name: d}"),
      .sql = PLACED, .expected = "p" },
    { .name = "local-path volumes stay on their node",
      .input = FOLLOWERS CLASS("path", "rancher.io/local-path", "", WAITS) CLAIM("c", "", ONCE("path")),
      .sql = PLACED, .expected = "p" },
    { .name = "with no sign of the topology, it is a zone",
      .input = FOLLOWERS DISK CLAIM("c", "", ONCE("disk")),
      .sql = PLACED, .expected = "p; q" },
    { .name = "and that is counted",
      .input = FOLLOWERS DISK CLAIM("c", "", ONCE("disk")),
      .sql = GUESSES("takes the zone"), .expected = "1" },
    { .name = "the second pod in the queue already sees the first one's volume",
      .input = TWO_ZONES DISK CLAIM("c", "", ONCE("disk")) POD("p", "1", "", USES("c") ON("n"))
               POD("q", "1", "", USES("c")),
      .sql = BY_NODE, .expected = "n 2" },
    { .name = "allowedTopologies",
      .input = TWO_ZONES CLASS("disk", "disk", "", WAITS ALLOWED("b")) SET("3", ONCE("disk")),
      .sql = BY_NODE, .expected = "n 3" },
    { .name = "a zone label",
      .input = TWO_ZONES CLAIM("c", "", "volumeName: v") POD("p", "1", "", USES("c"))
               VOLUME("v", LABELS("failure-domain.beta.kubernetes.io/zone: x__b"), ""),
      .sql = BY_NODE, .expected = "n 1" },
    { .name = "a zone label that no node has",
      .input = TWO_ZONES CLAIM("c", "", "volumeName: v") POD("p", "1", "", USES("c"))
               VOLUME("v", IN_ZONE("x"), ""),
      .sql = BLOCKED, .expected = "p VolumeZone" },
    { .name = "a node without zone labels passes any",
      .input = NODE("m", "9", "", "") CLAIM("c", "", "volumeName: v") POD("p", "1", "", USES("c"))
               VOLUME("v", IN_ZONE("x"), ""),
      .sql = BY_NODE, .expected = "m 1" },
    { .name = "an in-tree volume's beta key matches today's label",
      .input = TWO_ZONES CLAIM("c", "", "volumeName: v") POD("p", "1", "", USES("c"))
               VOLUME("v", "", "gcePersistentDisk: {pdName: d}"
                               REACHES("failure-domain.beta.kubernetes.io/zone", "b")),
      .sql = BY_NODE, .expected = "n 1" },
};

#define USER POD("p", "1", "", USES("c"))

static const struct scenario classes[] = {
    { .name = "a class that the input's classes lack does not exist",
      .input = TWO_ZONES DISK CLAIM("c", "", ONCE("dsik")) USER,
      .sql = BLOCKED, .expected = "p VolumeBinding" },
    { .name = "with no class in the input, a claim waits for its pod",
      .input = TWO_ZONES CLAIM("c", "", ONCE("gp3")) USER,
      .sql = PLACES, .expected = "p m 0" },
    { .name = "a pod goes once its class is created",
      .input = TWO_ZONES CLASS("disk", "disk", AT("20s"), "") CLAIM("c", "", ONCE("disk")) USER,
      .sql = "SELECT round(scheduled_s) FROM pods", .expected = "20" },
    { .name = "and once its claim is",
      .input = TWO_ZONES DISK CLAIM("c", AT("20s"), ONCE("disk")) USER,
      .sql = PLACES, .expected = "p m 20" },
    { .name = "a deleted claim does not exist",
      .input = TWO_ZONES DISK CLAIM("c", WITH("podsim/until: 5s"), ONCE("disk")) POD("p", "1", AT("9s"), USES("c")),
      .sql = BLOCKED, .expected = "p VolumeRestrictions" },
    { .name = "the default class applies",
      .input = TWO_ZONES CLASS("disk", "disk", IS_DEFAULT, WAITS ALLOWED("b")) CLAIM("c", "", "") USER,
      .sql = PLACES, .expected = "p n 0" },
    { .name = "but not to an empty class name",
      .input = TWO_ZONES CLASS("disk", "disk", IS_DEFAULT, WAITS) CLAIM("c", "", ONCE("''")) USER,
      .sql = PLACES, .expected = "p - -" },
    { .name = "without a default class, a claim gets no volume",
      .input = TWO_ZONES DISK CLAIM("c", "", "") USER,
      .sql = PLACES, .expected = "p - -" },
    { .name = "an Immediate class spreads a StatefulSet's volumes, whatever the scheduler prefers",
      .input = TWO_ZONES CLASS("disk", "disk", "", "") SET("4", ONCE("disk")),
      .sql = BY_NODE, .expected = "m 2; n 2" },
    { .name = "so its volume may be where its pod cannot go",
      .input = TWO_ZONES CLASS("disk", "disk", "", ALLOWED("b")) CLAIM("c", "", ONCE("disk"))
               POD("p", "1", "", USES("c") ON("m")),
      .sql = BLOCKED, .expected = "p VolumeBinding" },
};

#define LOCAL_VOLUME(name, node, size) VOLUME(name, "", OFFERS("local", size) REACHES(HOST, node))
#define BINDINGS "SELECT name, body FROM changes WHERE change = 'bind' ORDER BY 1"

static const struct scenario static_volumes[] = {
    { .name = "each local volume takes one pod",
      .input = TWO_ZONES LOCAL LOCAL_VOLUME("u", "m", "1Gi") LOCAL_VOLUME("v", "n", "1Gi") SET("3", ONCE("local")),
      .sql = BY_NODE, .expected = "- 1; m 1; n 1" },
    { .name = "also if the input lacks their class",
      .input = TWO_ZONES LOCAL_VOLUME("u", "m", "1Gi") LOCAL_VOLUME("v", "n", "1Gi") SET("3", ONCE("local")),
      .sql = BY_NODE, .expected = "- 1; m 1; n 1" },
    { .name = "a pod's claims each get the smallest volume that is large enough",
      .input = TWO_ZONES LOCAL LOCAL_VOLUME("t", "n", "9Gi") LOCAL_VOLUME("u", "n", "5Gi")
               LOCAL_VOLUME("v", "n", "2Gi") LOCAL_VOLUME("w", "m", "9Gi")
               CLAIM("c", "", ASKS("local", "ReadWriteOnce", "3Gi")) CLAIM("d", "", ONCE("local"))
               POD("p", "1", "", ", volumes: [" MOUNT("c") ", " MOUNT("d") "]"),
      .sql = BINDINGS, .expected = "c u; d v" },
    { .name = "access modes, the volume mode, the selector and the phase must suit",
      .input = TWO_ZONES LOCAL CLAIM("c", "", ONCE("local") ", selector: {matchLabels: {k: v}}") USER
               VOLUME("s", LABELS("k: v"), "storageClassName: local, capacity: {storage: 1Gi}")
               VOLUME("t", LABELS("k: v"), OFFERS("local", "1Gi") ", volumeMode: Block")
               VOLUME("u", "", OFFERS("local", "1Gi"))
               OBJ("PersistentVolume", "v", LABELS("k: v"),
                   ", spec: {" OFFERS("local", "1Gi") "}, status: {phase: Released}")
               VOLUME("w", LABELS("k: v"), OFFERS("local", "8Ei")),
      .sql = BINDINGS, .expected = "c w" },
    { .name = "a volume that names the claim wins",
      .input = TWO_ZONES LOCAL LOCAL_VOLUME("u", "m", "1Gi") CLAIM("c", "", ONCE("local")) USER
               VOLUME("v", "", OFFERS("local", "9Gi") REACHES(HOST, "n") ", claimRef: {name: c}"),
      .sql = PLACES, .expected = "p n 0" },
    { .name = "a new volume wakes a pod",
      .input = TWO_ZONES LOCAL CLAIM("c", "", ONCE("local")) USER
               VOLUME("v", AT("30s"), OFFERS("local", "1Gi") REACHES(HOST, "n")),
      .sql = PLACES, .expected = "p n 30" },
    { .name = "a claim that binds at once takes the volume, even without a pod",
      .input = TWO_ZONES VOLUME("v", "", OFFERS("''", "1Gi")) CLAIM("b", "", ONCE("''")) CLAIM("c", "", ONCE("''")) USER,
      .sql = PLACES, .expected = "p - -" },
    { .name = "a replacement returns to its volume's node",
      .input = NODE("m", "99", WITH("podsim/drain: 9s"), "") NODE("n", "9", "", "") LOCAL
               LOCAL_VOLUME("u", "m", "1Gi") LOCAL_VOLUME("v", "n", "1Gi") SET("1", ONCE("local")),
      .sql = PLACES, .expected = "a-0 m 0; a-0 - -" },
    { .name = "a deleted claim frees a volume that is reclaimed",
      .input = TWO_ZONES LOCAL VOLUME("v", "", OFFERS("local", "1Gi") ", persistentVolumeReclaimPolicy: Delete")
               CLAIM("c", WITH("podsim/until: 20s"), ONCE("local")) CLAIM("d", "", ONCE("local"))
               POD("p", "1", LASTS("5s"), USES("c")) POD("q", "1", AT("1s"), USES("d")),
      .sql = PLACES, .expected = "p m 0; q m 20" },
    { .name = "but not one that is retained",
      .input = TWO_ZONES LOCAL VOLUME("v", "", OFFERS("local", "1Gi"))
               CLAIM("c", WITH("podsim/until: 20s"), ONCE("local")) CLAIM("d", "", ONCE("local"))
               POD("p", "1", LASTS("5s"), USES("c")) POD("q", "1", AT("1s"), USES("d")),
      .sql = PLACES, .expected = "p m 0; q - -" },
    { .name = "ephemeral claims take turns at a volume",
      .input = TWO_ZONES LOCAL LOCAL_VOLUME("v", "n", "1Gi") POD("p", "1", LASTS("20s"), EPHEMERAL(ONCE("local")))
               POD("q", "1", "", EPHEMERAL(ONCE("local"))),
      .sql = PLACES, .expected = "p n 0; q n 20" },
    { .name = "of two schedulers that choose one volume, the slower tries again",
      .input = TWO_ZONES LOCAL LOCAL_VOLUME("u", "m", "1Gi") LOCAL_VOLUME("v", "n", "1Gi")
               CLAIM("c", "", ONCE("local")) CLAIM("d", "", ONCE("local")) USER
               POD("q", "1", "", USES("d") ", schedulerName: other"),
      .policy = SCHEDULER("profiles: [{schedulerName: default-scheduler}]")
                SCHEDULER("profiles: [{schedulerName: other}]"),
      .sql = BY_NODE, .expected = "m 1; n 1" },
    { .name = "a scheduler without VolumeBinding places the pod anyway",
      .input = TWO_ZONES LOCAL CLAIM("c", "", ONCE("local")) USER,
      .policy = SCHEDULER("profiles: [{plugins: {multiPoint: {disabled: [{name: VolumeBinding}]}}}]"),
      .sql = BY_NODE, .expected = "m 1" },
};

#define SOLE DISK CLAIM("c", "", ASKS("disk", "ReadWriteOncePod", "1Gi"))
#define INLINE(source) ", volumes: [{name: v, " source "}]"
#define VICTIMS "SELECT name FROM evictions"

static const struct scenario restrictions[] = {
    { .name = "a ReadWriteOncePod claim has one pod at a time",
      .input = TWO_ZONES SOLE POD("p", "1", LASTS("20s"), USES("c")) POD("q", "1", "", USES("c")),
      .sql = PLACES, .expected = "p m 0; q m 20" },
    { .name = "a pod preempts the claim's user, and no other",
      .input = TWO_ZONES SOLE POD("o", "1", "", "") USER POD("q", "1", AT("9s"), USES("c") ", priority: 9"),
      .sql = VICTIMS, .expected = "p" },
    { .name = "two pods on a node cannot write to one inline disk",
      .input = TWO_ZONES POD("p", "1", "", INLINE("gcePersistentDisk: {pdName: d}"))
               POD("q", "1", "", INLINE("gcePersistentDisk: {pdName: d, readOnly: true}")),
      .sql = BY_NODE, .expected = "m 1; n 1" },
    { .name = "but they can read it",
      .input = TWO_ZONES POD("p", "1", WITH("podsim/count: '2'"), INLINE("iscsi: {iqn: d, readOnly: true}")),
      .sql = BY_NODE, .expected = "m 2" },
};

#define LIMITED NODE("m", "99", "", "") DISK CSI_NODE("m", "", LIMIT("2"))
#define SAME_DISK(name) \
    VOLUME(name, "", "csi: {driver: disk, volumeHandle: h}") CLAIM(name, "", "volumeName: " name) \
    POD(name, "1", "", USES(name))

static const struct scenario limits[] = {
    { .name = "a node takes as many volumes as its CSINode allows",
      .input = LIMITED SET("3", ONCE("disk")),
      .sql = BLOCKED, .expected = "a-2 NodeVolumeLimits" },
    { .name = "a shared claim counts once",
      .input = LIMITED CLAIM("c", "", ONCE("disk")) POD("p", "1", WITH("podsim/count: '5'"), USES("c")),
      .sql = BY_NODE, .expected = "m 5" },
    { .name = "so does a disk that several volumes name",
      .input = LIMITED SAME_DISK("u") SAME_DISK("v") SAME_DISK("w"),
      .sql = BY_NODE, .expected = "m 3" },
    { .name = "each pod's ephemeral claim counts",
      .input = LIMITED POD("p", "1", WITH("podsim/count: '3', podsim/duration: 20s"), EPHEMERAL(ONCE("disk"))),
      .sql = PLACES, .expected = "p-0 m 0; p-1 m 0; p-2 m 20" },
    { .name = "another driver's volumes do not",
      .input = LIMITED CLASS("files", "files", "", WAITS) SET("3", ONCE("files")),
      .sql = BY_NODE, .expected = "m 3" },
    { .name = "an in-tree class counts for its CSI driver",
      .input = NODE("m", "99", "", "") CLASS("gp2", "kubernetes.io/aws-ebs", "", WAITS) SET("3", ONCE("gp2"))
               OBJ("CSINode", "m", "", ", spec: {drivers: [{name: ebs.csi.aws.com" LIMIT("1") "}]}"),
      .sql = BY_NODE, .expected = "- 2; m 1" },
    { .name = "a raised limit wakes a pod",
      .input = LIMITED CSI_NODE("m", AT("20s"), LIMIT("3")) SET("3", ONCE("disk")),
      .sql = "SELECT round(max(scheduled_s)) FROM pods", .expected = "20" },
    { .name = "a pod preempts for an attachment",
      .input = LIMITED POD("o", "1", "", ", priority: -9") POD("p", "1", "", EPHEMERAL(ONCE("disk")))
               POD("q", "1", "", EPHEMERAL(ONCE("disk")) ", priority: 1")
               POD("r", "1", AT("9s"), EPHEMERAL(ONCE("disk")) ", priority: 9"),
      .sql = VICTIMS, .expected = "p" },
    { .name = "Volcano can be told to ignore the limit",
      .input = LIMITED SET("3", ONCE("disk")),
      .policy = "{actions: allocate, tiers: [{plugins: [{name: predicates, arguments: "
                "{predicate.NodeVolumeLimitsEnable: false}}]}]}",
      .sql = BY_NODE, .expected = "m 3" },
};

#define OLD ", creationTimestamp: '2026-01-01T00:00:00Z'"
#define OLD_NODES NODE("m", "99", IN_ZONE("a") OLD, "") NODE("n", "9", IN_ZONE("b") OLD, "")
#define OLD_USER POD("p", "1", OLD, USES("c"))
#define REFUSED_USER(message) \
    OBJ("Pod", "p", OLD, ", spec: {" CPU("1") USES("c") "}, status: {phase: Pending, conditions: [{type: " \
        "PodScheduled, status: 'False', reason: Unschedulable, message: '0/2 nodes are available: " message "'}]}")

static const struct scenario snapshots[] = {
    { .name = "a Pending claim of an Immediate class stays Pending",
      .input = OLD_NODES CLASS("disk", "disk", OLD, "") CLAIM("c", OLD, ONCE("disk")) OLD_USER,
      .sql = PLACES, .expected = "p - -" },
    { .name = "until a manifest adds a volume",
      .input = OLD_NODES CLASS("disk", "disk", OLD, "") CLAIM("c", OLD, ONCE("disk")) OLD_USER
               VOLUME("v", AT("20s"), OFFERS("disk", "1Gi")),
      .sql = PLACES, .expected = "p m 20" },
    { .name = "or its missing class",
      .input = OLD_NODES CLAIM("c", OLD, ONCE("disk")) CLASS("disk", "disk", AT("20s"), WAITS)
               REFUSED_USER("pod has unbound immediate PersistentVolumeClaims."),
      .sql = PLACES, .expected = "p m 20" },
    { .name = "a manifest's class does not show that the cluster has no others",
      .input = OLD_NODES DISK CLAIM("c", OLD, ONCE("gp3")) OLD_USER,
      .sql = PLACES, .expected = "p m 0" },
    { .name = "a claim keeps its selected node",
      .input = OLD_NODES CLASS("disk", "disk", OLD, WAITS) OLD_USER
               CLAIM("c", OLD WITH("volume.kubernetes.io/selected-node: n"), ONCE("disk")),
      .sql = PLACES, .expected = "p n 0" },
    { .name = "a lost claim",
      .input = OLD_NODES OLD_USER
               OBJ("PersistentVolumeClaim", "c", OLD, ", spec: {volumeName: v}, status: {phase: Lost}"),
      .sql = BLOCKED, .expected = "p VolumeBinding" },
    { .name = "a claim that is being deleted",
      .input = OLD_NODES OLD_USER
               CLAIM("c", OLD ", deletionTimestamp: '2026-01-01T00:00:00Z', finalizers: [f]", "volumeName: v"),
      .sql = BLOCKED, .expected = "p VolumeBinding" },
    { .name = "a claim that the scheduler did not find",
      .input = OLD_NODES REFUSED_USER("persistentvolumeclaim \"c\" not found."),
      .sql = BLOCKED, .expected = "p VolumeRestrictions" },
    { .name = "a pod that found no volume shows that its class provisions none",
      .input = OLD_NODES CLAIM("c", OLD, ONCE("local"))
               REFUSED_USER("2 node(s) didn''t find available persistent volumes to bind."),
      .sql = BLOCKED, .expected = "p VolumeBinding" },
    { .name = "a free volume does not, if a driver has made another",
      .input = OLD_NODES CLAIM("c", OLD, ASKS("gp3", "ReadWriteOnce", "5Gi")) OLD_USER VOLUME("u", OLD, OFFERS("gp3", "1Gi"))
               VOLUME("v", OLD, OFFERS("gp3", "1Gi") ", csi: {driver: disk}, claimRef: {name: d}"),
      .sql = PLACES, .expected = "p m 0" },
    { .name = "a claim that is only left out of the snapshot",
      .input = OLD_NODES REFUSED_USER("2 Insufficient cpu."),
      .sql = PLACES, .expected = "p m 0" },
};

#define LOGGED(time, verb, resource, kind, name, more) \
    EVENT(time, "admin", verb, "resource: " resource ", name: " name, "200", \
          ", responseObject: {kind: " kind ", metadata: {name: " name "}, " more "}")
#define LOGGED_CLAIM(time, verb, spec) \
    LOGGED(time, verb, "persistentvolumeclaims", "PersistentVolumeClaim", "c", "spec: {" spec "}")
#define LOGGED_VOLUME(time, verb, name, spec) \
    "---\n{stage: ResponseComplete, verb: " verb ", user: {username: admin}, objectRef: {resource: " \
    "persistentvolumes, name: " name "}, responseStatus: {code: 200}, stageTimestamp: " STAMP(time) \
    ", responseObject: {kind: PersistentVolume, metadata: {name: " name "}, spec: {" spec "}}}\n"
#define LOGGED_USER(time, name, spec) \
    EVENT(time, "admin", "create", A_POD(name), "201", BODY(name, "", spec USES("c"), ""))
#define DELETED(time, resource, kind, name, namespace) \
    "---\n{stage: ResponseComplete, verb: delete, user: {username: admin}, objectRef: {" namespace "resource: " \
    resource ", name: " name "}, responseStatus: {code: 200}, stageTimestamp: " STAMP(time) \
    ", responseObject: {kind: Status, status: Success}}\n"
#define FOR_C ", claimRef: {namespace: default, name: c}"
/* The recorded scheduler chose n for p. */
#define PROVISIONED(affinity) \
    TWO_ZONES NODE("o", "9", IN_ZONE("a"), "") LOGGED_CLAIM("00", "create", ONCE("disk")) LOGGED_USER("01", "p", "") \
    LOGGED_VOLUME("02", "create", "v", OFFERS("disk", "1Gi") affinity FOR_C) \
    LOGGED_CLAIM("03", "update", ONCE("disk") ", volumeName: v") RUN("04", "p", "n") \
    LOGGED_USER("10", "q", ON("o")) LOGGED_USER("10", "r", ON("n")) END

static const struct scenario logs[] = {
    { .name = "a zonal volume follows the replay's first pod",
      .input = PROVISIONED(REACHES(ZONE, "b")),
      .sql = PLACES, .expected = "p m 1; q o 10; r - -" },
    { .name = "a node's volume does",
      .input = PROVISIONED(REACHES(HOST, "n")),
      .sql = PLACES, .expected = "p m 1; q - -; r - -" },
    { .name = "a volume without affinity reaches every node",
      .input = PROVISIONED(""),
      .sql = PLACES, .expected = "p m 1; q o 10; r n 10" },
    { .name = "an Immediate class's volume is where and when it was recorded",
      .input = PROVISIONED(REACHES(ZONE, "b")) CLASS("disk", "disk", "", ""),
      .sql = PLACES, .expected = "p n 2; q - -; r n 10" },
    { .name = "a pod that runs later than it did still has its claim and its volume",
      .input = NODE("n", "9", AT("30s"), "") LOGGED_VOLUME("00", "create", "v", OFFERS("''", "1Gi"))
               LOGGED_CLAIM("00", "create", "volumeName: v") LOGGED_USER("01", "p", "") RUN("02", "p", "n")
               PHASE("05", "p", "Succeeded")
               DELETED("10", "persistentvolumeclaims", "PersistentVolumeClaim", "c", "namespace: default, ")
               DELETED("11", "persistentvolumes", "PersistentVolume", "v", "") END,
      .sql = "SELECT node, scheduled_s > 30 FROM pods", .expected = "n 1" },
    { .name = "a replay chooses among the static volumes again",
      .input = TWO_ZONES LOGGED_VOLUME("00", "create", "u", OFFERS("local", "1Gi") REACHES(HOST, "m"))
               LOGGED_VOLUME("00", "create", "v", OFFERS("local", "1Gi") REACHES(HOST, "n"))
               LOGGED_CLAIM("00", "create", ONCE("local")) LOGGED_USER("01", "p", "")
               LOGGED_VOLUME("02", "update", "v", OFFERS("local", "1Gi") REACHES(HOST, "n") FOR_C)
               LOGGED_CLAIM("03", "update", ONCE("local") ", volumeName: v") RUN("04", "p", "n") END,
      .sql = BINDINGS, .expected = "c u" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(topologies, check_scenario);
    failures += RUN_TABLE(classes, check_scenario);
    failures += RUN_TABLE(static_volumes, check_scenario);
    failures += RUN_TABLE(restrictions, check_scenario);
    failures += RUN_TABLE(limits, check_scenario);
    failures += RUN_TABLE(snapshots, check_scenario);
    failures += RUN_TABLE(logs, check_scenario);
    return failures != 0;
}
