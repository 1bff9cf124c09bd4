#include "format/prometheus_text.h"

#include <ctype.h>
#include <math.h>

#define BLANKS " \t\r"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { LONGEST_LINE_MIB = 16, MOST_TITLE_LINES = 20 };

struct line_parser {
    struct text line;   /* the current line */
    struct text series; /* the start of the last line that was parsed whole, up to its closing brace */
    struct text name;
    series_labels labels;
    bool is_new_series;
    usec time;
    double value;
};

static char *skip_blanks(char *text)
{
    return text + strspn(text, BLANKS);
}

static size_t name_size(const char *text)
{
    size_t size = 0;
    while (isalnum((unsigned char)text[size]) || text[size] == '_' || text[size] == ':')
        size++;
    return size;
}

char *prometheus_unquote(char *quote)
{
    char mark = *quote;
    char *to = quote;
    for (char *from = quote + 1; *from; from++) {
        if (*from == mark) {
            *to = '\0';
            return from + 1;
        }
        if (*from == '\\' && from[1] && *++from == 'n')
            *to++ = '\n';
        else
            *to++ = *from;
    }
    return NULL;
}

/* Parse name="value".  Prometheus 3 may quote the name, and writes a quoted metric's name with no value. */
static char *parse_label(char *at, series_labels *labels)
{
    char *name = at;
    char *name_end = *at == '"' ? prometheus_unquote(at) : at + name_size(at);
    if (!name_end || name_end == name)
        return NULL;
    at = skip_blanks(name_end);
    if (*at != '=') {
        vec_push(*labels, (struct series_label){ METRIC_NAME_LABEL, name });
        return strlen(name) < (size_t)(name_end - name) ? at : NULL;
    }
    at = skip_blanks(at + 1);
    *name_end = '\0';
    vec_push(*labels, (struct series_label){ name, at });
    return *at == '"' ? prometheus_unquote(at) : NULL;
}

/* Return the text after the series' name and labels, or NULL if they are not valid. */
static char *parse_series(struct line_parser *parser, char *at)
{
    size_t size = isdigit((unsigned char)*at) ? 0 : name_size(at);
    parser->labels.len = 0;
    text_reset(&parser->name);
    text_append(&parser->name, at, size);
    if (size)
        vec_push(parser->labels, (struct series_label){ METRIC_NAME_LABEL, text_string(&parser->name) });
    if (*skip_blanks(at + size) != '{')
        return size ? at + size : NULL;
    for (at = skip_blanks(skip_blanks(at + size) + 1); *at != '}';) {
        if (!(at = parse_label(at, &parser->labels)))
            return NULL;
        at = skip_blanks(at);
        if (*at != ',' && *at != '}')
            return NULL;
        at = skip_blanks(at + (*at == ','));
    }
    return *series_label(&parser->labels, METRIC_NAME_LABEL) ? at + 1 : NULL;
}

/* OpenMetrics gives times in seconds, and the other formats in milliseconds.  An exemplar may follow. */
static bool parse_sample(struct line_parser *parser, char *at)
{
    char *end;
    parser->value = strtod(at, &end);
    parser->time = UNTIMED;
    if (end == at || !strchr(BLANKS, *end))
        return false;
    at = skip_blanks(end);
    if (!*at || *at == '#')
        return true;
    double time = strtod(at, &end);
    time = time < LATEST_UNIX_TIME ? time * 1000 : time;
    if (end == at || !(time >= 0 && time < LATEST_UNIX_TIME * 1000))
        return false;
    parser->time = llround(time) * MILLISECOND;
    return strchr("#", *skip_blanks(end));
}

/* A dump has each series' samples on consecutive lines, so its labels are parsed only once. */
static bool parse_line(struct line_parser *parser, const char *line, size_t size)
{
    struct text *series = &parser->series;
    parser->is_new_series = !series->len || size <= series->len || memcmp(line, series->at, series->len) != 0;
    size_t known = parser->is_new_series ? 0 : series->len;
    text_reset(&parser->line);
    text_append(&parser->line, line + known, size - known);
    char *rest = parser->line.at;
    if (parser->is_new_series) {
        text_reset(series);
        if (!(rest = parse_series(parser, rest)))
            return false;
        if (rest[-1] == '}')
            text_append(series, line, (size_t)(rest - parser->line.at));
    }
    if (parse_sample(parser, rest))
        return true;
    text_reset(series);
    return false;
}

