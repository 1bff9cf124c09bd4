/* Full clusters of Deployments, each with selectors of its own, whose Services, budgets and namespaces change
 * while Jobs preempt them.  PODSIM_SEEDS=N tries more of them. */
#include "base/hash.h"
#include "tests/support/properties.h"

enum { APPS = 30, LAST_SECOND = 200 };

struct dice {
    uint64_t state;
};

static unsigned roll(struct dice *dice, unsigned sides)
{
    dice->state = hash_mix(dice->state, 1);
    return (unsigned)(dice->state % sides);
}

static const char *namespace_of(unsigned app)
{
    return app % 5 ? "prod" : "test";
}

static void open_object(struct text *out, const char *kind, const char *name, unsigned app, unsigned second)
{
    text_format(out, "---\n{kind: %s, metadata: {name: %s%u, namespace: %s, annotations: {podsim/at: %us",
                kind, name, app, namespace_of(app), second);
}

/* Mostly the app's own pods, and sometimes those of other apps too. */
static void write_selector(struct dice *dice, struct text *out, unsigned app)
{
    unsigned form = roll(dice, 24);
    if (form == 0)
        text_format(out, "{matchExpressions: [{key: app, operator: In, values: [a%u, a%u]}]}", app, app + 1);
    else if (form == 1)
        text_format(out, "{matchLabels: {tier: t%u}}", app % 8);
    else if (form == 2)
        text_format(out, "{matchExpressions: [{key: tier, operator: NotIn, values: [t0, t1, t2, t3, t4]}]}");
    else if (form == 3 && app % 5 == 0)
        text_format(out, "{}");
    else
        text_format(out, "{matchLabels: {app: a%u, tier: t%u}}", app, app % 8);
}

static void write_term(struct dice *dice, struct text *out, unsigned app, bool by_host)
{
    text_format(out, "{topologyKey: %s, labelSelector: ", by_host ? HOSTNAME_LABEL : ZONE_LABEL);
    write_selector(dice, out, app);
}

static void write_rules(struct dice *dice, struct text *out, unsigned app)
{
    unsigned affinity = roll(dice, 8);
    if (affinity < 6) {
        bool is_hard = affinity < 4;
        text_format(out, ", affinity: {%s: {%sDuringSchedulingIgnoredDuringExecution: [%s",
                    affinity ? "podAntiAffinity" : "podAffinity", is_hard ? "required" : "preferred",
                    is_hard ? "" : "{weight: 100, podAffinityTerm: ");
        write_term(dice, out, app, affinity != 0);
        text_format(out, "%s}%s]}}", roll(dice, 6) ? "" : ", namespaceSelector: {matchLabels: {team: t}}",
                    is_hard ? "" : "}");
    }
    if (roll(dice, 2)) {
        text_format(out, ", topologySpreadConstraints: [");
        write_term(dice, out, app, roll(dice, 4) == 0);
        text_format(out, ", maxSkew: 1, whenUnsatisfiable: %s}]",
                    roll(dice, 3) ? "ScheduleAnyway" : "DoNotSchedule");
    }
}

/* Most come at once, so that pods of different sizes tie as victims. */
static void write_deployment(struct dice *dice, struct text *out, unsigned app, unsigned most_replicas)
{
    struct dice template_dice = *dice;
    for (unsigned second = roll(dice, 4) ? 0 : roll(dice, 30); second < LAST_SECOND;
         second += 30 + roll(dice, 600)) {
        struct dice own = template_dice;
        open_object(out, "Deployment", "a", app, second);
        text_format(
            out,
            "}}, spec: {replicas: %u, selector: {matchLabels: {app: a%u}}, template: {metadata: {labels: "
            "{app: a%u, tier: t%u}}, spec: {priority: %d, ",
            2 + roll(dice, most_replicas), app, app, app % 8, app % 7 ? 0 : 5);
        text_format(out, "containers: [{resources: {requests: {cpu: %um, memory: %uGi}}}]",
                    app % 2 ? 1500 : 500, 1 + roll(&own, 3));
        write_rules(&own, out, app);
        text_format(out, "}}}}\n");
    }
}

static void write_selecting_objects(struct dice *dice, struct text *out, unsigned app)
{
    for (unsigned second = roll(dice, 60); second < LAST_SECOND; second += 1 + roll(dice, 300)) {
        open_object(out, "PodDisruptionBudget", "b", app, second);
        text_format(out, "}}, spec: {maxUnavailable: %u, selector: ", roll(dice, 3));
        write_selector(dice, out, app);
        text_format(out, "}}\n");
    }
    open_object(out, "Service", "s", app, roll(dice, 60));
    text_format(out, "%s}}, spec: {selector: {tier: t%u}}}\n", roll(dice, 3) ? "" : ", podsim/until: 100s",
                app % 8);
}

static void write_job(struct dice *dice, struct text *out, unsigned index)
{
    open_object(out, "Job", "j", index, 40 + roll(dice, LAST_SECOND - 40));
    text_format(out, ", podsim/duration: %us}}, spec: {parallelism: 3, completions: 3, template: {spec: {",
                5 + roll(dice, 60));
    text_format(out, "priority: %d, ", roll(dice, 4) ? 100 : 3);
    text_format(out, "containers: [{resources: {requests: {cpu: %u, ", 2 + roll(dice, 2));
    text_format(out, "memory: %uGi}}}]}}}}\n", 1 + roll(dice, 6));
}

/* In every third cluster memory is scarce too, and in every fourth a node has no zone. */
static void write_cluster(uint64_t seed, struct text *out)
{
    struct dice dice = { seed };
    unsigned nodes = seed % 8 ? 8 + roll(&dice, 8) : 70;
    for (unsigned node = 0; node < nodes; node++)
        text_format(
            out,
            "---\n{kind: Node, metadata: {name: n%u, labels: {%s: z%u}}, status: {allocatable: {cpu: 6, "
            "memory: %s, pods: 110}}}\n",
            node, seed % 4 == 1 && node == 2 ? "rack" : ZONE_LABEL, node % 3, seed % 3 ? "64Gi" : "14Gi");
    text_format(out, OBJ("Namespace", "test", LABELS("team: t") AT("70s"), ""));
    for (unsigned app = 0; app < APPS; app++) {
        write_deployment(&dice, out, app, nodes / 2 - 2);
        write_selecting_objects(&dice, out, app);
    }
    for (unsigned job = 0; job < 12; job++)
        write_job(&dice, out, job);
}

/* The comparison of the paths would show little if no pod were preempted. */
static void check_run(const struct run *run)
{
    assert_no_rows(run, "SELECT 'no preemption' WHERE (SELECT count(*) FROM evictions) = 0");
}

static void check_seed(uint64_t seed)
{
    struct text manifests = { 0 };
    write_cluster(seed, &manifests);
    check_both_paths(text_string(&manifests),
                     seed % 2 ? "" : SETTINGS("pods: {startDelay: 2s, stopDelay: 3s}"), seed, check_run);
    text_release(&manifests);
}

int main(void)
{
    return run_seeds("clusters of Deployments", 16, check_seed) != 0;
}
