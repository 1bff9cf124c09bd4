/* operator_spec.h - what an operator's object, such as a JobSet or a RayCluster, asks for
 *
 * The description of the object's kind turns it into this form: see podsim-workloads(7). */
#ifndef MODEL_OPERATOR_SPEC_H
#define MODEL_OPERATOR_SPEC_H

#include "base/duration.h"
#include "base/symbols.h"
#include "base/vec.h"

/* In the names and the labels of a role's pods, {0} to {4} stand for these.  A description writes them as
 * words, which --anonymize would replace. */
enum placeholder {
    PLACEHOLDER_NAME,
    PLACEHOLDER_ROLE,
    PLACEHOLDER_GROUP,
    PLACEHOLDER_REPLICA,
    PLACEHOLDER_INDEX,
    PLACEHOLDERS
};

/* A role's pods are created only when the pods of an earlier role are ready, or have completed. */
struct role_dependency {
    uint32_t role;
    bool needs_completion;
};

/* The pods that have one template.  A role has `replicas` copies, each like a Job or a StatefulSet. */
struct operator_role {
    sym name;
    int32_t replicas;
    int32_t parallelism, completions; /* of each replica */
    int32_t pods;                     /* that exist at one time, in all replicas */
    sym pod_name;                     /* with placeholders */
    bool generates_names;             /* `pod_name` is only a prefix */
    int32_t first_index;
    sym added_labels; /* those that the operator adds, with placeholders */
    sym labels, annotations, spec;
    usec duration; /* from the template's annotation, or NEVER */
    SPAN(struct role_dependency) after;
    bool ends_job;         /* the job ends when all the roles with this flag have completed */
    bool serves;           /* the pods do not end by themselves */
    bool prepares;         /* another role waits for its completion */
    int32_t backoff_limit; /* how many pods a replica may lose; -1 for any number, with no back-off */
    usec deadline;         /* from its start until a replica that has not completed fails; or NEVER */
    usec elapsed;          /* since its start, in a snapshot */
};

struct operator_spec {
    sym kind;           /* as "Kind.group" */
    SPAN(sym) children; /* the kinds between it and its pods; the first owns the pods */
    /* For a kind that acts as a Deployment: the key of its pod-template-hash, and a key that marks pods which
     * are not replicas. */
    sym revision_label, helper_label;

    bool is_job;
    bool has_scale; /* its pods' owner has a scale subresource, which a PodDisruptionBudget may need */
    bool elastic;   /* something changes the number of its pods as it runs */
    int32_t groups; /* independent copies of all the roles, each a workload of its own */
    bool is_grouped;
    SPAN(struct operator_role) roles;
    int32_t gang_minimum; /* 0 if it is not a gang */
    bool ends_with_any;   /* the job ends when one replica of a role with `ends_job` has completed */
    usec cleanup_delay;   /* from the job's end to the deletion of its remaining pods, or NEVER */
    int32_t max_restarts; /* how often all its pods start again because a replica lost too many */

    /* Fields of the object that podsim does not follow, or empty.  The second matters only when a replica
     * fails. */
    sym unmodelled, unmodelled_at_failure;
};

#endif
