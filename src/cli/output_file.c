#include "cli/output_file.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/text.h"

static bool is_somebody_elses(const char *path, const char *signature)
{
    struct stat status;
    char start[64] = "";
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    bool foreign = fgets(start, sizeof start, file) && !starts_with(start, signature);
    fclose(file);
    return foreign;
}

static int cannot_write(struct invocation *call, const char *path)
{
    return error_set(&call->err, "%s: cannot be written: %s; check the folder and the free space", path,
                     strerror(errno));
}

FILE *output_open(struct invocation *call, const char *path, const char *signature)
{
    if (same(path, "-"))
        return stdout;
    if (check_output(call, path))
        return NULL;
    if (is_somebody_elses(path, signature)) {
        error_format(
            &call->err,
            "%s: it exists and `podsim %s` did not write it, so it is left alone; choose another name", path,
            call->command->name);
        return NULL;
    }
    FILE *file = fopen(path, "w");
    if (!file)
        cannot_write(call, path);
    return file;
}

int output_close(struct invocation *call, const char *path, FILE *file)
{
    bool failed = ferror(file);
    return (file != stdout && fclose(file)) || failed ? cannot_write(call, path) : 0;
}
