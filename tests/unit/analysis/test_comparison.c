/* The parts of a comparison whose right answers can be worked out by hand. */
#include <math.h>

#include "analysis/common/paired.h"
#include "analysis/common/rule.h"
#include "base/parallel.h"
#include "results/metrics/metric_info.h"
#include "tests/support/scenario.h"

#define METRICS(names) "SELECT metric, round(value, 1) FROM summary WHERE metric GLOB '" names "' ORDER BY 1"
#define FOR_AN_HOUR POD("clock", "0", WITH("podsim/at: 1h"), "")
#define ON(node) ", nodeName: " node
#define LIMITED(name, resources, more) OBJ("Pod", name, "", ", spec: {" more "containers: [" resources "]}")
#define PAIR_OF_ZONES                                                                                        \
    NODE("n1", "4", IN_ZONE("a"), "") NODE("n2", "4", IN_ZONE("a"), "") NODE("n3", "4", IN_ZONE("b"), "")

/* clang-format off */
static struct scenario scenarios[] = {
    { .name = "a CPU left on each node is of no use to pods of three",
      .input = NODE("n1", "4", "", "") NODE("n2", "4", "", "") POD("a", "3", "", "") POD("b", "3", "", "")
               FOR_AN_HOUR,
      .sql = METRICS("fragmentation.cpu"),
      .expected = "fragmentation.cpu 25" },
    { .name = "room that any pod fits is not fragmented",
      .input = NODE("n1", "4", "", "") NODE("n2", "4", "", "") POD("a", "1", "", "") FOR_AN_HOUR,
      .sql = METRICS("[fn]*.[co]*"),
      .expected = "fragmentation.cpu 0; nodes.occupied 1" },
    { .name = "a pod counts only while it is there",
      .input = NODE("n1", "4", "", "") POD("a", "3", LASTS("30m"), "") FOR_AN_HOUR,
      .sql = METRICS("[fn]*.[co]*"),
      .expected = "fragmentation.cpu 12.5; nodes.occupied 0.5" },
    { .name = "limits add up, and a container without one counts at its request",
      .input = NODE("n1", "4", "", "") POD("a", "1", "", "") FOR_AN_HOUR
               LIMITED("b",
                       "{name: c, resources: {requests: {cpu: 1}, limits: {cpu: 6}}}, "
                       "{name: d, resources: {requests: {cpu: 1}}}", ""),
      .sql = METRICS("limits.*"),
      .expected = "limits.cpu 200" },
    { .name = "a pod's own limit overrides its containers'",
      .input = NODE("n1", "4", "", "") FOR_AN_HOUR
               LIMITED("b", "{name: c, resources: {requests: {cpu: 1}, limits: {cpu: 2}}}",
                       "resources: {limits: {cpu: 3}}, "),
      .sql = METRICS("limits.*"),
      .expected = "limits.cpu 75" },
    { .name = "one replica a node, two of three in a zone",
      .input = PAIR_OF_ZONES WORKLOAD("Deployment", "", "replicas: 3, " TEMPLATE("3", "", "")) FOR_AN_HOUR,
      .sql = METRICS("*s_lost.*"),
      .expected = "replicas_lost.node 33.3; replicas_lost.zone 66.7; services_lost.node 0; "
                  "services_lost.zone 0" },
    { .name = "every replica on one node, and no zones",
      .input = NODE("n1", "4", "", "") WORKLOAD("Deployment", "", "replicas: 2, " TEMPLATE("1", "", ""))
               FOR_AN_HOUR,
      .sql = METRICS("*s_lost.*"),
      .expected = "replicas_lost.node 100; services_lost.node 1" },
    { .name = "a job that is half placed is unserved whole",
      .input = NODE("n1", "2", "", "")
               OBJ("Job", "a", "", ", spec: {parallelism: 4, completions: 4, " TEMPLATE("1", "", "") "}"),
      .sql = METRICS("pods.[un]*"),
      .expected = "pods.never_created 0; pods.never_placed 2; pods.unserved 4" },
    { .name = "a victim that nothing replaces is unserved",
      .input = NODE("n1", "1", "", "") POD("a", "1", "", "") POD("b", "1", AT("1m"), ", priority: 9"),
      .sql = METRICS("pods.[un]*"),
      .expected = "pods.never_created 0; pods.never_placed 0; pods.unserved 1" },
    { .name = "groups leave out pods that were already on a node",
      .input = NODE("n1", "8", "", "") POD("a", "1", "", ON("n1")) POD("b", "1", "", "") POD("c", "9", "", "")
               FOR_AN_HOUR,
      .sql = "SELECT name, pods, never_placed, round(mean_wait_s, -2) > 0 FROM wait_groups "
             "WHERE dimension = 'pod size'",
      .expected = "over 0.25 to 1 CPUs 1 0 0; over 4 to 16 CPUs 1 1 1; up to 0.25 CPUs 1 0 0" },
};
/* clang-format on */

static struct gate {
    const char *name;
    double baseline, difference;
    int holds;
} gates[] = {
    { "m > +10%", 50, 5, 0 },  { "m >= +10%", 50, 5, 1 }, { "m > +9.9%", 50, 5, 1 }, { "m < -5%", 50, -3, 1 },
    { "m < -7%", 50, -3, 0 },  { "m > +900%", 0, 1, 1 },  { "m > +0%", 0, 0, 0 },    { "m > +1m", 50, 61, 1 },
    { "m < -1m", 70, -59, 0 }, { "m > 1m", 50, 11, 1 },   { "m > +0", 3, 0, 0 },     { "m > 10%", 0, 0, -1 },
    { "m > +", 0, 0, -1 },     { "m > +%", 0, 0, -1 },    { "m > +5s%", 0, 0, -1 },  { "m >", 0, 0, -1 },
};

