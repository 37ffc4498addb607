/* Stands in for libFuzzer's main: runs each file of a directory whole, and cut short. */
#include <dirent.h>
#include <limits.h>
#include <stdio.h>

#include "fuzz/target.h"

static int replay(const char *directory, const char *name)
{
    static uint8_t input[1 << 16];
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = name[0] == '.' ? NULL : fopen(path, "rb");
    if (!file)
        return 0;
    const size_t size = fread(input, 1, sizeof input, file);
    fclose(file);
    for (size_t cut = 0; cut < size; cut += 1 + cut / 8)
        LLVMFuzzerTestOneInput(input, cut);
    LLVMFuzzerTestOneInput(input, size);
    return 1;
}

int main(int argc, char **argv)
{
    DIR *listing = argc == 2 ? opendir(argv[1]) : NULL;
    if (!listing) {
        fprintf(stderr, "usage: %s DIRECTORY\n", argv[0]);
        return 2;
    }
    int count = 0;
    for (struct dirent *entry; (entry = readdir(listing));)
        count += replay(argv[1], entry->d_name);
    closedir(listing);
    printf("replayed %d inputs\n", count);
    return count == 0;
}
