/* Reading CSV tables in the forms that programs and spreadsheets save. */
#include "base/text.h"
#include "format/csv.h"
#include "tests/support/unit.h"

#define BOTH "a=0.5 b=1234 "

static const struct row {
    const char *name, *table, *expected;
} rows[] = {
    { "plain", "node_type,price\na,0.5\nb,1234\n", BOTH },
    { "another order, case and spelling", "Notes,PRICE,Node Type\nx,0.5,a\n,1234,b", BOTH },
    { "an alias", "type,price\na,0.5\nb,1234\n", BOTH },
    { "the name wins over an alias", "type,node_type,price\nx,a,0.5\nx,b,1234\n", BOTH },
    { "a title and empty rows", "Price, by type\r\n\r\ntype,price\r\n,\r\na,0.5\r\n \r\nb,1234\r\n", BOTH },
    { "a byte order mark and quotes", "\xef\xbb\xbf\"type\",\"price\"\r\" a\",\"$0.50\"\rb,\"1,234\"\r",
      BOTH },
    { "semicolons and decimal commas", "sep=;\ntype;price\na;0,5 €\nb;1.234\n", BOTH },
    { "tabs", "type\tprice\na\t0.5\nb\t1,234\n", BOTH },
    { "quotation marks are literal in a table separated by bars", "type|note|price|\na|\"x|0.5|\nb|y|1234|\n",
      BOTH },
    { "two tables joined", "type,price\na,0.5\ntype,price\nb,1234\n", BOTH },
    { "a row of sums", "type,price\na,0.5\nb,1234\nTOTAL:,1234.5\n", BOTH },
    { "a file that is cut off", "price|type|zone\n1|a|x\n2|b", "t:3: the file ends within a row" },
    { "thousands or a fraction", "type;price\na;1,234\n", "t:2: price is \"1,234\", which may be thousands" },
    { "an unquoted comma", "type,price\n\na,0,5\n", "t:3: the row has 3 cells and the header 2" },
    { "a cell of two lines", "type,price\n\"a\nb\",1\nc,x\n", "t:4: price is \"x\"; write a number" },
    { "a misplaced thousands separator", "type;price\na;1,23,4\n",
      "t:2: price is \"1,23,4\"; write a number" },
    { "an empty number", "type,price\na\n", "t:2: price is empty" },
    { "an unpaired quote", "type,price\n\"a,1\nb,2\n", "t:2: a quotation mark is unpaired" },
    { "a missing column", "Title\ntype,cost\na,1\n", "t:2: the header has no column price" },
    { "a repeated column", "type,price,Price\na,1,2\n", "t:1: the column price appears twice" },
    { "no header", "a,1\n",
      "t:1: there is no header; start the table with a row that names: node_type, price" },
};

static int print_row(void *context, const struct csv_row *row, struct error *err)
{
    double price;
    if (csv_number(row, 1, &price, err))
        return -1;
    text_format(context, "%s=%g ", row->cells[0], price);
    return 0;
}

static void check_row(void **state)
{
    static const struct csv_column columns[] = {
        { "node_type", "kind type", true }, { "price", NULL, true }, { "zone", NULL, false }, { 0 }
    };
    const struct row *row = *state;
    struct text read = { 0 };
    struct error err;
    if (csv_read("t", row->table, strlen(row->table), columns, print_row, &read, &err))
        assert_contains(err.message, row->expected);
    else
        assert_string_equal(text_string(&read), row->expected);
    text_release(&read);
}

int main(void)
{
    return RUN_TABLE(rows, check_row) != 0;
}
