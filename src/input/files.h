/* files.h - walks files and folders, and passes each file to the reader for its format */
#ifndef INPUT_FILES_H
#define INPUT_FILES_H

#include "base/ignored.h"
#include "base/progress.h"
#include "input/readers/job_log.h"

struct trace_loader {
    struct reader reader;
    struct job_log jobs;
    word_list ignored;
    bool one_thread; /* do not decompress on a second thread */
    const struct progress *progress;
};

/* Each returns 0, or -1 with the decoder's error set. */
int read_path(struct trace_loader *loader, const char *path);
int read_bytes(struct trace_loader *loader, const char *name, const char *bytes, size_t size);

#endif
