#include "base/unicode.h"

/* The C library's decoder is not used, because it follows the user's locale. */
struct character character_at(const char *text, size_t size)
{
    static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
    const struct character invalid = { NONE, 1 };
    uint32_t code = (unsigned char)*text;
    if (code < 0xc0 || code > 0xf4)
        return code < 0x80 ? (struct character){ code, 1 } : invalid;
    size_t length = 2U + (code >= 0xe0) + (code >= 0xf0);
    code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if (i == size)
            return (struct character){ NONE, 0 };
        if ((text[i] & 0xc0) != 0x80)
            return invalid;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[length] || code > 0x10ffff || is_surrogate ? invalid
                                                                      : (struct character){ code, length };
}

bool character_is_control(uint32_t code)
{
    return code < ' ' || (code >= 0x7f && code <= 0x9f) || code == 0x61c || code == 0x200e ||
           code == 0x200f || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}
