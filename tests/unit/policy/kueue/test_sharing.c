/* Kueue: trees of Cohorts, fair sharing and its preemptions, and admission fair sharing. */
#include "tests/support/kueue_scenario.h"

/* clang-format off */
#define GROUPS(cpu) "resourceGroups: [{coveredResources: [cpu], flavors: [" QUOTA("f", cpu) "]}]"
#define COHORT(name, spec) KUEUE_OBJECT("Cohort", name, "", spec)
#define IN(cohort, name, cpu, more) QUEUE(name, cpu, ", cohortName: " cohort more)
#define RECLAIMS PREEMPTS("reclaimWithinCohort: Any")
#define TWO_SIDES(left) COHORT("left", "parentName: top" left) COHORT("right", "parentName: top")

static const struct scenario trees[] = {
    { .name = "a Cohort's own quota is shared, and limits its queues",
      .input = ROOMY COHORT("all", GROUPS("3")) MEMBER("q", "0", "") MEMBER("r", "1", "")
               JOB("a", "q", "4", "0s") JOB("b", "r", "1", "1s"),
      .policy = KUEUE, .sql = STARTS, .expected = "a 0; b 100" },
    { .name = "a queue borrows across the tree",
      .input = ROOMY TWO_SIDES("") IN("left", "q", "0", "") IN("right", "r", "4", "") JOB("a", "q", "4", "0s"),
      .policy = KUEUE, .sql = STARTS, .expected = "a 0" },
    { .name = "a Cohort's borrowingLimit holds for its queues together",
      .input = ROOMY TWO_SIDES(", " GROUPS("0, borrowingLimit: 2")) IN("left", "q", "0", "") IN("left", "s", "0", "")
               IN("right", "r", "9", "") JOB("a", "q", "2", "0s") JOB("b", "s", "1", "1s"),
      .policy = KUEUE, .sql = STARTS, .expected = "a 0; b 100" },
    { .name = "a Cohort's lendingLimit keeps quota for its own queues",
      .input = ROOMY TWO_SIDES(", " GROUPS("4, lendingLimit: 1")) IN("left", "q", "0", "") IN("right", "r", "0", "")
               JOB("a", "r", "1", "0s") JOB("b", "r", "1", "1s") JOB("c", "q", "3", "2s"),
      .policy = KUEUE, .sql = STARTS, .expected = "a 0; b 100; c 2" },
    { .name = "a queue reclaims its Cohort's quota from the other side",
      .input = ROOMY TWO_SIDES(", " GROUPS("4")) IN("left", "q", "0", RECLAIMS) IN("right", "r", "0", "")
               JOB("a", "r", "4", "0s") JOB("b", "q", "2", "10s"),
      .policy = KUEUE, .sql = EVICTED, .expected = "a reclaim 4" },
    { .name = "but not from a queue of the same Cohort",
      .input = ROOMY TWO_SIDES(", " GROUPS("4")) IN("left", "q", "0", RECLAIMS) IN("left", "r", "0", "")
               JOB("a", "r", "4", "0s") JOB("b", "q", "2", "10s"),
      .policy = KUEUE, .sql = STARTS, .expected = "a 0; b 100" },
    { .name = "the head that borrows nearer home goes first",
      .input = ROOMY TWO_SIDES(", " GROUPS("2")) IN("left", "q", "0", "") IN("right", "r", "0", "")
               JOB("a", "q", "2", "0s") RANKED("b", "r", "2", "1s", "5") JOB("c", "q", "2", "2s"),
      .policy = KUEUE, .sql = STARTS, .expected = "a 0; b 200; c 100" },
};

#define FAIR_WITH(fields) CONFIGURATION("v1beta2", "fairSharing: {" fields "}") SETTINGS(AT_ONCE)
#define FAIR FAIR_WITH("")
#define COMMONS(cpu, more) ROOMY COHORT("all", GROUPS(cpu)) MEMBER("q", "0", RECLAIMS more) MEMBER("r", "0", RECLAIMS)
#define FOUR(queue) JOB("a", queue, "1", "0s") JOB("b", queue, "1", "1s") JOB("c", queue, "1", "2s") JOB("d", queue, "1", "3s")
#define THREE_MORE(queue) JOB("e", queue, "1", "10s") JOB("f", queue, "1", "11s") JOB("g", queue, "1", "12s")

