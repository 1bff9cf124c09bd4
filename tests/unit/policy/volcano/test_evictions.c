/* Volcano's actions that evict, its shares under the capacity plugin, and the states of its queues. */
#include "tests/support/volcano_scenario.h"

/* clang-format off */
#define GANG_TIER(capacity) TIER("{name: priority}, {name: gang}, {name: conformance}, {name: capacity" capacity "}")
#define BY_GANGS CONF("allocate, gangreclaim, gangpreempt", GANG_TIER(""))
#define BY_LEVELS(levels) \
    CONF("allocate, reclaim", GANG_TIER(", enableHierarchy: true, arguments: {ancestorReclaimLevel: " levels "}"))
#define VICTIMS "SELECT name, cause FROM evictions ORDER BY 1"
#define QUEUE_IN_STATE(name, spec, state, at) \
    OBJ("Queue", name, AT(at), ", apiVersion: scheduling.volcano.sh/v1beta1, spec: {" spec "}, status: {state: " state "}")

/* The gang `whole` has no surplus, and `spare` has one pod too many. */
#define TWO_GANGS(whole_meta, more) \
    NODE("n", "4", "", "") CLASS GANG("spare", "2", "1", "1m", "", ELASTIC more) GANG("whole", "2", "1", "1m", whole_meta, more)

/* x is above its own share, but its parent is not. */
#define COUSINS \
    NODE("n", "4", "", "") QUEUE("p", "deserved: {cpu: 4}") QUEUE("x", "parent: p, deserved: {cpu: 1}") \
    QUEUE("z", "deserved: {cpu: 1}") GANG("a", "4", "1", "1m", "", ELASTIC IN("x")) \
    GANG("b", "1", "1", "1m", AT("10s"), IN("z"))

static const struct scenario scenarios[] = {
    { .name = "gangpreempt takes a surplus first",
      .input = TWO_GANGS("", "") GANG("b", "1", "1", "1m", AT("10s"), URGENT),
      .policy = BY_GANGS,
      .sql = VICTIMS,
      .expected = "spare-w-1 preemption" },
    { .name = "gangpreempt then takes a gang whole, on top of the surplus",
      .input = TWO_GANGS("", "") GANG("b", "2", "1", "1m", AT("10s"), URGENT),
      .policy = BY_GANGS,
      .sql = VICTIMS,
      .expected = "spare-w-1 preemption; whole-w-0 preemption; whole-w-1 preemption" },
    { .name = "without allowWholeBundle, no gang is broken",
      .input = TWO_GANGS("", "") GANG("b", "2", "1", "1m", AT("10s"), URGENT),
      .policy = "{actions: 'allocate, gangpreempt', tiers: [" GANG_TIER("") "], "
                "configurations: [{name: gangpreempt, arguments: {allowWholeBundle: false}}]}\n",
      .sql = VICTIMS,
      .expected = "" },
    { .name = "gangpreempt spares a job that is not preemptable",
      .input = TWO_GANGS(WITH("volcano.sh/preemptable: 'false'"), "") GANG("b", "2", "1", "1m", AT("10s"), URGENT),
      .policy = BY_GANGS,
      .sql = VICTIMS,
      .expected = "spare-w-0 preemption; spare-w-1 preemption" },
    { .name = "gangpreempt evicts nothing for a gang that cannot fit",
      .input = TWO_GANGS("", "") GANG("b", "5", "1", "1m", AT("10s"), URGENT),
      .policy = BY_GANGS,
      .sql = VICTIMS,
      .expected = "" },
    { .name = "gangreclaim takes back what a queue has borrowed",
      .input = QUEUE("x", "deserved: {cpu: 1}") QUEUE("y", "deserved: {cpu: 3}") TWO_GANGS("", IN("x"))
               GANG("b", "3", "1", "1m", AT("10s"), IN("y")),
      .policy = BY_GANGS,
      .sql = VICTIMS,
      .expected = "spare-w-1 reclaim; whole-w-0 reclaim; whole-w-1 reclaim" },
    { .name = "gangreclaim leaves a gang that its queue partly deserves",
      .input = QUEUE("x", "deserved: {cpu: 2}") QUEUE("y", "deserved: {cpu: 2}") TWO_GANGS("", IN("x"))
               GANG("b", "2", "1", "1m", AT("10s"), IN("y")),
      .policy = BY_GANGS,
      .sql = VICTIMS,
      .expected = "" },
    { .name = "a pod that was nominated in vain does not preempt once allocate has tried it",
      .input = NODE("n", "4", "", "") CLASS POD("kept", "2", WITH("podsim/duration: 20s, volcano.sh/preemptable: 'false'"), "")
               GANG("a", "2", "1", "1m", "", ELASTIC)
               VCJOB("b", AT("10s"), ROLE("w", "1", "1", "1m", "") ", " ROLE("x", "1", "2", "1m", ""), URGENT),
      .policy = CONF("allocate, preempt", TIER("{name: priority}, {name: gang}, {name: predicates}")),
      .sql = "SELECT CAST(placed_s AS INTEGER), (SELECT count(*) FROM evictions) FROM jobs WHERE name = 'b'",
      .expected = "61 0" },
    { .name = "reclaim looks at the leaf queue alone",
      .input = COUSINS,
      .policy = BY_LEVELS("0"),
      .sql = VICTIMS,
      .expected = "a-w-3 reclaim" },
    { .name = "with ancestorReclaimLevel, the parent must have borrowed too",
      .input = COUSINS,
      .policy = BY_LEVELS("1"),
      .sql = VICTIMS,
      .expected = "" },
    { .name = "reclaim leaves a queue its guarantee",
      .input = NODE("n", "4", "", "") QUEUE("x", "deserved: {cpu: 3}, guarantee: {resource: {cpu: 3}}")
               QUEUE("y", "deserved: {cpu: 4}") GANG("a", "4", "1", "1m", "", ELASTIC IN("x"))
               GANG("b", "2", "1", "1m", AT("10s"), IN("y")),
      .policy = BY_LEVELS("0"),
      .sql = VICTIMS,
      .expected = "" },
    { .name = "a queue that deserves nothing goes last",
      .input = NODE("n", "2", "", "") QUEUE("x", "") QUEUE("y", "deserved: {cpu: 2}")
               GANG("a", "1", "2", "10s", "", IN("x")) GANG("b", "1", "2", "10s", "", IN("y")),
      .policy = CONF("allocate", GANG_TIER("")),
      .sql = "SELECT name FROM jobs ORDER BY placed_s",
      .expected = "b; a" },
    { .name = "jobs wait while their queue's parent is closed, and running ones go on",
      .input = NODE("n", "4", "", "") QUEUE("p", "") QUEUE("x", "parent: p") QUEUE_IN_STATE("p", "", "Closing", "5s")
               QUEUE_IN_STATE("p", "", "Open", "1h") GANG("a", "1", "1", "20s", "", IN("x"))
               GANG("b", "1", "1", "20s", AT("10s"), IN("x")),
      .policy = NESTED,
      .sql = "SELECT name, CAST(placed_s AS INTEGER), outcome FROM jobs ORDER BY 1",
      .expected = "a 1 succeeded; b 3601 succeeded" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(scenarios, check_scenario) != 0;
}
