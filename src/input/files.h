/* files.h - walks files, folders and archives, and passes each file to the reader for its format */
#ifndef INPUT_FILES_H
#define INPUT_FILES_H

#include "base/ignored.h"
#include "base/progress.h"
#include "format/archive.h"
#include "input/coverage.h"
#include "input/readers/described_nodes.h"
#include "input/readers/job_log.h"

struct trace_loader {
    struct reader reader;
    struct job_log jobs;
    word_list ignored;
    bool one_thread; /* do not decompress on a second thread */
    const struct progress *progress;

    described_nodes described;
    struct coverage coverage;
    struct unpacking unpacking;
    const char *input;        /* the path that the user named, and that is being read */
    const char *folder;       /* the first such path that is a folder or an archive, or NULL */
    bool has_members;         /* `input` is a folder or an archive */
    struct error first_fault; /* why the first file of `input` that was left out could not be read */
};

/* Each returns 0, or -1 with the decoder's error set. */
int read_path(struct trace_loader *loader, const char *path);
int read_bytes(struct trace_loader *loader, const char *name, const char *bytes, size_t size);

/* Add what had to wait until all files were read. */
int finish_files(struct trace_loader *loader);

/* Once all writes are there: fail if folders or archives were given, and the input has nothing that podsim
 * uses. */
int check_files_were_useful(const struct trace_loader *loader);

/* Release all but the reader and the jobs. */
void release_files(struct trace_loader *loader);

#endif
