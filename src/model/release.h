/* release.h - the releases of Kubernetes that podsim models
 *
 * features.def lists how they differ.  Code asks whether a release has a feature, and never compares
 * versions. */
#ifndef MODEL_RELEASE_H
#define MODEL_RELEASE_H

#include "base/bits.h"
#include "base/duration.h"

/* Version 1.MINOR.PATCH as one number that sorts by age, or 0 for none.  Trace files store these numbers. */
typedef int32_t kube_version;
#define KUBE_VERSION(minor, patch) (1000 * (minor) + (patch))

enum {
    LATEST_PATCH = 999, /* stands for a version that is written without a patch, as 1.32 */
    OLDEST_MINOR = 30,
    NEWEST_MINOR = 37,
    DEFAULT_VERSION = KUBE_VERSION(37, LATEST_PATCH), /* the newest that a recording in traces/ checks */
    FORMER_VERSION =
        KUBE_VERSION(34, LATEST_PATCH), /* of traces and results whose format stores no release */
    LAST_VERSION = KUBE_VERSION(999, LATEST_PATCH),
};

static inline int version_minor(kube_version version)
{
    return version / KUBE_VERSION(1, 0);
}

enum feature {
#define FEATURE(id, ...) FEATURE_##id,
#include "model/features.def"
#undef FEATURE
    FEATURES
};

struct kube_release {
    kube_version version;
    uint64_t features; /* a bit for each */
};

/* A version outside the table gives the nearest release in it. */
struct kube_release release_of(kube_version version);

static inline bool release_has(struct kube_release release, enum feature feature)
{
    return release.features & BIT(feature);
}

/* Read 1.32, v1.32.3 or v1.32.3-eks-4096722.  Return 0 for anything else. */
kube_version version_parse(const char *text);

/* As 1.32 or 1.32.3. */
struct brief version_text(kube_version version);

/* The version of a kube-scheduler that has this user agent, or 0 for another program. */
kube_version version_of_scheduler_agent(const char *agent);

/* The name of upstream's feature gate, or NULL if there is none. */
const char *feature_gate(enum feature feature);

/* What the feature does, for users; NULL if it changes no decision that podsim models. */
const char *feature_effect(enum feature feature);

/* A filter's reason in the release's words.  Plugins give their reasons in the newest words. */
const char *release_wording(struct kube_release release, const char *reason);

/* Whether some release's words for `reason` start `text`. */
bool starts_with_any_wording(const char *text, const char *reason);

/* What the messages of a kube-scheduler show of its release: a bit for each feature. */
struct wording_evidence {
    uint64_t has, lacks;
};

void wording_evidence_add(struct wording_evidence *evidence, const char *message);

#endif
