#include "cli/study.h"

#include "input/load.h"

int study_load(struct study *study, struct invocation *call)
{
    const arguments *overrides = flag_values(call, "set");
    struct text inputs = { 0 };
    EACH (operand, call->operands)
        text_format(&inputs, "%s%s", inputs.len ? " " : "", *operand);
    *study = (struct study){ .policy_name = flag_text(call, "policy", "default"), .inputs = inputs.at };
    if (flag_values(call, "policy")->len > 1)
        return error_set(&call->err,
                         "-p is given twice; to have policies act together, join them with a comma");
    study->trace = trace_load(call->operands.at, call->operands.len, &call->progress, &call->err);
    if (study->trace)
        study->policy =
            policy_load(study->policy_name, overrides->at, overrides->len, study->trace, &call->err);
    return study->policy ? 0 : -1;
}

void study_release(struct study *study)
{
    policy_destroy(study->policy);
    trace_destroy(study->trace);
    free(study->inputs);
}
