#include "policy/extender/endpoint.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <resolv.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LONGEST_REPLY = 256 << 20 };

struct connection {
    const struct endpoint *endpoint;
    CURL *curl;
    pid_t process; /* that opened the sockets of `curl` */
    struct curl_slist *headers, *route;
    VEC(int) pem_files; /* descriptors of the credentials that are held in memory */
};

static const char *interned(struct decoder *decoder, const char *text)
{
    return catalog_text(decoder->catalog, catalog_intern(decoder->catalog, text));
}

/* Empty if the URL lacks the part. */
static const char *url_part(struct decoder *decoder, CURLU *url, CURLUPart part)
{
    char *text = NULL;
    curl_url_get(url, part, &text, 0);
    for (size_t end = text ? strlen(text) : 0; end && text[end - 1] == '/'; end--)
        text[end - 1] = '\0';
    const char *copy = interned(decoder, text ? text : "");
    curl_free(text);
    return copy;
}

static void remove_secrets(CURLU *url)
{
    static const CURLUPart parts[] = { CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY,
                                       CURLUPART_FRAGMENT };
    for (size_t i = 0; i < ARRAY_LEN(parts); i++)
        curl_url_set(url, parts[i], NULL, 0);
}

json_t *url_without_secrets(const char *typed)
{
    CURLU *url = curl_url();
    char *text = NULL;
    curl_url_set(url, CURLUPART_URL, typed, 0);
    remove_secrets(url);
    curl_url_get(url, CURLUPART_URL, &text, 0);
    json_t *public = json_string_nocheck(text ? text : "");
    curl_free(text);
    curl_url_cleanup(url);
    return public;
}

static void decode_url(struct decoder *decoder, struct endpoint *endpoint, const char *typed)
{
    CURLU *url = curl_url();
    if (curl_url_set(url, CURLUPART_URL, typed, 0) ||
        !is_one_of(url_part(decoder, url, CURLUPART_SCHEME), "http https"))
        decode_fail(decoder, *typed ? typed : "extenders",
                    "an extender's urlPrefix is \"%s\"; write one such as http://localhost:8888", typed);
    endpoint->host = url_part(decoder, url, CURLUPART_HOST);
    if (*endpoint->server_name && same(url_part(decoder, url, CURLUPART_SCHEME), "https") &&
        curl_url_set(url, CURLUPART_HOST, endpoint->server_name, 0))
        decode_fail(decoder, "serverName", "tlsConfig.serverName is \"%s\"; write a host name",
                    endpoint->server_name);
    endpoint->url = url_part(decoder, url, CURLUPART_URL);
    curl_url_set(url, CURLUPART_HOST, endpoint->host, 0);
    remove_secrets(url);
    endpoint->prefix = url_part(decoder, url, CURLUPART_URL);
    curl_url_cleanup(url);
}

static struct credential decode_credential(struct decoder *decoder, struct value tls, const char *file_key,
                                           const char *data_key)
{
    const char *encoded = text_at(tls, data_key);
    unsigned char *pem = ARENA_NEW(&decoder->catalog->arena, unsigned char, strlen(encoded) + 1);
    if (*encoded && b64_pton(encoded, pem, strlen(encoded)) < 0)
        decode_fail(decoder, data_key, "tlsConfig.%s is not base64; encode the PEM file, or use %s", data_key,
                    file_key);
    return (struct credential){ interned(decoder, text_at(tls, file_key)), (const char *)pem };
}

