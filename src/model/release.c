#include "model/release.h"

#include <stdio.h>

#include "base/text.h"

_Static_assert(FEATURES <= 64, "a release has a bit for each feature");

struct version_range {
    kube_version from, until;
};

/* clang-format off */
#define SINCE(minor, patch) { KUBE_VERSION(minor, patch), INT32_MAX }
#define BEFORE(minor, patch) { 0, KUBE_VERSION(minor, patch) }
#define BETWEEN(minor, patch, end_minor, end_patch) { KUBE_VERSION(minor, patch), KUBE_VERSION(end_minor, end_patch) }

static const struct {
    const char *gate, *effect;
    struct version_range ranges[2];
} features[FEATURES] = {
#define FEATURE(id, gate, effect, ...) { gate, effect, { __VA_ARGS__ } },
#include "model/features.def"
#undef FEATURE
};

/* Texts that a message has only with the feature, and only without it.  NULL where there is no such text. */
static const struct wording {
    enum feature feature;
    bool is_reason; /* both texts are whole reasons of a filter */
    const char *with, *without;
} wordings[] = {
    { FEATURE_TEXT_FILTERED_OUT, false, "node is filtered out by the prefilter result", NULL },
    { FEATURE_TEXT_UNSATISFIED_PLUGINS, false, "node(s) didn't satisfy plugin(s) [", NULL },
    { FEATURE_TEXT_VOLUME_AFFINITY, true,
      "node(s) didn't match PersistentVolume's node affinity", "node(s) had volume node affinity conflict" },
    { FEATURE_TEXT_CLAIM_IN_USE, true,
      "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod",
      "node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode" },
    { FEATURE_TEXT_NO_NEW_CLAIMS, false, "no new claims to deallocate", ". preemption: " },
    { FEATURE_TEXT_HIDES_TAINTS, false, "untolerated taint(s)", "untolerated taint {" },
    { FEATURE_TEXT_PREEMPTION_FOUND, false, "found a potential placement", NULL },
};
/* clang-format on */

struct kube_release release_of(kube_version version)
{
    int minor = MAX(OLDEST_MINOR, MIN(version_minor(version), NEWEST_MINOR));
    struct kube_release release = { .version = minor == version_minor(version)
                                                   ? version
                                                   : KUBE_VERSION(minor, LATEST_PATCH) };
    for (enum feature feature = 0; feature < FEATURES; feature++) {
        const struct version_range *ranges = features[feature].ranges;
        for (size_t i = 0; i < ARRAY_LEN(features[feature].ranges); i++)
            if (release.version >= ranges[i].from && release.version < ranges[i].until)
                release.features |= BIT(feature);
    }
    return release;
}

/* Read up to three digits.  Return -1 if there are none or more. */
static int take_number(const char **text)
{
    size_t digits = strspn(*text, "0123456789");
    int number = digits >= 1 && digits <= 3 ? (int)strtol(*text, NULL, 10) : -1;
    *text += digits;
    return number;
}

kube_version version_parse(const char *text)
{
    text += *text == 'v';
    if (!starts_with(text, "1."))
        return 0;
    text += strlen("1.");
    int minor = take_number(&text);
    int patch = LATEST_PATCH;
    if (*text == '.') {
        text++;
        patch = take_number(&text);
    }
    /* A vendor's suffix, an image's digest or the rest of a user agent may follow. */
    bool ends = !*text || strchr("-+_@ ", *text);
    return minor > 0 && patch >= 0 && ends ? KUBE_VERSION(minor, patch) : 0;
}

struct brief version_text(kube_version version)
{
    struct brief out;
    int patch = version - KUBE_VERSION(version_minor(version), 0);
    if (patch == LATEST_PATCH)
        snprintf(out.text, sizeof out.text, "1.%d", version_minor(version));
    else
        snprintf(out.text, sizeof out.text, "1.%d.%d", version_minor(version), patch);
    return out;
}

/* Other schedulers that are built on kube-scheduler state their own version, which is not that of Kubernetes.
 * Distributions that put every component in one program name the component at the end. */
kube_version version_of_scheduler_agent(const char *agent)
{
    static const char *const combined[] = { "k3s/", "rke2/", "kubelite/", "hyperkube/" };
    bool is_scheduler = starts_with(agent, "kube-scheduler/");
    for (size_t i = 0; i < ARRAY_LEN(combined) && !is_scheduler; i++)
        is_scheduler = starts_with(agent, combined[i]) && strstr(agent, "/scheduler");
    if (starts_with(agent, "kube-scheduler/v0.")) { /* scheduler-plugins v0.N.M is built on v1.N.M */
        struct brief version;
        snprintf(version.text, sizeof version.text, "1.%.16s", agent + strlen("kube-scheduler/v0."));
        return version_parse(version.text);
    }
    return is_scheduler ? version_parse(strchr(agent, '/') + 1) : 0;
}

const char *feature_gate(enum feature feature)
{
    return features[feature].gate;
}

const char *feature_effect(enum feature feature)
{
    return features[feature].effect;
}

const char *release_wording(struct kube_release release, const char *reason)
{
    for (const struct wording *wording = wordings; wording < wordings + ARRAY_LEN(wordings); wording++)
        if (wording->is_reason && !release_has(release, wording->feature) && same(reason, wording->with))
            return wording->without;
    return reason;
}

bool starts_with_any_wording(const char *text, const char *reason)
{
    return starts_with(text, reason) ||
           starts_with(text, release_wording((struct kube_release){ 0 }, reason));
}

void wording_evidence_add(struct wording_evidence *evidence, const char *message)
{
    if (!starts_with(message, "0/") || !strstr(message, " nodes are available:"))
        return;
    for (const struct wording *wording = wordings; wording < wordings + ARRAY_LEN(wordings); wording++) {
        if (strstr(message, wording->with))
            evidence->has |= BIT(wording->feature);
        else if (wording->without && strstr(message, wording->without))
            evidence->lacks |= BIT(wording->feature);
    }
}
