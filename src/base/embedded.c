#include "base/embedded.h"

#include <stdio.h>

#include "base/text.h"

const char *embedded_text(const char *path)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (same(file->path, path))
            return file->text;
    return NULL;
}

bool embedded_next(struct embedded_walk *walk)
{
    size_t before = strlen(walk->prefix);
    size_t after = strlen(walk->suffix);
    for (walk->file = walk->file ? walk->file + 1 : embedded_files; walk->file->path; walk->file++) {
        const char *path = walk->file->path;
        size_t size = strlen(path);
        if (size > before + after && starts_with(path, walk->prefix) &&
            same(path + size - after, walk->suffix)) {
            snprintf(walk->name, sizeof walk->name, "%.*s", (int)(size - before - after), path + before);
            return true;
        }
    }
    return false;
}
