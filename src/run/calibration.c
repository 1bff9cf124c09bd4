#include "run/calibration.h"

#include "base/bucket.h"
#include "base/samples.h"
#include "model/clients.h"
#include "model/metrics_mark.h"

enum { FEWEST_CYCLES = 5, RESPONSE_WINDOW = 50 };

static void put_median(struct settings *settings, enum setting setting, samples *list)
{
    if (list->len)
        settings_put(settings, setting, (double)samples_median(list), FROM_TRACE);
    vec_release(*list);
}

static bool is_logged(const struct pod_event *event)
{
    return event->write && event->write->source == SOURCE_LOG;
}

static bool by_kube_scheduler(const struct trace *trace, const struct write *write)
{
    return client_is_kube_scheduler(catalog_text(&trace->catalog, write->client));
}

static bool is_scheduling_request(const struct pod_event *event)
{
    return event->type == POD_CREATED || event->type == POD_UPDATED || event->type == POD_REFUSED ||
           event->type == POD_BOUND;
}

static void measure_delays(const struct trace *trace, struct settings *settings)
{
    samples starts = { 0 };
    samples stops = { 0 };
    samples requests = { 0 };
    EACH (event, trace->history.events) {
        const struct recorded_pod *pod = &trace->history.pods.at[event->pod];
        if (!is_logged(event))
            continue;
        if (event->type == POD_STARTED && pod->bound > 0)
            vec_push(starts, pod->started - pod->bound);
        if (event->type == POD_ENDED && pod->bound != NEVER && pod->deleted < pod->ended &&
            pod->removal != REMOVAL_NODE_LOST)
            vec_push(stops, pod->ended - pod->deleted);
        if (is_scheduling_request(event) && event->write->received < event->write->time)
            vec_push(requests, event->write->time - event->write->received);
    }
    put_median(settings, SET_START_DELAY, &starts);
    put_median(settings, SET_STOP_DELAY, &stops);
    put_median(settings, SET_API_LATENCY, &requests);
}

/* A scheduling cycle can be measured when a pod arrives at an idle scheduler: it is the time from the pod's
 * creation to the scheduler's response.  That time includes the watch's lag, so it is capped at the time per
 * pod in the scheduler's fastest RESPONSE_WINDOW consecutive responses. */
static void measure_cycle(const struct trace *trace, struct settings *settings)
{
    samples cycles = { 0 };
    samples responses = { 0 };
    struct map unanswered = { 0 };
    uint32_t alone = NONE;
    usec fastest = NEVER;
    EACH (event, trace->history.events) {
        const struct recorded_pod *pod = &trace->history.pods.at[event->pod];
        if (event->type == POD_CREATED && is_logged(event) && !pod->already_on_node) {
            alone = unanswered.count == 0 ? event->pod : alone;
            map_set(&unanswered, event->pod, pod->shape && !pod->shape->spec->gated);
        }
        bool is_response = (event->type == POD_BOUND || event->type == POD_REFUSED) && is_logged(event) &&
                           by_kube_scheduler(trace, event->write);
        if (is_response && event->pod == alone && map_get(&unanswered, event->pod))
            vec_push(cycles, MAX(event->received - pod->created, 0));
        if (is_response)
            vec_push(responses, event->received);
        if (is_response && responses.len > RESPONSE_WINDOW)
            fastest = MIN(fastest, (event->received - responses.at[responses.len - 1 - RESPONSE_WINDOW]) /
                                       RESPONSE_WINDOW);
        if (event->type != POD_CREATED && event->type != POD_UPDATED)
            map_set(&unanswered, event->pod, 0);
    }
    usec cycle = cycles.len >= FEWEST_CYCLES ? samples_median(&cycles) : NEVER;
    if (cycle != NEVER || (double)fastest < settings_default().value[SET_CYCLE])
        settings_put(settings, SET_CYCLE, (double)MAX(MIN(cycle, fastest), MILLISECOND / 10), FROM_TRACE);
    vec_release(cycles);
    vec_release(responses);
    map_release(&unanswered);
}

static bool lets_through(const samples *requests, double qps, double burst)
{
    struct bucket bucket = bucket_make(qps, burst);
    EACH (time, *requests)
        if (bucket_take(&bucket, *time) > *time)
            return false;
    return true;
}

/* An audit log does not record the rate limit.  Keep the default, unless the log shows faster requests, and
 * then use the lowest limit that allows them.  Requests can bunch up on their way to the API server, so the
 * burst gets some leeway. */
static void measure_limit(const samples *requests, struct settings *settings, enum setting qps,
                          enum setting burst)
{
    const double leeway = 1.5;
    struct settings defaults = settings_default();
    double factor = 1;
    while (!lets_through(requests, factor * defaults.value[qps], factor * defaults.value[burst] * leeway))
        factor *= 1.05;
    if (factor > 1 && round(factor * defaults.value[qps]) > settings->value[qps] &&
        settings->origin[qps] <= FROM_TRACE) {
        settings_put(settings, qps, round(factor * defaults.value[qps]), FROM_TRACE);
        settings_put(settings, burst, round(factor * defaults.value[burst]), FROM_TRACE);
    }
}

static void measure_limits(const struct trace *trace, struct settings *settings)
{
    struct map clients = { 0 };
    VEC(samples) requests = { 0 };
    VEC(const char *) names = { 0 };
    EACH (write, trace->writes) {
        if (write->source != SOURCE_LOG || metrics_mark_of(&trace->catalog, write))
            continue;
        if (map_index(&clients, write->client) == NONE) {
            map_set_index(&clients, write->client, requests.len);
            vec_push(requests, (samples){ 0 });
            vec_push(names, catalog_text(&trace->catalog, write->client));
        }
        samples *list = vec_address(requests, map_index(&clients, write->client));
        vec_push(*list, write->received - trace->origin);
    }
    for (size_t i = 0; i < requests.len; i++) {
        if (client_is_kube_scheduler(names.at[i]))
            measure_limit(&requests.at[i], settings, SET_SCHEDULER_QPS, SET_SCHEDULER_BURST);
        else if (client_is_controller(names.at[i]))
            measure_limit(&requests.at[i], settings, SET_CONTROLLERS_QPS, SET_CONTROLLERS_BURST);
        vec_release(requests.at[i]);
    }
    vec_release(requests);
    vec_release(names);
    map_release(&clients);
}

void calibrate(const struct trace *trace, struct settings *settings)
{
    measure_delays(trace, settings);
    measure_cycle(trace, settings);
    measure_limits(trace, settings);
}
