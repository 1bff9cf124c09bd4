#include "cli/piped_files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/stream.h"

/* The descriptor that the path names, or -1. */
static int descriptor_of(const char *path)
{
    int64_t number;
    if (same(path, "/dev/stdin"))
        return STDIN_FILENO;
    bool names_one = starts_with(path, "/dev/fd/") || starts_with(path, "/proc/self/fd/");
    return names_one && parse_integer(strrchr(path, '/') + 1, &number) ? (int)number : -1;
}

/* Opening the path again opens the temporary file from its start, and messages still name the user's path. */
static int keep_content(const char *path, int descriptor, struct error *err)
{
    struct stream *stream = stream_open_whole(path, err);
    if (!stream)
        return -1;
    size_t size;
    const char *bytes = stream_window(stream, &size);
    FILE *copy = tmpfile();
    int status = 0;
    if (!copy || fwrite(bytes, 1, size, copy) != size || fflush(copy) || dup2(fileno(copy), descriptor) < 0)
        status =
            error_set(err, "%s: cannot keep a copy of this pipe: %s; give a file", path, strerror(errno));
    if (copy)
        fclose(copy);
    stream_close(stream);
    return status;
}

static int keep_if_piped(const char *path, struct error *err)
{
    struct stat file;
    if (!same(path, "-") && (stat(path, &file) || !S_ISFIFO(file.st_mode)))
        return 0;
    if (descriptor_of(path) < 0)
        return error_set(err, "%s: this command reads the pipe more than once; give a file, or /dev/stdin",
                         path);
    return keep_content(path, descriptor_of(path), err);
}

int keep_piped_files(struct invocation *call, const char *flag)
{
    struct text path = { 0 };
    int status = 0;
    EACH (value, *flag_values(call, flag)) {
        for (const char *rest = *value; *rest && status == 0; rest += strspn(rest, ",")) {
            text_reset(&path);
            text_format(&path, "%.*s", (int)strcspn(rest, ","), rest);
            rest += path.len;
            status = keep_if_piped(text_string(&path), &call->err);
        }
    }
    text_release(&path);
    return status;
}
