/* pasted_lines.h - the lines of a command's output, as it arrives through a terminal, a chat or a mail */
#ifndef INPUT_READERS_PASTED_LINES_H
#define INPUT_READERS_PASTED_LINES_H

#include "base/text.h"

/* Set `rest` to the text, and zero the other members.  Release `line` afterwards. */
struct pasted_lines {
    const char *rest;
    /* The current line's words, with one space between them.  It has no byte order mark, no colours, and none
     * of the > marks that quote it.  Tabs and no-break spaces count as spaces. */
    struct text line;
    size_t indent, number;
};

/* Go to the next line that is not blank.  Return false at the end. */
bool pasted_lines_next(struct pasted_lines *lines);

#endif
