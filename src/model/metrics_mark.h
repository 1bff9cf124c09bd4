/* metrics_mark.h - tells the writes that podsim rebuilt from metrics from those that were recorded
 *
 * The mark is an annotation in the write's `annotations`, even for a pod, so it lasts through a trace file, a
 * window and --anonymize. */
#ifndef MODEL_METRICS_MARK_H
#define MODEL_METRICS_MARK_H

#include "model/catalog.h"
#include "model/write.h"

#define METRICS_ANNOTATION "kube-state-metrics"

/* The annotation's value is the number.  Trace files store it. */
enum metrics_mark {
    NOT_FROM_METRICS,
    FROM_METRICS_ALONE,     /* the object lacks what metrics do not show */
    FROM_METRICS_COMPLETED, /* it lacks nothing, or other input has supplied the rest */
};

static inline enum metrics_mark metrics_mark_of(const struct catalog *catalog, const struct write *write)
{
    static const char key[] = "\"" METRICS_ANNOTATION "\":\"";
    const char *mark = write->annotations ? strstr(catalog_text(catalog, write->annotations), key) : NULL;
    return !mark ? NOT_FROM_METRICS : mark[strlen(key)] == '1' ? FROM_METRICS_ALONE : FROM_METRICS_COMPLETED;
}

#endif
