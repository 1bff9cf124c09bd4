/* export_pages.h - tells whether a record of an export says that there was more to export */
#ifndef INPUT_READERS_EXPORT_PAGES_H
#define INPUT_READERS_EXPORT_PAGES_H

#include "format/value.h"

enum export_page {
    NOT_A_PAGE,
    PAGE_IS_LAST,
    PAGE_HAS_NEXT, /* it has a token with which to ask for the next page */
    PAGE_IS_CUT,   /* the service stopped at a limit of its own */
};

/* `events` is the number of events that the file has given so far, this record's included.  If the result is
 * PAGE_HAS_NEXT or PAGE_IS_CUT, *sign is set to the name of the field that says so. */
enum export_page export_page_of(struct value record, size_t events, const char **sign);

#endif
