/* Volcano over time: its sessions, its quirks, and the causes and messages of waits. */
#include "tests/support/gang_scenario.h"

/* clang-format off */
#define CONF(actions, tiers) "{actions: '" actions "', tiers: [" tiers "]}\n"
#define TIER(plugins) "{plugins: [" plugins "]}, "
#define INSTALLED POLICY("use: [gang]")
#define FIRST_TIER TIER("{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}")
#define NESTED CONF("enqueue, allocate, reclaim", TIER("{name: gang, enableReclaimable: false}, {name: capacity, enableHierarchy: true}"))
#define QUEUE(name, spec) VOLCANO_QUEUE_OF(name, spec)
#define IN(queue) ", queue: " queue
#define ELASTIC ", minAvailable: 1"
#define URGENT ", priorityClassName: urgent"
#define CLASS OBJ("PriorityClass", "urgent", "", ", value: 1000")
#define IDLER(name, more) OBJ("Pod", name, "", ", spec: {containers: [{name: c}]" more "}")

#define PLACED "SELECT name, CAST(placed_s AS INTEGER) FROM jobs ORDER BY 1"
#define BOUND "SELECT name, CAST(scheduled_s AS INTEGER) FROM pods ORDER BY 1"
#define RUNNING_AT(time) "SELECT job, count(*) FROM pods WHERE scheduled_s < " time " AND coalesce(ended_s, 1e9) > " time " GROUP BY 1"
#define EVICTED "SELECT name, cause, CAST(time_s AS INTEGER) FROM evictions ORDER BY 3, 1"
#define VERDICTS(job) "SELECT cause, detail, message FROM job_causes WHERE name = '" job "' AND cause <> 'next session'"
#define POD_CAUSES "SELECT name, cause, detail FROM causes WHERE seconds >= 1 ORDER BY 1, 2"

/* Small jobs that overlap, so that the node is never empty until they stop coming. */
#define TRICKLE NODE("n", "4", "", "") GANG("a", "1", "2", "20s", "", "") GANG("big", "2", "2", "10s", AT("5s"), "") \
    GANG("b", "1", "2", "20s", AT("10s"), "") GANG("c", "1", "2", "20s", AT("20s"), "")

