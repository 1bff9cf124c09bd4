/* sample_sink.h - where the readers of Prometheus' formats deliver series and their samples */
#ifndef FORMAT_SAMPLE_SINK_H
#define FORMAT_SAMPLE_SINK_H

#include "base/duration.h"
#include "base/text.h"
#include "base/vec.h"

#define METRIC_NAME_LABEL "__name__"

/* The time of a sample that states none, as in a scrape. */
#define UNTIMED ((usec)-1)

/* Times from here on, in seconds, are refused. */
#define LATEST_UNIX_TIME 1e10

struct series_label {
    const char *name, *value;
};

/* The metric's name is among them, under METRIC_NAME_LABEL. */
typedef VEC(struct series_label) series_labels;

/* Each function returns 0, or -1 with err set. */
struct sample_sink {
    void *context;
    /* The samples that follow belong to this series.  A series may be announced any number of times.  The
     * labels are valid only during the call. */
    int (*series)(void *context, const series_labels *labels, struct error *err);
    /* `time` counts from 1970, or is UNTIMED.  A staleness marker is a NaN. */
    int (*sample)(void *context, usec time, double value, struct error *err);
};

/* The label's value.  As in Prometheus, an absent label is empty. */
static inline const char *series_label(const series_labels *labels, const char *name)
{
    EACH (label, *labels)
        if (*label->name == *name && same(label->name, name))
            return label->value;
    return "";
}

#endif
