/* fuzz_main.c - run a fuzz target once on each file that is named, with any compiler and without libFuzzer */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "tests/fuzz/fuzz.h"

/* The bytes get a block of exactly their size, as under libFuzzer, so that ASan sees a read past their end.
 */
static int run_on(const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) ? NULL : fopen(path, "rb");
    if (!file)
        return -1;
    size_t size = (size_t)status.st_size;
    uint8_t *bytes = malloc(size ? size : 1);
    int result = bytes && fread(bytes, 1, size, file) == size ? LLVMFuzzerTestOneInput(bytes, size) : -1;
    free(bytes);
    fclose(file);
    return result;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "%s\n", argv[i]);
        if (run_on(argv[i])) {
            perror(argv[i]);
            return 1;
        }
    }
    printf("ran %d files\n", argc - 1);
    return 0;
}
