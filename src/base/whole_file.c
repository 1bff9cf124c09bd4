#include "base/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

int whole_file_error(const char *path, struct error *err)
{
    return error_set(err, "%s: cannot be written: %s; check the folder and the free space", path,
                     strerror(errno ? errno : EIO));
}

static bool is_special(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           (!S_ISREG(status.st_mode) || starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/"));
}

/* Resolve symbolic links, so that a link's target is replaced and the link is kept.  The caller frees the
 * result. */
static char *target_of(const char *path)
{
    char *target = realpath(path, NULL);
    return target ? target : mem_string(path);
}

static FILE *open_unnamed(const char *path)
{
    char *target = target_of(path);
    int descriptor = open(dirname(target), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    free(target);
    if (descriptor >= 0)
        return fdopen(descriptor, "w+");
    return errno == EOPNOTSUPP ? tmpfile() : NULL; /* NFS, for example, lacks O_TMPFILE */
}

/* The mode is tested too, because `access` lets root write to any file. */
int whole_file_check_writable(const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode) ||
        ((status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) && access(path, W_OK) == 0))
        return 0;
    return error_set(
        err,
        "%s: the file is read-only, so it is left alone; choose another name, or make it writable with chmod",
        path);
}

FILE *whole_file_open(const char *path, struct error *err)
{
    if (whole_file_check_writable(path, err))
        return NULL;
    FILE *file = is_special(path) ? fopen(path, "w") : open_unnamed(path);
    if (!file)
        whole_file_error(path, err);
    return file;
}

static bool copy_bytes(FILE *from, FILE *to)
{
    char buffer[BUFSIZ];
    rewind(from);
    for (size_t size; (size = fread(buffer, 1, sizeof buffer, from));)
        if (fwrite(buffer, 1, size, to) < size)
            return false;
    return !ferror(from);
}

/* Give a new file the owner and mode of the one at `target`, if there is one.  If the group cannot be kept,
 * the new group gets no rights. */
static bool take_over_mode(FILE *file, const char *target)
{
    struct stat old;
    if (stat(target, &old))
        return true;
    bool same_group =
        !fchown(fileno(file), old.st_uid, old.st_gid) || !fchown(fileno(file), (uid_t)-1, old.st_gid);
    /* File systems without modes, such as FAT, refuse with EPERM. */
    return !fchmod(fileno(file), old.st_mode & (S_IRWXU | (same_group ? S_IRWXG : 0) | S_IRWXO)) ||
           errno == EPERM;
}

static bool copy_to(FILE *file, const char *path, const char *target)
{
    FILE *copy = fopen(path, "wx");
    bool copied = copy && take_over_mode(copy, target) && copy_bytes(file, copy) && !fflush(copy) &&
                  !fsync(fileno(copy));
    return copy && !fclose(copy) && copied;
}

/* linkat cannot replace an existing file.  In that case the file gets a temporary name, and is then renamed.
 * Signals are blocked meanwhile, so that Ctrl-C cannot leave the temporary name behind. */
static bool link_into_place(FILE *file, const char *path)
{
    char *target = target_of(path);
    struct text handle = { 0 };
    struct text partial = { 0 };
    sigset_t all;
    sigset_t before;
    text_format(&handle, "/proc/self/fd/%d", fileno(file));
    text_format(&partial, "%s.%ld.partial", target, (long)getpid());
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool named = linkat(AT_FDCWD, handle.at, AT_FDCWD, target, AT_SYMLINK_FOLLOW) == 0 ||
                 ((linkat(AT_FDCWD, handle.at, AT_FDCWD, partial.at, AT_SYMLINK_FOLLOW) == 0 ||
                   copy_to(file, partial.at, target)) &&
                  rename(partial.at, target) == 0);
    int cause = errno;
    if (!named)
        unlink(partial.at);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    text_release(&handle);
    text_release(&partial);
    free(target);
    errno = cause;
    return named;
}

int whole_file_close(FILE *file, const char *path, struct error *err)
{
    bool written = !fflush(file) && !ferror(file) &&
                   (is_special(path) ||
                    (take_over_mode(file, path) && !fsync(fileno(file)) && link_into_place(file, path)));
    int status = written ? 0 : whole_file_error(path, err);
    fclose(file);
    return status;
}

int whole_file_copy(FILE *content, const char *path, struct error *err)
{
    FILE *file = whole_file_open(path, err);
    if (!file)
        return -1;
    if (copy_bytes(content, file))
        return whole_file_close(file, path, err);
    whole_file_error(path, err);
    fclose(file);
    return -1;
}
