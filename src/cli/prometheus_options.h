/* prometheus_options.h - the options of `podsim import` that name a Prometheus server and pick its series */
#ifndef CLI_PROMETHEUS_OPTIONS_H
#define CLI_PROMETHEUS_OPTIONS_H

#include "cli/command.h"
#include "input/load.h"
#include "input/prometheus/fetch.h"
#include "input/prometheus/selector.h"

/* clang-format off */
#define PROMETHEUS_FLAGS \
    { "prometheus", 0, "URL", "fetch the history from this server; see podsim-prometheus(7)" }, \
    { "selector", 0, "LABEL=VALUE", "read only the metrics with this label, to pick one cluster" }, \
    { "step", 0, "DURATION", "fetch one sample in each such period, for a large cluster" }, \
    { "token-file", 0, "FILE", "a bearer token (default: $PODSIM_PROMETHEUS_TOKEN)" }, \
    { "user", 0, "NAME", "the user for basic authentication" }, \
    { "password-file", 0, "FILE", "the user's password (default: $PODSIM_PROMETHEUS_PASSWORD)" }, \
    { "header", 0, "HEADER|@FILE", "send this header, or those in the file" }, \
    { "ca-file", 0, "FILE", "trust the certificate authorities in this PEM file" }
/* clang-format on */

/* What `load` points to.  A zeroed struct is ready. */
struct prometheus_options {
    struct series_selector selector;
    struct prometheus_source source;
};

/* Set the members of `load` that the options bear on.  With --prometheus, --from and --until are the range to
 * fetch.  Return 0, or -1 with the invocation's error set; release `options` either way. */
int prometheus_options_read(struct invocation *call, struct prometheus_options *options,
                            struct load_options *load);
void prometheus_options_release(struct prometheus_options *options);

#endif
