// A .npz file is refused, or gives an array that was written only within its bounds.
#include "cli/data/npz.h"

#include "cli/data/guarded.h"
#include "fuzz/fuzzer.h"

void test_input(std::string_view input) {
  using namespace jitrun::cli;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  std::fwrite(input.data(), 1, input.size(), file.get());
  std::fflush(file.get());
  try {
    InputFile archive(fmt::format("/proc/self/fd/{}", ::fileno(file.get())));
    const jitrun::Array array = read_npz(archive, "x");
    require(find_damaged_margin(array) == nullptr, "the reader wrote outside the array");
  } catch (const jitrun::ArgumentError&) {
    return;
  }
}
