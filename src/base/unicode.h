/* unicode.h - find the characters that act on a terminal or reorder text, instead of being shown */
#ifndef BASE_UNICODE_H
#define BASE_UNICODE_H

#include "base/mem.h"

struct character {
    uint32_t code; /* NONE for a byte that is not valid UTF-8 */
    size_t size;   /* in bytes; 0 if the text ends in the middle of the character */
};

/* The first character of a text that has at least one byte. */
struct character character_at(const char *text, size_t size);

/* Whether it is a C0 or C1 control, DEL, a line or paragraph separator, or a control of writing direction. */
bool character_is_control(uint32_t code);

#endif
