#include "format/prometheus_answers.h"

#include <math.h>

#include "format/bounds.h"
#include "format/value.h"

#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { LOOK_AHEAD = 4096, SAMPLE = 16 * 1024 };

struct splitter {
    const struct sample_sink *sink;
    struct error *err;
    struct parser *parser;
    struct answers_outcome outcome;
    series_labels labels;
    struct text envelope; /* the current top-level value so far, with a 0 in place of each series */
    struct text series;   /* the current series so far */
    size_t depth;
    size_t series_depth; /* the depth inside the current series, or 0 */
    bool in_string, escaped;
    bool in_other_text; /* the rest of the line is not JSON, as with a shell's prompt or an HTTP header */
};

/* The text after "KEY": if `text` starts with that, or NULL. */
static const char *after_key(const char *text, const char *quoted_key)
{
    if (!starts_with(text, quoted_key))
        return NULL;
    text += strlen(quoted_key);
    text += strspn(text, BLANKS);
    return *text == ':' ? text + 1 + strspn(text + 1, BLANKS) : NULL;
}

static bool opens_series(const char *brace)
{
    const char *key = brace + 1 + strspn(brace + 1, BLANKS);
    const char *labels = after_key(key, "\"metric\"");
    return labels && *labels == '{';
}

static bool has_member(const char *text, size_t size, const char *quoted_key, const char *value_start)
{
    const char *key = memmem(text, size, quoted_key, strlen(quoted_key));
    const char *value = key ? after_key(key, quoted_key) : NULL;
    return value && starts_with(value, value_start);
}

bool starts_prometheus_answer(const char *text, size_t size)
{
    size = MIN(size, SAMPLE);
    if (memmem(text, size, "apiVersion", strlen("apiVersion")) || has_member(text, size, "\"auditID\"", ""))
        return false;
    return has_member(text, size, "\"resultType\"", "\"matrix\"") ||
           has_member(text, size, "\"resultType\"", "\"vector\"") ||
           (has_member(text, size, "\"metric\"", "{") && has_member(text, size, "\"__name__\"", "\"")) ||
           (has_member(text, size, "\"status\"", "\"error\"") &&
            has_member(text, size, "\"errorType\"", "\""));
}

static double number_of(struct value value)
{
    if (value_type(value) == VALUE_INTEGER)
        return (double)value_integer(value, 0);
    if (value_type(value) == VALUE_REAL)
        return value_real(value);
    char *end;
    double number = strtod(value_text(value), &end);
    return end == value_text(value) || *end ? NAN : number;
}

static int add_sample(struct splitter *splitter, double unix_time, struct value value)
{
    if (!(unix_time >= 0 && unix_time < LATEST_UNIX_TIME))
        return error_set(splitter->err,
                         "a sample has no time in seconds since 1970; save the answer unchanged");
    return splitter->sink->sample(splitter->sink->context, llround(unix_time * 1000) * MILLISECOND,
                                  number_of(value), splitter->err);
}

static int add_pair(struct splitter *splitter, struct value pair)
{
    struct child part = value_children(pair);
    double time = child_advance(&part) ? number_of(part.value) : NAN;
    return add_sample(splitter, time,
                      !isnan(time) && child_advance(&part) ? part.value : (struct value){ 0 });
}

static int read_series(struct splitter *splitter, struct value series)
{
    splitter->labels.len = 0;
    EACH_CHILD (label, value_get(series, "metric"))
        vec_push(splitter->labels, (struct series_label){ label.key, value_text(label.value) });
    if (splitter->sink->series(splitter->sink->context, &splitter->labels, splitter->err))
        return -1;
    if (value_exists(value_get(series, "value")))
        return add_pair(splitter, value_get(series, "value"));
    /* VictoriaMetrics' export lists the times apart, in milliseconds. */
    struct child time = value_children(value_get(series, "timestamps"));
    EACH_CHILD (item, value_get(series, "values"))
        if (child_advance(&time) ? add_sample(splitter, number_of(time.value) / 1000, item.value)
                                 : add_pair(splitter, item.value))
            return -1;
    return 0;
}

static int check_status(struct splitter *splitter, struct value answer)
{
    struct answers_outcome *outcome = &splitter->outcome;
    struct child warning = value_children(value_get(answer, "warnings"));
    if (same(text_at(answer, "status"), "error")) {
        outcome->fault = ANSWER_FAULT_ERROR;
        text_format(&outcome->warning, "%s: %s", text_at(answer, "errorType"), text_at(answer, "error"));
        return error_set(splitter->err, "the answer is an error");
    }
    bool warns = child_advance(&warning);
    if (!warns && !value_flag(value_get(answer, "isPartial")))
        return 0;
    outcome->fault = ANSWER_FAULT_PARTIAL;
    text_format(&outcome->warning, "%s", warns ? value_text(warning.value) : "isPartial");
    return error_set(splitter->err, "the answer is partial, so pods may be missing");
}

