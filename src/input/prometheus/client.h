/* client.h - sends requests to one Prometheus server, and keeps the credentials out of every message
 *
 * The client contacts only the URL's host: it uses no proxy, and follows no redirect. */
#ifndef INPUT_PROMETHEUS_CLIENT_H
#define INPUT_PROMETHEUS_CLIENT_H

#include "base/duration.h"
#include "base/ignored.h"
#include "base/text.h"

enum { LARGEST_ANSWER_MIB = 64 };

/* Every member but the URL is optional. */
struct prometheus_access {
    const char *url; /* up to /api/v1 */
    const char *token, *user, *password, *ca_file;
    word_list headers; /* each as "Name: value" */
};

/* Return NULL with err set if `access` is not valid. */
struct prometheus_client *prometheus_client_create(const struct prometheus_access *access, struct error *err);
void prometheus_client_destroy(struct prometheus_client *client); /* accepts NULL */

/* The URL without its credentials and its query, for messages. */
const char *prometheus_client_name(const struct prometheus_client *client);

struct http_reply {
    enum {
        REPLY_RECEIVED,  /* with any HTTP status */
        REPLY_TOO_LARGE, /* or too slow */
        REPLY_INTERRUPTED,
        REPLY_UNREACHABLE,
        REPLY_UNTRUSTED, /* the TLS certificate is not accepted */
    } outcome;
    long status;
    usec retry_after;    /* what the server asks for, or 0 */
    const char *problem; /* libcurl's words, unless the reply was received */
    struct text body;
    struct text location; /* of a redirect, without its credentials and its query */
};

struct http_parameter {
    const char *name, *value;
};

/* GET /api/v1/ENDPOINT.  A NULL name ends the parameters.  The reply is valid until the next request. */
const struct http_reply *prometheus_client_get(struct prometheus_client *client, const char *endpoint,
                                               const struct http_parameter *parameters);

/* Blank out whatever looks like a piece of a credential or of a header's value.  Use it on all text from the
 * server, which may quote the request. */
void prometheus_client_redact(const struct prometheus_client *client, char *text);

#endif
