/* loaded_inputs.h - the trace and the policy that a command's arguments name */
#ifndef CLI_LOADED_INPUTS_H
#define CLI_LOADED_INPUTS_H

#include "cli/command.h"
#include "cli/inputs.h"
#include "policy/component/policy.h"

/* clang-format off */
#define PLUGIN_FLAG { "plugin", 0, "FILE", "load a scheduling plugin; see podsim-plugins(7)" }
#define POLICY_FLAGS \
    { "policy", 'p', "POLICY", "bundled policies or files, joined by commas (default: default)" }, \
    { "set", 0, "KEY=VALUE", "override a setting; `podsim policies --settings` lists them" }, \
    PLUGIN_FLAG, \
    { "allow-host", 0, "HOST", "allow calls to extenders on this host, besides localhost" }
/* clang-format on */

struct loaded_inputs {
    struct trace *trace;
    struct policy *policy;
    const char *policy_name;
    char *inputs; /* the operands, for messages */
};

/* Refuse a second -p.  Return 0, or -1 with the invocation's error set. */
int check_one_policy(struct invocation *call);

/* Return 0, or -1 with the invocation's error set; release `loaded` either way. */
int loaded_inputs_load(struct loaded_inputs *loaded, struct invocation *call);
void loaded_inputs_release(struct loaded_inputs *loaded);

/* If the trace starts when a snapshot was taken, replace it with one that looks back over the snapshot's
 * creation times, as `recorded` needs.  Policies must be loaded afterwards.  Return 0, or -1 with the error
 * set. */
int loaded_inputs_look_back(struct loaded_inputs *loaded, struct invocation *call);

/* loaded_inputs_load in two steps, for commands that run several policies on one trace.  The caller destroys
 * each policy; NULL is failure. */
int loaded_inputs_load_trace(struct loaded_inputs *loaded, struct invocation *call);
struct policy *loaded_inputs_policy(const struct loaded_inputs *loaded, struct invocation *call,
                                    const char *spec, const arguments *overrides);

/* Load the policy together with the batch systems that the trace uses; see batch_systems.h.  `name` keeps the
 * policy's new name, so release it after `loaded`.  Return 0, or -1 with the invocation's error set. */
int loaded_inputs_join_batch_systems(struct loaded_inputs *loaded, struct invocation *call,
                                     struct text *name);

#endif
