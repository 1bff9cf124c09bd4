#include "format/json_records.h"

#include <ctype.h>
#include <jansson.h>

#include "format/bounds.h"
#include "format/lines.h"

#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define EVENT_START "{\"kind\":\"Event\","

enum { LOOK_AHEAD = 64 * 1024, SPLIT_ABOVE = 4 << 20, LONGEST_KEY = 512 };

struct scanner {
    struct stream *stream;
    struct parser *parser;
    record_visitor *visit;
    void *context;
    struct error *err;
    const char *at; /* the stream's window */
    size_t size, line;
    bool ended; /* the window reaches the end of the file */
    /* Whether the current line has had, so far: anything but blanks; text that is not JSON; a record. */
    bool touched, framed, has_value;
    bool garbled; /* some of the current line's text is binary data */
    size_t open_lists;
    /* If the outermost open list is a member of a wrapper object, such as a List: the wrapper up to the
     * list's first item. */
    struct text envelope;
    char implied_kind[LONGEST_KIND];
    struct text pieces; /* the pieces so far of a line that a container runtime has split */
};

/* The extent of a value, found by matching brackets without parsing. */
struct extent {
    enum { OPEN, CLOSED, BROKEN } state;
    size_t size, depth;
    size_t list_start; /* the offset just after the "[" of the list that is open at depth 1, or 0 */
    bool in_string, escaped;
    char last; /* the last character seen outside strings, apart from blanks */
};

/* Fill the window until it has at least `size` bytes, or the file ends. */
static int want(struct scanner *scanner, size_t size)
{
    while (scanner->size < size && !scanner->ended) {
        int status = stream_fill(scanner->stream, scanner->err);
        if (status < 0)
            return -1;
        scanner->ended = status == 0;
        scanner->at = stream_window(scanner->stream, &scanner->size);
    }
    return 0;
}

/* Consume bytes that contain no newline. */
static void advance(struct scanner *scanner, size_t size)
{
    stream_consume(scanner->stream, size);
    scanner->at += size;
    scanner->size -= size;
}

static void advance_over_lines(struct scanner *scanner, size_t size)
{
    scanner->line += count_lines(scanner->at, scanner->at + size);
    advance(scanner, size);
}

static size_t rest_of_line(const struct scanner *scanner)
{
    const char *newline = memchr(scanner->at, '\n', scanner->size);
    return newline ? (size_t)(newline - scanner->at) : scanner->size;
}

/* Skip the rest of the line, but not its newline. */
static int skip_line(struct scanner *scanner)
{
    do {
        advance(scanner, rest_of_line(scanner));
        if (want(scanner, 1))
            return -1;
    } while (scanner->size && *scanner->at != '\n');
    return 0;
}

static int emit(struct scanner *scanner, struct record record)
{
    record.implied_kind = scanner->implied_kind;
    record.line = scanner->line;
    record.framed |= scanner->framed;
    record.garbled = scanner->garbled;
    scanner->has_value = true;
    if (scanner->visit(scanner->context, &record, scanner->err) == 0)
        return 0;
    scanner->line = record.line + lines_before_word(record.text, record.size, scanner->err->culprit);
    return -1;
}

static int end_line(struct scanner *scanner)
{
    if (scanner->framed && !scanner->has_value &&
        emit(scanner, (struct record){ .type = RECORD_TEXT, .text = "" }))
        return -1;
    scanner->touched = scanner->framed = scanner->has_value = scanner->garbled = false;
    return 0;
}

static void measure_string(struct extent *extent, char byte)
{
    if (extent->escaped)
        extent->escaped = false;
    else if (byte == '\\')
        extent->escaped = true;
    else if (byte == '"')
        extent->in_string = false;
}

static void measure_structure(struct extent *extent, char byte)
{
    if (byte == '"') {
        extent->in_string = true;
    } else if (byte == '{' || byte == '[') {
        if (extent->depth++ == 1)
            extent->list_start = byte == '[' ? extent->size + 1 : 0;
    } else if ((byte == '}' || byte == ']') && --extent->depth == 1) {
        extent->list_start = 0;
    }
    if (byte > ' ')
        extent->last = byte;
}

