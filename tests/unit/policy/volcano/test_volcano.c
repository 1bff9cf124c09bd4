/* Volcano over several sessions: their timing, Volcano's quirks, and the causes and messages of waits. */
#include "tests/support/volcano_scenario.h"

/* clang-format off */
/* Small jobs that overlap, so that the node is never empty until they stop coming. */
#define TRICKLE \
    NODE("n", "4", "", "") GANG("a", "1", "2", "20s", "", "") GANG("big", "2", "2", "10s", AT("5s"), "") \
    GANG("b", "1", "2", "20s", AT("10s"), "") GANG("c", "1", "2", "20s", AT("20s"), "")

static const struct scenario scenarios[] = {
    { .name = "a Volcano Job is enqueued in one session, and bound in the next",
      .input = NODE("n", "8", "", "") GANG("a", "2", "1", "10s", AT("2500ms"), ""),
      .policy = INSTALLED,
      .sql = "SELECT DISTINCT CAST(created_s AS INTEGER), scheduled_s FROM pods",
      .expected = "3 4.008" },
    { .name = "the period is the pause after a session's end",
      .input = NODE("n", "8", "", "") POD("a", "1", "", "") POD("b", "1", AT("1s"), "")
               POD("c", "1", AT("24h"), ""),
      .policy = POLICY("use: [gang], settings: {volcano.period: 5s, scheduler.cycle: 1s, api.latency: 0s}"),
      .sql = BOUND,
      .expected = "a 1; b 7; c 86403" },
    { .name = "an outage postpones sessions",
      .input = NODE("n", "8", "", "") POD("a", "1", AT("5s"), ""),
      .policy = POLICY("use: [gang], settings: {faults.outageFrom: 2s, faults.outageFor: 8s}"),
      .sql = POD_CAUSES,
      .expected = "a scheduler outage -" },
    { .name = "beside kube-scheduler, Volcano takes the pods that name it",
      .input = NODE("n", "8", "", "") POD("a", "1", AT("500ms"), "")
               POD("b", "1", AT("500ms"), ", schedulerName: volcano"),
      .policy = INSTALLED SCHEDULER("profiles: [{}]"),
      .sql = BOUND,
      .expected = "a 0; b 1" },
    { .name = "Volcano takes the pods that a Policy's selector sends to it",
      .input = NODE("n", "8", "", "") POD("a", "1", AT("500ms"), "")
               POD("b", "1", AT("500ms") LABELS("batch: x"), ""),
      .policy = POLICY("schedulers: [{use: gang, selector: {matchLabels: {batch: x}}}]"),
      .sql = BOUND,
      .expected = "a 0; b 1" },
    { .name = "weights divide the cluster",
      .input = NODE("n", "9", "", "") QUEUE("q", "weight: 2") GANG("a", "9", "1", "1m", "", ELASTIC)
               GANG("b", "9", "1", "1m", "", ELASTIC IN("q")),
      .policy = INSTALLED,
      .sql = RUNNING_AT("30"),
      .expected = "a 3; b 6" },
    { .name = "what one queue leaves goes to the other",
      .input = NODE("n", "9", "", "") QUEUE("q", "weight: 2") GANG("a", "9", "1", "1m", "", ELASTIC)
               GANG("b", "2", "1", "1m", "", IN("q")),
      .policy = INSTALLED,
      .sql = RUNNING_AT("30"),
      .expected = "a 7; b 2" },
    { .name = "a guarantee is kept idle for its queue",
      .input = NODE("n", "9", "", "") QUEUE("q", "guarantee: {resource: {cpu: 4}}")
               GANG("a", "9", "1", "1m", "", ELASTIC),
      .policy = INSTALLED,
      .sql = RUNNING_AT("30"),
      .expected = "a 5" },
    { .name = "drf serves the job with the smaller share",
      .input = NODE("n", "8", "", "") GANG("a", "8", "1", "1m", "", ELASTIC)
               GANG("b", "8", "2", "1m", "", ELASTIC),
      .policy = INSTALLED,
      .sql = RUNNING_AT("30"),
      .expected = "a 4; b 2" },
    { .name = "small jobs starve a large one",
      .input = TRICKLE,
      .policy = CONF("allocate", TIER("{name: gang}")),
      .sql = PLACED,
      .expected = "a 1; b 11; big 42; c 21" },
    { .name = "sla, in a tier above gang, lets a large job keep room",
      .input = TRICKLE,
      .policy = CONF("allocate",
                     TIER("{name: sla, arguments: {sla-waiting-time: 10s}}") TIER("{name: gang}")),
      .sql = PLACED,
      .expected = "a 1; b 11; big 32; c 43" },
    { .name = "a deadline is met though nothing else happens",
      .input = NODE("n", "4", "", "") POD("p", "3", "", "") GANG("a", "1", "2", "10s", AT("5s"), ""),
      .policy = CONF("enqueue, allocate",
                     TIER("{name: sla, arguments: {sla-waiting-time: 1h}}") TIER("{name: overcommit}")),
      .sql = "SELECT CAST(created_s AS INTEGER) FROM pods WHERE job = 'a'",
      .expected = "3605" },
    { .name = "preemption waits for its victims to stop",
      .input = NODE("n", "4", "", "") CLASS GANG("a", "2", "2", "1m", "", ELASTIC)
               GANG("b", "1", "2", "10s", AT("10s"), URGENT),
      .policy = CONF("allocate, preempt", FIRST_TIER) SETTINGS("pods.stopDelay: 5s"),
      .sql = "SELECT name, cause, CAST(time_s AS INTEGER) FROM evictions "
             "UNION ALL SELECT name, cause, round(seconds) FROM job_causes WHERE name = 'b' AND seconds > 2",
      .expected = "a-w-1 preemption 11; b waiting for victims 6" },
    { .name = "preempt evicts nothing for a gang that still would not fit",
      .input = NODE("n", "4", "", "") CLASS GANG("a", "2", "2", "1m", "", ELASTIC)
               GANG("b", "3", "2", "10s", AT("10s"), URGENT),
      .policy = CONF("allocate, preempt", FIRST_TIER),
      .sql = EVICTED,
      .expected = "" },
    { .name = "proportion overrides the gang plugin, and breaks up a gang",
      .input = NODE("n", "4", "", "") QUEUE("q", "") GANG("a", "2", "2", "1m", "", "")
               GANG("b", "1", "2", "10s", AT("10s"), IN("q")),
      .policy = CONF("allocate, reclaim", FIRST_TIER TIER("{name: proportion}")),
      .sql = EVICTED,
      .expected = "a-w-1 reclaim 11" },
    { .name = "a queue that is not reclaimable keeps what it has",
      .input = NODE("n", "4", "", "") QUEUE("q", "reclaimable: false")
               GANG("a", "2", "2", "1m", "", ELASTIC IN("q")) GANG("b", "1", "2", "10s", AT("10s"), ""),
      .policy = CONF("allocate, reclaim", FIRST_TIER TIER("{name: proportion}")),
      .sql = EVICTED,
      .expected = "" },
    { .name = "a parent's capability bounds its children together",
      .input = NODE("n", "16", "", "") QUEUE("p", "capability: {cpu: 6}") QUEUE("x", "parent: p")
               QUEUE("y", "parent: p") GANG("a", "4", "1", "1m", "", IN("x"))
               GANG("b", "4", "1", "1m", "", IN("y")),
      .policy = NESTED,
      .sql = "SELECT name, detail, substr(message, 1, instr(message, '. V')) FROM job_causes "
             "WHERE cause = 'queue quota'",
      .expected = "b p the queue p ran out of cpu: it may have 6, other jobs take 4, and this one needs 4." },
    { .name = "a queue reclaims from its sibling before an unrelated queue",
      .input = NODE("n", "4", "", "") QUEUE("p", "deserved: {cpu: 4}") QUEUE("x", "parent: p")
               QUEUE("y", "parent: p, deserved: {cpu: 1}") QUEUE("z", "")
               GANG("a", "2", "1", "1m", "", IN("x")) GANG("b", "2", "1", "1m", "", IN("z"))
               GANG("c", "1", "1", "1m", AT("10s"), IN("y")),
      .policy = NESTED,
      .sql = "SELECT name FROM evictions ORDER BY time_s LIMIT 1",
      .expected = "a-w-1" },
    { .name = "backfill passes over a pod that finds no node",
      .input = NODE("n", "4", "", "") IDLER("a", ", nodeSelector: {disk: ssd}") IDLER("b", ""),
      .policy = INSTALLED,
      .sql = POD_CAUSES,
      .expected = "a constraint NodeAffinity" },
    { .name = "a gang that can never fit says so, in Volcano's words too",
      .input = NODES("n", "2", "6", "0s") GANG("a", "3", "4", "1m", "", ""),
      .policy = INSTALLED,
      .sql = WAIT_REASONS("a"),
      .expected = "fragmentation cpu 2 of its 3 members fit; "
                  "1 more needs 4 cpu, and 4 is free, but at most 2 on one node, where a member needs 4. "
                  "Volcano says: 1/3 tasks in gang unschedulable: pod group is not ready, 3 Pending, "
                  "3 minAvailable; Pending: 1 Unschedulable, "
                  "2 Schedulable. Origin reason is a-w-2: 0/2 nodes are unavailable: 2 Insufficient cpu." },
    { .name = "a gang that is larger than the cluster is never enqueued",
      .input = NODE("n", "10", "", "") GANG("a", "4", "4", "1m", "", ""),
      .policy = INSTALLED,
      .sql = WAIT_REASONS("a"),
      .expected = "shortage cpu the cluster ran out of cpu: it has 10 and admits jobs up to 12, "
                  "other jobs take 0, and this one needs 16. "
                  "Volcano says: resource in cluster is overused" },
    { .name = "what a template states only as a limit does not keep a job from being enqueued",
      .input = NODE("n", "10", "", "")
               VCJOB("a", "", "{name: w, replicas: 4, template: {spec: {containers: "
                              "[{name: c, resources: {limits: {cpu: 4}}}]}}}", ""),
      .policy = INSTALLED,
      .sql = "SELECT count(*), count(node) FROM pods",
      .expected = "4 0" },
    { .name = "Volcano names a lack of room before a taint, and the cause is what the usable node lacks",
      .input = NODE("m", "1", "", ", spec: {taints: [{key: k, effect: NoSchedule}]}") NODE("n", "1", "", "")
               NODE("o", "8", "", ", spec: {taints: [{key: k, effect: NoSchedule}]}")
               GANG("a", "1", "2", "1m", "", ""),
      .policy = INSTALLED,
      .sql = "SELECT cause, substr(message, instr(message, '0/3')) FROM job_causes "
             "WHERE cause <> 'next session'",
      .expected = "oversized request 0/3 nodes are unavailable: 1 node(s) had untolerated taint(s), "
                  "2 Insufficient cpu." },
    { .name = "a gated pod waits for its gate",
      .input = NODE("n", "4", "", "") POD("a", "1", "", ", schedulingGates: [{name: g}]"),
      .policy = INSTALLED,
      .sql = POD_CAUSES,
      .expected = "a gated -" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(scenarios, check_scenario) != 0;
}