struct endpoint endpoint_decode(struct decoder *decoder, struct value extender)
{
    const struct field tls_fields[] = { FLAG("insecure"), TEXT("serverName"), TEXT("certFile"),
                                        TEXT("keyFile"),  TEXT("caFile"),     TEXT("certData"),
                                        TEXT("keyData"),  TEXT("caData"),     DROP("") };
    struct value tls = decode_strictly(decoder, value_at(extender, "tlsConfig"),
                                       &(struct field)OBJECT("tlsConfig", tls_fields));
    struct endpoint endpoint = { .server_name = interned(decoder, text_at(tls, "serverName")),
                                 .authority = decode_credential(decoder, tls, "caFile", "caData"),
                                 .certificate = decode_credential(decoder, tls, "certFile", "certData"),
                                 .key = decode_credential(decoder, tls, "keyFile", "keyData") };
    /* As upstream, enableHTTPS does not change the URL's scheme.  Without a certificate authority, it turns
     * off certificate verification. */
    endpoint.insecure =
        value_flag(value_at(tls, "insecure")) || (value_flag(value_at(extender, "enableHTTPS")) &&
                                                  !*endpoint.authority.file && !*endpoint.authority.pem);
    struct brief room;
    struct error problem;
    const char *timeout = value_scalar(value_at(extender, "httpTimeout"), &room);
    if (*timeout && duration_parse(timeout, &endpoint.timeout, &problem))
        decode_fail(decoder, "httpTimeout", "httpTimeout: %s", problem.message);
    endpoint.timeout = endpoint.timeout ? endpoint.timeout : 5 * SECOND;
    decode_url(decoder, &endpoint, text_at(extender, "urlPrefix"));
    return endpoint;
}

static bool is_loopback_v4(struct in_addr address)
{
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

/* libcurl has already normalised any numeric address, and resolves localhost by itself. */
static bool is_loopback(const char *host)
{
    struct in_addr address;
    return !strcasecmp(host, "localhost") || same(host, "[::1]") ||
           (inet_pton(AF_INET, host, &address) == 1 && is_loopback_v4(address));
}

int endpoint_permit(struct endpoint *endpoint, const struct permissions *permissions, struct error *err)
{
    endpoint->reach = is_loopback(endpoint->host) ? REACH_LOOPBACK : REACH_NOTHING;
    EACH (host, permissions->hosts)
        if (!strcasecmp(*host, endpoint->host))
            endpoint->reach = REACH_HOST;
    if (endpoint->reach == REACH_NOTHING)
        return error_set(
            err,
            "the extender %s is not on loopback, and podsim would send it the trace's pods and nodes; run a "
            "copy on localhost, allow it with --allow-host %s, or skip it with --set extenders.skip=true",
            endpoint->prefix, endpoint->host);
    /* Initialise libcurl now, because runs may later start on several threads. */
    return curl_global_init(CURL_GLOBAL_DEFAULT)
               ? error_set(err, "libcurl could not be initialised; check its installation, or use --set "
                                "extenders.skip=true")
               : 0;
}

/* An older libcurl asks the system's resolver for localhost, which could return any address.  So check the
 * address before connecting. */
static curl_socket_t open_loopback(void *context, curlsocktype purpose, struct curl_sockaddr *peer)
{
    (void)context, (void)purpose;
    const void *address = &peer->addr;
    bool local = peer->family == AF_INET
                     ? is_loopback_v4(((const struct sockaddr_in *)address)->sin_addr)
                     : IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return local ? socket(peer->family, peer->socktype, peer->protocol) : CURL_SOCKET_BAD;
}

static size_t receive(char *bytes, size_t size, size_t count, void *context)
{
    struct text *reply = context;
    if (reply->len > LONGEST_REPLY)
        return 0;
    text_append(reply, bytes, size * count);
    return size * count;
}

/* libcurl takes a certificate authority from memory only since 7.77, so PEM data goes into a file that exists
 * only in memory.  If that fails, libcurl cannot read the credential, and the connection fails. */
static void set_credential(struct connection *connection, struct credential credential, CURLoption option)
{
    struct brief path;
    if (*credential.pem) {
        int file = memfd_create("pem", MFD_CLOEXEC);
        dprintf(file, "%s", credential.pem);
        snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", file);
        vec_push(connection->pem_files, file);
        credential.file = path.text;
    }
    if (*credential.file)
        curl_easy_setopt(connection->curl, option, credential.file);
}

static void set_up_tls(struct connection *connection)
{
    const struct endpoint *endpoint = connection->endpoint;
    CURL *curl = connection->curl;
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, endpoint->insecure ? 0L : 1L);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, endpoint->insecure ? 0L : 2L);
    set_credential(connection, endpoint->authority, CURLOPT_CAINFO);
    set_credential(connection, endpoint->certificate, CURLOPT_SSLCERT);
    set_credential(connection, endpoint->key, CURLOPT_SSLKEY);

    /* The URL may have tlsConfig.serverName in place of the host, but the connection must still go to the
     * host. */
    struct text route = { 0 };
    text_format(&route, "::%s:", endpoint->host);
    connection->route = curl_slist_append(NULL, text_string(&route));
    curl_easy_setopt(curl, CURLOPT_CONNECT_TO, connection->route);
    text_release(&route);
}