static void release(struct line_parser *parser)
{
    text_release(&parser->line);
    text_release(&parser->series);
    text_release(&parser->name);
    vec_release(parser->labels);
}

/* Drop the line's indentation.  Return false if it is empty or a comment. */
static bool trim(const char **line, size_t *size)
{
    size_t start = starts_with(*line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    start = MIN(*size, start + strspn(*line + start, BLANKS));
    *line += start;
    *size -= start;
    return *size && **line != '#';
}

/* A title such as "Chapter 7" or YAML's "size: 3" has the form of a sample, but no metric's name. */
static bool is_clearly_a_sample(const struct line_parser *parser)
{
    const char *name = series_label(&parser->labels, METRIC_NAME_LABEL);
    return parser->labels.len > 1 || (strchr(name, '_') && name[strlen(name) - 1] != ':');
}

bool starts_prometheus_text(const char *text, size_t size)
{
    struct line_parser parser = { 0 };
    bool found = false;
    size_t others = 0;
    for (const char *next = text; next < text + size && !found && others <= MOST_TITLE_LINES;) {
        const char *line = next;
        size_t length = strcspn(line, "\n");
        next += length + 1;
        if (starts_with(line, "apiVersion:") || starts_with(line, "kind:"))
            break;
        if (!trim(&line, &length))
            continue;
        found = parse_line(&parser, line, length) && is_clearly_a_sample(&parser);
        others++;
    }
    release(&parser);
    return found;
}

struct text_reading {
    struct line_parser parser;
    const struct sample_sink *sink;
    size_t title_lines;
    bool has_samples;
};

static int read_line(struct text_reading *reading, const char *line, size_t size, bool is_unended,
                     struct error *err)
{
    struct line_parser *parser = &reading->parser;
    const struct sample_sink *sink = reading->sink;
    usec earlier = reading->has_samples ? parser->time : UNTIMED;
    if (!trim(&line, &size))
        return 0;
    bool is_sample = parse_line(parser, line, size);
    if (!is_sample && !reading->has_samples && reading->title_lines++ < MOST_TITLE_LINES)
        return 0;
    /* What is left of a time that was cut is still a number. */
    if (is_unended && (!is_sample || (earlier != UNTIMED && llabs(parser->time - earlier) > earlier / 2)))
        return error_set(err, "the last line is cut off, so series are missing; save the metrics again");
    if (!is_sample)
        return error_set(
            err, "this is not a sample, such as name{label=\"value\"} 1; correct the line, or delete it");
    reading->has_samples = true;
    if (parser->is_new_series && sink->series(sink->context, &parser->labels, err))
        return -1;
    return sink->sample(sink->context, parser->time, parser->value, err);
}

size_t prometheus_text_read(struct stream *stream, const struct sample_sink *sink, struct error *err)
{
    struct text_reading reading = { .sink = sink };
    size_t line = 1;
    int status = 0;
    for (int filled = 1; status == 0;) {
        size_t size;
        const char *text = stream_window(stream, &size);
        const char *newline = memchr(text, '\n', size);
        if (newline) {
            status = read_line(&reading, text, (size_t)(newline - text), false, err);
            stream_consume(stream, (size_t)(newline - text) + 1);
            line += status == 0;
        } else if (size > LONGEST_LINE_MIB << 20) {
            status = error_set(err, "the line is over %d MiB; delete it", LONGEST_LINE_MIB);
        } else if (filled) {
            filled = stream_fill(stream, err);
            status = MIN(filled, 0);
        } else {
            status = read_line(&reading, text, size, true, err);
            break;
        }
    }
    release(&reading.parser);
    return status ? line : 0;
}
