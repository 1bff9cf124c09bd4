/* csv.h - read a CSV table, as a program or a spreadsheet saves it, through libcsv
 *
 * The header is the first line that names every required column, so a title may come above it.  Columns may
 * come in any order, and their names are compared without regard to case, spaces or punctuation.  The
 * separator may be a comma, a semicolon, a tab or "|".  Unwanted columns, empty rows, repeats of the header
 * and rows whose first cell is "Total" are skipped. */
#ifndef FORMAT_CSV_H
#define FORMAT_CSV_H

#include "base/error.h"
#include "base/mem.h"

enum { MOST_CSV_COLUMNS = 32 };

/* A list of wanted columns ends with a NULL name. */
struct csv_column {
    const char *name;
    const char *aliases; /* other names, separated by spaces; or NULL */
    bool required;
};

/* A row is valid only during the call to the visitor. */
struct csv_row {
    const struct csv_column *columns;
    const char *cells[MOST_CSV_COLUMNS]; /* by wanted column, trimmed; "" if it is empty or absent */
    bool present[MOST_CSV_COLUMNS];      /* whether the table has each wanted column */
    size_t line;
    char decimal_mark; /* '.' or ',', as the table's numbers show; 0 if it is unknown */
};

/* Return 0, or -1 with err set. */
typedef int csv_visitor(void *context, const struct csv_row *row, struct error *err);

/* Visit each row.  Return 0, or -1 with err set and starting with "NAME:LINE". */
int csv_read(const char *name, const char *text, size_t size, const struct csv_column *columns,
             csv_visitor *visit, void *context, struct error *err);

/* Like csv_read, for a plain or gzipped file, or "-" for standard input. */
int csv_read_file(const char *path, const struct csv_column *columns, csv_visitor *visit, void *context,
                  struct error *err);

/* Look for a header in the first lines of the text, and return how many of these columns it names. */
size_t csv_columns_named(const char *text, size_t size, const struct csv_column *columns);

/* Parse a cell as a number, which may have a decimal point or comma, thousands separators or a currency sign.
 * An empty cell is an error.  So is a cell such as 1,234 if nothing in the table shows what the comma means.
 * Return 0, or -1 with err set. */
int csv_number(const struct csv_row *row, size_t column, double *out, struct error *err);

#endif
