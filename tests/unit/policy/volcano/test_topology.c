/* Volcano's network topology: HyperNodes, subgroups, and evictions within them. */
#include "tests/support/volcano_scenario.h"

/* clang-format off */
#define HYPER_NODE(name, tier, more, members) \
    CUSTOM("topology.volcano.sh/v1alpha1", "HyperNode", name, "", "tier: " tier more ", members: [" members "]")
#define RACK(name) \
    NODES(name, "2", "2", "0s") \
    HYPER_NODE(name, "1", ", tierName: rack", "{type: Node, selector: {regexMatch: {pattern: '^" name "-'}}}")
#define HOLDS(name) "{type: HyperNode, selector: {exactMatch: {name: " name "}}}, "

/* Racks of 4 CPUs.  a and b form a block, and c is alone. */
#define NETWORK RACK("a") RACK("b") RACK("c") HYPER_NODE("ab", "2", "", HOLDS("a") HOLDS("b"))
#define TAKEN(node, cpu) POD("on-" node, cpu, LASTS("30s"), ", nodeName: " node)
#define WITHIN(tier) ", networkTopology: {highestTierAllowed: " tier "}"
#define PARTS(size, more) ", partitionPolicy: {partitionSize: " size WITHIN("1") more "}"
#define AWARE(actions) \
    CONF(actions, TIER("{name: priority}, {name: gang}") TIER("{name: network-topology-aware}"))
#define RACKS \
    "SELECT substr(node, 1, 1), count(*), CAST(max(scheduled_s) AS INTEGER) FROM pods WHERE job = 'j' " \
    "GROUP BY 1 ORDER BY 1"
#define MEMBER(name, part) \
    POD(name, "2", LABELS("part: " part) WITH("scheduling.k8s.io/group-name: j, podsim/duration: 1m"), "")

static const struct scenario scenarios[] = {
    { .name = "a job takes the fullest rack that has room",
      .input = NETWORK TAKEN("a-0", "2") TAKEN("b-0", "1") GANG("j", "3", "1", "1m", "", WITHIN("2")),
      .policy = AWARE("allocate"),
      .sql = RACKS,
      .expected = "b 3 1" },
    { .name = "a job goes up a tier if no rack has room",
      .input = NETWORK GANG("j", "4", "2", "1m", "", WITHIN("2")),
      .policy = AWARE("allocate"),
      .sql = RACKS,
      .expected = "a 2 1; b 2 1" },
    { .name = "a hard topology waits for a rack, and says so",
      .input = NETWORK TAKEN("a-0", "2") TAKEN("b-0", "2") TAKEN("c-0", "2")
               GANG("j", "2", "2", "1m", "", ", networkTopology: {highestTierName: rack}"),
      .policy = AWARE("allocate"),
      .sql = "SELECT detail, round(seconds), substr(message, 1, instr(message, '. V')) FROM job_causes "
             "WHERE cause = 'constraint'",
      .expected = "network topology 29 the cluster has room for it, but not in one HyperNode of tier 1 or lower." },
    { .name = "a shortage is not blamed on the topology",
      .input = NETWORK GANG("j", "7", "2", "1m", "", WITHIN("1")),
      .policy = AWARE("allocate"),
      .sql = "SELECT cause FROM job_causes WHERE cause <> 'next session'",
      .expected = "shortage" },
    { .name = "a soft topology does not wait",
      .input = NETWORK TAKEN("a-0", "2") TAKEN("b-0", "2") TAKEN("c-0", "2")
               GANG("j", "3", "2", "1m", "", ", networkTopology: {mode: soft}"),
      .policy = AWARE("allocate"),
      .sql = RACKS,
      .expected = "a 1 1; b 1 1; c 1 1" },
    { .name = "each partition keeps to one rack",
      .input = NETWORK TAKEN("b-0", "2") VCJOB("j", "", ROLE("w", "4", "2", "1m", PARTS("2", "")), ""),
      .policy = AWARE("allocate"),
      .sql = "SELECT count(DISTINCT substr(node, 1, 1)), sum(node LIKE 'b%') FROM pods WHERE job = 'j' "
             "GROUP BY substr(name, -1) / 2",
      .expected = "1 0; 1 0" },
    { .name = "a job starts with its minimum of partitions, and never with part of one",
      .input = NETWORK TAKEN("a-0", "2") TAKEN("b-0", "2")
               VCJOB("j", "", ROLE("w", "4", "2", "1m", PARTS("2", ", minPartitions: 1")), ""),
      .policy = AWARE("allocate"),
      .sql = "SELECT count(*), CAST(scheduled_s AS INTEGER) FROM pods WHERE job = 'j' GROUP BY 2",
      .expected = "2 1; 2 30" },
    { .name = "a PodGroup's subgroups go by label",
      .input = NETWORK TAKEN("b-0", "2") MEMBER("p", "x") MEMBER("q", "z") MEMBER("r", "x") MEMBER("s", "z")
               CUSTOM("scheduling.volcano.sh/v1beta1", "PodGroup", "j", "",
                      "minMember: 4, subGroupPolicy: [{subGroupSize: 2, matchLabelKeys: [part]" WITHIN("1") "}]"),
      .policy = AWARE("allocate"),
      .sql = "SELECT count(DISTINCT substr(node, 1, 1)), count(node) FROM pods WHERE length(name) = 1 "
             "GROUP BY name IN ('p', 'r')",
      .expected = "1 2; 1 2" },
    { .name = "a pod without a topology fills the fullest rack",
      .input = NETWORK TAKEN("b-0", "2") TAKEN("c-0", "1") RACK("d") HYPER_NODE("cd", "2", "", HOLDS("c") HOLDS("d"))
               GANG("j", "1", "1", "1m", "", ""),
      .policy = AWARE("allocate"),
      .sql = RACKS,
      .expected = "b 1 1" },
    { .name = "gangpreempt clears one rack",
      .input = NETWORK CLASS TAKEN("a-0", "2") TAKEN("b-0", "2") TAKEN("c-0", "2")
               GANG("j", "2", "2", "1m", AT("5s"), URGENT WITHIN("1")),
      .policy = AWARE("allocate, gangpreempt"),
      .sql = "SELECT count(DISTINCT e.name), count(*) FROM evictions e JOIN pods p "
             "ON job = 'j' AND substr(p.node, 1, 1) = substr(e.node, 1, 1) AND scheduled_s < 10",
      .expected = "1 2" },
    { .name = "preempt passes over a job with a topology",
      .input = NETWORK CLASS GANG("a", "6", "2", "1m", "", ELASTIC) GANG("j", "1", "2", "1m", AT("5s"), URGENT WITHIN("1")),
      .policy = AWARE("allocate, preempt"),
      .sql = EVICTED,
      .expected = "" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(scenarios, check_scenario) != 0;
}
