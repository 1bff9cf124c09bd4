#include "model/labels.h"

#include "base/hash.h"

static const struct label *find(const struct labels *labels, sym key)
{
    EACH (label, *labels)
        if (label->key == key)
            return label;
    return NULL;
}

sym labels_get(const struct labels *labels, sym key)
{
    const struct label *label = find(labels, key);
    return label ? label->value : NONE;
}

static bool is_listed(const struct requirement *requirement, const struct label *label)
{
    EACH (value, requirement->values)
        if (label && *value == label->value)
            return true;
    return false;
}

static bool holds(const struct requirement *requirement, const struct label *label)
{
    switch (requirement->op) {
    case OP_IN:
        return is_listed(requirement, label);
    case OP_NOT_IN:
        return !is_listed(requirement, label);
    case OP_EXISTS:
        return label;
    case OP_DOES_NOT_EXIST:
        return !label;
    case OP_GT:
        return label && label->numeric && label->number > requirement->number;
    case OP_LT:
        return label && label->numeric && label->number < requirement->number;
    }
    return false;
}

bool selector_matches(const struct selector *selector, const struct labels *labels)
{
    EACH (requirement, *selector)
        if (!holds(requirement, find(labels, requirement->key)))
            return false;
    return !selector->matches_nothing;
}

uint64_t selector_digest(const struct selector *selector)
{
    uint64_t digest = hash_mix(selector->matches_nothing, selector->len);
    EACH (requirement, *selector) {
        digest = hash_mix(digest, key_pair(requirement->key, requirement->op));
        EACH (value, requirement->values)
            digest = hash_mix(digest, *value);
    }
    return digest;
}
