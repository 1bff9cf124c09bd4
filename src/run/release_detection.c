#include "run/release_detection.h"

#include "base/text.h"
#include "model/devices/gates.h"

/* The versions that kube-scheduler stated with its first decision and with its last. */
struct agent_versions {
    kube_version first, last;
};

static void add_version(struct agent_versions *versions, kube_version version)
{
    versions->first = versions->first ? versions->first : version;
    versions->last = version;
}

/* A second scheduler may run another release, so it counts only if the default scheduler states none. */
static struct agent_versions by_user_agent(const struct trace *trace)
{
    struct agent_versions of_default = { 0 };
    struct agent_versions of_others = { 0 };
    sym default_scheduler = symbols_find(&trace->catalog.symbols, "default-scheduler");
    EACH (event, trace->history.events) {
        if ((event->type != POD_BOUND && event->type != POD_REFUSED) || !event->write ||
            !event->write->release)
            continue;
        const struct shape *shape = trace->history.pods.at[event->pod].shape;
        add_version(shape && shape->spec->scheduler == default_scheduler ? &of_default : &of_others,
                    event->write->release);
    }
    return of_default.last ? of_default : of_others;
}

static kube_version highest_stated(const struct trace *trace, enum kind kind)
{
    kube_version highest = 0;
    EACH (write, trace->writes)
        if (write->kind == kind)
            highest = MAX(highest, write->release);
    return highest;
}

static struct wording_evidence read_messages(const struct trace *trace)
{
    struct wording_evidence evidence = { 0 };
    struct map seen = { 0 };
    EACH (write, trace->writes)
        if (write->message && map_add(&seen, write->message, 1) == 1)
            wording_evidence_add(&evidence, catalog_text(&trace->catalog, write->message));
    map_release(&seen);
    return evidence;
}

static bool explains(kube_version version, struct wording_evidence evidence)
{
    uint64_t features = release_of(version).features;
    return (features & evidence.has) == evidence.has && !(features & evidence.lacks);
}

/* The oldest release from `minor` on that words its messages so, or 0.  The first patch of a release is taken
 * only if its latest patch would not do. */
static kube_version oldest_explaining(int minor, struct wording_evidence evidence)
{
    for (; minor <= NEWEST_MINOR; minor++) {
        if (explains(KUBE_VERSION(minor, LATEST_PATCH), evidence))
            return KUBE_VERSION(minor, LATEST_PATCH);
        if (explains(KUBE_VERSION(minor, 0), evidence))
            return KUBE_VERSION(minor, 0);
    }
    return 0;
}

/* A new text gives the release that brought it, and old texts alone give the last release that had them.
 * Messages from both sides of an upgrade contradict each other, and then the new texts decide. */
static kube_version by_wording(struct wording_evidence evidence)
{
    kube_version version = oldest_explaining(OLDEST_MINOR, evidence);
    if (evidence.has)
        return version ? version
                       : oldest_explaining(OLDEST_MINOR, (struct wording_evidence){ evidence.has, 0 });
    while (version_minor(version) < NEWEST_MINOR &&
           explains(KUBE_VERSION(version_minor(version) + 1, LATEST_PATCH), evidence))
        version = KUBE_VERSION(version_minor(version) + 1, LATEST_PATCH);
    return evidence.lacks ? version : 0;
}

static void adopt(struct settings *settings, kube_version version, enum release_sign sign)
{
    if (!version || settings->origin[SET_KUBERNETES_VERSION] != FROM_DEFAULT)
        return;
    settings_put(settings, SET_KUBERNETES_VERSION, version, FROM_TRACE);
    settings->release_sign = sign;
}

/* A kubelet is never newer than the control plane, but may be older.  So a message in newer words overrules
 * the kubelets.  A kubelet's patch number says nothing of the scheduler's. */
static void adopt_weaker_signs(const struct trace *trace, struct settings *settings)
{
    int kubelet_minor = version_minor(highest_stated(trace, KIND_NODE));
    struct wording_evidence evidence = read_messages(trace);
    kube_version worded = by_wording(evidence);
    if (kubelet_minor && (!evidence.has || version_minor(worded) <= kubelet_minor))
        adopt(settings,
              version_minor(worded) == kubelet_minor ? worded : KUBE_VERSION(kubelet_minor, LATEST_PATCH),
              SIGN_KUBELETS);
    adopt(settings, worded, SIGN_WORDING);
}

/* An object that a real API server has stored with a gated field proves that the gate is on there. */
static uint64_t gates_in_use(const struct trace *trace)
{
    uint64_t gates = 0;
    EACH (pod, trace->history.pods)
        for (const struct shape *shape = pod->source == SOURCE_MANIFEST ? NULL : pod->shape;
             shape && shape->without_gated_field; shape = shape->without_gated_field)
            gates |= BIT(shape->spec->gate);
    EACH (version, trace->history.versions)
        if (kind_is_about_devices(version->object->kind) && version->write->source != SOURCE_MANIFEST)
            gates |= device_object_gates(version->object);
    return gates;
}

static void detect(const struct trace *trace, struct settings *settings, struct notes *notes)
{
    struct agent_versions agent = by_user_agent(trace);
    adopt(settings, agent.last, SIGN_USER_AGENT);
    if (!agent.last)
        adopt(settings, highest_stated(trace, KIND_POD), SIGN_IMAGE);
    if (settings->origin[SET_KUBERNETES_VERSION] == FROM_DEFAULT)
        adopt_weaker_signs(trace, settings);
    if (trace->predates_releases)
        settings_put(settings, SET_KUBERNETES_VERSION, FORMER_VERSION, FROM_DEFAULT);
    settings->gates_in_use = gates_in_use(trace);
    if (release_of(agent.first).features != release_of(agent.last).features)
        notes_count(
            notes, NOTE_GUESS, "",
            "logs show kube-scheduler changing from v%s to v%s; a replay takes the last throughout, and "
            "verify checks each decision against its own release",
            version_text(agent.first).text, version_text(agent.last).text);
}

void detect_release(const struct trace *trace, struct settings *settings, struct notes *notes)
{
    if (settings->origin[SET_KUBERNETES_VERSION] == FROM_DEFAULT)
        detect(trace, settings, notes);
    kube_version stated = settings_version(settings);
    if (release_of(stated).version != stated)
        notes_count(
            notes, NOTE_GUESS, "",
            "clusters run Kubernetes v%s, which podsim does not model; it takes the nearest release, v%s",
            version_text(stated).text, version_text(release_of(stated).version).text);
}
