/* prometheus_answers.h - read samples from the answers of Prometheus' query API
 *
 * The answers may follow one another, or lie inside other JSON, or be reduced to their series.  The series
 * are parsed one at a time, so memory use depends on the longest series.  This module only finds where they
 * begin and end; simdjson parses them. */
#ifndef FORMAT_PROMETHEUS_ANSWERS_H
#define FORMAT_PROMETHEUS_ANSWERS_H

#include "format/sample_sink.h"
#include "format/stream.h"

bool starts_prometheus_answer(const char *text, size_t size);

enum answer_fault {
    ANSWER_FAULT_NONE,
    ANSWER_FAULT_CUT_OFF,
    ANSWER_FAULT_ERROR,   /* the server reported an error */
    ANSWER_FAULT_PARTIAL, /* the server said that it left something out */
    ANSWER_FAULT_OTHER,   /* the text is not valid, or the sink refused it */
};

struct answers_outcome {
    enum answer_fault fault;
    size_t line;         /* of the fault */
    size_t results;      /* the number of answers with a result, even an empty one */
    struct text warning; /* the server's own words for an error or a partial answer; the caller releases it */
};

/* If there is a fault, err says what it is, without the server's words.  The sink may have had some samples
 * by then. */
struct answers_outcome prometheus_answers_read(struct stream *stream, const struct sample_sink *sink,
                                               struct error *err);

#endif
