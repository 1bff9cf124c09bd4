#include "tests/support/properties.h"

#include <stdio.h>

struct seeded {
    const char *name;
    uint64_t seed;
    void (*check)(uint64_t seed);
    char name_text[32];
};

static void check_seed(void **state)
{
    const struct seeded *row = *state;
    row->check(row->seed);
}

/* 0 unless the text is a whole number. */
static size_t count_in(const char *text)
{
    return text[strspn(text, "0123456789")] ? 0 : strtoul(text, NULL, 10);
}

int run_seeds(const char *name, size_t usual, void (*check)(uint64_t seed))
{
    const char *asked = getenv("PODSIM_SEEDS");
    size_t count = asked ? count_in(asked) : usual;
    if (asked && count == 0) {
        fprintf(stderr, "PODSIM_SEEDS is \"%s\", which would test nothing; write a number from 1 up\n",
                asked);
        return 1;
    }
    struct seeded *rows = NEW(struct seeded, count);
    for (size_t i = 0; i < count; i++) {
        rows[i] = (struct seeded){ .name = rows[i].name_text, .seed = i + 1, .check = check };
        snprintf(rows[i].name_text, sizeof rows[i].name_text, "seed %zu", i + 1);
    }
    int failures = run_table(name, rows, count, sizeof *rows, check_seed);
    free(rows);
    return failures;
}

void assert_no_rows(const struct run *run, const char *sql)
{
    char *wrong = query_run(run, sql);
    assert_string_equal(wrong, "");
    free(wrong);
}

static void check_accounts(const struct run *run)
{
    assert_no_rows(
        run, "SELECT 'causes', name FROM pods p LEFT JOIN (SELECT pod_id, sum(seconds) s FROM causes GROUP "
             "BY 1) USING (pod_id) WHERE abs(coalesce(s, 0) - pending_s) > 1e-7 "
             "UNION ALL SELECT 'times', name FROM pods WHERE scheduled_s <= created_s OR started_s < "
             "scheduled_s OR ready_s < started_s OR ended_s < coalesce(ready_s, started_s, scheduled_s, "
             "created_s) "
             "UNION ALL SELECT 'outcome', name FROM pods WHERE (coalesce(ended_s, stopping_s) IS NULL) <> "
             "(outcome IN ('pending', "
             "'running')) OR (node IS NULL) <> (scheduled_s IS NULL) OR (outcome = 'pending' AND node IS NOT "
             "NULL) "
             "UNION ALL SELECT 'evictions', 0 WHERE (SELECT count(*) FROM evictions) <> (SELECT sum(outcome "
             "= 'evicted') FROM pods) "
             "UNION ALL SELECT 'histogram', 0 WHERE (SELECT sum(count) FROM pending_histogram) <> (SELECT "
             "count(*) FROM pods) "
             "UNION ALL SELECT 'throughput', 0 WHERE (SELECT sum(created), sum(scheduled), sum(started) FROM "
             "throughput) <> (SELECT count(*), count(scheduled_s), count(started_s) FROM pods) "
             "UNION ALL SELECT 'levels', time_s FROM throughput WHERE time_s IN (10, 40, 71) AND (pending, "
             "running) <> (SELECT sum(created_s <= time_s AND coalesce(scheduled_s, ended_s, 1e18) > "
             "time_s), total(started_s <= time_s AND coalesce(ended_s, 1e18) > time_s) FROM pods) "
             "UNION ALL SELECT 'replaced twice', replaces FROM pods WHERE replaces IS NOT NULL GROUP BY "
             "replaces HAVING count(*) > 1");
}

void check_both_paths(const char *manifests, const char *policy_text, uint64_t seed,
                      void (*check)(const struct run *run))
{
    struct error err;
    struct trace *trace = trace_of(manifests);
    struct policy *policy = policy_of(policy_text, trace);
    struct run *fast =
        policy_run(policy, trace, &(struct replay_options){ .seed = seed, .until = NEVER }, &err);
    struct run *reference = policy_run(
        policy, trace, &(struct replay_options){ .seed = seed, .until = NEVER, .reference = true }, &err);
    assert_true(fast && reference);
    assert_same_tables(fast, reference);
    check_accounts(fast);
    check(fast);
    run_destroy(fast);
    run_destroy(reference);
    policy_destroy(policy);
    trace_destroy(trace);
}
