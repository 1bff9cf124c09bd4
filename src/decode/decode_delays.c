/* decode_delays.c - how long a pod takes to start, to become ready and to stop, if nothing has measured that
 *
 * A spec only hints at these times.  podsim-lifecycle(7) lists the guesses. */
#include <strings.h>

#include "base/text.h"
#include "decode/decode.h"

#define INIT_CONTAINER_TIME (5 * SECOND)
#define DEFAULT_PROBE_PERIOD (10 * SECOND)

/* The time from a container's start until the probe has passed; 0 if there is no such probe.  A probe without
 * an initial delay first runs before the program can answer, so it passes one period later. */
static usec time_to_pass(struct decoder *decoder, struct value probe)
{
    if (!value_exists(probe))
        return 0;
    usec period = decode_seconds(decoder, probe, "periodSeconds", 0);
    usec delay = decode_seconds(decoder, probe, "initialDelaySeconds", 0);
    int32_t successes = decode_integer(decoder, probe, "successThreshold", 1, 0, INT32_MAX);
    period = period ? period : DEFAULT_PROBE_PERIOD;
    return (delay ? delay : period) + period * MIN(MAX(successes - 1, 0), LONGEST / period);
}

/* The time that the container's preStop hook takes.  Only a sleep states that. */
static usec hook_time(struct decoder *decoder, struct value container, usec grace)
{
    struct value hook = value_at(container, "lifecycle.preStop");
    return value_exists(hook) ? decode_seconds(decoder, hook, "sleep.seconds", grace) : 0;
}

struct pod_delays decode_guessed_delays(struct decoder *decoder, struct value spec, usec grace)
{
    usec start = 0;
    usec ready = 0;
    usec stop = grace == DEFAULT_GRACE ? 0 : grace;
    EACH_CHILD (init, value_at(spec, "initContainers")) {
        bool is_sidecar = same(text_at(init.value, "restartPolicy"), "Always");
        start = MIN(LONGEST, start + (is_sidecar ? time_to_pass(decoder, value_at(init.value, "startupProbe"))
                                                 : INIT_CONTAINER_TIME));
        ready = MAX(ready, time_to_pass(decoder, value_at(init.value, "readinessProbe")));
    }
    EACH_CHILD (container, value_at(spec, "containers")) {
        ready = MAX(ready, time_to_pass(decoder, value_at(container.value, "startupProbe")));
        ready = MAX(ready, time_to_pass(decoder, value_at(container.value, "readinessProbe")));
        stop = MAX(stop, hook_time(decoder, container.value, grace));
    }
    return (struct pod_delays){ { start ? start : UNKNOWN_DELAY, ready ? ready : UNKNOWN_DELAY,
                                  stop ? stop : UNKNOWN_DELAY } };
}

void decode_stated_delays(struct decoder *decoder, struct value annotations, struct pod_delays *delays)
{
    for (enum pod_delay delay = 0; delay < POD_DELAYS; delay++) {
        const char *key = pod_delay_annotation(delay);
        struct value stated = value_get(annotations, key);
        struct brief room;
        struct error err;
        if (!value_exists(stated))
            continue;
        if (strcasecmp(value_scalar(stated, &room), "never") == 0)
            delays->of[delay] = NEVER;
        else if (duration_parse(value_scalar(stated, &room), &delays->of[delay], &err))
            decode_fail(decoder, key, "%s: %s", key, err.message);
    }
}
