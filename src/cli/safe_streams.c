#include "cli/safe_streams.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "base/unicode.h"

enum { ESCAPE = 0x1b };

struct safe_stream {
    int descriptor;
    bool colour;
    struct text waiting; /* between writes: the start of a character or of a colour, whose rest is to come */
    struct text safe;
};

/* The length of the ESC [ 0 m or ESC [ 3 DIGIT m that `text` starts with; 1 if it starts with neither, and 0
 * if the text ends too soon to tell. */
static size_t colour_size(const char *text)
{
    if (text[1] != '[')
        return text[1] != '\0';
    size_t digits = strspn(text + 2, "0123456789");
    if (digits <= 2 && !text[2 + digits])
        return 0;
    bool is_colour = (digits == 1 && text[2] == '0') || (digits == 2 && text[2] == '3');
    return is_colour && text[2 + digits] == 'm' ? digits + 3 : 1;
}

/* Move the first unit of `text` to the safe text, and return its size.  Return 0 if it is incomplete. */
static size_t take(struct safe_stream *stream, const char *text, size_t size)
{
    size_t plain = 0;
    while (plain < size &&
           ((text[plain] >= ' ' && text[plain] <= '~') || text[plain] == '\n' || text[plain] == '\t'))
        plain++;
    struct character first = character_at(text, size);
    if (stream->colour && first.code == ESCAPE) {
        first.size = colour_size(text);
        plain = first.size > 1 ? first.size : 0;
    }
    if (plain)
        text_append(&stream->safe, text, plain);
    else if (first.size && character_is_control(first.code))
        text_format(&stream->safe, "\\u%04x", first.code);
    else
        text_append(&stream->safe, first.code == NONE ? "?" : text, first.size);
    return plain ? plain : first.size;
}

static ssize_t write_safely(void *cookie, const char *bytes, size_t size)
{
    struct safe_stream *stream = cookie;
    struct text *waiting = &stream->waiting;
    size_t done = 0;
    text_append(waiting, bytes, size);
    text_reset(&stream->safe);
    for (size_t taken = 1; taken && done < waiting->len; done += taken)
        taken = take(stream, waiting->at + done, waiting->len - done);
    waiting->len -= done;
    memmove(waiting->at, waiting->at + done, waiting->len);
    for (size_t sent = 0; sent < stream->safe.len;) {
        ssize_t written = write(stream->descriptor, stream->safe.at + sent, stream->safe.len - sent);
        if (written < 0 && errno != EINTR)
            return 0;
        sent += (size_t)MAX(written, 0);
    }
    return (ssize_t)size;
}

static int close_safely(void *cookie)
{
    struct safe_stream *stream = cookie;
    text_release(&stream->waiting);
    text_release(&stream->safe);
    free(stream);
    return 0;
}

static FILE *open_safely(int descriptor, bool colour, int buffering)
{
    struct safe_stream *stream = NEW(struct safe_stream, 1);
    *stream = (struct safe_stream){ .descriptor = descriptor, .colour = colour };
    FILE *file =
        fopencookie(stream, "w", (cookie_io_functions_t){ .write = write_safely, .close = close_safely });
    if (!file)
        mem_exhausted();
    setvbuf(file, NULL, buffering, 0);
    return file;
}

struct standard_streams safe_streams_install(bool colour)
{
    struct standard_streams original = { stdout, stderr };
    stdout = open_safely(STDOUT_FILENO, colour, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF);
    stderr = open_safely(STDERR_FILENO, false, _IOLBF);
    return original;
}

void safe_streams_remove(struct standard_streams original)
{
    fclose(stdout);
    fclose(stderr);
    stdout = original.out;
    stderr = original.err;
}
