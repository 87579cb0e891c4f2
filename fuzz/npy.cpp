// A .npy file is refused, or gives an array no larger than itself that survives being saved.
#include "cli/data/npy.h"

#include <algorithm>

#include "cli/data/guarded.h"
#include "cli/data/input_file.h"
#include "fuzz/fuzzer.h"

namespace jitrun::cli {
namespace {

template <class Write>
Array through_file(Write write) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  write(file.get());
  std::fflush(file.get());
  InputFile input(fmt::format("/proc/self/fd/{}", ::fileno(file.get())));
  return read_npy(input);
}

void test_npy(std::string_view input) {
  Array array;
  try {
    array =
        through_file([&](std::FILE* file) { std::fwrite(input.data(), 1, input.size(), file); });
  } catch (const ArgumentError&) {
    return;
  }
  require(bytes_of(array).size() < input.size(), "the array is larger than its file");
  require(find_damaged_margin(array) == nullptr, "the reader wrote outside the array");
  const Array again = through_file([&](std::FILE* file) { write_npy(file, array); });
  require(describe(again) == describe(array), "saving changed the type or the shape");
  require(std::ranges::equal(bytes_of(again), bytes_of(in_c_order(array))),
          "saving changed a value");
}

}  // namespace
}  // namespace jitrun::cli

void test_input(std::string_view input) { jitrun::cli::test_npy(input); }
