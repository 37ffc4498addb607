/* Failures of the system, on the last rank alone. The linker's --wrap sends the library's calls
 * through the functions below. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/harness.h"

typedef enum fault {
    NO_FAULT,
    BAD_SECTOR,
    FILE_SHRINKS,
    CALLS_RETURN_EARLY,
    DISK_FILLS,
    SYNC_FAILS,
    KILLED,
    NAME_GETS_TAKEN,
    PLAIN_RENAME_ONLY,
    NAME_GETS_TAKEN_AND_PLAIN_RENAME
} fault;

static field links;
static fault current;
static atomic_int calls;

static int fail_with(int error)
{
    errno = error;
    return -1;
}

/* Every third call is interrupted, and the others move only a few bytes. */
static bool is_interrupted(size_t *bytes)
{
    if (current != CALLS_RETURN_EARLY)
        return false;
    *bytes = *bytes > 1001 ? 1001 : *bytes;
    return calls++ % 3 == 0;
}

ssize_t real_pread(int descriptor, void *data, size_t bytes, off_t offset) __asm__("__real_pread");
ssize_t faulty_pread(int descriptor, void *data, size_t bytes,
                     off_t offset) __asm__("__wrap_pread");
ssize_t faulty_pread(int descriptor, void *data, size_t bytes, off_t offset)
{
    if (is_interrupted(&bytes))
        return fail_with(EINTR);
    if (current == BAD_SECTOR && offset > 0)
        return fail_with(EIO);
    return current == FILE_SHRINKS && offset > 0 ? 0 : real_pread(descriptor, data, bytes, offset);
}

ssize_t real_pwrite(int descriptor, const void *data, size_t bytes,
                    off_t offset) __asm__("__real_pwrite");
ssize_t faulty_pwrite(int descriptor, const void *data, size_t bytes,
                      off_t offset) __asm__("__wrap_pwrite");
ssize_t faulty_pwrite(int descriptor, const void *data, size_t bytes, off_t offset)
{
    if (is_interrupted(&bytes))
        return fail_with(EINTR);
    if (current == KILLED && calls++ > 0)
        raise(SIGKILL);
    if (current == DISK_FILLS && calls++ > 0)
        return fail_with(ENOSPC);
    return real_pwrite(descriptor, data, bytes, offset);
}

int real_fsync(int descriptor) __asm__("__real_fsync");
int faulty_fsync(int descriptor) __asm__("__wrap_fsync");
int faulty_fsync(int descriptor)
{
    return current == SYNC_FAILS ? fail_with(EDQUOT) : real_fsync(descriptor);
}

int real_rename(int from_at, const char *from, int to_at, const char *to,
                unsigned flags) __asm__("__real_renameat2");
int faulty_rename(int from_at, const char *from, int to_at, const char *to,
                  unsigned flags) __asm__("__wrap_renameat2");
int faulty_rename(int from_at, const char *from, int to_at, const char *to, unsigned flags)
{
    if (current == NAME_GETS_TAKEN || current == NAME_GETS_TAKEN_AND_PLAIN_RENAME)
        close(creat(to, 0600));
    if (current == PLAIN_RENAME_ONLY || current == NAME_GETS_TAKEN_AND_PLAIN_RENAME)
        return fail_with(EINVAL);
    return real_rename(from_at, from, to_at, to, flags);
}

static bool is_last_rank(void)
{
    return dwf_comm_rank(test_comm()) == dwf_comm_size(test_comm()) - 1;
}

static void inject(fault next)
{
    current = is_last_rank() ? next : NO_FAULT;
    calls = 0;
}

static void assert_intact(const char *path)
{
    inject(NO_FAULT);
    dwf_gauge *gauge = make_gauge_on(test_dims, 0);
    assert_done(dwf_gauge_read(gauge, path));
    assert_links(gauge, &links, 0);
    dwf_gauge_destroy(gauge);
}

static void a_read_that_fails_on_one_rank_fails_on_all(void **state)
{
    (void)state;
    const char *path = save_sample(sample_named("nersc"), &links);
    dwf_gauge *gauge = make_gauge(&links);
    assert_refused(dwf_gauge_read(gauge, is_last_rank() ? scratch("absent") : path), DWF_ERROR_IO,
                   "absent: cannot open");
    assert_links(gauge, &links, 0);

    inject(BAD_SECTOR);
    assert_refused(dwf_gauge_read(gauge, path), DWF_ERROR_IO, strerror(EIO));
    assert_spoilt(gauge);
    inject(FILE_SHRINKS);
    assert_refused(
        dwf_gauge_read_with(gauge, path, &(dwf_read_options){.ignore_checks = true}, NULL),
        DWF_ERROR_IO, "ended early");
    assert_spoilt(gauge);

    inject(NO_FAULT);
    assert_refused(dwf_gauge_read(gauge, scratch("absent")), DWF_ERROR_IO, "cannot open");
    assert_spoilt(gauge);
    assert_done(dwf_gauge_read(gauge, path));
    assert_links(gauge, &links, 0);
    dwf_gauge_destroy(gauge);
}

