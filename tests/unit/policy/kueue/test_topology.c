/* Kueue: topology-aware scheduling.  Rack x has hosts of 2, 2 and 2 CPUs, rack y of 3 and 1, and rack z of 2.
 */
#include "tests/support/kueue_scenario.h"

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are string literals */
#define HOST(name, block, rack, cpu, meta) \
    NODE(name, cpu, LABELS("block: " block ", rack: " rack ", kubernetes.io/hostname: " name) meta, "")
/* NOLINTEND(bugprone-macro-parentheses) */
#define RACKS_WITH(x1) \
    HOST("x1", "p", "x", "2", x1) HOST("x2", "p", "x", "2", "") HOST("x3", "p", "x", "2", "") \
    HOST("y1", "q", "'y'", "3", "") HOST("y2", "q", "'y'", "1", "") HOST("z1", "q", "z", "2", "")
#define LEVELS(last) \
    KUEUE_OBJECT("Topology", "t", "", "levels: [{nodeLabel: block}, {nodeLabel: rack}" last "]") \
    FLAVOR("f", "topologyName: t")
#define TO_HOSTS LEVELS(", {nodeLabel: kubernetes.io/hostname}")
#define CENTRE RACKS_WITH("") TO_HOSTS QUEUE("q", "99", PREEMPTS("withinClusterQueue: LowerPriority"))
#define ASKING(mode, level) WITH("podsim/duration: 100s, kueue.x-k8s.io/podset-" mode "-topology: " level)
#define PLACED_WITH(name, pods, at, mode, level, more) \
    OBJ("Job", name, TO("q") AT(at), \
        ", spec: {parallelism: " pods ", completions: " pods ", " TEMPLATE("1", ASKING(mode, level), more) "}")
#define PLACED(name, pods, at, mode, level) PLACED_WITH(name, pods, at, mode, level, "")
#define HOSTS "SELECT job, node, count(*) FROM pods WHERE job <> '' GROUP BY 1, 2"
#define RACKS_USED "SELECT job, substr(node, 1, 1), count(*) FROM pods WHERE outcome = 'succeeded' GROUP BY 1, 2"
#define WHY(job) "SELECT message FROM job_causes WHERE name = '" job "' ORDER BY seconds DESC LIMIT 1"

