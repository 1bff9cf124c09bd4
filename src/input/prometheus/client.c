#include "input/prometheus/client.h"

#include <curl/curl.h>
#include <resolv.h>

#include "base/vec.h"

enum { CONNECT_TIMEOUT_S = 30, ANSWER_TIMEOUT_S = 300, SHORTEST_PIECE = 6 };

struct prometheus_client {
    CURL *curl;
    struct curl_slist *headers;
    struct text name, query; /* the parts of the URL, without the user */
    VEC(char *) secrets;
    struct http_reply reply;
};

static void add_secret(struct prometheus_client *client, const char *secret)
{
    if (!secret || !*secret)
        return;
    char *escaped = curl_easy_escape(client->curl, secret, 0);
    vec_push(client->secrets, mem_string(secret));
    vec_push(client->secrets, mem_string(escaped ? escaped : secret));
    curl_free(escaped);
}

void prometheus_client_redact(const struct prometheus_client *client, char *text)
{
    char *original = mem_string(text);
    EACH (secret, client->secrets) {
        size_t size = strlen(*secret);
        size_t piece = MIN(size, SHORTEST_PIECE);
        for (size_t at = 0; strnlen(original + at, piece) == piece; at++)
            if (memmem(*secret, size, original + at, piece))
                memset(text + at, '*', piece);
    }
    free(original);
}

/* Append the part, if the URL has it, and remove it from the URL. */
static void take_part(CURLU *url, CURLUPart part, unsigned flags, struct text *out)
{
    char *text = NULL;
    curl_url_get(url, part, &text, flags);
    if (out && text)
        text_format(out, "%s", text);
    curl_free(text);
    curl_url_set(url, part, NULL, 0);
}

struct url_parts {
    struct text *public, *user, *password, *query; /* all but the first may be NULL */
};

static bool split_url(const char *typed, struct url_parts parts)
{
    CURLU *url = curl_url();
    bool is_valid = curl_url_set(url, CURLUPART_URL, typed, 0) == CURLUE_OK;
    take_part(url, CURLUPART_USER, CURLU_URLDECODE, parts.user);
    take_part(url, CURLUPART_PASSWORD, CURLU_URLDECODE, parts.password);
    take_part(url, CURLUPART_QUERY, 0, parts.query);
    take_part(url, CURLUPART_FRAGMENT, 0, NULL);
    take_part(url, CURLUPART_URL, 0, parts.public);
    curl_url_cleanup(url);
    return is_valid;
}

/* A password with a /, a ? or a # in it ends the host early, and its rest would pass for the path. */
static bool has_misplaced_user(const char *typed)
{
    const char *host = strstr(typed, "://");
    return host && strchr(host + strlen("://") + strcspn(host + strlen("://"), "/?#"), '@');
}

static void drop_suffix(struct text *text, const char *suffix)
{
    if (text->len > strlen(suffix) && same(text->at + text->len - strlen(suffix), suffix))
        text->at[text->len -= strlen(suffix)] = '\0';
}

static int add_header(struct prometheus_client *client, const char *header, struct error *err)
{
    const char *colon = strchr(header, ':');
    if (!colon || colon == header || strcspn(header, " \t") < (size_t)(colon - header) ||
        strpbrk(header, "\r\n"))
        return error_set(
            err, "a header or a token is not valid; write a header as 'Name: value', and each on one line");
    add_secret(client, colon + 1 + strspn(colon + 1, " "));
    client->headers = curl_slist_append(client->headers, header);
    return 0;
}

static void write_basic_header(struct prometheus_client *client, const char *user, const char *password,
                               struct text *header)
{
    struct text pair = { 0 };
    text_format(&pair, "%s:%s", user, password);
    size_t size = 2 * pair.len + 4;
    char *encoded = NEW(char, size);
    b64_ntop((const unsigned char *)pair.at, pair.len, encoded, size);
    text_format(header, "Authorization: Basic %s", encoded);
    add_secret(client, user);
    add_secret(client, password);
    free(encoded);
    text_release(&pair);
}

static int add_credentials(struct prometheus_client *client, const struct prometheus_access *access,
                           const char *user, const char *password, struct error *err)
{
    struct text header = { 0 };
    user = access->user ? access->user : user;
    password = access->password ? access->password : password;
    if (access->token && *user)
        return error_set(err, "both a token and a user are given; give only one of them");
    if (*password && !*user)
        return error_set(err, "a password is given without a user; add --user NAME");
    if (access->token) {
        add_secret(client, access->token);
        text_format(&header, "Authorization: Bearer %s", access->token);
    } else if (*user) {
        write_basic_header(client, user, password, &header);
    }
    int status = header.len ? add_header(client, text_string(&header), err) : 0;
    text_release(&header);
    EACH (extra, access->headers)
        status = status ? status : add_header(client, *extra, err);
    return status;
}

