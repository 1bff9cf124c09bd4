/* boot_times.c - how long the nodes that a recorded autoscaler added took to boot
 *
 * A log shows when a node joined and when it became ready.  It shows the request for the node only if the
 * autoscaler created the Node itself.  Otherwise the request is put one scan after the creation of the oldest
 * pod that waited for the node, which is when the model would make it. */
#include "base/samples.h"
#include "base/text.h"
#include "model/clients.h"
#include "policy/cluster_autoscaler/declaration.h"
#include "policy/cluster_autoscaler/reading.h"

struct boot {
    bool by_autoscaler;
    usec asked, joined, ready;
};

static bool is_starting(const struct catalog *catalog, const struct object *node)
{
    EACH (taint, node->node->taints)
        if (is_one_of(catalog_text(catalog, taint->key),
                      NOT_READY_TAINT " node.cloudprovider.kubernetes.io/uninitialized "
                                      "node.kubernetes.io/network-unavailable karpenter.sh/unregistered"))
            return true;
    return false;
}

/* By node, for its first time in the cluster. */
static struct boot *boots_of(const struct trace *trace, size_t count)
{
    struct boot *boots = NEW(struct boot, count);
    for (size_t node = 0; node < count; node++)
        boots[node] = (struct boot){ false, NEVER, NEVER, NEVER };
    EACH (step, trace->demand.steps) {
        if (step->type != STEP_PUT || !step_node(step))
            continue;
        struct boot *boot = &boots[step->object->id];
        if (boot->joined == NEVER)
            *boot = (struct boot){ step->by_autoscaler, NEVER, step->time, NEVER };
        if (boot->ready == NEVER && !is_starting(&trace->catalog, step->object))
            boot->ready = step->time;
    }
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_NODE && version->write->verb == VERB_CREATE &&
            client_is_autoscaler(catalog_text(&trace->catalog, version->write->client)))
            boots[version->object->id].asked = boots[version->object->id].joined;
    return boots;
}

/* The pods are in order of creation. */
static void infer_requests(const struct trace *trace, struct boot *boots, usec scan_interval)
{
    EACH (pod, trace->history.pods) {
        struct boot *boot = pod->node == NONE || pod->already_on_node ? NULL : &boots[pod->node];
        if (boot && boot->asked == NEVER && pod->created >= 0 && pod->created < boot->joined)
            boot->asked = MIN(pod->created + scan_interval, boot->joined);
    }
}

void measure_boot_times(const struct trace *trace, struct settings *settings)
{
    size_t count = catalog_count(&trace->catalog, KIND_NODE);
    struct boot *boots = boots_of(trace, count);
    samples whole = { 0 };
    samples not_ready = { 0 };
    infer_requests(trace, boots, own_duration(settings, &scan_interval_setting));
    for (const struct boot *boot = boots; boot < boots + count; boot++) {
        if (!boot->by_autoscaler || boot->ready == NEVER)
            continue;
        vec_push(not_ready, boot->ready - boot->joined);
        if (boot->asked != NEVER)
            vec_push(whole, boot->ready - boot->asked);
    }
    if (whole.len)
        settings_put(settings, setting_of(settings, &boot_delay_setting), (double)samples_median(&whole),
                     FROM_TRACE);
    if (not_ready.len)
        settings_put(settings, setting_of(settings, &not_ready_time_setting),
                     (double)samples_median(&not_ready), FROM_TRACE);
    vec_release(whole);
    vec_release(not_ready);
    free(boots);
}
