#include "format/yaml_numbers.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>

#include "base/text.h"

#define TEXT_MAPS "metadata labels annotations matchLabels nodeSelector selector data parameters tags"
#define TEXT_KEYS "name namespace key values version image uid zone queue pool"

enum { LONGEST_NUMBER = 80 };

/* Doubles hold every whole number up to this. */
#define LARGEST_EXACT 9007199254740992.0

static bool parse_in_any_base(const char *text, int64_t *number)
{
    const char *digits = text + (*text == '+' || *text == '-');
    int base = *digits == '0' ? 8 : 10;
    const char *letter = base == 8 && digits[1] ? strchr("box", tolower((unsigned char)digits[1])) : NULL;
    if (letter) {
        base = *letter == 'b' ? 2 : *letter == 'o' ? 8 : 16;
        digits += 2;
    }
    if (!*digits || digits[strspn(digits, "0123456789abcdefABCDEF")])
        return false;
    char *end;
    errno = 0;
    *number = strtoll(digits, &end, base) * (*text == '-' ? -1 : 1);
    return !*end && !errno;
}

bool yaml_whole_number(const char *text, int64_t *number)
{
    char bare[LONGEST_NUMBER];
    size_t size = 0;
    double real;
    if (!*text || !strchr("0123456789+-.", *text) || strlen(text) >= sizeof bare)
        return false;
    for (; *text; text++)
        if (*text != '_')
            bare[size++] = *text;
    bare[size] = '\0';
    if (parse_in_any_base(bare, number))
        return true;
    if (bare[strspn(bare, "0123456789+-.eE")] || !parse_real(bare, &real) || real != floor(real) ||
        fabs(real) > LARGEST_EXACT)
        return false;
    *number = (int64_t)real;
    return true;
}

bool yaml_key_wants_text(const char *outer_key, const char *key)
{
    size_t size = strlen(key);
    return is_one_of(outer_key, TEXT_MAPS) || is_one_of(key, TEXT_KEYS) ||
           (size > strlen("Name") && same(key + size - strlen("Name"), "Name")) ||
           (same(key, "value") && is_one_of(outer_key, "taints tolerations startupTaints nodeTaints env"));
}
