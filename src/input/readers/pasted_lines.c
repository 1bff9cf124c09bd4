#include "input/readers/pasted_lines.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

static size_t invisible_size(const char *text)
{
    if (starts_with(text, BYTE_ORDER_MARK))
        return strlen(BYTE_ORDER_MARK);
    size_t size = starts_with(text, "\x1b[") ? 2 + strspn(text + 2, "0123456789;") : 0;
    return size && text[size] == 'm' ? size + 1 : 0;
}

static size_t blank_size(const char *text, bool starts_line)
{
    if (starts_with(text, NO_BREAK_SPACE))
        return strlen(NO_BREAK_SPACE);
    return *text == ' ' || *text == '\t' || (starts_line && *text == '>');
}

static void take_line(struct pasted_lines *lines)
{
    const char *at = lines->rest;
    const char *end = at + strcspn(at, "\r\n");
    bool follows_blank = false;
    text_reset(&lines->line);
    lines->indent = 0;
    while (at < end) {
        size_t blank = blank_size(at, lines->line.len == 0);
        size_t skipped = blank ? blank : invisible_size(at);
        lines->indent += blank && lines->line.len == 0;
        if (!skipped && follows_blank && lines->line.len)
            text_append(&lines->line, " ", 1);
        if (!skipped)
            text_append(&lines->line, at, 1);
        follows_blank = blank || (skipped && follows_blank);
        at += MAX(skipped, 1);
    }
    end += *end == '\r';
    lines->rest = end + (*end == '\n');
    lines->number++;
}

bool pasted_lines_next(struct pasted_lines *lines)
{
    while (*lines->rest) {
        take_line(lines);
        if (lines->line.len)
            return true;
    }
    return false;
}
