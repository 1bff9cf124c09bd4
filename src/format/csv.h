/* csv.h - a table as a program or a spreadsheet saves it, read through libcsv
 *
 * The header is the first line that names every required column, so a title may stand above it.  Columns may
 * come in any order, and their names are compared without regard to case, spaces or punctuation.  Commas,
 * semicolons, tabs or bars separate them.  Other columns, empty rows, repeats of the header and rows
 * that start with "Total" are passed over. */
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

/* Valid during the visit. */
struct csv_row {
    const struct csv_column *columns;
    const char *cells[MOST_CSV_COLUMNS]; /* by wanted column, trimmed; "" if it is empty or absent */
    bool present[MOST_CSV_COLUMNS];      /* the table has that column */
    size_t line;
    char decimal_mark; /* as the table's numbers show it; 0 if none does */
};

/* Return 0, or -1 with err set. */
typedef int csv_visitor(void *context, const struct csv_row *row, struct error *err);

/* Visit each row.  Return 0, or -1 with err set and starting with "NAME:LINE". */
int csv_read(const char *name, const char *text, size_t size, const struct csv_column *columns,
             csv_visitor *visit, void *context, struct error *err);

/* The same for a plain or gzipped file, or "-". */
int csv_read_file(const char *path, const struct csv_column *columns, csv_visitor *visit, void *context,
                  struct error *err);

/* The most of these columns that any one of the text's first lines names. */
size_t csv_columns_named(const char *text, size_t size, const struct csv_column *columns);

/* A cell as a number, with a decimal point or comma, grouped digits or a currency sign.  An empty cell is an
 * error, and so is one such as 1,234 where nothing in the table tells which is meant.
 * Return 0, or -1 with err set. */
int csv_number(const struct csv_row *row, size_t column, double *out, struct error *err);

#endif