static size_t receive(char *bytes, size_t size, size_t count, void *context)
{
    struct http_reply *reply = context;
    if (reply->body.len + size * count > (size_t)LARGEST_ANSWER_MIB << 20)
        return 0;
    text_append(&reply->body, bytes, size * count);
    return size * count;
}

static void set_options(struct prometheus_client *client, const char *ca_file)
{
    CURL *curl = client->curl;
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, client->headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "podsim/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)ANSWER_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &client->reply);
    if (ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file);
}

struct prometheus_client *prometheus_client_create(const struct prometheus_access *access, struct error *err)
{
    struct prometheus_client *client = NEW(struct prometheus_client, 1);
    struct text user = { 0 };
    struct text password = { 0 };
    int status = 0;
    client->curl = curl_easy_init();
    bool is_valid =
        split_url(access->url, (struct url_parts){ &client->name, &user, &password, &client->query });
    const char *name = text_string(&client->name);
    if (!client->curl)
        status = error_set(err, "libcurl could not be initialised; check its installation");
    else if (has_misplaced_user(access->url))
        status = error_set(err, "--prometheus has an @ after its host; give a password with --user and "
                                "--password-file, and write any other @ as %%40");
    else if (!is_valid || (!starts_with(name, "http://") && !starts_with(name, "https://")))
        status = error_set(err, "--prometheus is not an HTTP URL; write one such as http://localhost:9090");
    else
        status = add_credentials(client, access, text_string(&user), text_string(&password), err);
    text_release(&user);
    text_release(&password);
    if (status) {
        prometheus_client_destroy(client);
        return NULL;
    }
    add_secret(client, text_string(&client->query));
    drop_suffix(&client->name, "/");
    drop_suffix(&client->name, "/api/v1");
    set_options(client, access->ca_file);
    return client;
}

void prometheus_client_destroy(struct prometheus_client *client)
{
    if (!client)
        return;
    curl_easy_cleanup(client->curl);
    curl_slist_free_all(client->headers);
    EACH (secret, client->secrets)
        free(*secret);
    vec_release(client->secrets);
    text_release(&client->name);
    text_release(&client->query);
    text_release(&client->reply.body);
    text_release(&client->reply.location);
    free(client);
}

const char *prometheus_client_name(const struct prometheus_client *client)
{
    return text_string(&client->name);
}

static void describe_reply(struct prometheus_client *client, CURLcode code)
{
    struct http_reply *reply = &client->reply;
    curl_off_t sent = 0;
    curl_off_t retry_after = 0;
    const char *location = NULL;
    curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &reply->status);
    curl_easy_getinfo(client->curl, CURLINFO_PRETRANSFER_TIME_T, &sent);
    curl_easy_getinfo(client->curl, CURLINFO_REDIRECT_URL, &location);
#if CURL_AT_LEAST_VERSION(7, 66, 0)
    curl_easy_getinfo(client->curl, CURLINFO_RETRY_AFTER, &retry_after);
#endif
    reply->retry_after = MAX(0, MIN(retry_after, LONGEST / SECOND)) * SECOND;
    reply->problem = curl_easy_strerror(code);
    if (location)
        split_url(location, (struct url_parts){ .public = &reply->location });
    if (code == CURLE_OK)
        reply->outcome = REPLY_RECEIVED;
    else if (code == CURLE_WRITE_ERROR || (code == CURLE_OPERATION_TIMEDOUT && sent))
        reply->outcome = REPLY_TOO_LARGE;
    else if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
        reply->outcome = REPLY_UNTRUSTED;
    else
        reply->outcome = sent ? REPLY_INTERRUPTED : REPLY_UNREACHABLE;
}

const struct http_reply *prometheus_client_get(struct prometheus_client *client, const char *endpoint,
                                               const struct http_parameter *parameters)
{
    struct text url = { 0 };
    text_format(&url, "%s/api/v1/%s?%s", text_string(&client->name), endpoint, text_string(&client->query));
    for (const struct http_parameter *parameter = parameters; parameter->name; parameter++) {
        char *value = curl_easy_escape(client->curl, parameter->value, 0);
        if (!value)
            mem_exhausted();
        text_format(&url, "%s%s=%s", vec_last(url) == '?' ? "" : "&", parameter->name, value);
        curl_free(value);
    }
    curl_easy_setopt(client->curl, CURLOPT_URL, text_string(&url));
    text_release(&url);
    text_reset(&client->reply.body);
    text_reset(&client->reply.location);
    describe_reply(client, curl_easy_perform(client->curl));
    return &client->reply;
}
