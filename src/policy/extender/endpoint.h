/* endpoint.h - an HTTP server that a policy names, and the rule about which may be contacted
 *
 * Only loopback is contacted, unless the command line names the host.  That is settled from the URL's text,
 * before any name is looked up.  No proxy is used and no redirect is followed. */
#ifndef POLICY_EXTENDER_ENDPOINT_H
#define POLICY_EXTENDER_ENDPOINT_H

#include "base/text.h"
#include "decode/decode.h"
#include "policy/common/permissions.h"

/* PEM, in a file or in memory; both are empty if there is none. */
struct credential {
    const char *file, *pem;
};

/* Immutable once permitted; its texts are the catalog's. */
struct endpoint {
    const char *prefix; /* of its URLs, without a trailing slash or any password */
    const char *url;    /* the same as it is requested */
    const char *host;
    usec timeout;
    bool insecure;
    const char *server_name; /* that its certificate must have, if not `host`; else empty */
    struct credential authority, certificate, key;
    enum { REACH_NOTHING, REACH_LOOPBACK, REACH_HOST } reach;
};

/* From an entry of `extenders`.  Failure is the decoder's. */
struct endpoint endpoint_decode(struct decoder *decoder, struct value extender);

/* Return 0, or -1 with err set.  Until this has passed, every request fails. */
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

/* POST JSON to PREFIX/VERB.  `reply` gets the body, or what went wrong. */
enum delivery connection_post(struct connection *connection, const char *verb, const char *body,
                              struct text *reply);

#endif