static struct change_row {
    const char *name;
    double difference, baseline;
    const char *unit;
} changes[] = {
    { "+12%", 6, 50, "s" },    { "-99.9%", -999, 1000, "s" },
    { "38-fold", 37, 1, "s" }, { "+2.5 points", 2.5, 40, "%" },
    { "+3", 3, 0, "" },        { "+0.05%", 1, 2000, "" },
    { "-100%", -4, 4, "" },
};

static void check_gate(void **state)
{
    const struct gate *gate = *state;
    struct rule rule;
    struct error err;
    assert_int_equal(rule_parse_relative(gate->name, &rule, &err)
                         ? -1
                         : rule_holds_against(&rule, gate->baseline, gate->difference),
                     gate->holds);
}

static void check_change(void **state)
{
    const struct change_row *row = *state;
    assert_string_equal(change_text(row->difference, row->baseline, row->unit).text, row->name);
}

/* Differences of 1, -1, 1 and so on have a known spread, which leaves the published values of t. */
static void intervals_are_students(void **state)
{
    static const struct {
        size_t pairs;
        double t;
    } rows[] = { { 2, 12.706 }, { 16, 2.131 }, { 18, 2.110 }, { 30, 2.045 }, { 1000, 1.962 } };
    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        struct paired paired = { 0 };
        for (size_t seed = 0; seed < rows[i].pairs; seed++)
            paired_add(&paired, (double)seed, (double)seed + (seed % 2 ? 1 : -1));
        assert_true(
            fabs(paired_margin(&paired, criterion_of_one(paired.pairs)) * sqrt((double)rows[i].pairs - 1) -
                 rows[i].t) < 0.001);
        assert_int_equal(paired_lean(&paired, criterion_of_one(paired.pairs)), 0);
    }
}

static void scattered_losses_lean_without_being_measurable(void **state)
{
    struct paired paired = { 0 };
    (void)state;
    paired_add(&paired, 0, 20);
    paired_add(&paired, 0, 50);
    assert_int_equal(paired_trend(&paired, criterion_of_one(2), &(struct metric_info){ .unit = "" }),
                     TREND_TOO_NOISY);
    assert_int_equal(paired_lean(&paired, criterion_of_one(2)), 1);
}

/* Five pairs with a baseline of 100, in a family of ten tests.  Each is then at 0.2%, where t is 7.173. */
static const struct trend_row {
    const char *name;
    double difference, spread; /* the margin is 3.208 times the spread */
    enum trend trend;
    unsigned traits;
} trends[] = {
    { "a clear rise", 20, 1, TREND_RISE, 0 },
    { "a clear fall", -20, 1, TREND_FALL, 0 },
    { "a rise just beyond the margin", 20, 6.2, TREND_RISE, 0 },
    { "a rise that one test alone would accept", 20, 6.3, TREND_TOO_NOISY, 0 },
    { "a certain rise that is too small to matter", 4, 0, TREND_FLAT, 0 },
    { "the same rise in work left undone", 4, 0, TREND_RISE, METRIC_OF_WORK_DONE },
    { "no change, and little noise", 0, 1.5, TREND_FLAT, 0 },
    { "no change, but noise could hide one", 0, 1.6, TREND_TOO_NOISY, 0 },
};

static void check_trend(void **state)
{
    const struct trend_row *row = *state;
    static const double deviations[] = { -1, -1, 0, 1, 1 };
    struct paired paired = { 0 };
    for (size_t i = 0; i < ARRAY_LEN(deviations); i++)
        paired_add(&paired, 100, 100 + row->difference + row->spread * deviations[i]);
    struct criterion criterion =
        criterion_of_family(paired.pairs, 10, ERROR_RATE_OF_METRICS, DEFAULT_LEAST_CHANGE);
    assert_int_equal(
        paired_trend(&paired, criterion, &(struct metric_info){ .unit = "s", .traits = row->traits }),
        row->trend);
}

enum { PIECES = 2000, LAST_TAKEN = 1500 };

struct tally {
    size_t made[PIECES], taken;
    bool in_order;
};

static void make_piece(void *context, size_t index)
{
    ((struct tally *)context)->made[index]++;
}

static bool take_piece(void *context, size_t index)
{
    struct tally *tally = context;
    tally->in_order &= index == tally->taken++ && tally->made[index] == 1;
    return index < LAST_TAKEN;
}

static void pieces_are_taken_in_order_until_one_fails(void **state)
{
    (void)state;
    for (size_t threads = 1; threads <= 8; threads *= 2) {
        struct tally tally = { .in_order = true };
        assert_false(
            parallel_run(&(struct parallel_work){ PIECES, &tally, make_piece, take_piece }, threads));
        assert_true(tally.in_order);
        assert_int_equal(tally.taken, LAST_TAKEN + 1);
        assert_int_equal(tally.made[LAST_TAKEN + 2 * threads], 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(intervals_are_students),
                                        cmocka_unit_test(scattered_losses_lean_without_being_measurable),
                                        cmocka_unit_test(pieces_are_taken_in_order_until_one_fails) };
    int failures = RUN_TABLE(scenarios, check_scenario);
    failures += RUN_TABLE(gates, check_gate);
    failures += RUN_TABLE(changes, check_change);
    failures += RUN_TABLE(trends, check_trend);
    failures += cmocka_run_group_tests(tests, NULL, NULL);
    return failures != 0;
}
