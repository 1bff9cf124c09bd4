/* audit.h - audit events, however a cloud spells them and whatever a shipper wraps them in */
#ifndef INPUT_READERS_AUDIT_H
#define INPUT_READERS_AUDIT_H

#include "input/objects/reader.h"

/* Texts are empty, and values absent, where the event lacks them. */
struct audit_event {
    const char *id, *stage, *verb, *uri, *user, *agent;
    const char *time, *received;
    const char *group, *resource, *subresource, *namespace, *name;
    int64_t code; /* HTTP's, or 0 */
    bool dry_run;
    struct value request, response;
    struct value whole; /* the record itself */
};

/* Return 0, or -1 with the decoder's error set. */
int read_audit_event(struct reader *reader, const struct audit_event *event);

#define NO_EVENT_NOTE "records of an export that hold no audit event"

enum { NESTED_PARSERS = 12 };

/* What finding the events of one file takes.  Zero it, then set the reader. */
struct unwrapper {
    struct reader *reader;
    struct parser *parsers[NESTED_PARSERS]; /* for JSON within a string */
    size_t parsers_in_use;
    struct text pieces;  /* of a line that Docker has split */
    size_t found;        /* events so far, whole or not */
    bool wrapped;        /* the record in hand is not itself the event */
    uint64_t last_event; /* a hash of the last one found in it, or 0 */
};

/* Whether a value is itself an event, in any dialect. */
bool is_audit_event(struct value value);

/* Read every event that a value or a text is or holds, at any depth.  Return 0, or -1 with the decoder's
 * error set. */
int unwrap_value(struct unwrapper *unwrapper, struct value value);
int unwrap_text(struct unwrapper *unwrapper, const char *text, const char *wrapper_time);

/* The reader learns how many were found. */
void unwrapper_release(struct unwrapper *unwrapper);

#endif
