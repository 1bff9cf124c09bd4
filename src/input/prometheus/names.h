/* names.h - undoes what kube-state-metrics and Prometheus do to names */
#ifndef INPUT_PROMETHEUS_NAMES_H
#define INPUT_PROMETHEUS_NAMES_H

#include "format/sample_sink.h"

/* The label as the exporter wrote it.  Prometheus renames it to exported_NAME if the scrape target has a
 * label of that name too. */
const char *exported_label(const series_labels *labels, const char *name);

struct key_text {
    char text[320];
};

/* A label's key or a resource's name as metrics spell it, such as nvidia_com_gpu. */
struct key_text sanitised_key(const char *key);

/* The most likely key with that spelling, such as nvidia.com/gpu.  It is the same wherever it occurs, so
 * selectors and requests still match nodes if the guess is wrong. */
struct key_text original_key(const char *sanitised);

#endif
