/* json_records.h - find the JSON values in a text, wherever they are and however many there are
 *
 * A value may share its line with other text, such as a time, a node's name or a log shipper's tag.  It may
 * also follow the previous value directly, or span several lines.  The items of a top-level list, or of a
 * huge list directly inside an object, are delivered one at a time, so memory use depends on the largest
 * item.  This module only finds where values begin and end; simdjson parses them. */
#ifndef FORMAT_JSON_RECORDS_H
#define FORMAT_JSON_RECORDS_H

#include "format/stream.h"
#include "format/value.h"

enum record_type {
    RECORD_VALUE,
    RECORD_TEXT,     /* a line with no value in it */
    RECORD_DAMAGED,  /* text that starts like a JSON value, but is not valid */
    RECORD_CUT_OFF,  /* a value that is incomplete, because the file ends or another writer took over */
    RECORD_ENVELOPE, /* the object around a huge list, after that list's items; the list is empty in it */
};

/* A record is valid only during the call to the visitor. */
struct record {
    enum record_type type;
    struct value value;
    const char *implied_kind; /* "Node" for an item of a NodeList, else "" */
    const char *text;
    size_t size, line;
    bool framed;         /* other text comes before the value on its line */
    bool garbled;        /* the other text on its line is binary data */
    const char *problem; /* what is wrong with a damaged or cut-off record */
};

/* Return 0, or -1 with err set and record->line set to the line of the fault. */
typedef int record_visitor(void *context, struct record *record, struct error *err);

/* Visit each record.  Return 0 on success.  On failure, set err and return the line number, which is that of
 * the error's culprit if the record contains it. */
size_t json_records_read(struct stream *stream, record_visitor *visit, void *context, struct error *err);

/* Set err to say why a record is not a valid value, and set record->line to the line of the fault.  Return
 * -1. */
int record_refuse(struct record *record, struct error *err);

/* Whether a text starts like JSON, rather than like YAML's flow style.  Leading blanks and a byte order mark
 * are ignored. */
bool starts_json(const char *text);

#endif
