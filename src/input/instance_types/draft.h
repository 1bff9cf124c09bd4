/* draft.h - an instance type as its source states it, for the files of this folder */
#ifndef INPUT_INSTANCE_TYPES_DRAFT_H
#define INPUT_INSTANCE_TYPES_DRAFT_H

#include "decode/decode.h"
#include "model/trace.h"

#define ARCHITECTURE_LABEL "kubernetes.io/arch"
#define SYSTEM_LABEL "kubernetes.io/os"
#define EC2_LABEL(name) "karpenter.k8s.aws/instance-" name
#define KWOK_LABEL(name) "karpenter.kwok.sh/instance-" name

enum { MOST_INSTANCE_TYPES = 20000 };

/* Whose labels a type gets, and what its kubelet reserves. */
enum provider { PROVIDER_BY_NAME, PROVIDER_KWOK, PROVIDER_EC2 };

struct type_draft {
    sym name;
    sym labels; /* those that the source states */
    enum provider provider;
    VEC(struct amount) capacity;
    bool is_allocatable; /* the kubelet reserves nothing of `capacity` */
    /* An empty zone or capacity type stands for each of them, and a NaN for no price. */
    VEC(struct offering) offerings;
    const struct object *node; /* a node of this type in the trace, or NULL */
};

struct type_drafts {
    struct decoder decoder;
    VEC(struct type_draft) all;
    struct map indices;          /* by name */
    struct map offering_indices; /* into a draft's offerings, by its name, the zone and the capacity type */
};

/* Find the draft of that name, or add it.  The result is valid until the next call. */
struct type_draft *draft_named(struct type_drafts *drafts, const char *name);
void draft_set_label(struct type_drafts *drafts, struct type_draft *draft, const char *key,
                     const char *value);

void draft_add_offering(struct type_drafts *drafts, struct type_draft *draft, struct offering offering);

/* Does nothing for a value of 0. */
void draft_set_capacity(struct type_drafts *drafts, struct type_draft *draft, const char *resource,
                        int64_t value);

static inline int64_t draft_capacity(const struct type_draft *draft, uint32_t resource)
{
    return amount_of((amounts){ draft->capacity.at, draft->capacity.len }, resource);
}

void drafts_release(struct type_drafts *drafts);

/* The readers.  Each returns 0, or -1 with the decoder's error set. */
int drafts_read_table(struct type_drafts *drafts, const char *path, const char *text, size_t size);
int drafts_read_documents(struct type_drafts *drafts, const char *path, const char *text);

/* In providers.c: what a draft's provider adds to it.  `in_kwok` says that the trace's nodes are KWOK's. */
struct instance_type draft_complete(struct type_drafts *drafts, struct type_draft *draft, bool in_kwok);

#endif
