/* declaration.h - the extenders' settings, and the table of their answers */
#ifndef POLICY_EXTENDER_DECLARATION_H
#define POLICY_EXTENDER_DECLARATION_H

#include "run/run.h"

extern const struct declaration extender_declaration;

extern const struct setting_type extender_latency_setting, skip_extenders_setting;

/* An extender's answer about a pod.  It is stored so that `explain` need not call the extender again. */
struct extender_answer {
    uint32_t pod;
    usec time;
    const char *extender, *verb; /* these last as long as the trace */
    char *json;
};

/* The extenders' state in a run. */
typedef VEC(struct extender_answer) extender_answers;

void extender_answers_release(void *answers);

#endif