static void ranks_must_see_the_same_file(void **state)
{
    (void)state;
    const char *usual = save_sample(sample_named("nersc"), &links),
               *other = save_sample(sample_named("milc"), &links);
    dwf_gauge *gauge = make_gauge(&links);
    assert_refused(dwf_gauge_read(gauge, is_last_rank() ? other : usual), DWF_ERROR_IO,
                   "bytes on rank 0");
    assert_links(gauge, &links, 0);
    dwf_gauge_destroy(gauge);
}

static void interrupted_and_partial_calls_are_resumed(void **state)
{
    (void)state;
    dwf_gauge *gauge = make_gauge(&links);
    inject(CALLS_RETURN_EARLY);
    assert_done(dwf_gauge_write(gauge, scratch("file"), NULL, NULL));
    assert_done(dwf_gauge_read(gauge, scratch("file")));
    assert_true(!is_last_rank() || calls > 100);
    assert_intact(scratch("file"));
    dwf_gauge_destroy(gauge);
}

static void a_full_disk_leaves_the_earlier_file(void **state)
{
    (void)state;
    const char *path = save_sample(sample_named("nersc"), &links);
    dwf_gauge *unit = make_gauge_on(test_dims, 0);
    for (int i = 0; i < 4; i++) {
        const dwf_write_options options = {i / 2 ? DWF_FORMAT_ILDG : DWF_FORMAT_NERSC,
                                           .overwrite = true};
        inject(i % 2 ? SYNC_FAILS : DISK_FILLS);
        assert_refused(dwf_gauge_write(unit, path, &options, NULL), DWF_ERROR_IO,
                       strerror(i % 2 ? EDQUOT : ENOSPC));
        assert_intact(path);
        assert_int_equal(scratch_file_count(), 1);
    }
    dwf_gauge_destroy(unit);
}

static void a_file_that_appears_meanwhile_is_kept(void **state)
{
    (void)state;
    dwf_gauge *gauge = make_gauge(&links);
    for (int i = 0; i < 2; i++) {
        const char *path = scratch(i ? "second" : "first");
        current = i ? NAME_GETS_TAKEN_AND_PLAIN_RENAME : NAME_GETS_TAKEN;
        assert_refused(dwf_gauge_write(gauge, path, NULL, NULL), DWF_ERROR_IO, "exists");
        assert_refused(dwf_gauge_file_dims(test_comm(), path, (int[4]){0}), DWF_ERROR_FORMAT,
                       "is empty");
    }
    current = PLAIN_RENAME_ONLY;
    assert_done(dwf_gauge_write(gauge, scratch("third"), NULL, NULL));
    assert_intact(scratch("third"));
    assert_int_equal(scratch_file_count(), 3);
    dwf_gauge_destroy(gauge);
}

static int die_writing(const char *path)
{
    inject(KILLED);
    return dwf_gauge_write(make_gauge_on(test_dims, 0), path,
                           &(dwf_write_options){.overwrite = true}, NULL);
}

static void a_killed_writer_leaves_the_earlier_file(void **state)
{
    (void)state;
    const char *path = save_sample(sample_named("nersc"), &links);
    char *arguments[] = {"faults", "--die-writing", (char *)path, NULL};
    pid_t child;
    int outcome;
    assert_int_equal(posix_spawn(&child, "/proc/self/exe", NULL, NULL, arguments, environ), 0);
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_true(WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGKILL);
    assert_intact(path);
    assert_int_equal(scratch_file_count(), 2);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--die-writing") == 0)
        return die_writing(argv[2]);
    const struct CMUnitTest on_ranks = FILE_TEST(ranks_must_see_the_same_file);
    const struct CMUnitTest alone = FILE_TEST(a_killed_writer_leaves_the_earlier_file);
    const struct CMUnitTest tests[] = {
        FILE_TEST(a_read_that_fails_on_one_rank_fails_on_all),
        FILE_TEST(interrupted_and_partial_calls_are_resumed),
        FILE_TEST(a_full_disk_leaves_the_earlier_file),
        FILE_TEST(a_file_that_appears_meanwhile_is_kept),
        getenv("DWF_TEST_COMM") ? on_ranks : alone,
    };
    links = field_random(test_dims, 0.5, 1);
    const int failures = RUN_TESTS(tests, argc, argv);
    field_free(&links);
    return failures;
}
