#include "format/csv.h"

#include <csv.h>
#include <ctype.h>

#include "base/text.h"
#include "base/vec.h"
#include "format/stream.h"

enum { MOST_TITLE_LINES = 50, LONGEST_HEADER = 1 << 16, LONGEST_NUMBER = 64 };

struct dialect {
    unsigned char separator, quote;
};

/* The position of the header row, and the position in a row of each wanted column. */
struct header {
    struct dialect dialect;
    const char *start;
    size_t line, width, named;
    size_t cells_needed; /* the number of cells up to the last wanted column */
    uint32_t place[MOST_CSV_COLUMNS];
    const char *missing, *repeated; /* the name of a missing or repeated column, or NULL */
};

struct scan {
    const struct csv_column *columns;
    struct header *header;
    struct text bytes;   /* the row's cells so far, each followed by a NUL */
    VEC(size_t) offsets; /* where each cell starts in `bytes` */
    struct csv_row row;
    size_t line;
    bool lacks_line_ending; /* the file ends within this row */
    /* Called for each row that is not empty.  A result other than 0 ends the scan. */
    int (*take)(struct scan *scan);
    int status;
    csv_visitor *visit;
    void *context;
    struct error *err;
};

static const char *cell_at(const struct scan *scan, size_t place)
{
    return place < scan->offsets.len ? scan->bytes.at + scan->offsets.at[place] : "";
}

static void end_cell(void *bytes, size_t size, void *context)
{
    struct scan *scan = context;
    const char *cell = size ? bytes : "";
    for (; size && isspace((unsigned char)*cell); size--)
        cell++;
    while (size && isspace((unsigned char)cell[size - 1]))
        size--;
    vec_push(scan->offsets, scan->bytes.len);
    text_append(&scan->bytes, cell, size);
    text_append(&scan->bytes, "", 1);
}

static void end_row(int terminator, void *context)
{
    struct scan *scan = context;
    scan->lacks_line_ending = terminator < 0;
    if (scan->status == 0 && scan->bytes.len > scan->offsets.len)
        scan->status = scan->take(scan);
    text_reset(&scan->bytes);
    scan->offsets.len = 0;
}

/* The size of a line, including its ending: LF, CRLF or CR. */
static size_t line_size(const char *start, const char *end)
{
    const char *stop = start;
    while (stop < end && *stop != '\n' && *stop != '\r')
        stop++;
    stop += stop + 1 < end && stop[0] == '\r' && stop[1] == '\n';
    return (size_t)(stop - start) + (stop < end);
}

/* The parser gets one line at a time, so that the line on which each row starts is known. */
static int scan_rows(struct scan *scan, const char *start, const char *end)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, scan->header->dialect.separator);
    csv_set_quote(&parser, scan->header->dialect.quote);
    scan->status = 0;
    scan->row.line = scan->line = scan->header->line;
    bool valid = true;
    for (size_t size; valid && scan->status == 0 && start < end; start += size, scan->line++) {
        size = line_size(start, end);
        if (scan->offsets.len == 0 && !parser.quoted)
            scan->row.line = scan->line;
        valid = csv_parse(&parser, start, size, end_cell, end_row, scan) == size;
        if (csv_error(&parser) == CSV_ENOMEM)
            mem_exhausted();
    }
    valid = valid && csv_fini(&parser, end_cell, end_row, scan) == 0;
    csv_free(&parser);
    text_release(&scan->bytes);
    vec_release(scan->offsets);
    if (!valid && scan->status == 0)
        return error_set(scan->err, "a quotation mark is unpaired; put quotation marks around the whole "
                                    "cell, and double any quotation mark inside it");
    return scan->status;
}

/* Compare a cell with a column name, ignoring case and punctuation.  `name` ends at a space or a NUL. */
static bool is_spelling_of(const char *cell, const char *name)
{
    for (;; cell++, name++) {
        while (*cell && !isalnum((unsigned char)*cell))
            cell++;
        while (*name && *name != ' ' && !isalnum((unsigned char)*name))
            name++;
        if (!*cell || tolower((unsigned char)*cell) != tolower((unsigned char)*name))
            return !*cell && (!*name || *name == ' ');
    }
}

/* Return 0 if the cell is the column's own name, N if it is the column's Nth alias, and NONE otherwise. */
static uint32_t rank_of_name(const char *cell, const struct csv_column *column)
{
    if (is_spelling_of(cell, column->name))
        return 0;
    uint32_t rank = 1;
    for (const char *alias = column->aliases; alias; alias = strchr(alias + 1, ' '), rank++)
        if (is_spelling_of(cell, alias + (*alias == ' ')))
            return rank;
    return NONE;
}

