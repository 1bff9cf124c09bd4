/* labels.h - label sets and the selectors that test them */
#ifndef MODEL_LABELS_H
#define MODEL_LABELS_H

#include "base/symbols.h"

struct label {
    sym key, value;
    bool numeric; /* the value is a decimal integer, for Gt and Lt */
    int64_t number;
};

/* The catalog interns label sets, so equal sets have the same address. */
struct labels {
    sym text; /* "key=value,key=value", sorted by key */
    const struct label *at;
    size_t len;
};

/* decode_selectors.c lists the operators' names in this order. */
enum selector_op { OP_IN, OP_NOT_IN, OP_EXISTS, OP_DOES_NOT_EXIST, OP_GT, OP_LT };

static inline bool selector_op_is_numeric(enum selector_op op)
{
    return op == OP_GT || op == OP_LT;
}

struct requirement {
    sym key;
    enum selector_op op;
    SPAN(sym) values;
    int64_t number; /* for Gt and Lt */
};

/* All requirements must hold, so a zeroed selector matches everything. */
struct selector {
    bool matches_nothing; /* the selector is absent, or is malformed in a way that Kubernetes accepts */
    const struct requirement *at;
    size_t len;
};

/* The value of a label, or NONE. */
sym labels_get(const struct labels *labels, sym key);

bool selector_matches(const struct selector *selector, const struct labels *labels);

/* A hash that is equal for selectors with the same requirements in the same order. */
uint64_t selector_digest(const struct selector *selector);

#endif
