#include "base/hash.h"

#include <string.h>

#define XXH_INLINE_ALL /* most keys are short, and for those a call costs as much as the hash */
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}
