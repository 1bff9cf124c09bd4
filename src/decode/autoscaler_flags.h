/* autoscaler_flags.h - Cluster Autoscaler's command line, reduced to the flags that bear on its decisions
 *
 * A set of flags is a JSON object that maps FLAG_PREFIX and a flag's name to its value, as text.  A trace
 * keeps it among the annotations of the autoscaler's Deployment and pods.  No other argument is kept. */
#ifndef DECODE_AUTOSCALER_FLAGS_H
#define DECODE_AUTOSCALER_FLAGS_H

#include "base/notes.h"
#include "format/field_filter.h"

#define FLAG_PREFIX "cluster-autoscaler.flags/"
/* Every set has this flag, without its value, so that a command line of defaults is a set too. */
#define PROVIDER_FLAG "cloud-provider"

#define EXPANDER_NAMES "least-waste most-pods price priority least-nodes random"

enum flag_form {
    FLAG_BOOLEAN,
    FLAG_VALUE,
    FLAG_REPEATED,  /* its values are joined by spaces; they hold the user's own names */
    FLAG_PRESENCE,  /* only the fact that it is given is kept */
    FLAG_UNMODELLED /* like FLAG_PRESENCE, for a flag that changes decisions in a way that podsim lacks */
};

struct autoscaler_flag {
    const char *name;
    enum flag_form form;
    const char *setting; /* the key of the setting that takes its value, or NULL */
};

/* The flag that a key of a set stands for; NULL for any other text. */
const struct autoscaler_flag *autoscaler_flag_of_key(const char *key);

/* Whether the text begins as a list of flags does, rather than as YAML or JSON. */
bool starts_with_flags(const char *text);

/* The flags in a command line, or in a file with comments.  NULL if none is Cluster Autoscaler's.  Flags that
 * look mistyped are counted in `typos`, which may be NULL. */
json_t *autoscaler_flags_in_text(const char *text, struct notes *typos);

/* The flags of a Pod or a Deployment that runs Cluster Autoscaler; NULL for any other object. */
json_t *autoscaler_flags_in_object(struct value object);
bool runs_cluster_autoscaler(struct value object);

/* Whether an annotation is a flag whose value is a number, a duration or upstream's own words. */
bool is_plain_autoscaler_flag(const char *key, const char *value);

#endif
