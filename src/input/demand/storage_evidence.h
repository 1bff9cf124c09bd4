/* storage_evidence.h - what the whole input shows about each claim, volume and StorageClass */
#ifndef INPUT_DEMAND_STORAGE_EVIDENCE_H
#define INPUT_DEMAND_STORAGE_EVIDENCE_H

#include "decode/decode.h"
#include "model/trace.h"

typedef VEC(const struct version *) version_list;

struct claim_evidence {
    version_list versions;
    const struct object *volume; /* the last that it names, or that names it; or NULL */
    sym template;                /* the JSON of the StatefulSet's template that gives its name, or empty */
    const struct recorded_pod *first; /* the first pod to use it */
    usec placed;                      /* when such a pod first got a node, or NEVER */
    sym zone;                         /* of that node */
    usec refused_as_unbound;          /* when such a pod was first refused for an unbound claim, or NEVER */
    bool stays_unbound;               /* that is the scheduler's last word on its pods */
    bool stays_missing;               /* its last word is that the claim does not exist or is being deleted */
    bool finds_no_volume;             /* its last word is that the pod found no volume to bind */
    bool used;
};

struct storage_evidence {
    /* By object id. */
    VEC(struct claim_evidence) claims;
    VEC(version_list) volumes, classes;

    const struct version *default_class; /* the last, or NULL */
    bool has_every_class;
};

void storage_evidence_gather(struct storage_evidence *evidence, const struct trace *trace,
                             struct decoder *decoder);
void storage_evidence_release(struct storage_evidence *evidence);

/* The last version of the claim's class, or NULL. */
const struct version *evidence_class_of(const struct storage_evidence *evidence,
                                        const struct pvc_spec *claim);

/* The volume's first version, or NULL.  `id` may be NONE. */
const struct version *evidence_volume(const struct storage_evidence *evidence, uint32_t id);

#endif
