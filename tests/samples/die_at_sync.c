/* For LD_PRELOAD: die of the signal $DIE_OF at the worst moment, when a file is written and not yet
 * committed. SQLite syncs its journal and the folder first, and those are let through. */
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int fsync(int descriptor)
{
    const char *number = getenv("DIE_OF");
    const char *results = getenv("RESULTS");
    struct stat synced;
    struct stat named;
    if (!number || !results || fstat(descriptor, &synced) || stat(results, &named))
        abort();
    if (synced.st_nlink == 0 || synced.st_ino == named.st_ino) {
        signal(SIGINT, SIG_DFL);
        raise((int)strtol(number, NULL, 10));
    }
    return 0;
}

int fdatasync(int descriptor)
{
    return fsync(descriptor);
}
