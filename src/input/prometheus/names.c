#include "input/prometheus/names.h"

#include <ctype.h>
#include <stdio.h>

#define EXPORTED "exported_"

/* The well-known keys that the rule in original_key would get wrong. */
static const char *const irregular_keys[] = {
    "failure-domain.beta.kubernetes.io/zone",
    "failure-domain.beta.kubernetes.io/region",
    "eks.amazonaws.com/capacityType",
    "karpenter.k8s.aws/instance-family",
    "karpenter.k8s.aws/instance-category",
    "karpenter.k8s.aws/instance-size",
    "kueue.x-k8s.io/queue-name",
    "kueue.x-k8s.io/priority-class",
    "scheduling.x-k8s.io/pod-group",
    "nvidia.com/gpu.product",
    "nvidia.com/gpu.present",
    "nvidia.com/gpu.shared",
    "vpc.amazonaws.com/PrivateIPv4Address",
};

const char *exported_label(const series_labels *labels, const char *name)
{
    EACH (label, *labels)
        if (*label->name == 'e' && starts_with(label->name, EXPORTED) &&
            same(label->name + strlen(EXPORTED), name))
            return label->value;
    return series_label(labels, name);
}

/* Labels are also put in snake case, and resources are not. */
static struct key_text sanitise(const char *key, bool to_snake_case)
{
    struct key_text out = { "" };
    size_t size = 0;
    for (const char *at = key; *at && size + 2 < sizeof out.text; at++) {
        unsigned char letter = (unsigned char)*at;
        unsigned char before = at > key ? (unsigned char)at[-1] : 0;
        if (to_snake_case && isupper(letter) && (islower(before) || isdigit(before)))
            out.text[size++] = '_';
        out.text[size++] = (char)(!isalnum(letter) ? '_' : to_snake_case ? tolower(letter) : letter);
    }
    return out;
}

struct key_text sanitised_key(const char *key)
{
    return sanitise(key, true);
}

/* The length of the domain at the start of the key, or 0. */
static size_t domain_size(const char *key)
{
    for (const char *at = strchr(key, '_'); at; at = strchr(at + 1, '_')) {
        char word[8] = "";
        size_t size = strcspn(at + 1, "_");
        memcpy(word, at + 1, MIN(size, sizeof word - 1));
        if (at[1 + size] && is_one_of(word, "io com sh org ai dev net"))
            return (size_t)(at - key) + 1 + size;
    }
    return 0;
}

struct key_text original_key(const char *sanitised)
{
    struct key_text key;
    snprintf(key.text, sizeof key.text, "%s", sanitised);
    if (!strchr(sanitised, '_'))
        return key;
    for (size_t i = 0; i < ARRAY_LEN(irregular_keys); i++) {
        const char *known = irregular_keys[i];
        if (*known == *sanitised &&
            (same(sanitise(known, true).text, sanitised) || same(sanitise(known, false).text, sanitised))) {
            snprintf(key.text, sizeof key.text, "%s", known);
            return key;
        }
    }
    size_t domain = domain_size(key.text);
    for (size_t i = 0; key.text[i]; i++)
        if (key.text[i] == '_')
            key.text[i] = (char)(i < domain ? '.' : i == domain && domain ? '/' : '-');
    if (starts_with(key.text, "node.role."))
        key.text[strlen("node")] = '-';
    if (starts_with(key.text, "nvidia.com/mig-") && strstr(key.text, "g-") != strrchr(key.text, '-') - 1)
        *strrchr(key.text, '-') = '.';
    return key;
}