/* Continue to measure a value, as far as the window reaches.  The value is broken by a NUL; by a newline
 * inside a string, or in a value that follows other text on its line; and by a line that starts with "{"
 * where the value cannot contain an object. */
static void measure(const struct scanner *scanner, struct extent *extent)
{
    while (extent->size < scanner->size && extent->depth <= DEEPEST_NESTING) {
        char byte = scanner->at[extent->size];
        bool starts_line = byte == '{' && extent->size && scanner->at[extent->size - 1] == '\n';
        if (!byte || (byte == '\n' && (extent->in_string || scanner->framed)) ||
            (starts_line && !strchr("[,:", extent->last))) {
            extent->state = BROKEN;
            return;
        }
        (extent->in_string ? measure_string : measure_structure)(extent, byte);
        extent->size++;
        if (extent->depth == 0 && !extent->in_string) {
            extent->state = CLOSED;
            return;
        }
    }
}

/* If the object being measured is only a wrapper around its open list, enter that list, so that its items are
 * read one at a time.  Return whether the list was entered. */
static bool enter_envelope(struct scanner *scanner, size_t list_start)
{
    struct text head = { 0 };
    struct value root;
    text_append(&head, scanner->at, list_start);
    text_format(&head, "]}");
    bool parsed = !parser_parse(scanner->parser, text_string(&head), &root);
    text_release(&head);
    const char *kind = text_at(root, "kind");
    const char *items = scanner->at + list_start;
    size_t sample = MIN(scanner->size - list_start, 1024);
    /* If the items do not state their type, the List's own kind is needed.  When that comes after the items,
     * the List must be read whole. */
    bool unnamed = !*kind && value_exists(value_at(root, "items")) &&
                   !memmem(items, sample, "\"apiVersion\"", strlen("\"apiVersion\""));
    if (!parsed || unnamed || (*kind && !list_item_kind(kind, scanner->implied_kind)))
        return false;
    text_append(&scanner->envelope, scanner->at, list_start);
    advance_over_lines(scanner, list_start);
    scanner->open_lists = 1;
    return true;
}

/* Return 0 when the extent is complete or the file has ended, 1 if a list inside the value was entered
 * instead, and -1 on failure. */
static int find_extent(struct scanner *scanner, struct extent *extent, bool may_enter)
{
    for (size_t tried = 0;;) {
        measure(scanner, extent);
        if (extent->depth > DEEPEST_NESTING)
            return error_set(scanner->err,
                             "the JSON value nests over %d deep; look for brackets that are not closed",
                             DEEPEST_NESTING);
        if (extent->state != OPEN)
            return 0;
        if (may_enter && extent->list_start > tried && extent->list_start < SPLIT_ABOVE &&
            (extent->size > SPLIT_ABOVE || scanner->ended)) {
            tried = extent->list_start;
            if (enter_envelope(scanner, extent->list_start))
                return 1;
        }
        if (extent->size > LARGEST_RECORD)
            return error_set(scanner->err, "the record is over %d MiB; delete it, or export it in parts",
                             LARGEST_RECORD_MIB);
        if (scanner->ended)
            return 0;
        if (want(scanner, scanner->size + 1))
            return -1;
    }
}

/* Report a broken record.  Reading resumes at the next line, or at an audit event that a later writer
 * appended to the same line. */
static int take_broken(struct scanner *scanner, struct record record)
{
    size_t length = rest_of_line(scanner);
    const char *next = length ? memmem(scanner->at + 1, length - 1, EVENT_START, strlen(EVENT_START)) : NULL;
    bool is_last = scanner->ended && record.size + strspn(record.text + record.size, BLANKS) >= scanner->size;
    if (record.type == RECORD_CUT_OFF && !next && !is_last && record.text[record.size] != '\0')
        record.type = RECORD_DAMAGED;
    else if (next)
        record.type = RECORD_CUT_OFF;
    if (emit(scanner, record))
        return -1;
    if (!next && !is_last)
        return skip_line(scanner);
    advance_over_lines(scanner, next ? (size_t)(next - scanner->at) : record.size);
    return 0;
}

