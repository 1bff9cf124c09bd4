/* The parts of a descheduler's configuration that belong to no one plugin. */
#include "tests/unit/policy/descheduler/clusters.h"

/* clang-format off */
static const struct scenario scenarios[] = {
    { .name = "ignoreUnknownPlugins warns of an unknown plugin, and runs the others",
      .input = ON_TAINTED("NoSchedule"),
      .policy = SETTINGS("scheduler.ignoreUnknownPlugins: true") ONE_PASS
                DOCUMENT("DeschedulerPolicy",
                         "profiles: [{plugins: {deschedule: {enabled: [HomeMade, "
                         "RemovePodsViolatingNodeTaints]}}}]"),
      .sql = "SELECT name, count FROM evictions, notes WHERE kind = 'warning' AND example = 'HomeMade'",
      .expected = "a 1" },
};

static const struct policy_mistake mistakes[] = {
    { .name = "an unknown field",
      .policy = KOORDINATOR("interval: 1m, ", "", GOLD_TO_SILVER),
      .message = "unknown field interval" },
    { .name = "an interval without a unit",
      .policy = KOORDINATOR("deschedulingInterval: 60, ", "", GOLD_TO_SILVER),
      .message = "deschedulingInterval: " },
    { .name = "no evictor",
      .policy = DOCUMENT("DeschedulerConfiguration",
                         "profiles: [{plugins: {evict: {disabled: [{name: '*'}]}}}]"),
      .message = "leaves no plugin" },
    { .name = "a mistyped kind",
      .policy = DOCUMENT("Deschedulerpolicy", "profiles: []"),
      .message = "write DeschedulerPolicy" },
    { .name = "the old version",
      .policy = "{apiVersion: descheduler/v1alpha1, kind: DeschedulerPolicy, strategies: {}}",
      .message = "convert the file" },
    { .name = "a mistyped plugin",
      .policy = DESCHEDULER("", "", "balance", "RemoveDuplicate", ""),
      .message = "did you mean RemoveDuplicates?" },
    { .name = "Koordinator's plugin",
      .policy = DESCHEDULER("", "", "balance", "CustomPriority", ""),
      .message = "is Koordinator's plugin" },
    { .name = "the wrong extension point",
      .policy = DESCHEDULER("", "", "deschedule", "RemoveDuplicates", ""),
      .message = "enable it under plugins.balance" },
    { .name = "an open bracket",
      .policy = EVERYONE("nodeSelector: 'a in (b', ", ""),
      .message = "nodeSelector is \"a in (b\"" },
    { .name = "a colon for an equals sign",
      .policy = EVERYONE("nodeSelector: 'a: b', ", ""),
      .message = "write a selector such as" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(scenarios, check_scenario);
    failures += RUN_TABLE(mistakes, check_policy_mistake);
    return failures != 0;
}
