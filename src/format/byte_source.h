/* byte_source.h - the bytes of a file in which plain and gzipped parts may follow one another
 *
 * `cat audit-1.log.gz audit.log` makes such a stream.  zlib's gzread would drop the plain part in silence. */
#ifndef FORMAT_BYTE_SOURCE_H
#define FORMAT_BYTE_SOURCE_H

#include <sys/types.h>

#include "base/error.h"

/* Gives bytes as read(2) does. */
typedef ssize_t byte_reader(void *context, void *bytes, size_t size);

struct byte_source *byte_source_open(byte_reader *read, void *context);
void byte_source_close(struct byte_source *source); /* accepts NULL */

/* Fill `bytes`, and return how many were read.  That is less than `size` only at the end or at a fault. */
size_t byte_source_read(struct byte_source *source, char *bytes, size_t size);

/* The number of bytes taken from the file so far. */
off_t byte_source_offset(const struct byte_source *source);

/* Once a read has returned 0: return 0 if the file ended properly, or else -1 with err set. */
int byte_source_check_end(const struct byte_source *source, struct error *err);

#endif