/* A series whose keys are in another order is still in the envelope. */
static int read_envelope(struct splitter *splitter, struct value value)
{
    if (value_type(value) == VALUE_OBJECT) {
        if (value_type(value_get(value, "metric")) == VALUE_OBJECT)
            return read_series(splitter, value);
        if (check_status(splitter, value))
            return -1;
        splitter->outcome.results += value_exists(value_get(value, "resultType"));
    }
    EACH_CHILD (child, value)
        if (value_is_container(child.value) && read_envelope(splitter, child.value))
            return -1;
    return 0;
}

static int read_whole(struct splitter *splitter, struct text *json,
                      int (*read)(struct splitter *, struct value))
{
    struct value root;
    const char *problem = parser_parse(splitter->parser, text_string(json), &root);
    text_reset(json);
    return problem ? error_set(splitter->err, "not valid JSON: %s; save the answer again", problem)
                   : read(splitter, root);
}

/* Between top-level values.  Return whether one starts here. */
static bool starts_value(struct splitter *splitter, const char *at)
{
    if (*at == '\n')
        splitter->in_other_text = false;
    if (splitter->in_other_text || strchr(BLANKS "," BYTE_ORDER_MARK, *at))
        return false;
    splitter->in_other_text = !strchr("{[", *at) || !strchr("\"{[]}", at[1 + strspn(at + 1, BLANKS)]);
    return !splitter->in_other_text;
}

static int close_bracket(struct splitter *splitter)
{
    bool ends_series = splitter->depth-- == splitter->series_depth;
    if (ends_series) {
        splitter->series_depth = 0;
        text_append(&splitter->envelope, "0", 1);
        if (read_whole(splitter, &splitter->series, read_series))
            return -1;
    }
    return splitter->depth ? 0 : read_whole(splitter, &splitter->envelope, read_envelope);
}

static int take_byte(struct splitter *splitter, const char *at)
{
    char byte = *at;
    if (splitter->depth == 0 && !starts_value(splitter, at))
        return 0;
    if (byte == '{' && !splitter->in_string && !splitter->series_depth && opens_series(at))
        splitter->series_depth = splitter->depth + 1;
    struct text *json = splitter->series_depth ? &splitter->series : &splitter->envelope;
    vec_reserve(*json, json->len + 2);
    json->at[json->len++] = byte;
    json->at[json->len] = '\0';
    if (splitter->in_string) {
        splitter->in_string = splitter->escaped || byte != '"';
        splitter->escaped = !splitter->escaped && byte == '\\';
        return 0;
    }
    splitter->in_string = byte == '"';
    splitter->depth += byte == '{' || byte == '[';
    return byte == '}' || byte == ']' ? close_bracket(splitter) : 0;
}

static int split(struct splitter *splitter, struct stream *stream)
{
    for (int filled = 1; filled;) {
        size_t size;
        if ((filled = stream_fill(stream, splitter->err)) < 0)
            return -1;
        const char *text = stream_window(stream, &size);
        size -= filled ? MIN(size, LOOK_AHEAD) : 0;
        for (size_t i = 0; i < size; i++) {
            if (take_byte(splitter, text + i))
                return -1;
            splitter->outcome.line += text[i] == '\n';
        }
        stream_consume(stream, size);
        if (MAX(splitter->series.len, splitter->envelope.len) > LARGEST_RECORD)
            return error_set(splitter->err, "one series is over %d MiB; query a shorter range at a time",
                             LARGEST_RECORD_MIB);
    }
    if (splitter->depth == 0)
        return 0;
    splitter->outcome.fault = ANSWER_FAULT_CUT_OFF;
    return error_set(splitter->err, "the answer is cut off, so series are missing; save it again");
}

struct answers_outcome prometheus_answers_read(struct stream *stream, const struct sample_sink *sink,
                                               struct error *err)
{
    struct splitter splitter = { sink, err, parser_create(), .outcome.line = 1 };
    if (split(&splitter, stream) && !splitter.outcome.fault)
        splitter.outcome.fault = ANSWER_FAULT_OTHER;
    parser_destroy(splitter.parser);
    vec_release(splitter.labels);
    text_release(&splitter.envelope);
    text_release(&splitter.series);
    return splitter.outcome;
}
