#include "cli/prometheus_options.h"

#include <time.h>

#include "format/stream.h"

#define BLANKS " \t\r\n"

enum { LONGEST_RANGE_DAYS = 1000 };

/* Add the file's lines that are not empty, without the blanks around them.  The caller frees them. */
static int read_lines(struct invocation *call, const char *flag, const char *path, arguments *lines)
{
    struct error ignored;
    struct stream *stream = stream_open_whole(path, &ignored);
    size_t size;
    /* The path is not quoted, as it may be the secret itself by mistake. */
    if (!stream)
        return error_set(&call->err, "the file of --%s cannot be read; check the path and its permissions",
                         flag);
    const char *at = stream_window(stream, &size);
    at += starts_with(at, "\xef\xbb\xbf") ? 3 : 0;
    for (; *(at += strspn(at, BLANKS)); at += size) {
        for (size = strcspn(at, "\n"); strchr(BLANKS, at[size - 1]);)
            size--;
        vec_push(*lines, memcpy(NEW(char, size + 1), at, size));
    }
    stream_close(stream);
    return 0;
}

/* `owned` gets what is read from a file. */
static int read_secret(struct invocation *call, const char *flag, const char *variable, arguments *owned,
                       const char **secret)
{
    size_t before = owned->len;
    if (!flag_given(call, flag)) {
        *secret = variable ? getenv(variable) : NULL;
        *secret = *secret && **secret ? *secret : NULL;
        return 0;
    }
    if (read_lines(call, flag, flag_text(call, flag, ""), owned))
        return -1;
    if (owned->len != before + 1)
        return error_set(&call->err, "the file of --%s must have exactly one line; put only the secret in it",
                         flag);
    *secret = vec_last(*owned);
    return 0;
}

static int read_headers(struct invocation *call, arguments *headers)
{
    const arguments *given = flag_values(call, "header");
    EACH (header, *given) {
        if (**header != '@')
            vec_push(*headers, mem_string(*header));
        else if (read_lines(call, "header", *header + 1, headers))
            return -1;
    }
    return 0;
}

static void release_texts(arguments *texts)
{
    EACH (text, *texts)
        free((char *)*text);
    vec_release(*texts);
}

/* --user decides which of the two variables applies, so that both may be set. */
static struct prometheus_client *connect_to_server(struct invocation *call)
{
    struct prometheus_access access = { .url = flag_text(call, "prometheus", ""),
                                        .user = flag_text(call, "user", NULL),
                                        .ca_file = flag_text(call, "ca-file", NULL) };
    bool has_user = access.user || strchr(access.url, '@');
    struct prometheus_client *client = NULL;
    arguments secrets = { 0 };
    arguments headers = { 0 };
    if (read_secret(call, "token-file", has_user ? NULL : "PODSIM_PROMETHEUS_TOKEN", &secrets,
                    &access.token) == 0 &&
        read_secret(call, "password-file", has_user ? "PODSIM_PROMETHEUS_PASSWORD" : NULL, &secrets,
                    &access.password) == 0 &&
        read_headers(call, &headers) == 0) {
        access.headers = (word_list){ headers.at, headers.len };
        client = prometheus_client_create(&access, &call->err);
    }
    release_texts(&secrets);
    release_texts(&headers);
    return client;
}

static bool parse_start(const char *text, usec now, usec *start)
{
    struct error ignored;
    double unix_time;
    usec ago;
    text += starts_with(text, "now-") ? strlen("now") : 0;
    if (*text == '-' && duration_parse(text + 1, &ago, &ignored) == 0)
        *start = now - ago;
    else if (parse_real(text, &unix_time) && unix_time >= 1e9 && unix_time < LATEST_UNIX_TIME)
        *start = (usec)(unix_time * 1000) * MILLISECOND;
    else if (!timestamp_parse(text, start))
        return false;
    *start = round_down(MAX(*start, 0), MILLISECOND);
    return true;
}

static int read_range(struct invocation *call, struct prometheus_source *source)
{
    usec now = (usec)time(NULL) * SECOND;
    usec length = NEVER;
    const char *from = flag_text(call, "from", NULL);
    if (!from)
        return error_set(&call->err,
                         "--prometheus needs the start of the range; add --from, as in --from -24h");
    if (!parse_start(from, now, &source->from))
        return error_set(
            &call->err,
            "--from is \"%.60s\"; with --prometheus, write how long ago, such as -7d, or a time with its "
            "zone, such as 2026-01-31T12:00:00Z",
            from);
    if (flag_duration(call, "until", &length) || flag_duration(call, "step", &source->step))
        return -1;
    if (flag_given(call, "step") && (source->step < SECOND || source->step % SECOND || source->step > HOUR))
        return error_set(&call->err, "--step is %s; write whole seconds, from 1s to 1h",
                         duration_text(source->step).text);
    if (length == NEVER && source->from > now)
        return error_set(&call->err,
                         "--from is in the future; write how long ago with a minus sign, such as -7d");
    source->to = round_down(length == NEVER ? now : source->from + length, MILLISECOND);
    if (source->to - source->from > LONGEST_RANGE_DAYS * 24 * HOUR)
        return error_set(&call->err,
                         "the range to fetch is over %d days; give a later --from, or a shorter --until",
                         LONGEST_RANGE_DAYS);
    return 0;
}

int prometheus_options_read(struct invocation *call, struct prometheus_options *options,
                            struct load_options *load)
{
    static const char *const server_flags[] = { "step",          "token-file", "user",
                                                "password-file", "header",     "ca-file" };
    const arguments *selectors = flag_values(call, "selector");
    EACH (selector, *selectors)
        if (series_selector_add(&options->selector, *selector, &call->err))
            return -1;
    load->series_selector = selectors->len ? &options->selector : NULL;
    for (size_t i = 0; i < ARRAY_LEN(server_flags); i++)
        if (flag_given(call, server_flags[i]) && !flag_given(call, "prometheus"))
            return error_set(&call->err, "--%s is for a server; add --prometheus URL, or leave it out",
                             server_flags[i]);
    if (!flag_given(call, "prometheus"))
        return 0;
    if (read_range(call, &options->source) || !(options->source.client = connect_to_server(call)))
        return -1;
    load->prometheus = &options->source;
    return 0;
}

void prometheus_options_release(struct prometheus_options *options)
{
    series_selector_release(&options->selector);
    prometheus_client_destroy(options->source.client);
}
