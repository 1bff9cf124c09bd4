/* json_records.h - the JSON values in a text, wherever they stand and however many there are
 *
 * A value may share its line with other text (a time, a node's name, a shipper's tag), abut the next, or
 * spread over lines.  The items of a list at the top, or of a huge list just inside an object, come one at a
 * time, so memory follows the largest item.  This only finds where values begin and end; simdjson parses
 * them. */
#ifndef FORMAT_JSON_RECORDS_H
#define FORMAT_JSON_RECORDS_H

#include "format/stream.h"
#include "format/value.h"

enum record_type {
    RECORD_VALUE,
    RECORD_TEXT,    /* a line with no value in it */
    RECORD_DAMAGED, /* it starts as a value does, and is not one */
    RECORD_CUT_OFF, /* the same, where the file ends or another writer took over */
};

/* Valid during the visit. */
struct record {
    enum record_type type;
    struct value value;
    const char *implied_kind; /* "Node" for an item of a NodeList, else "" */
    const char *text;
    size_t size, line;
    bool framed;         /* other text stands before it on its line */
    const char *problem; /* of one that is damaged or cut off */
};

/* Return 0, or -1 with err set and the record's line at the fault. */
typedef int record_visitor(void *context, struct record *record, struct error *err);

/* Visit each record.  Return 0, or the line of the failure with err set: that of the error's culprit, if the
 * record has it. */
size_t json_records_read(struct stream *stream, record_visitor *visit, void *context, struct error *err);

/* Say what is wrong with a record that is not a value, and move its line there.  Return -1. */
int record_refuse(struct record *record, struct error *err);

/* Whether a text starts, after blanks and a byte order mark, as JSON and not as YAML's flow style does. */
bool starts_json(const char *text);

#endif