static const struct scenario scenarios[] = {
    { "a Volcano Job is enqueued in one session, and bound in the next",
      NODE("n", "8", "", "") GANG("a", "2", "1", "10s", AT("2500ms"), ""), INSTALLED,
      "SELECT DISTINCT CAST(created_s AS INTEGER), scheduled_s FROM pods", "3 4.008" },
    { "the period is the pause after a session's end",
      NODE("n", "8", "", "") POD("a", "1", "", "") POD("b", "1", AT("1s"), "") POD("c", "1", AT("24h"), ""),
      POLICY("use: [gang], settings: {volcano.period: 5s, scheduler.cycle: 1s, api.latency: 0s}"), BOUND, "a 1; b 7; c 86403" },
    { "an outage postpones sessions",
      NODE("n", "8", "", "") POD("a", "1", AT("5s"), ""),
      POLICY("use: [gang], settings: {faults.outageFrom: 2s, faults.outageFor: 8s}"), POD_CAUSES, "a scheduler outage -" },
    { "beside kube-scheduler it takes the pods that name it",
      NODE("n", "8", "", "") POD("a", "1", AT("500ms"), "") POD("b", "1", AT("500ms"), ", schedulerName: volcano"),
      INSTALLED SCHEDULER("profiles: [{}]"), BOUND, "a 0; b 1" },
    { "or those that a Policy sends to it",
      NODE("n", "8", "", "") POD("a", "1", AT("500ms"), "") POD("b", "1", AT("500ms") LABELS("batch: x"), ""),
      POLICY("schedulers: [{use: gang, selector: {matchLabels: {batch: x}}}]"), BOUND, "a 0; b 1" },
    { "weights divide the cluster",
      NODE("n", "9", "", "") QUEUE("q", "weight: 2") GANG("a", "9", "1", "1m", "", ELASTIC) GANG("b", "9", "1", "1m", "", ELASTIC IN("q")),
      INSTALLED, RUNNING_AT("30"), "a 3; b 6" },
    { "what one queue leaves goes to the other",
      NODE("n", "9", "", "") QUEUE("q", "weight: 2") GANG("a", "9", "1", "1m", "", ELASTIC) GANG("b", "2", "1", "1m", "", IN("q")),
      INSTALLED, RUNNING_AT("30"), "a 7; b 2" },
    { "a guarantee is kept idle for its queue",
      NODE("n", "9", "", "") QUEUE("q", "guarantee: {resource: {cpu: 4}}") GANG("a", "9", "1", "1m", "", ELASTIC),
      INSTALLED, RUNNING_AT("30"), "a 5" },
    { "drf serves the job with the smaller share",
      NODE("n", "8", "", "") GANG("a", "8", "1", "1m", "", ELASTIC) GANG("b", "8", "2", "1m", "", ELASTIC),
      INSTALLED, RUNNING_AT("30"), "a 4; b 2" },
    { "small jobs starve a large one",
      TRICKLE, CONF("allocate", TIER("{name: gang}")), PLACED, "a 1; b 11; big 42; c 21" },
    { "unless sla, in a tier above gang, lets it keep room",
      TRICKLE, CONF("allocate", TIER("{name: sla, arguments: {sla-waiting-time: 10s}}") TIER("{name: gang}")), PLACED, "a 1; b 11; big 32; c 43" },
    { "a deadline is met though nothing else happens",
      NODE("n", "4", "", "") POD("p", "3", "", "") GANG("a", "1", "2", "10s", AT("5s"), ""),
      CONF("enqueue, allocate", TIER("{name: sla, arguments: {sla-waiting-time: 1h}}") TIER("{name: overcommit}")),
      "SELECT CAST(created_s AS INTEGER) FROM pods WHERE job = 'a'", "3605" },
    { "preemption waits for its victims to stop",
      NODE("n", "4", "", "") CLASS GANG("a", "2", "2", "1m", "", ELASTIC) GANG("b", "1", "2", "10s", AT("10s"), URGENT),
      CONF("allocate, preempt", FIRST_TIER) SETTINGS("pods.stopDelay: 5s"),
      "SELECT name, cause, CAST(time_s AS INTEGER) FROM evictions UNION ALL SELECT name, cause, round(seconds) FROM job_causes WHERE name = 'b' AND seconds > 2",
      "a-w-1 preemption 11; b waiting for victims 6" },
    { "preempt evicts nobody for a gang that still would not fit",
      NODE("n", "4", "", "") CLASS GANG("a", "2", "2", "1m", "", ELASTIC) GANG("b", "3", "2", "10s", AT("10s"), URGENT),
      CONF("allocate, preempt", FIRST_TIER), EVICTED, "" },
    { "reclaim does, and proportion breaks the gang that gang has protected",
      NODE("n", "4", "", "") QUEUE("q", "") GANG("a", "2", "2", "1m", "", "") GANG("b", "3", "2", "10s", AT("10s"), IN("q")),
      CONF("allocate, reclaim", FIRST_TIER TIER("{name: proportion}")), EVICTED, "a-w-1 reclaim 11" },
    { "a queue that is not reclaimable keeps what it has",
      NODE("n", "4", "", "") QUEUE("q", "reclaimable: false") GANG("a", "2", "2", "1m", "", ELASTIC IN("q")) GANG("b", "1", "2", "10s", AT("10s"), ""),
      CONF("allocate, reclaim", FIRST_TIER TIER("{name: proportion}")), EVICTED, "" },
    { "a parent's capability bounds its children together",
      NODE("n", "16", "", "") QUEUE("p", "capability: {cpu: 6}") QUEUE("x", "parent: p") QUEUE("y", "parent: p")
      GANG("a", "4", "1", "1m", "", IN("x")) GANG("b", "4", "1", "1m", "", IN("y")), NESTED,
      "SELECT name, detail, substr(message, 1, instr(message, '. V')) FROM job_causes WHERE cause = 'queue quota'",
      "b p the queue p ran out of cpu: it may have 6, other jobs take 4, and this one needs 4." },
    { "a queue reclaims from its sibling before a stranger",
      NODE("n", "4", "", "") QUEUE("p", "deserved: {cpu: 4}") QUEUE("x", "parent: p") QUEUE("y", "parent: p, deserved: {cpu: 1}") QUEUE("z", "")
      GANG("a", "2", "1", "1m", "", IN("x")) GANG("b", "2", "1", "1m", "", IN("z")) GANG("c", "1", "1", "1m", AT("10s"), IN("y")), NESTED,
      "SELECT name FROM evictions ORDER BY time_s LIMIT 1", "a-w-1" },
    { "backfill stops at the first pod that finds no node",
      NODE("n", "4", "", "") IDLER("a", ", nodeSelector: {disk: ssd}") IDLER("b", ""), INSTALLED, POD_CAUSES,
      "a constraint NodeAffinity; b behind other pods -" },
    { "a gang that can never fit says so, in Volcano's words too",
      NODES("n", "2", "6", "0s") GANG("a", "3", "4", "1m", "", ""), INSTALLED, VERDICTS("a"),
      "fragmentation cpu 2 of its 3 members fit; 1 more needs 4 cpu, and 4 is free, but at most 2 on one node, where a member needs 4. "
      "Volcano says: 1/3 tasks in gang unschedulable: pod group is not ready, 3 Pending, 3 minAvailable; Pending: 1 Unschedulable, "
      "2 Schedulable. Origin reason is a-w-2: 0/2 nodes are unavailable: 2 Insufficient cpu." },
    { "one that is larger than the cluster is never enqueued",
      NODE("n", "10", "", "") GANG("a", "4", "4", "1m", "", ""), INSTALLED, VERDICTS("a"),
      "shortage cpu the cluster ran out of cpu: it has 10 and admits jobs up to 12, other jobs take 0, and this one needs 16. "
      "Volcano says: resource in cluster is overused" },
    { "Volcano names a lack of room before a taint, and the cause is what the usable node lacks",
      NODE("m", "1", "", ", spec: {taints: [{key: k, effect: NoSchedule}]}") NODE("n", "1", "", "")
      NODE("o", "8", "", ", spec: {taints: [{key: k, effect: NoSchedule}]}") GANG("a", "1", "2", "1m", "", ""), INSTALLED,
      "SELECT cause, substr(message, instr(message, '0/3')) FROM job_causes WHERE cause <> 'next session'",
      "shortage 0/3 nodes are unavailable: 1 node(s) had untolerated taint(s), 2 Insufficient cpu." },
    { "a gated pod waits for its gate",
      NODE("n", "4", "", "") POD("a", "1", "", ", schedulingGates: [{name: g}]"), INSTALLED, POD_CAUSES, "a gated -" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(scenarios, check_scenario);
}
