/* test_releases.c - under every release, the fast and the reference path agree on random clusters */
#include "tests/support/properties.h"
#include "tests/support/random_scenario.h"

static void check_run(const struct run *run)
{
    assert_int_equal(run->settings.origin[SET_KUBERNETES_VERSION], FROM_POLICY);
    assert_int_equal(run->conflicts, 0);
}

/* Consecutive seeds take each release in turn, first with its latest patch and then with its first. */
static void check_seed(uint64_t seed)
{
    enum { RELEASES = NEWEST_MINOR - OLDEST_MINOR + 1 };
    struct text manifests = { 0 };
    struct text policy = { 0 };
    random_manifests(seed + seed / RELEASES, &manifests);
    random_policy(seed, false, &policy);
    text_format(&policy, SETTINGS("kubernetes.version: 1.%d%s"), OLDEST_MINOR + (int)(seed % RELEASES),
                seed / RELEASES % 2 ? ".0" : "");
    check_both_paths(text_string(&manifests), text_string(&policy), seed, check_run);
    text_release(&manifests);
    text_release(&policy);
}

int main(void)
{
    return run_seeds("random clusters under each release", 16, check_seed) != 0;
}