static int take_value(struct scanner *scanner, bool first_on_line)
{
    struct record record = { .text = scanner->at, .size = first_on_line ? rest_of_line(scanner) : 0 };
    /* Nearly every record of a log fills the rest of its line.  Try that first, since it needs no
     * measuring. */
    bool is_line = record.size && record.size < scanner->size &&
                   !parser_parse_padded(scanner->parser, record.text, record.size, &record.value);
    struct extent extent = { .state = is_line ? CLOSED : OPEN, .size = record.size * is_line };
    int status = is_line ? 0 : find_extent(scanner, &extent, scanner->open_lists == 0);
    if (status)
        return MIN(status, 0);
    record.text = scanner->at;
    record.size = extent.size;
    if (!is_line)
        record.problem = parser_parse_padded(scanner->parser, record.text, record.size, &record.value);
    if (record.problem) {
        record.type = extent.state == CLOSED ? RECORD_DAMAGED : RECORD_CUT_OFF;
        return take_broken(scanner, record);
    }
    if (emit(scanner, record))
        return -1;
    (is_line ? advance : advance_over_lines)(scanner, record.size);
    return 0;
}

static int close_list(struct scanner *scanner)
{
    advance(scanner, 1);
    if (--scanner->open_lists || !scanner->envelope.len)
        return 0;
    struct extent rest = { .depth = 1, .last = ']' };
    if (find_extent(scanner, &rest, false))
        return -1;
    text_format(&scanner->envelope, "]%.*s", (int)rest.size, scanner->at);
    advance_over_lines(scanner, rest.size);
    scanner->implied_kind[0] = '\0';
    struct record record = { RECORD_ENVELOPE, .text = "" };
    if (parser_parse(scanner->parser, text_string(&scanner->envelope), &record.value))
        record = (struct record){ RECORD_CUT_OFF, .text = "",
                                  .problem = "the object around the list is cut off or damaged" };
    text_reset(&scanner->envelope);
    return emit(scanner, record);
}

/* A container runtime splits a long line into pieces.  It writes "TIME stdout P" before each piece, and "TIME
 * stdout F" before the last.  Return 1 if the line was such a piece, 0 if it was not, and -1 on failure. */
static int take_piece(struct scanner *scanner)
{
    const char *mark =
        isdigit((unsigned char)*scanner->at) ? memchr(scanner->at, ' ', MIN(scanner->size, 40)) : NULL;
    bool last = mark && scanner->pieces.len && starts_with(mark, " stdout F ");
    if (!last && !(mark && starts_with(mark, " stdout P ")))
        return 0;
    advance(scanner, (size_t)(mark - scanner->at) + strlen(" stdout P "));
    size_t size = rest_of_line(scanner);
    if (scanner->pieces.len < LARGEST_RECORD)
        text_append(&scanner->pieces, scanner->at, size - (size && scanner->at[size - 1] == '\r'));
    advance(scanner, size);
    if (!last)
        return 1;
    struct record record = { .text = text_string(&scanner->pieces), .framed = true };
    if (parser_parse(scanner->parser, record.text, &record.value))
        record.type = RECORD_TEXT;
    text_reset(&scanner->pieces);
    return emit(scanner, record) ? -1 : 1;
}

/* `kubectl cluster-info dump` prints each container's log between two marker lines.  The log must be skipped,
 * because it may be JSON too. */
static int skip_container_log(struct scanner *scanner)
{
    for (;;) {
        if (want(scanner, LOOK_AHEAD))
            return -1;
        const char *mark = CONTAINER_LOG_END;
        bool last = scanner->size == 0 || memmem(scanner->at, rest_of_line(scanner), mark, strlen(mark));
        if (skip_line(scanner))
            return -1;
        if (last || scanner->size == 0)
            return 0;
        advance_over_lines(scanner, 1);
    }
}

/* After other text, "{" starts a JSON value only if a quoted key and a colon follow.  That rules out Loki's
 * labels and Fluent Bit's maps. */
static bool opens_value(const char *text, bool framed)
{
    if (*text != '{')
        return starts_with(text, "\"{\\\"");
    if (!framed)
        return true;
    const char *key = text + 1 + strspn(text + 1, " \t");
    const char *end = *key == '"' ? memchr(key + 1, '"', strnlen(key + 1, LONGEST_KEY)) : NULL;
    return end && end[1 + strspn(end + 1, " \t")] == ':';
}

