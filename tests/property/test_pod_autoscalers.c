/* Under seeded random loads, autoscalers keep to their bounds and rates, and skipping syncs changes nothing.
 */
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/text.h"
#include "decode/kinds/workloads/horizontal_pod_autoscaler.h"
#include "input/load.h"
#include "tests/support/properties.h"

enum { USUAL_SEEDS = 40, APPS = 4 };

/* A number from `least` to `most`. */
static int roll(uint64_t *dice, int least, int most)
{
    *dice = hash_mix(*dice, 1);
    return least + (int)((*dice >> 16) % (uint64_t)(most - least + 1));
}

static void add_rules(uint64_t *dice, const char *direction, struct text *out)
{
    static const char *const selections[] = { "Max", "Max", "Min", "Min", "Disabled" };
    text_format(out, "%s: {stabilizationWindowSeconds: %d, ", direction, 20 * roll(dice, 0, 4));
    text_format(out, "selectPolicy: %s, policies: [", selections[roll(dice, 0, 4)]);
    text_format(out, "{type: Pods, value: %d, periodSeconds: 60}, ", roll(dice, 1, 4));
    text_format(out, "{type: Percent, value: %d, periodSeconds: 60}]}, ", roll(dice, 10, 90));
}

static void add_app(uint64_t *dice, int app, struct text *manifests, struct text *usage)
{
    const char *kind = roll(dice, 0, 3) ? "Deployment" : "StatefulSet";
    text_format(manifests, "--- {kind: %s, metadata: {name: a%d}, spec: {replicas: %d, ", kind, app,
                roll(dice, 3, 6));
    text_format(manifests,
                "selector: {matchLabels: {app: a%d}}, template: {metadata: {labels: {app: a%d}, annotations: "
                "{podsim/ready-delay: %ds}}, spec: {priority: %d, " CPU("500m") "}}}}\n",
                app, app, 15 * roll(dice, 0, 2), app);
    text_format(manifests,
                "--- {kind: HorizontalPodAutoscaler, metadata: {name: a%d, annotations: {podsim/at: %ds}}, ",
                app, 5 * roll(dice, 0, 3));
    text_format(manifests, "spec: {scaleTargetRef: {kind: %s, name: a%d}, minReplicas: %d, ", kind, app,
                roll(dice, 1, 3));
    text_format(manifests, "maxReplicas: %d, ", roll(dice, 6, 20));
    if (roll(dice, 0, 3)) {
        text_format(manifests, "behavior: {");
        add_rules(dice, "scaleUp", manifests);
        add_rules(dice, "scaleDown", manifests);
        text_format(manifests, "}, ");
    }
    text_format(manifests, "targetCPUUtilizationPercentage: %d}}\n", roll(dice, 30, 120));
    for (int time = 0; time < 2000; time += 5 * roll(dice, 1, 90))
        text_format(usage, "%d,default,a%d,%dm\n", time, app, roll(dice, 0, 7000));
}

static struct trace *load_texts(const struct text *manifests, const struct text *usage)
{
    const struct text *texts[] = { manifests, usage };
    char paths[2][32] = { "/tmp/podsim-test-XXXXXX", "/tmp/podsim-test-XXXXXX" };
    struct error err;
    for (size_t i = 0; i < ARRAY_LEN(texts); i++) {
        int file = mkstemp(paths[i]);
        assert_int_equal(write(file, texts[i]->at, texts[i]->len), texts[i]->len);
        close(file);
    }
    struct trace *trace =
        trace_load((const char *[]){ paths[0], paths[1] }, 2, &(struct progress){ 0 }, &err);
    unlink(paths[0]);
    unlink(paths[1]);
    if (!trace)
        fail_msg("%s", err.message);
    return trace;
}

/* The workload's replicas a while before the scaling, or its first. */
static int32_t replicas_before(const struct run *run, const struct run_scaling *scaling, usec time)
{
    int32_t replicas = -1;
    for (const struct run_scaling *earlier = run->scalings.at; earlier < scaling; earlier++)
        if (earlier->workload == scaling->workload && (replicas < 0 || earlier->time <= scaling->time - time))
            replicas = earlier->replicas;
    return replicas;
}

