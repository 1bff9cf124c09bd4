/* metric_files.h - reads files of Prometheus' samples into the reader's store of metrics
 *
 * The writes are made later, from all the files together: see rebuild.h. */
#ifndef INPUT_PROMETHEUS_METRIC_FILES_H
#define INPUT_PROMETHEUS_METRIC_FILES_H

#include "format/stream.h"
#include "input/objects/reader.h"

/* Each returns 0, or -1 with the decoder's error set.  The error starts with the name. */
int read_metrics_text(struct reader *reader, const char *name, struct stream *stream);
int read_metrics_answers(struct reader *reader, const char *name, struct stream *stream);

/* The reader's store, which this creates at first use. */
struct metric_store *reader_metrics(struct reader *reader);

#endif