static int take_header(struct scan *scan)
{
    struct header *header = scan->header;
    header->width = scan->offsets.len;
    for (size_t i = 0; scan->columns[i].name; i++) {
        const struct csv_column *column = &scan->columns[i];
        uint32_t best = NONE;
        assert(i < MOST_CSV_COLUMNS);
        header->place[i] = NONE;
        for (uint32_t place = 0; place < header->width; place++) {
            uint32_t rank = rank_of_name(cell_at(scan, place), column);
            if (rank == best && rank != NONE)
                header->repeated = column->name;
            if (rank < best)
                header->place[i] = place;
            best = MIN(best, rank);
        }
        header->named += best != NONE;
        header->cells_needed = MAX(header->cells_needed, best == NONE ? 0 : header->place[i] + 1);
        if (best == NONE && column->required && !header->missing)
            header->missing = column->name;
    }
    return 1;
}

/* The header is the first line that names every required column.  Failing that, return the line that names
 * the most columns, for the error message. */
static struct header find_header(const char *text, size_t size, const struct csv_column *columns)
{
    struct header best = { .line = 1 };
    const char *end = text + size;
    const char *start = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
    for (size_t line = 1; line <= MOST_TITLE_LINES && start < end && (!best.named || best.missing); line++) {
        size_t length = line_size(start, MIN(end, start + LONGEST_HEADER));
        for (const char *separator = ",;\t|"; *separator; separator++) {
            /* Programs that separate cells with "|", such as sacct, do not quote them. */
            bool quotes = *separator != '|' || memchr(start, '"', length);
            struct header header = { { (unsigned char)*separator, quotes ? '"' : '\0' },
                                     start,
                                     .line = line };
            struct error ignored;
            scan_rows(&(struct scan){ columns, &header, .take = take_header, .err = &ignored }, start,
                      start + length);
            if (*start == '#') /* a comment may mention column names, but is not the header */
                continue;
            if (header.named > best.named || (header.named && !header.missing && best.missing))
                best = header;
        }
        start += length;
    }
    return best;
}

size_t csv_columns_named(const char *text, size_t size, const struct csv_column *columns)
{
    return find_header(text, size, columns).named;
}

/* Fill in scan->row.  Return false if the row is the header or a repeat of it. */
static bool fill_row(struct scan *scan)
{
    bool is_header = true;
    for (size_t i = 0; scan->columns[i].name; i++) {
        scan->row.present[i] = scan->header->place[i] != NONE;
        scan->row.cells[i] = cell_at(scan, scan->header->place[i]);
        is_header = is_header &&
                    (!scan->row.present[i] || rank_of_name(scan->row.cells[i], &scan->columns[i]) != NONE);
    }
    return !is_header;
}

/* A spreadsheet's row of totals must be skipped, or it would be read as one more node or job. */
static bool is_total(const struct scan *scan)
{
    static const struct csv_column sums = { "total", "totals grand_total subtotal sum", false };
    size_t place = 0;
    while (!*cell_at(scan, place))
        place++;
    return rank_of_name(cell_at(scan, place), &sums) != NONE;
}

static int take_row(struct scan *scan)
{
    if (is_total(scan))
        return 0;
    if (scan->lacks_line_ending && scan->offsets.len < scan->header->cells_needed)
        return error_set(
            scan->err, "the file ends within a row, after %zu of %zu cells; copy it again, or delete the row",
            scan->offsets.len, scan->header->width);
    for (size_t place = scan->header->width; place < scan->offsets.len; place++)
        if (*cell_at(scan, place))
            return error_set(
                scan->err, "the row has %zu cells and the header %zu; %s a cell that contains a \"%c\"",
                scan->offsets.len, scan->header->width,
                scan->header->dialect.quote ? "put quotation marks around" : "leave out the column of",
                scan->header->dialect.separator);
    return fill_row(scan) ? scan->visit(scan->context, &scan->row, scan->err) : 0;
}

/* Copy a cell without its currency sign and the spaces or apostrophes that group digits. */
static bool strip_number(const char *cell, char digits[LONGEST_NUMBER])
{
    static const char *const signs[] = { "$", "€", "£", "¥", "'", "’", " ", "\u00a0", "\u202f" };
    size_t size = 0;
    while (*cell && size < LONGEST_NUMBER - 1) {
        size_t sign = 0;
        while (sign < ARRAY_LEN(signs) && (*cell != *signs[sign] || !starts_with(cell, signs[sign])))
            sign++;
        if (sign < ARRAY_LEN(signs))
            cell += strlen(signs[sign]);
        else
            digits[size++] = *cell++;
    }
    digits[size] = '\0';
    return !*cell && size && strspn(digits, "0123456789+-.,eE") == size;
}

