/* audit.h - reads audit events, in any cloud's field names and inside any log shipper's wrapper */
#ifndef INPUT_READERS_AUDIT_H
#define INPUT_READERS_AUDIT_H

#include "input/objects/reader.h"

/* Where the event lacks a field, the string is empty or the value is absent. */
struct audit_event {
    const char *id, *stage, *verb, *uri, *user, *agent;
    const char *time, *received;
    const char *group, *resource, *subresource, *namespace, *name;
    int64_t code; /* the HTTP status, or 0 if it is missing */
    bool dry_run;
    struct value request, response;
    struct value whole; /* the whole event */
};

/* Add the event's writes, if it has any, to the trace.  Return 0, or -1 with the decoder's error set. */
int read_audit_event(struct reader *reader, const struct audit_event *event);

/* Whether the event's kind has a description, or the event would matter if a later file gave one. */
bool is_custom_workload_event(struct reader *reader, const struct audit_event *event);

/* `write` has the event's times, id, name and client.  Return 0. */
int read_custom_event(struct reader *reader, const struct audit_event *event, struct write write);

#define NO_EVENT_NOTE "records of a log export that hold no audit event"

enum { NESTED_PARSERS = 12 };

/* The state for finding the events in one file.  Zero it, then set `reader`. */
struct unwrapper {
    struct reader *reader;
    struct parser *parsers[NESTED_PARSERS]; /* for JSON within a string */
    size_t parsers_in_use;
    struct text pieces;  /* the pieces so far of a line that Docker has split */
    size_t found;        /* events found so far, including truncated ones */
    bool wrapped;        /* the current record is a wrapper, and not an event itself */
    uint64_t last_event; /* a hash of the last event found in the current record, or 0 */
};

/* Whether the value is an audit event itself, in any cloud's form, and not a wrapper around one. */
bool is_audit_event(struct value value);

/* Read every audit event in the value or the text, at any depth.  `wrapper_time` is the log service's
 * timestamp for the text, or empty.  Return 0, or -1 with the decoder's error set. */
int unwrap_value(struct unwrapper *unwrapper, struct value value);
int unwrap_text(struct unwrapper *unwrapper, const char *text, const char *wrapper_time);

/* Also adds the number of events found to the reader's `recognised`. */
void unwrapper_release(struct unwrapper *unwrapper);

#endif
