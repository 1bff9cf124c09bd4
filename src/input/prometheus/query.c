#include "input/prometheus/query.h"

#include <time.h>

#include "format/prometheus_answers.h"

#define FIRST_PAUSE (250 * MILLISECOND)
#define LONGEST_WAIT_FOR_ONE (2 * MINUTE)
#define LONGEST_WAIT_FOR_ALL (30 * MINUTE)
#define RAISE_THE_LIMIT "smaller queries fail too, so raise the server's limit"

enum { RETRIES_AT_FIRST = 5, RETRIES = 7, LONGEST_QUOTE = 300, LONGEST_READ_QUOTE = 4096 };

enum {
    HTTP_OK = 200,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_REQUEST_TIMEOUT = 408,
    HTTP_TOO_LARGE = 413,
    HTTP_URL_TOO_LONG = 414,
    HTTP_UNPROCESSABLE = 422,
    HTTP_TOO_MANY_REQUESTS = 429,
    HTTP_GATEWAY_TIMEOUT = 504
};

/* What one attempt came to. */
struct verdict {
    enum query_outcome outcome;
    bool may_retry;
};

/* A server may quote the query, so a part of a metric's name, as in kube_limitrange, does not count. */
static bool mentions_any(const char *text, const char *const *phrases, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (const char *at = text; (at = strcasestr(at, phrases[i])); at++)
            if (at == text || at[-1] != '_')
                return true;
    return false;
}

/* Whether the server is busy or a part of it is down.  Thanos answers 422 for the latter. */
static bool tells_of_passing_trouble(const char *words)
{
    static const char *const phrases[] = {
        "rate limit",         "outstanding", "-search.maxConcurrentRequests",
        "too many requests",  "inflight",    "code = Unavailable",
        "connection refused", "No StoreAPIs"
    };
    return mentions_any(words, phrases, ARRAY_LEN(phrases));
}

/* Servers share no code for a query that is past a limit.  Prometheus, Mimir and VictoriaMetrics mostly
 * answer 422, but 400 for too many points or too long a range.  Thanos passes on its stores' limits as errors
 * or as warnings. */
static enum query_outcome outcome_of_refusal(long status, const char *words)
{
    static const char *const of_limit[] = { "limit",     "exceed",    "too many",
                                            "too large", "maximum",   "-search.max",
                                            "timeout:",  "exhausted", "not enough memory" };
    static const char *const of_series[] = {
        "series limit",        "max-series",      "maximum number of series",
        "matching timeseries", "too many series", "failed to send series: limit"
    };
    if (status == HTTP_TOO_MANY_REQUESTS || tells_of_passing_trouble(words))
        return QUERY_FAILED;
    if (status == HTTP_URL_TOO_LONG || mentions_any(words, of_series, ARRAY_LEN(of_series)))
        return QUERY_HAS_TOO_MANY_SERIES;
    return status == HTTP_UNPROCESSABLE || status == HTTP_TOO_LARGE ||
                   mentions_any(words, of_limit, ARRAY_LEN(of_limit))
               ? QUERY_TOO_LARGE
               : QUERY_FAILED;
}

/* The server's words, fit for a message. */
static const char *quoted(const struct query_runner *runner, struct text *words)
{
    if (!words->len)
        return "";
    words->at[words->len = MIN(words->len, LONGEST_READ_QUOTE)] = '\0';
    prometheus_client_redact(runner->client, words->at);
    words->at[words->len = MIN(words->len, LONGEST_QUOTE)] = '\0';
    EACH (letter, *words)
        if (*letter < ' ' || *letter > '~')
            *letter = ' ';
    return words->at;
}

static int ignore_series(void *context, const series_labels *labels, struct error *err)
{
    (void)context, (void)labels, (void)err;
    return 0;
}

static int ignore_sample(void *context, usec time, double value, struct error *err)
{
    (void)context, (void)time, (void)value, (void)err;
    return 0;
}

static struct answers_outcome read_body(const struct http_reply *reply, const struct sample_sink *sink,
                                        struct error *err)
{
    struct stream *stream = stream_of_bytes(text_string(&reply->body), reply->body.len);
    struct answers_outcome outcome = prometheus_answers_read(stream, sink, err);
    stream_close(stream);
    return outcome;
}

static const char *cure_for(long status, bool is_passing)
{
    if (status == HTTP_NOT_FOUND)
        return "give the URL that comes before /api/v1, such as http://mimir:8080/prometheus";
    return is_passing ? "try again later" : "check the URL and --selector";
}

/* Only the API's own error is quoted.  Any other body may be a page that shows the request. */
static struct verdict judge_refusal(struct query_runner *runner, const struct http_reply *reply)
{
    long status = reply->status;
    struct answers_outcome answer =
        read_body(reply, &(struct sample_sink){ NULL, ignore_series, ignore_sample }, runner->err);
    /* A proxy's page, or its words about a server that is down, say nothing about the query. */
    bool is_page = *text_string(&reply->body) == '<' || status / 100 == 5;
    const char *words = text_string(answer.warning.len || is_page ? &answer.warning : &reply->body);
    enum query_outcome outcome = outcome_of_refusal(status, words);
    bool is_passing = status == HTTP_TOO_MANY_REQUESTS || status == HTTP_REQUEST_TIMEOUT ||
                      status / 100 == 5 || tells_of_passing_trouble(words);
    error_format(runner->err, "the server answered with HTTP status %ld%s%s%s; %s", status,
                 answer.warning.len ? " (\"" : "", quoted(runner, &answer.warning),
                 answer.warning.len ? "\")" : "",
                 outcome == QUERY_FAILED ? cure_for(status, is_passing) : RAISE_THE_LIMIT);
    text_release(&answer.warning);
    return (struct verdict){ outcome, outcome == QUERY_FAILED && is_passing };
}

