#include "input/readers/unusable_files.h"

#include <ctype.h>

#include "base/text.h"
#include "input/readers/pasted_lines.h"

enum { UTF16_SAMPLE = 32, SIMKUBE_SAMPLE = 64, LINES_ABOVE_TABLE = 12 };

#define COMPRESSED(format, command)                                                                          \
    "this file is compressed with " format ", which podsim does not read; use `" command                     \
    " FILE | podsim inspect -`"

static bool is_utf16(const char *bytes, size_t size)
{
    bool alternates = size >= UTF16_SAMPLE;
    for (size_t i = 0; alternates && i < UTF16_SAMPLE; i += 2)
        alternates = bytes[i] && !bytes[i + 1];
    return alternates || starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff");
}

/* A MessagePack map that starts with one of these keys. */
static bool is_simkube_trace(const char *bytes, size_t size)
{
    static const char *const keys[] = { "\xa7version",
                                        "\xa6"
                                        "config",
                                        "\xa6"
                                        "events",
                                        "\xaetrackedObjects" };
    for (size_t i = 0; i < ARRAY_LEN(keys) && ((unsigned char)*bytes & 0xe0) == 0x80; i++)
        if (memmem(bytes, MIN(size, SIMKUBE_SAMPLE), keys[i], strlen(keys[i])))
            return true;
    return false;
}

const char *refusal_of_bytes(const char *bytes, size_t size)
{
    static const char *const by_start[][2] = {
        { "\xfd"
          "7zXZ",
          COMPRESSED("xz", "xz -dc") },
        { "\x28\xb5\x2f\xfd", COMPRESSED("zstd", "zstd -dc") },
        { "\x04\x22\x4d\x18", COMPRESSED("lz4", "lz4 -dc") },
        { "7z\xbc\xaf",
          "this is a 7-Zip archive, which podsim does not read; use `7z x FILE`, and give the folder" },
    };
    for (size_t i = 0; i < ARRAY_LEN(by_start); i++)
        if (starts_with(bytes, by_start[i][0]))
            return by_start[i][1];
    if (size > 4 && starts_with(bytes, "BZh") && starts_with(bytes + 4, "1AY&SY"))
        return COMPRESSED("bzip2", "bzip2 -dc");
    if (is_utf16(bytes, size))
        return "this file is UTF-16, as `>` writes in Windows PowerShell, and podsim reads UTF-8; use `iconv "
               "-f "
               "UTF-16 -t UTF-8 FILE | podsim inspect -`, or save it with `| Out-File -Encoding utf8`";
    if (is_simkube_trace(bytes, size))
        return "this is a SimKube trace, which podsim does not read; give the cluster's audit log, or "
               "`kubectl "
               "get nodes,pods,deploy,rs,sts,ds,jobs -A -o yaml`";
    return NULL;
}

static bool is_table_header(const char *line)
{
    size_t first = strcspn(line, " ");
    return (starts_with(line, "NAME ") || starts_with(line, "NAMESPACE ") ||
            starts_with(line, "LAST SEEN ")) &&
           isupper((unsigned char)line[first + 1]) && isupper((unsigned char)line[first + 2]) &&
           !strchr(line, ':');
}

const char *refusal_of_table(const char *text)
{
    struct pasted_lines lines = { .rest = text };
    const char *refusal = NULL;
    for (int count = 0; !refusal && count < LINES_ABOVE_TABLE && pasted_lines_next(&lines); count++) {
        if (!is_table_header(lines.line.at))
            continue;
        refusal =
            strstr(lines.line.at, "LAST SEEN")
                ? "this is a table from `kubectl get events`, which has no exact times; use `kubectl get "
                  "events -A -o json`"
                : "this is a table from `kubectl get` or `kubectl top`, which does not show requests or "
                  "capacity; use `kubectl get nodes,pods -A -o yaml`";
    }
    text_release(&lines.line);
    return refusal;
}
