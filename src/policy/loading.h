/* loading.h - read documents into a policy that policy_load.c is putting together
 *
 * Every function here that gives an int returns 0, or -1 with err set. */
#ifndef POLICY_LOADING_H
#define POLICY_LOADING_H

#include "policy/component/policy.h"

struct loading {
    struct policy *policy;
    struct catalog *catalog;
    json_t *resolved;
    const struct tiers *tiers;
    const char *file; /* that is being read; NULL for a bundled policy */
    int depth;
    size_t documents;
    sym new_name; /* for the scheduler that is being read; or empty */
    sym deployed; /* the name of one that the file in hand deploys without a configuration; or empty */
    bool lenient; /* an unknown plugin is only a warning */
};

/* `part` is a file or a bundled policy's name. */
int loading_read(struct loading *loading, const char *source, struct error *err);

/* The same, and give `name`, unless that is empty, to the kube-scheduler in it. */
int loading_read_as(struct loading *loading, const char *source, sym name, struct error *err);

/* `name` is for messages. */
int loading_read_text(struct loading *loading, const char *name, const char *text, struct error *err);

/* A KubeSchedulerConfiguration, or for a missing document the default one.  Failure is the decoder's. */
struct kube_config *loading_read_config(struct loading *loading, struct decoder *decoder,
                                        struct value document);

#endif
