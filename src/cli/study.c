#include "cli/study.h"

#include "cli/inputs.h"
#include "cli/what_ifs.h"

struct grants grants_of(const struct invocation *call)
{
    const arguments *files = flag_values(call, "plugin");
    const arguments *hosts = flag_values(call, "allow-host");
    return (struct grants){ { files->at, files->len }, { hosts->at, hosts->len } };
}

int study_load_trace(struct study *study, struct invocation *call)
{
    struct text inputs = { 0 };
    EACH (operand, call->operands)
        text_format(&inputs, "%s%s", inputs.len ? " " : "", *operand);
    *study = (struct study){ .policy_name = flag_text(call, "policy", "default"), .inputs = inputs.at };
    study->trace = inputs_load(call, false);
    return study->trace ? what_ifs_apply(call, study->trace) : -1;
}

struct policy *study_policy(const struct study *study, struct invocation *call, const char *spec,
                            const arguments *overrides)
{
    return policy_load(spec, overrides->at, overrides->len, grants_of(call), study->trace, &call->err);
}

int check_one_policy(struct invocation *call)
{
    if (flag_values(call, "policy")->len <= 1)
        return 0;
    return error_set(&call->err, "-p is given twice; to have policies act together, join them with a comma");
}

int study_load(struct study *study, struct invocation *call)
{
    *study = (struct study){ 0 };
    if (check_one_policy(call) == 0 && study_load_trace(study, call) == 0)
        study->policy = study_policy(study, call, study->policy_name, flag_values(call, "set"));
    if (study->policy)
        plugins_warn_of_idle(&study->policy, 1);
    return study->policy ? 0 : -1;
}

void study_release(struct study *study)
{
    policy_destroy(study->policy);
    trace_destroy(study->trace);
    free(study->inputs);
}
