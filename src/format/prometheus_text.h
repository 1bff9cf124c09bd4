/* prometheus_text.h - read samples from Prometheus' text formats, which have one sample on each line
 *
 * These are a scrape, OpenMetrics, and the output of `promtool tsdb dump`.  Memory use depends on the longest
 * line. */
#ifndef FORMAT_PROMETHEUS_TEXT_H
#define FORMAT_PROMETHEUS_TEXT_H

#include "format/sample_sink.h"
#include "format/stream.h"

/* Whether a file that starts with this text is in one of those formats. */
bool starts_prometheus_text(const char *text, size_t size);

/* A few lines of other text may come before the first sample, such as a shell's prompt.  Return 0 on success.
 * On failure, set err and return the line number. */
size_t prometheus_text_read(struct stream *stream, const struct sample_sink *sink, struct error *err);

/* Undo the quoting of the string that starts at `quote`, in place, and end it with a NUL.  It then starts at
 * `quote`.  Return the text after the string, or NULL if it is not closed. */
char *prometheus_unquote(char *quote);

#endif
