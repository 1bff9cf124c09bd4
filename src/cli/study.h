/* study.h - the trace and the policy that a command's arguments name */
#ifndef CLI_STUDY_H
#define CLI_STUDY_H

#include "cli/command.h"
#include "policy/component/policy.h"

/* clang-format off */
#define PLUGIN_FLAG { "plugin", 0, "FILE", "load a plugin, built as podsim-plugins(7) shows" }
#define POLICY_FLAGS \
    { "policy", 'p', "POLICY", "bundled names or files, joined by commas (default)" }, \
    { "set", 0, "KEY=VALUE", "override a setting; `podsim policies --settings` lists them" }, \
    PLUGIN_FLAG, \
    { "allow-host", 0, "HOST", "let extenders on this host be called, as those on loopback are" }
/* clang-format on */

struct study {
    struct trace *trace;
    struct policy *policy;
    const char *policy_name;
    char *inputs; /* the operands, for messages */
};

/* What --plugin and --allow-host allow. */
struct grants grants_of(const struct invocation *call);

/* Refuse a second -p.  Return 0, or -1 with the invocation's error set. */
int check_one_policy(struct invocation *call);

/* Return 0, or -1 with the invocation's error set; release the study either way. */
int study_load(struct study *study, struct invocation *call);
void study_release(struct study *study);

/* study_load in two steps, for commands that run several policies on one trace.  The caller destroys each
 * policy; NULL is failure. */
int study_load_trace(struct study *study, struct invocation *call);
struct policy *study_policy(const struct study *study, struct invocation *call, const char *spec,
                            const arguments *overrides);

#endif
