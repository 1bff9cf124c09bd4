#include "cli/output_file.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "base/text.h"
#include "base/whole_file.h"

#define SEAL "checksum "

enum content { CONTENT_NONE, CONTENT_FOREIGN, CONTENT_UNSEALED, CONTENT_INTACT, CONTENT_EDITED };

static enum content classify(const char *text, size_t size, const char *signature)
{
    const char *newline = memchr(text, '\n', size);
    if (!newline || size < strlen(signature) || !starts_with(text, signature))
        return CONTENT_FOREIGN;
    const char *seal = memmem(text, (size_t)(newline - text), SEAL, strlen(SEAL));
    if (!seal)
        return CONTENT_UNSEALED;
    struct brief expected;
    snprintf(expected.text, sizeof expected.text, SEAL "%016llx",
             (unsigned long long)hash_bytes(newline, size - (size_t)(newline - text)));
    return starts_with(seal, expected.text) ? CONTENT_INTACT : CONTENT_EDITED;
}

/* A file that cannot be read counts as foreign. */
static enum content content_of(const char *path, const char *signature)
{
    struct stat status;
    if (same(path, "-") || stat(path, &status) || !S_ISREG(status.st_mode) || status.st_size == 0)
        return CONTENT_NONE;
    FILE *file = fopen(path, "r");
    if (!file)
        return CONTENT_FOREIGN;
    size_t size = (size_t)status.st_size;
    char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    fclose(file);
    if (text == MAP_FAILED)
        return CONTENT_FOREIGN;
    enum content content = classify(text, size, signature);
    munmap(text, size);
    return content;
}

bool output_is_unsealed(const char *path, const char *signature)
{
    return content_of(path, signature) == CONTENT_UNSEALED;
}

static bool offers_force(const struct command *command)
{
    const struct flag *flag = command->flags;
    while (flag->name && !same(flag->name, "force"))
        flag++;
    return flag->name;
}

int output_check(struct invocation *call, const char *path, const char *loss)
{
    if (same(path, "-"))
        return 0;
    if (check_output(call, path) || whole_file_check_writable(path, &call->err))
        return -1;
    if (!loss || flag_given(call, "force"))
        return 0;
    return error_set(
        &call->err, "%s: %s, so it is left alone; choose another name, as podsim will not overwrite it%s",
        path, loss, offers_force(call->command) ? " without --force" : ", or delete it yourself");
}

int output_check_text(struct invocation *call, const char *path, const char *signature)
{
    static const char *const losses[] = {
        [CONTENT_FOREIGN] = "this file is not an earlier output of this command",
        [CONTENT_EDITED] = "this file was edited after podsim wrote it",
    };
    return output_check(call, path, losses[content_of(path, signature)]);
}

FILE *output_open(struct invocation *call, const char *path, const char *signature)
{
    if (same(path, "-"))
        return stdout;
    return output_check_text(call, path, signature) ? NULL : whole_file_open(path, &call->err);
}

int output_close(struct invocation *call, const char *path, FILE *file)
{
    if (file == stdout)
        return ferror(file) ? whole_file_error(path, &call->err) : 0;
    return whole_file_close(file, path, &call->err);
}

void output_discard(FILE *file)
{
    if (file != stdout)
        fclose(file);
}

int output_save_sealed(struct invocation *call, const char *path, const struct sealed_type *type,
                       const char *text)
{
    const char *rest = strchrnul(text, '\n');
    FILE *file = output_open(call, path, type->signature);
    if (!file)
        return -1;
    fprintf(file, "%.*s%s" SEAL "%016llx%s", (int)(rest - text), text, type->opening,
            (unsigned long long)hash_text(rest), type->closing);
    fputs(rest, file);
    return output_close(call, path, file);
}