static const struct scenario shares[] = {
    { .name = "the queue with the lower share goes first, whatever the priorities",
      .input = ROOMY COHORT("all", GROUPS("2")) MEMBER("q", "0", "") MEMBER("r", "0", "")
               JOB("a", "q", "1", "0s") JOB("b", "q", "1", "50s") RANKED("c", "q", "1", "51s", "5") JOB("d", "r", "1", "52s"),
      .policy = FAIR, .sql = STARTS, .expected = "a 0; b 50; c 150; d 100" },
    { .name = "borrowers are preempted until the shares are equal",
      .input = COMMONS("4", "") FOUR("r") THREE_MORE("q"),
      .policy = FAIR, .sql = EVICTED, .expected = "c reclaim 1; d reclaim 1" },
    { .name = "without fair sharing they are not",
      .input = COMMONS("4", "") FOUR("r") THREE_MORE("q"),
      .policy = KUEUE, .sql = EVICTED, .expected = "" },
    { .name = "weights divide the shares",
      .input = COMMONS("4", ", fairSharing: {weight: 3}") FOUR("r") THREE_MORE("q"),
      .policy = FAIR, .sql = EVICTED, .expected = "b reclaim 1; c reclaim 1; d reclaim 1" },
    { .name = "a queue without weight preempts no one",
      .input = COMMONS("4", ", fairSharing: {weight: 0}") FOUR("r") THREE_MORE("q"),
      .policy = FAIR, .sql = EVICTED, .expected = "" },
    { .name = "LessThanInitialShare takes a large victim",
      .input = COMMONS("4", "") JOB("a", "r", "4", "0s") JOB("b", "q", "1", "10s"),
      .policy = FAIR, .sql = EVICTED, .expected = "a reclaim 4" },
    { .name = "LessThanOrEqualToFinalShare alone spares it",
      .input = COMMONS("4", "") JOB("a", "r", "4", "0s") JOB("b", "q", "1", "10s"),
      .policy = FAIR_WITH("preemptionStrategies: [LessThanOrEqualToFinalShare]"), .sql = EVICTED, .expected = "" },
    { .name = "a job within its nominal quota preempts whatever the shares",
      .input = ROOMY MEMBER("q", "4", RECLAIMS) MEMBER("r", "0", "") JOB("a", "r", "4", "0s") JOB("b", "q", "4", "10s"),
      .policy = FAIR, .sql = EVICTED, .expected = "a reclaim 4" },
    { .name = "shares are compared between Cohorts",
      .input = ROOMY COHORT("top", GROUPS("4")) TWO_SIDES("") IN("left", "q", "0", RECLAIMS) IN("left", "s", "0", "")
               IN("right", "r", "0", "") JOB("a", "s", "1", "0s") JOB("b", "s", "1", "1s") JOB("c", "r", "2", "2s")
               JOB("d", "q", "1", "10s"),
      .policy = FAIR, .sql = EVICTED, .expected = "b reclaim 1" },
};

#define BY_USAGE CONFIGURATION("v1beta2", "admissionFairSharing: {usageHalfLifeTime: 1h, usageSamplingInterval: 10s}") SETTINGS(AT_ONCE)
#define TWO_TEAMS(scope, weight) \
    ROOMY QUEUE("q", "1", scope) KUEUE_OBJECT("LocalQueue", "to-other", "", "clusterQueue: q" weight) \
    JOB("a", "q", "1", "0s") JOB("b", "q", "1", "1s") JOB("c", "other", "1", "2s") JOB("d", "other", "1", "3s")
#define SCOPE ", admissionScope: {admissionMode: UsageBasedAdmissionFairSharing}"

static const struct scenario local_usage[] = {
    { .name = "the LocalQueue that has used less goes first",
      .input = TWO_TEAMS(SCOPE, ""), .policy = BY_USAGE, .sql = STARTS, .expected = "a 0; b 200; c 100; d 300" },
    { .name = "its weight divides its usage",
      .input = TWO_TEAMS(SCOPE, ", fairSharing: {weight: 2}"), .policy = BY_USAGE, .sql = STARTS,
      .expected = "a 0; b 300; c 100; d 200" },
    { .name = "the same holds under StrictFIFO",
      .input = TWO_TEAMS(SCOPE ", queueingStrategy: StrictFIFO", ""), .policy = BY_USAGE, .sql = STARTS,
      .expected = "a 0; b 200; c 100; d 300" },
    { .name = "a ClusterQueue must ask for it",
      .input = TWO_TEAMS("", ""), .policy = BY_USAGE, .sql = STARTS, .expected = "a 0; b 100; c 200; d 300" },
};

static const struct policy_mistake refusals[] = {
    { .name = "Cohorts in a cycle",
      .policy = KUEUE COHORT("x", "parentName: z") COHORT("z", "parentName: x"),
      .message = "Cohort z: its parents form a cycle" },
    { .name = "a limit at the root",
      .policy = KUEUE COHORT("x", GROUPS("1, lendingLimit: 1")), .message = "the Cohort has no parent" },
    { .name = "an unknown strategy",
      .policy = FAIR_WITH("preemptionStrategies: [Always]"), .message = "preemptionStrategies is not valid" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(trees, check_scenario);
    failures += RUN_TABLE(shares, check_scenario);
    failures += RUN_TABLE(local_usage, check_scenario);
    failures += RUN_TABLE(refusals, check_policy_mistake);
    return failures != 0;
}
