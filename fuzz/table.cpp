// Text is refused with its file and line, or gives numbers that survive being written as text.
// The first three bytes choose the type, the rank and the column.
#include "cli/data/table.h"

#include "cli/data/guarded.h"
#include "cli/data/numbers.h"
#include "fuzz/fuzzer.h"

namespace jitrun::cli {
namespace {

TableRequest request_for(std::string_view choices) {
  const auto choose = [&](int k, int count) {
    return static_cast<unsigned char>(choices[k]) % count;
  };
  constexpr const char* columns[] = {"", "price", "2", "2024"};
  return {.dtype = static_cast<DType>(choose(0, static_cast<int>(DType::record))),
          .rank = choose(1, 3) == 0 ? std::nullopt : std::optional(choose(1, 3)),
          .column = columns[choose(2, 4)]};
}

void test_table(std::string_view input) {
  if (input.size() < 3) return;
  Array array;
  try {
    array = read_table("t.csv", std::string(input.substr(3)), request_for(input));
  } catch (const ArgumentError& error) {
    return require(std::string_view(error.what()).starts_with("t.csv:"), "an error has no place");
  }
  require(array.size() > 0, "no numbers were read, and there was no error");
  require(find_damaged_margin(array) == nullptr, "the reader wrote outside the array");
  for (std::int64_t k = 0; k < array.size(); ++k) {
    const std::string text = number_text(array.dtype(), element_at(array, k));
    std::complex<double> room;
    require(parse_number(text, array.dtype(), &room) && number_text(array.dtype(), &room) == text,
            "a number changed on its way through text");
  }
}

}  // namespace
}  // namespace jitrun::cli

void test_input(std::string_view input) { jitrun::cli::test_table(input); }
