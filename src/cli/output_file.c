#include "cli/output_file.h"

#include <sys/stat.h>

#include "base/text.h"
#include "base/whole_file.h"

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

FILE *output_open(struct invocation *call, const char *path, const char *signature)
{
    if (same(path, "-"))
        return stdout;
    if (check_output(call, path))
        return NULL;
    if (is_somebody_elses(path, signature)) {
        error_format(&call->err,
                     "%s: this file was not written by `podsim %s`, so podsim will not overwrite it; choose "
                     "another name",
                     path, call->command->name);
        return NULL;
    }
    return whole_file_open(path, &call->err);
}

int output_close(struct invocation *call, const char *path, FILE *file)
{
    if (file == stdout)
        return ferror(file) ? whole_file_error(path, &call->err) : 0;
    return whole_file_close(file, path, &call->err);
}