struct connection *connection_create(const struct endpoint *endpoint)
{
    struct connection *connection = NEW(struct connection, 1);
    CURL *curl = curl_easy_init();
    *connection = (struct connection){
        .endpoint = endpoint,
        .curl = curl,
        .process = getpid(),
        .headers = curl_slist_append(curl_slist_append(NULL, "Content-Type: application/json"), "Expect:"),
    };
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, connection->headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "podsim/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)MAX(1, endpoint->timeout / MILLISECOND));
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    if (endpoint->reach != REACH_HOST)
        curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, open_loopback);
    set_up_tls(connection);
    return connection;
}

void connection_destroy(struct connection *connection)
{
    if (!connection)
        return;
    curl_easy_cleanup(connection->curl);
    curl_slist_free_all(connection->headers);
    curl_slist_free_all(connection->route);
    EACH (file, connection->pem_files)
        close(*file);
    vec_release(connection->pem_files);
    free(connection);
}

/* libcurl's detailed messages are not used, because they include timings that would differ between runs. */
static enum delivery describe_failure(const struct connection *connection, CURLcode code, struct text *out)
{
    long status = 0;
    curl_off_t sent = 0;
    curl_easy_getinfo(connection->curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(connection->curl, CURLINFO_PRETRANSFER_TIME_T, &sent);
    if (code == CURLE_OK && status == 200)
        return DELIVERED;
    text_reset(out);
    if (code == CURLE_OPERATION_TIMEDOUT) {
        text_format(out, "it did not answer within its httpTimeout of %s",
                    duration_text(connection->endpoint->timeout).text);
        return DELIVERY_LATE;
    }
    if (code == CURLE_OK)
        text_format(out, "it answered with HTTP status %ld%s", status,
                    status / 100 == 3 ? ", and redirects are not followed" : "");
    else
        text_format(out, "%s (%s)",
                    sent ? "the request or its reply was interrupted" : "it cannot be reached",
                    curl_easy_strerror(code));
    return code == CURLE_OK || sent ? DELIVERY_FAILED : DELIVERY_IMPOSSIBLE;
}

enum delivery connection_post(struct connection *connection, const char *verb, const char *body,
                              struct text *reply)
{
    text_reset(reply);
    if (connection->endpoint->reach == REACH_NOTHING) {
        text_format(reply, "its host has not been allowed with --allow-host");
        return DELIVERY_IMPOSSIBLE;
    }
    /* A forked process must not share its parent's socket, nor close it politely, so the old handle is left.
     */
    if (connection->process != getpid()) {
        connection->curl = curl_easy_duphandle(connection->curl);
        connection->process = getpid();
    }
    struct text url = { 0 };
    text_format(&url, "%s/%s", connection->endpoint->url, verb);
    curl_easy_setopt(connection->curl, CURLOPT_URL, text_string(&url));
    curl_easy_setopt(connection->curl, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(connection->curl, CURLOPT_WRITEDATA, reply);
    text_release(&url);
    return describe_failure(connection, curl_easy_perform(connection->curl), reply);
}
