/* karpenter_scenario.h - short NodePools, and a trace that has instance types */
#ifndef TESTS_KARPENTER_SCENARIO_H
#define TESTS_KARPENTER_SCENARIO_H

#include <stdio.h>
#include <unistd.h>

#include "input/instance_types/instance_types.h"
#include "tests/support/scenario.h"

/* clang-format off */
/* `template` goes into spec.template.spec.  `more` goes into spec, and starts with a comma. */
#define NODE_POOL(name, template, more) \
    "---\n{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: " name "}, " \
    "spec: {template: {spec: {" template "}}" more "}}\n"
#define KARPENTER_POLICY "---\n{kind: Karpenter}\n"
/* clang-format on */

/* `table` is the text of a file for --instance-types. */
static inline struct trace *trace_with_types(const char *manifests, const char *table)
{
    char path[] = "/tmp/podsim-types-XXXXXX";
    struct trace *trace = trace_of(manifests);
    struct error err = { 0 };
    FILE *file = fdopen(mkstemp(path), "w");
    assert_non_null(file);
    fputs(table, file);
    fclose(file);
    int status = instance_types_load(trace, path, &err);
    unlink(path);
    if (status)
        fail_msg("%s", err.message);
    return trace;
}

/* Replay on the fast and the reference path, which must store the same rows.  The caller destroys the run. */
static inline struct run *run_both_paths(const struct policy *policy, const struct trace *trace,
                                         uint64_t seed, usec until)
{
    struct error err = { 0 };
    struct run *fast =
        policy_run(policy, trace, &(struct replay_options){ .seed = seed, .until = until }, &err);
    struct run *reference = policy_run(
        policy, trace, &(struct replay_options){ .seed = seed, .until = until, .reference = true }, &err);
    if (!fast || !reference)
        fail_msg("%s", err.message);
    assert_same_tables(fast, reference);
    run_destroy(reference);
    return fast;
}

#endif