static size_t filler_size(const struct scanner *scanner)
{
    size_t size = 0;
    if (starts_with(scanner->at, BYTE_ORDER_MARK))
        return strlen(BYTE_ORDER_MARK);
    for (char byte; size < scanner->size && (byte = scanner->at[size]) != '\n'; size++)
        if (byte && byte != ' ' && byte != '\t' && byte != '\r' && byte != '\x1e' &&
            !(byte == ',' && scanner->open_lists))
            break;
    return size;
}

static int step(struct scanner *scanner)
{
    const char *at = scanner->at;
    size_t filler = filler_size(scanner);
    if (filler || *at == '\n') {
        int status = filler ? 0 : end_line(scanner);
        scanner->line += status == 0 && !filler;
        advance(scanner, MAX(filler, 1));
        return status;
    }
    bool first = !scanner->touched;
    scanner->touched = true;
    if (opens_value(at, scanner->framed))
        return take_value(scanner, first || (scanner->framed && !scanner->has_value));
    if (first && starts_with(at, CONTAINER_LOG_START))
        return skip_container_log(scanner);
    if (first && starts_with(at, END_OF_DUMP))
        return skip_line(scanner);
    int status = first ? take_piece(scanner) : 0;
    if (status)
        return MIN(status, 0);
    if (*at == ']' && scanner->open_lists && !scanner->framed)
        return close_list(scanner);
    if (*at == '[' && !scanner->framed && strchr("{[]\"", at[1 + strspn(at + 1, BLANKS)])) {
        advance(scanner, 1);
        return ++scanner->open_lists <= DEEPEST_NESTING
                   ? 0
                   : error_set(scanner->err, "lists nest over %d deep; look for brackets that are not closed",
                               DEEPEST_NESTING);
    }
    /* Text that follows a value at the start of a line is reported too. */
    scanner->has_value &= scanner->framed;
    scanner->framed = true;
    size_t size = 1 + strcspn(at + 1, "{\"\n");
    for (size_t i = 0; i < size; i++)
        scanner->garbled |= iscntrl((unsigned char)at[i]) && !strchr("\t\r\f\x1b\x1e", at[i]);
    advance(scanner, size);
    return 0;
}

size_t json_records_read(struct stream *stream, record_visitor *visit, void *context, struct error *err)
{
    struct scanner scanner = { stream, parser_create(), visit, context, err, .line = 1 };
    scanner.at = stream_window(stream, &scanner.size);
    int status;
    while ((status = want(&scanner, LOOK_AHEAD)) == 0 && scanner.size && (status = step(&scanner)) == 0)
        continue;
    status = status ? status : end_line(&scanner);
    if (status == 0 && (scanner.open_lists || scanner.pieces.len))
        status =
            emit(&scanner, (struct record){ RECORD_CUT_OFF, .text = "", .problem = "the file is cut off" });
    parser_destroy(scanner.parser);
    text_release(&scanner.pieces);
    text_release(&scanner.envelope);
    return status ? scanner.line : 0;
}

/* simdjson says what is wrong but not where, so ask Jansson. */
int record_refuse(struct record *record, struct error *err)
{
    if (record->type == RECORD_TEXT || !record->problem)
        return error_set(err,
                         "not valid JSON: this text is outside any object; check the brackets, or delete it");
    json_error_t found;
    json_t *tree = json_loadb(record->text, record->size, JSON_DECODE_ANY | JSON_ALLOW_NUL, &found);
    json_decref(tree);
    if (!tree && json_error_code(&found) == json_error_invalid_utf8)
        error_format(err, "not UTF-8 text; convert it with iconv, and pipe it in as -");
    else
        error_format(err, "not valid JSON: %s; correct it, or save the file again",
                     tree || !record->size ? record->problem : found.text);
    record->line += tree ? 0 : (size_t)MAX(found.line, 1) - 1;
    return -1;
}

bool starts_json(const char *text)
{
    text += starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    const char *inside = text + strspn(text, BLANKS "{[]}");
    if ((*inside && *inside != '"') || strcspn(text, "{[") >= (size_t)(inside - text))
        return false;
    const char *separator = strstr(text, "\n---");
    return !separator ||
           memmem(text, (size_t)(separator - text), CONTAINER_LOG_START, strlen(CONTAINER_LOG_START));
}
