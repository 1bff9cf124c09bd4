#include "input/sniff.h"

#include <ctype.h>

#include "format/archive.h"
#include "format/json_records.h"
#include "format/prometheus_answers.h"
#include "format/prometheus_text.h"
#include "input/readers/described_nodes.h"
#include "input/readers/event_tables.h"
#include "input/readers/job_log.h"
#include "input/readers/openb.h"
#include "input/readers/trace_file.h"
#include "input/readers/unusable_files.h"
#include "input/readers/usage_table.h"

enum { SAMPLE = 256 * 1024, BINARY_SAMPLE = 1024 };

static bool has(const char *text, size_t size, const char *needle)
{
    return memmem(text, size, needle, strlen(needle));
}

/* If a log is truncated while its writer has it open, the old content turns into leading NUL bytes. */
static int skip_leading_nuls(struct stream *stream, struct error *err)
{
    for (;;) {
        size_t size;
        size_t nuls = 0;
        const char *text = stream_window(stream, &size);
        while (nuls < size && !text[nuls])
            nuls++;
        stream_consume(stream, nuls);
        int status = size - nuls < SAMPLE ? stream_fill(stream, err) : 0;
        if (status <= 0)
            return status;
    }
}

/* A log may have one run of NUL bytes, left by truncation.  More runs, or other control characters, indicate
 * an archive or UTF-16. */
static bool is_binary(const char *text, size_t size)
{
    size_t control_characters = 0;
    for (size_t i = 1; i < MIN(size, BINARY_SAMPLE); i++)
        control_characters += text[i]
                                  ? iscntrl((unsigned char)text[i]) && !strchr("\t\r\n\f\x1b\x1e", text[i])
                                  : text[i - 1] != '\0';
    return control_characters > 1;
}

/* Whether some line holds an audit event as JSON.  An event that is indented, quoted or a list item does not
 * count, because it is part of a YAML document. */
static bool has_event_line(const char *text, size_t size)
{
    for (const char *line = text, *end; line < text + size; line = end + 1) {
        end = memchr(line, '\n', (size_t)(text + size - line));
        end = end ? end : text + size;
        const char *brace = memchr(line, '{', (size_t)(end - line));
        if (brace && (!*line || !strchr(" \t-#", *line)) &&
            (brace == line || (brace[-1] != '\'' && brace[-1] != '"')) &&
            (has(brace, (size_t)(end - brace), "\"auditID") ||
             has(brace, (size_t)(end - brace), "\"protoPayload")))
            return true;
    }
    return false;
}

static bool has_object(const char *text, size_t size)
{
    return (has(text, size, "kind:") || has(text, size, "\"kind\"")) &&
           (has(text, size, "metadata:") || has(text, size, "\"metadata\""));
}

/* Recognises times such as 2026-01-31T12:00:00Z, and klog's I0131 12:00:00. */
static bool starts_with_time(const char *text)
{
    return (strspn(text, "0123456789") == 4 && text[4] == '-') ||
           (*text && strchr("IWE", *text) && strspn(text + 1, "0123456789") == 4 && text[5] == ' ');
}

static enum format format_of_text(const char *text, size_t size)
{
    if (starts_prometheus_answer(text, size))
        return FORMAT_METRICS_ANSWERS;
    if (starts_prometheus_text(text, size))
        return FORMAT_METRICS_TEXT;
    if (starts_json(text) || has_event_line(text, size))
        return FORMAT_JSON;
    if (starts_description(text))
        return FORMAT_DESCRIPTION;
    if (starts_event_table(text, size))
        return FORMAT_EVENT_TABLE;
    if (starts_with_time(text) && has(text, MIN(size, 100), " AUDIT: id="))
        return FORMAT_LEGACY_LOG;
    if (starts_swf(text, size))
        return FORMAT_SWF;
    if (starts_openb(text, size))
        return FORMAT_OPENB;
    if (starts_sacct(text, size))
        return FORMAT_SACCT;
    if (!has_object(text, size) && starts_usage_table(text, size))
        return FORMAT_USAGE;
    return starts_with_time(text) || strlen(text) + BINARY_SAMPLE < size ? FORMAT_JSON : FORMAT_YAML;
}

int sniff(struct stream *stream, struct detected_format *detected, struct error *err)
{
    size_t size;
    if (skip_leading_nuls(stream, err))
        return -1;
    const char *text = stream_window(stream, &size);
    size = MIN(size, 4 * SAMPLE);
    *detected = (struct detected_format){ FORMAT_TRACE, .certain = true };
    if (starts_trace_file(text, size))
        return 0;
    detected->format = FORMAT_ARCHIVE;
    if (starts_archive(text, size))
        return 0;
    detected->refusal = refusal_of_bytes(text, size);
    detected->binary = detected->refusal || is_binary(text, size);
    detected->format = detected->binary ? FORMAT_YAML : format_of_text(text, size);
    if (!detected->binary && detected->format == FORMAT_YAML && !has_object(text, size))
        detected->refusal = refusal_of_table(text);
    bool is_general_format = detected->format == FORMAT_YAML || detected->format == FORMAT_JSON ||
                             detected->format == FORMAT_DESCRIPTION ||
                             detected->format == FORMAT_METRICS_TEXT ||
                             detected->format == FORMAT_METRICS_ANSWERS;
    detected->format = detected->refusal ? FORMAT_UNUSABLE : detected->format;
    detected->certain = !detected->binary && (!is_general_format || has(text, size, "\"auditID") ||
                                              has(text, size, "\"protoPayload") || has_object(text, size));
    return 0;
}
