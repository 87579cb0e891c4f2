// jitrun-bench-spawn COMMAND...: runs a command, then prints its wall time and peak memory.
//
// Linux counts the memory that a process had before its exec towards its peak, so a child of the
// Python driver would seem at least as large as Python. This parent is smaller than any child.
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <chrono>
#include <cstdio>
#include <cstring>

int main(int argc, char** argv) {
  if (argc < 2) {
    std::fputs("usage: jitrun-bench-spawn COMMAND...\n", stderr);
    return 2;
  }
  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  if (const int error = ::posix_spawnp(&child, argv[1], nullptr, nullptr, argv + 1, environ)) {
    std::fprintf(stderr, "cannot start %s: %s\n", argv[1], std::strerror(error));
    return 1;
  }
  int status = 0;
  rusage usage{};
  if (::wait4(child, &status, 0, &usage) != child || status != 0) {
    std::fprintf(stderr, "%s failed, with wait status %d\n", argv[1], status);
    return 1;
  }
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
  std::printf("{\"time\": %.9f, \"memory\": %ld}\n", wall.count(), usage.ru_maxrss * 1024);
}
