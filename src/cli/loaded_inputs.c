#include "cli/loaded_inputs.h"

#include "cli/inputs.h"
#include "cli/what_ifs.h"
#include "input/load.h"
#include "policy/queues/batch_systems.h"

int loaded_inputs_load_trace(struct loaded_inputs *loaded, struct invocation *call)
{
    struct text inputs = { 0 };
    EACH (operand, call->operands)
        text_format(&inputs, "%s%s", inputs.len ? " " : "", *operand);
    *loaded =
        (struct loaded_inputs){ .policy_name = flag_text(call, "policy", "default"), .inputs = inputs.at };
    loaded->trace = inputs_load(call, false);
    mem_return_freed();
    return loaded->trace ? what_ifs_apply(call, loaded->trace) : -1;
}

struct policy *loaded_inputs_policy(const struct loaded_inputs *loaded, struct invocation *call,
                                    const char *spec, const arguments *overrides)
{
    struct policy *policy =
        policy_load(spec, overrides->at, overrides->len, grants_of(call), loaded->trace, &call->err);
    if (policy) {
        policy->ignored = inputs_ignored(call);
        ignore_omissions(&policy->notes, policy->ignored, (word_list){ 0 });
    }
    return policy;
}

int loaded_inputs_look_back(struct loaded_inputs *loaded, struct invocation *call)
{
    if (!loaded->trace->starts_at_snapshot)
        return 0;
    struct trace *earlier = trace_looking_back(loaded->trace, &call->err);
    if (!earlier)
        return error_place(&call->err, "%s", loaded->inputs);
    trace_destroy(loaded->trace);
    loaded->trace = earlier;
    ignore_omissions(&earlier->history_notes, inputs_ignored(call),
                     (word_list){ call->operands.at, call->operands.len });
    return what_ifs_apply(call, earlier);
}

int check_one_policy(struct invocation *call)
{
    if (flag_values(call, "policy")->len <= 1)
        return 0;
    return error_set(&call->err, "-p is given twice; to use policies together, join them with a comma, and "
                                 "to compare them, use `podsim compare`");
}

int loaded_inputs_load(struct loaded_inputs *loaded, struct invocation *call)
{
    *loaded = (struct loaded_inputs){ 0 };
    if (check_one_policy(call) == 0 && loaded_inputs_load_trace(loaded, call) == 0)
        loaded->policy = loaded_inputs_policy(loaded, call, loaded->policy_name, flag_values(call, "set"));
    bool examines_history = loaded->policy && (loaded->policy->recorded || call->command == &verify_command);
    if (examines_history && loaded->trace->starts_at_snapshot) {
        policy_destroy(loaded->policy);
        loaded->policy =
            loaded_inputs_look_back(loaded, call)
                ? NULL
                : loaded_inputs_policy(loaded, call, loaded->policy_name, flag_values(call, "set"));
    }
    if (loaded->policy)
        plugins_warn_of_unused(&loaded->policy, 1);
    return loaded->policy ? 0 : -1;
}

void loaded_inputs_release(struct loaded_inputs *loaded)
{
    policy_destroy(loaded->policy);
    trace_destroy(loaded->trace);
    free(loaded->inputs);
}

struct policy_loader {
    const struct loaded_inputs *loaded;
    struct invocation *call;
};

static struct policy *load_named(void *context, struct trace *trace, const char *name)
{
    const struct policy_loader *loader = context;
    (void)trace;
    return loaded_inputs_policy(loader->loaded, loader->call, name, flag_values(loader->call, "set"));
}

int loaded_inputs_join_batch_systems(struct loaded_inputs *loaded, struct invocation *call, struct text *name)
{
    if (!batch_system_is_in_use(loaded->trace))
        return 0;
    policy_destroy(loaded->policy);
    text_format(name, "%s", loaded->policy_name);
    loaded->policy =
        load_with_batch_systems(loaded->trace, name, load_named, &(struct policy_loader){ loaded, call });
    loaded->policy_name = text_string(name);
    return loaded->policy ? 0 : -1;
}
