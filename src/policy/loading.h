/* loading.h - read documents into the policy that policy_load.c is building
 *
 * Every function here that returns an int returns 0, or -1 with err set. */
#ifndef POLICY_LOADING_H
#define POLICY_LOADING_H

#include "policy/component/policy.h"

struct loading {
    struct policy *policy;
    struct catalog *catalog;
    json_t *resolved;
    const struct tiers *tiers;
    const char *file; /* the file being read; NULL for a bundled policy */
    int depth;
    size_t documents;
    sym new_name; /* the name to give the scheduler being read, or empty */
    /* The name of a scheduler that the current file deploys without a configuration, or empty. */
    sym deployed;
    /* The names and absolute paths that the command line gave, as a JSON list; NULL for a stored policy. */
    json_t *sources;
    bool lenient; /* an unknown plugin is only a warning */
};

/* `source` is a file or a bundled policy's name. */
int loading_read(struct loading *loading, const char *source, struct error *err);

/* Like loading_read, and rename the kube-scheduler in `source` to `name`, unless `name` is empty. */
int loading_read_as(struct loading *loading, const char *source, sym name, struct error *err);

/* `name` is used only in messages. */
int loading_read_text(struct loading *loading, const char *name, const char *text, struct error *err);

/* Read a KubeSchedulerConfiguration.  A zeroed document gives the default configuration.  Errors are reported
 * through the decoder. */
struct kube_config *loading_read_config(struct loading *loading, struct decoder *decoder,
                                        struct value document);

#endif
