/* The PodLifeTime plugin. */
#include "tests/unit/policy/descheduler/clusters.h"

/* clang-format off */
#define PASS_AT(time) SETTINGS("descheduler.interval: 0s, descheduler.start: " time)

static const struct scenario scenarios[] = {
    { .name = "25: PodLifeTime",
      .input = THREE ON("n-0", "old", "1", "", "") ON("n-0", "new", "1", AT("604s"), ""),
      .policy = PASS_AT("605s") LIFE_TIME("", "", "maxPodLifeTimeSeconds: 600"),
      .sql = WHO_WENT,
      .expected = "old" },
    { .name = "the age must be passed, in whole seconds",
      .input = THREE ON("n-0", "a", "1", "", ""),
      .policy = EVERY("1s") LIFE_TIME("", "", "maxPodLifeTimeSeconds: 1000"),
      .sql = "SELECT group_concat(time_s), (SELECT value FROM summary WHERE metric = 'disruption.loops') "
             "FROM evictions",
      .expected = "1001.0,2002.0,3003.0 0" },
    { .name = "states",
      .input = THREE ON("n-0", "running", "1", "", "") POD("starting", "1", OWNED AT("10s"), ""),
      .policy = PASS_AT("15s") SETTINGS("pods.startDelay: 9s") LIFE_TIME("", "", "states: [Pending]"),
      .sql = WHO_WENT,
      .expected = "starting" },
    { .name = "conditions",
      .input = THREE POD("early", "1", OWNED, "") POD("late", "1", OWNED AT("20s"), ""),
      .policy = PASS_AT("35s") SETTINGS("pods.startDelay: 1m")
                LIFE_TIME("", "",
                          "conditions: [{type: Ready, status: 'False', "
                          "minTimeSinceLastTransitionSeconds: 30}]"),
      .sql = WHO_WENT,
      .expected = "early" },
    { .name = "ownerKinds",
      .input = THREE ON("n-0", "a", "1", "", "")
               POD("b", "1", OWNED_BY("StatefulSet", "s"), ", nodeName: n-0"),
      .policy = ONE_PASS LIFE_TIME("", "", "states: [Running], ownerKinds: {include: [StatefulSet]}"),
      .sql = WHO_WENT,
      .expected = "b" },
    { .name = "one node is too few",
      .input = NODE("n", "1", "", "") ON("n", "a", "1", "", ""),
      .policy = ONE_PASS LIFE_TIME("", "", "states: [Running]"),
      .sql = EVICTIONS,
      .expected = "0" },
};

static const struct policy_mistake mistakes[] = {
    { .name = "no criterion",
      .policy = LIFE_TIME("", "", ""),
      .message = "PodLifeTime: the plugin has no criterion" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(scenarios, check_scenario);
    failures += RUN_TABLE(mistakes, check_policy_mistake);
    return failures != 0;
}
