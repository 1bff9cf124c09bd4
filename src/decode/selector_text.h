/* selector_text.h - label selectors as kubectl's -l takes them: "pool=spot,zone in (a,b),!gpu" */
#ifndef DECODE_SELECTOR_TEXT_H
#define DECODE_SELECTOR_TEXT_H

#include "decode/decode.h"

/* The empty text selects everything.  `field` names the selector in error messages.  Errors are recorded in
 * the decoder. */
struct selector decode_selector_text(struct decoder *decoder, const char *field, const char *text);

#endif
