/* endpoint.h - an extender's HTTP server, and the rule about which hosts podsim may contact
 *
 * podsim contacts only loopback addresses, unless --allow-host names the host.  That is decided from the text
 * of the URL, before any name is looked up.  No proxy is used, and no redirect is followed. */
#ifndef POLICY_EXTENDER_ENDPOINT_H
#define POLICY_EXTENDER_ENDPOINT_H

#include "base/text.h"
#include "decode/decode.h"
#include "policy/common/permissions.h"

/* PEM data, in a file or in memory.  Both strings are empty if there is no credential. */
struct credential {
    const char *file, *pem;
};

/* Immutable after endpoint_permit.  The strings belong to the catalog. */
struct endpoint {
    const char *prefix; /* urlPrefix for messages, without a trailing slash, user, password or query */
    const char *url;    /* urlPrefix as it is requested */
    const char *host;
    usec timeout;
    bool insecure;
    const char *server_name; /* the name that the server's certificate must have; empty for `host` */
    struct credential authority, certificate, key;
    enum { REACH_NOTHING, REACH_LOOPBACK, REACH_HOST } reach;
};

/* Decode an entry of `extenders`.  Errors are reported through the decoder. */
struct endpoint endpoint_decode(struct decoder *decoder, struct value extender);

/* A new JSON string: the URL without its user, password, query and fragment. */
json_t *url_without_secrets(const char *typed);

/* Check that the host may be contacted.  Return 0, or -1 with err set.  Every request fails until this check
 * has passed. */
int endpoint_permit(struct endpoint *endpoint, const struct permissions *permissions, struct error *err);

enum delivery {
    DELIVERED,
    DELIVERY_IMPOSSIBLE, /* no connection could be made */
    DELIVERY_LATE,
    DELIVERY_FAILED,
};

/* A connection is kept alive between requests, and belongs to one thread. */
struct connection *connection_create(const struct endpoint *endpoint);
void connection_destroy(struct connection *connection); /* accepts NULL */

/* POST JSON to PREFIX/VERB.  `reply` gets the response body, or a description of the failure. */
enum delivery connection_post(struct connection *connection, const char *verb, const char *body,
                              struct text *reply);

#endif
