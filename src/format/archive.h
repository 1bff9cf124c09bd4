/* archive.h - the members of a tar or zip archive, as one stream after another
 *
 * Nothing is written to disk, so a member's name is only a label.  libarchive never sees gzip data: the
 * streams around it take that off, and check it. */
#ifndef FORMAT_ARCHIVE_H
#define FORMAT_ARCHIVE_H

#include "format/stream.h"

/* How much an archive and those within it have unpacked to, for the limits in bounds.h. */
struct unpacking {
    const struct stream *outermost;
    int64_t bytes, members;
    int64_t zip_offset; /* in the outermost file, if it is a zip that libarchive reads by itself */
    int depth;
    bool is_past_limit;
};

struct archive_member {
    const char *name;
    const char *link;      /* the target of a symbolic or hard link, or NULL */
    struct stream *stream; /* NULL for a link */
};

/* Return 0, or -1 with err set.  The visitor need not read the member to its end. */
typedef int member_visitor(void *context, const struct archive_member *member, struct error *err);

bool starts_archive(const char *bytes, size_t size);

/* Visit the files and links of the archive at the start of the stream's window.  Return 0, or -1 with err
 * set.  A fault of the archive itself takes the place of the visitor's error, and its message starts with
 * `name`. */
int archive_each_member(const char *name, struct stream *stream, struct unpacking *unpacking,
                        member_visitor *visit, void *context, struct error *err);

#endif