static const struct scenario domains[] = {
    { .name = "a required level takes the tightest domain that fits",
      .input = CENTRE PLACED("a", "4", "0s", "required", "rack"),
      .policy = KUEUE, .sql = HOSTS, .expected = "a y1 3; a y2 1" },
    { .name = "a job waits for a whole rack, and says so",
      .input = CENTRE PLACED("a", "5", "0s", "required", "rack") PLACED("b", "5", "1s", "required", "rack"),
      .policy = KUEUE, .sql = WHY("b"),
      .expected = "no rack of flavor f has room for all 5 of the job's pods: the most is 4" },
    { .name = "a job that no rack could hold never starts",
      .input = CENTRE PLACED("a", "7", "0s", "required", "rack") PLACED("b", "1", "0s", "required", "rack"),
      .policy = KUEUE, .sql = STARTS, .expected = "b 1" },
    { .name = "a preferred level gives way to the one above",
      .input = CENTRE PLACED("a", "6", "0s", "required", "rack") PLACED("b", "5", "1s", "preferred", "rack"),
      .policy = KUEUE, .sql = RACKS_USED, .expected = "a x 6; b y 3; b z 2" },
    { .name = "and then to several blocks",
      .input = CENTRE PLACED("a", "8", "0s", "preferred", "rack"),
      .policy = KUEUE, .sql = RACKS_USED, .expected = "a x 6; a z 2" },
    { .name = "an unconstrained job fills the fullest hosts",
      .input = CENTRE PLACED("a", "4", "0s", "unconstrained", "'true'"),
      .policy = KUEUE, .sql = HOSTS, .expected = "a x1 2; a x2 1; a y2 1" },
    { .name = "a job without a request is unconstrained",
      .input = CENTRE JOB("a", "q", "3", "0s"), .policy = KUEUE, .sql = HOSTS, .expected = "a y1 3" },
    { .name = "other pods take room",
      .input = CENTRE POD("p", "1", "", ", nodeName: y1") PLACED("a", "4", "0s", "required", "rack"),
      .policy = KUEUE, .sql = HOSTS, .expected = "a x1 2; a x2 2" },
    { .name = "and free it",
      .input = CENTRE POD("p", "1", LASTS("50s"), ", nodeName: x1") PLACED("a", "6", "0s", "required", "rack"),
      .policy = KUEUE, .sql = "SELECT round(admitted_s) FROM jobs", .expected = "50" },
    { .name = "a managed pod that is already running counts once",
      .input = CENTRE POD("p", "1", TO("q"), ", nodeName: x1") PLACED("a", "5", "0s", "required", "rack"),
      .policy = KUEUE, .sql = HOSTS, .expected = "a x1 1; a x2 2; a x3 2" },
    { .name = "a node selector limits the hosts",
      .input = CENTRE PLACED_WITH("a", "4", "0s", "required", "rack", ", nodeSelector: {block: p}"),
      .policy = KUEUE, .sql = RACKS_USED, .expected = "a x 4" },
    { .name = "the lowest level need not be the host",
      .input = RACKS_WITH("") LEVELS("") QUEUE("q", "99", "") PLACED("a", "4", "0s", "required", "rack"),
      .policy = KUEUE, .sql = RACKS_USED, .expected = "a y 4" },
    { .name = "a level that the Topology lacks is never met",
      .input = CENTRE PLACED("a", "1", "0s", "required", "row") JOB("b", "q", "1", "0s"),
      .policy = KUEUE, .sql = STARTS, .expected = "b 1" },
    { .name = "a flavor without room gives way to the next",
      .input = RACKS_WITH("") TO_HOSTS FLAVOR("small", "topologyName: t, nodeLabels: {block: q}")
               QUEUE_OF("q", QUOTA("small", "99") ", " QUOTA("f", "99"), "") PLACED("a", "5", "0s", "required", "rack"),
      .policy = KUEUE, .sql = RACKS_USED, .expected = "a x 5" },
    { .name = "a job preempts for a rack although it has quota",
      .input = CENTRE PLACED("a", "5", "0s", "required", "rack") PLACED("b", "4", "1s", "required", "rack")
               PLACED_WITH("c", "6", "10s", "required", "rack", ", priority: 5"),
      .policy = KUEUE, .sql = EVICTED, .expected = "a preemption 5" },
    { .name = "pods wait a second at the gate",
      .input = CENTRE PLACED("a", "2", "0s", "required", "rack"),
      .policy = KUEUE, .sql = "SELECT cause, round(sum(seconds)) FROM causes WHERE seconds > 0.5", .expected = "gated 2" },
    { .name = "a lost host is replaced within the rack",
      .input = RACKS_WITH(WITH("podsim/until: 10s")) TO_HOSTS QUEUE("q", "99", "")
               PLACED_WITH("a", "4", "0s", "required", "rack", ", nodeSelector: {block: p}"),
      .policy = KUEUE, .sql = "SELECT node, count(*) FROM pods WHERE outcome = 'succeeded' GROUP BY 1",
      .expected = "x2 2; x3 2" },
    { .name = "or else the job is evicted, and finds another",
      .input = RACKS_WITH(WITH("podsim/until: 10s")) HOST("w1", "r", "w", "9", "") TO_HOSTS QUEUE("q", "99", "")
               PLACED("a", "6", "0s", "required", "rack"),
      .policy = KUEUE, .sql = RACKS_USED, .expected = "a w 6" },
    { .name = "each role of an operator's job has its own domain",
      .input = CENTRE CUSTOM("jobset.x-k8s.io/v1alpha2", "JobSet", "a", TO("q"), "replicatedJobs: ["
               "{name: l, template: {spec: {parallelism: 4, completions: 4, " TEMPLATE("1", ASKING("required", "rack"), "") "}}},"
               "{name: w, template: {spec: {parallelism: 4, completions: 4, " TEMPLATE("1", ASKING("required", "rack"), "") "}}}]"),
      .policy = KUEUE, .sql = RACKS_USED, .expected = "a x 4; a y 4" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(domains, check_scenario) != 0;
}