static struct verdict read_answer(struct query_runner *runner, const struct http_reply *reply)
{
    struct answers_outcome answer = read_body(reply, &runner->sink, runner->err);
    struct verdict verdict = { QUERY_FAILED, answer.fault == ANSWER_FAULT_CUT_OFF || reply->body.len == 0 };
    struct error cause = *runner->err;
    if (answer.warning.len)
        verdict.outcome = outcome_of_refusal(HTTP_OK, text_string(&answer.warning));
    if (answer.warning.len)
        error_format(runner->err, "%.200s (\"%s\"); %s", cause.message, quoted(runner, &answer.warning),
                     verdict.outcome == QUERY_FAILED ? "try again when the server is healthy"
                                                     : RAISE_THE_LIMIT);
    else if (verdict.may_retry)
        error_format(runner->err, "the answer is cut off; try again later");
    else if (!answer.fault && answer.results == 0)
        error_format(
            runner->err,
            "the answer is not that of Prometheus' query API; check the URL, and whether it wants a login");
    else if (answer.fault)
        prometheus_client_redact(runner->client, runner->err->message);
    else
        verdict.outcome = QUERY_DONE;
    text_release(&answer.warning);
    return verdict;
}

static struct verdict judge_response(struct query_runner *runner, const struct http_reply *reply)
{
    if (reply->status == HTTP_OK)
        return read_answer(runner, reply);
    if (reply->status / 100 == 3) {
        struct text location = { 0 };
        text_format(&location, "%s", text_string(&reply->location));
        error_format(runner->err,
                     "the server redirects to \"%s\", and podsim contacts only the URL that you give; give "
                     "the server's own URL",
                     quoted(runner, &location));
        text_release(&location);
    } else if (reply->status == HTTP_UNAUTHORIZED || reply->status == HTTP_FORBIDDEN) {
        error_format(runner->err,
                     "the server refuses access, with HTTP status %ld; check --token-file, or --user and "
                     "--password-file, "
                     "and any --header that names a tenant",
                     reply->status);
    } else {
        return judge_refusal(runner, reply);
    }
    return (struct verdict){ QUERY_FAILED, false };
}

static struct verdict judge(struct query_runner *runner, const struct http_reply *reply)
{
    switch (reply->outcome) {
    case REPLY_RECEIVED:
        return judge_response(runner, reply);
    case REPLY_TOO_LARGE:
        error_format(runner->err,
                     "even the smallest query's answer is over %d MiB, or does not end; check the URL",
                     LARGEST_ANSWER_MIB);
        return (struct verdict){ QUERY_TOO_LARGE, false };
    case REPLY_INTERRUPTED:
        error_format(runner->err, "the connection was cut (%s); try again later", reply->problem);
        return (struct verdict){ QUERY_FAILED, true };
    case REPLY_UNTRUSTED:
        error_format(
            runner->err,
            "the server's certificate is not trusted (%s); give its authority's PEM file with --ca-file",
            reply->problem);
        return (struct verdict){ QUERY_FAILED, false };
    default:
        error_format(runner->err,
                     "the server cannot be reached (%s); check the URL, or use `kubectl port-forward`",
                     reply->problem);
        return (struct verdict){ QUERY_FAILED, runner->has_answered };
    }
}

static void pause_for(usec time)
{
    nanosleep(&(struct timespec){ time / SECOND, time % SECOND * 1000 }, NULL);
}

enum query_outcome query_run(struct query_runner *runner, const char *endpoint,
                             const struct http_parameter *parameters)
{
    usec waited = 0;
    for (int retries = 0;; retries++) {
        const struct http_reply *reply = prometheus_client_get(runner->client, endpoint, parameters);
        struct verdict verdict = judge(runner, reply);
        runner->answer_size = reply->body.len;
        runner->has_answered |= verdict.outcome == QUERY_DONE;
        if (!verdict.may_retry)
            return verdict.outcome;
        /* A proxy in front of a server that has answered before gives up on queries that take too long. */
        if (reply->status == HTTP_GATEWAY_TIMEOUT && retries == 1 && runner->has_answered)
            return QUERY_TOO_LARGE;
        usec pause = MAX(FIRST_PAUSE << retries, reply->retry_after);
        if (retries >= (runner->has_answered ? RETRIES : RETRIES_AT_FIRST)) {
            error_prepend(runner->err, "after %d attempts", retries + 1);
            return QUERY_FAILED;
        }
        if (waited + pause > LONGEST_WAIT_FOR_ONE || runner->waited + pause > LONGEST_WAIT_FOR_ALL) {
            error_prepend(runner->err, "podsim will not wait another %s", duration_text(pause).text);
            return QUERY_FAILED;
        }
        pause_for(pause);
        waited += pause;
        runner->waited += pause;
    }
}