/* The rules have a policy of pods, and then one of percent. */
static void check_rate(const struct hpa_rules *rules, int32_t minute_ago, int32_t change)
{
    double pods = rules->policies.at[0].value;
    double percent = floor(minute_ago * rules->policies.at[1].value / 100.0) + 1;
    assert_int_not_equal(rules->select, HPA_SELECT_DISABLED);
    assert_true(change <= (rules->select == HPA_SELECT_MAX ? fmax(pods, percent) : fmin(pods, percent)));
}

static void check_scaling(const struct run *run, const struct run_scaling *scaling,
                          const struct hpa_spec *spec)
{
    int32_t before = replicas_before(run, scaling, 0);
    int32_t minute_ago = replicas_before(run, scaling, MINUTE);
    assert_in_range(scaling->replicas, spec->least, spec->most);
    if (!spec->has_behavior)
        assert_true(scaling->replicas <= MAX(2 * before, 4));
    else if (scaling->replicas > before)
        check_rate(&spec->up, minute_ago, scaling->replicas - minute_ago);
    else
        check_rate(&spec->down, minute_ago, minute_ago - scaling->replicas);
}

static void check_run(const struct run *run)
{
    const struct trace *trace = run->trace;
    size_t checked = 0;
    EACH (scaling, run->scalings) {
        EACH (version, trace->history.versions) {
            if (scaling->time > 0 && version->object->kind == KIND_HPA &&
                version->object->name == trace->demand.workloads.at[scaling->workload].name) {
                check_scaling(run, scaling, version->object->decoded);
                checked++;
            }
        }
    }
    assert_true(checked > 0);
}

static void check_seed(uint64_t seed)
{
    static const char *const policies[] = {
        SETTINGS("hpa.syncPeriod: 15s"),
        SETTINGS("scheduler.cycle: 5s, api.latency: 0s, pods.startDelay: 0s, hpa.downscaleStabilization: 1m"),
        "{apiVersion: descheduler/v1alpha2, kind: DeschedulerConfiguration, deschedulingInterval: 15s, "
        "profiles: "
        "[{plugins: {balance: {enabled: [{name: LowNodeLoad}]}}, pluginConfig: [{name: MigrationController, "
        "args: "
        "{defaultJobMode: EvictDirectly}}, {name: LowNodeLoad, args: {lowThresholds: {cpu: 45}, "
        "highThresholds: "
        "{cpu: 55}, anomalyCondition: {consecutiveAbnormalities: 2}}}]}]}",
    };
    struct text manifests = { 0 };
    struct text usage = { 0 };
    struct error err;
    uint64_t dice = seed;
    text_format(&manifests, NODE("n", "%d", WITH("podsim/count: '3'"), ""), roll(&dice, 3, 12));
    text_format(&manifests, NODE("late", "6", WITH("podsim/at: 300s, podsim/until: 1200s"), ""));
    text_format(&usage, "time,namespace,workload,cpu_cores\n");
    for (int app = 0; app < APPS; app++)
        add_app(&dice, app, &manifests, &usage);
    struct trace *trace = load_texts(&manifests, &usage);
    struct policy *policy = policy_of(policies[seed % ARRAY_LEN(policies)], trace);
    struct replay_options options = { .seed = seed, .until = seed % 4 ? NEVER : HOUR };
    struct run *fast = policy_run(policy, trace, &options, &err);
    options.reference = true;
    struct run *reference = policy_run(policy, trace, &options, &err);
    assert_true(fast && reference);
    assert_same_tables(fast, reference);
    check_run(fast);
    run_destroy(fast);
    run_destroy(reference);
    policy_destroy(policy);
    trace_destroy(trace);
    text_release(&manifests);
    text_release(&usage);
}

int main(void)
{
    return run_seeds("random loads under pod autoscalers", USUAL_SEEDS, check_seed) != 0;
}