/* Return the decimal mark that this number must be using.  Return 0 if the number does not show it, as with
 * 12 or 1,234. */
static char evident_decimal_mark(const char *digits)
{
    digits += *digits == '-' || *digits == '+';
    const char *first = strpbrk(digits, ".,");
    const char *last = first;
    for (const char *next = first; next; next = strpbrk(next + 1, ".,"))
        last = next;
    if (!first)
        return 0;
    if (first != last && *first == *last)
        return *last == '.' ? ',' : '.';
    bool could_group = first == last && *digits != '0' && first > digits && first - digits <= 3 &&
                       strlen(last + 1) == 3 && strspn(last + 1, "0123456789") == 3;
    if (could_group)
        return 0;
    return *last;
}

static int take_decimal_mark(struct scan *scan)
{
    char digits[LONGEST_NUMBER];
    fill_row(scan);
    for (size_t i = 0; scan->columns[i].name && !scan->row.decimal_mark; i++)
        if (strip_number(scan->row.cells[i], digits))
            scan->row.decimal_mark = evident_decimal_mark(digits);
    return scan->row.decimal_mark != 0;
}

/* Remove thousands separators, and turn the decimal mark into a point.  Return false if a separator is
 * misplaced. */
static bool drop_grouping(char *digits, char decimal_mark)
{
    char *kept = digits;
    bool in_fraction = false;
    for (const char *next = digits; *next; next++) {
        if (*next == decimal_mark) {
            in_fraction = true;
            *kept++ = '.';
        } else if (*next != '.' && *next != ',') {
            *kept++ = *next;
        } else if (in_fraction || kept == digits || strspn(next + 1, "0123456789") != 3) {
            return false;
        }
    }
    *kept = '\0';
    return true;
}

int csv_number(const struct csv_row *row, size_t column, double *out, struct error *err)
{
    const char *cell = row->cells[column];
    const char *name = row->columns[column].name;
    char digits[LONGEST_NUMBER];
    if (!*cell)
        return error_set(err, "%s is empty; write a number", name);
    if (strip_number(cell, digits)) {
        char mark = evident_decimal_mark(digits);
        if (!mark)
            mark = row->decimal_mark;
        if (!mark && strpbrk(digits, ".,"))
            return error_set(err,
                             "%s is \"%s\", which may be thousands or a fraction; remove the thousands "
                             "separator, or add a 0 after the last decimal",
                             name, cell);
        if (drop_grouping(digits, mark) && parse_real(digits, out))
            return 0;
    }
    return error_set(err, "%s is \"%.60s\"; write a number", name, cell);
}

static int check_header(const struct header *header, const struct csv_column *columns, struct error *err)
{
    if (header->named && !header->missing)
        return header->repeated ? error_set(err, "the column %s appears twice; remove one", header->repeated)
                                : 0;
    struct text names = { 0 };
    for (; columns->name; columns++)
        if (columns->required)
            text_format(&names, "%s%s", names.len ? ", " : "", columns->name);
    if (header->named)
        error_format(err, "the header has no column %s; it needs: %s", header->missing, text_string(&names));
    else
        error_format(err, "there is no header; start the table with a row that names: %s",
                     text_string(&names));
    text_release(&names);
    return -1;
}

int csv_read(const char *name, const char *text, size_t size, const struct csv_column *columns,
             csv_visitor *visit, void *context, struct error *err)
{
    if (memchr(text, '\0', size))
        return error_set(err, "%s: not UTF-8 text; save it as CSV UTF-8, or convert it with iconv", name);
    struct header header = find_header(text, size, columns);
    if (check_header(&header, columns, err))
        return error_place(err, "%s:%zu", name, header.line);
    struct scan scan = { columns,   &header, .row.columns = columns, .visit = visit, .context = context,
                         .err = err };
    scan.take = take_decimal_mark;
    scan_rows(&scan, header.start, text + size);
    /* Where the comma is the decimal mark, spreadsheets do not use it to separate cells.  A comma-separated
     * file therefore has decimal points. */
    if (!scan.row.decimal_mark && header.dialect.separator == ',')
        scan.row.decimal_mark = '.';
    scan.take = take_row;
    return scan_rows(&scan, header.start, text + size) ? error_place(err, "%s:%zu", name, scan.row.line) : 0;
}

int csv_read_file(const char *path, const struct csv_column *columns, csv_visitor *visit, void *context,
                  struct error *err)
{
    size_t size;
    struct stream *stream = stream_open_whole(path, err);
    if (!stream)
        return -1;
    const char *text = stream_window(stream, &size);
    int status = csv_read(path, text, size, columns, visit, context, err);
    stream_close(stream);
    return status;
}
