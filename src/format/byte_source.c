#include "format/byte_source.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "base/mem.h"

/* These two bytes cannot follow one another in UTF-8, so in a text they always start gzip data. */
enum { GZIP_FIRST = 0x1f, GZIP_SECOND = 0x8b };

enum { INPUT_BYTES = 128 * 1024, GZIP_ONLY = MAX_WBITS + 16 };

struct byte_source {
    byte_reader *read;
    void *context;
    z_stream flow; /* its input and output pointers serve the plain parts too */
    enum { IN_TEXT, IN_BINARY, IN_GZIP, AFTER_GZIP } state;
    bool at_end;
    off_t offset;
    int read_error;
    const char *damage;
    unsigned char input[INPUT_BYTES];
};

struct byte_source *byte_source_open(byte_reader *read, void *context)
{
    struct byte_source *source = NEW(struct byte_source, 1);
    source->read = read;
    source->context = context;
    source->flow.next_in = source->input;
    if (inflateInit2(&source->flow, GZIP_ONLY) != Z_OK)
        mem_exhausted();
    return source;
}

void byte_source_close(struct byte_source *source)
{
    if (!source)
        return;
    inflateEnd(&source->flow);
    free(source);
}

/* Have at least two bytes of input, unless the file ends first. */
static void refill(struct byte_source *source)
{
    z_stream *flow = &source->flow;
    while (flow->avail_in < 2 && !source->at_end) {
        flow->next_in = memmove(source->input, flow->next_in, flow->avail_in);
        ssize_t size =
            source->read(source->context, source->input + flow->avail_in, INPUT_BYTES - flow->avail_in);
        source->read_error = size < 0 && errno != EINTR ? errno : 0;
        source->at_end = size == 0 || source->read_error;
        flow->avail_in += (uInt)MAX(size, 0);
        source->offset += MAX(size, 0);
    }
}

static void decompress(struct byte_source *source)
{
    int status = inflate(&source->flow, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR)
        mem_exhausted();
    if (status == Z_STREAM_END)
        source->state = AFTER_GZIP;
    else if (status != Z_OK)
        source->damage = source->flow.msg ? source->flow.msg : "unexpected end of file";
}

/* Copy up to the next place at which gzip data could start.  A file with a NUL in it is not text, and may
 * hold gzip's two bytes by chance, so the rest of it is copied as it is. */
static void copy_plain(struct byte_source *source)
{
    z_stream *flow = &source->flow;
    uInt size = MIN(flow->avail_in, flow->avail_out);
    if (source->state != IN_BINARY) {
        const unsigned char *mark = memchr(flow->next_in + 1, GZIP_FIRST, size - 1);
        size = mark ? (uInt)(mark - flow->next_in) : size;
        source->state = memchr(flow->next_in, '\0', size) ? IN_BINARY : IN_TEXT;
    }
    flow->next_out = mempcpy(flow->next_out, flow->next_in, size);
    flow->next_in += size;
    flow->avail_in -= size;
    flow->avail_out -= size;
}

size_t byte_source_read(struct byte_source *source, char *bytes, size_t size)
{
    z_stream *flow = &source->flow;
    flow->next_out = (unsigned char *)bytes;
    flow->avail_out = (uInt)size;
    while (flow->avail_out && !source->damage) {
        refill(source);
        if (source->state == IN_GZIP) {
            decompress(source);
        } else if (flow->avail_in == 0) {
            break;
        } else if (source->state == AFTER_GZIP && flow->next_in[0] == '\0') { /* padding to a block's size */
            flow->next_in++;
            flow->avail_in--;
        } else if (source->state != IN_BINARY && flow->avail_in > 1 && flow->next_in[0] == GZIP_FIRST &&
                   flow->next_in[1] == GZIP_SECOND) {
            inflateReset(flow);
            source->state = IN_GZIP;
        } else {
            copy_plain(source);
        }
    }
    return size - flow->avail_out;
}

off_t byte_source_offset(const struct byte_source *source)
{
    return source->offset - source->flow.avail_in;
}

int byte_source_check_end(const struct byte_source *source, struct error *err)
{
    if (source->read_error)
        return error_set(err, "cannot be read: %s; check the path and the disk",
                         strerror(source->read_error));
    if (source->damage)
        return error_set(err, "the gzip data is damaged or cut off (%s); copy the file again",
                         source->damage);
    return 0;
}
