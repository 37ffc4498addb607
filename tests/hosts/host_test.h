// What the test programs of both shims share. Every value that they check is a global sum, so all
// ranks pass or fail together.
#ifndef TESTS_HOSTS_HOST_TEST_H
#define TESTS_HOSTS_HOST_TEST_H

#include <malloc.h>
#include <unistd.h>

#include <chrono>
#include <csetjmp>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <functional>
#include <string>

extern "C" {
#include <cmocka.h>
}
#undef fail // the standard streams have a member of that name

#include "common/fixture.h"

#define assert_below(value, limit) check_below(value, limit, #value, __FILE__, __LINE__)

inline void check_below(double value, double limit, const char *text, const char *file, int line)
{
    if (value <= limit)
        return;
    print_error("%s is %g, above %g\n", text, value, limit);
    _fail(file, line);
}

// The host's own rounding may add a little to a residual that only just meets the tolerance.
constexpr double test_tolerance = 1e-10, residual_limit = test_tolerance + 1e-14;

constexpr double test_m5 = 1.8;

// Disorder of the links that gives a plaquette near 0.56.
constexpr double link_noise = 0.4;

// Runs `cycle` 10^4 times, and fails if the heap or the address space goes on growing.
inline void assert_cycles_leak_nothing(const std::function<void(int)> &cycle)
{
    const auto heap = [] { return static_cast<double>(mallinfo2().uordblks); };
    const auto mapped = [] {
        double pages = 0;
        std::ifstream("/proc/self/statm") >> pages;
        return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
    };
    constexpr int warm_up = 100, cycles = 10000;
    for (int i = 0; i < warm_up; i++)
        cycle(i);
    const double heap_before = heap(), mapped_before = mapped();
    for (int i = 0; i < cycles; i++)
        cycle(i);
    const double heap_growth = heap() - heap_before, mapped_growth = mapped() - mapped_before;
    print_message("after %d cycles: heap %+.0f bytes, address space %+.0f bytes\n", cycles,
                  heap_growth, mapped_growth);
    assert_below(heap_growth, 16.0 * cycles);     // half of malloc's least block in each cycle
    assert_below(mapped_growth, 2048.0 * cycles); // half a page in each
}

// One solve of the benchmark. The residual is under the host's operator.
struct Timing {
    double seconds;
    int iterations;
    double residual;
};

inline double seconds_taken(const std::function<void()> &work)
{
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The benchmark's problem. Arguments such as "mass=0.04" change it.
struct Benchmark {
    std::string action;
    double extent = 16, ls = 12, mass = 0.1, tolerance = 1e-8;

    Benchmark(int argc, char **argv) : action(argc > 2 ? argv[2] : "")
    {
        for (int i = 3; i < argc; i++) {
            std::sscanf(argv[i], "extent=%lf", &extent);
            std::sscanf(argv[i], "ls=%lf", &ls);
            std::sscanf(argv[i], "mass=%lf", &mass);
            std::sscanf(argv[i], "tolerance=%lf", &tolerance);
        }
    }

    // libdwf's first solve makes all that the shim keeps. The next, as in HMC, has only new links.
    void report(const char *call, Timing host, Timing first, Timing next) const
    {
        std::printf("benchmark: %s, %s, %g^4, Ls %g, mass %g, tolerance %g\n", call, action.c_str(),
                    extent, ls, mass, tolerance);
        const auto print = [&](const char *solver, Timing timing) {
            std::printf("benchmark: %-13s %8.3f s, %4d iterations, residual %.2e, ratio %.1f\n",
                        solver, timing.seconds, timing.iterations, timing.residual,
                        host.seconds / timing.seconds);
        };
        print("host's CG", host);
        print("libdwf, first", first);
        print("libdwf, next", next);
    }
};

#endif
