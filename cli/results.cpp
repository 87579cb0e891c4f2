#include "cli/results.h"

#include <algorithm>

#include "cli/data/compare.h"
#include "cli/data/input_file.h"
#include "cli/data/values.h"
#include "cli/interrupts.h"
#include "cli/terminal.h"

namespace jitrun::cli {
namespace {

// Text is read as the type and the rank that the result turned out to have.
Array read_expected(const Named& actual, const std::string& text, const ValueContext& context) {
  const int rank = actual.array.view().rank();
  Array expected = read_value({.name = actual.name,
                               .kind = Parameter::Kind::array,
                               .element = actual.array.dtype(),
                               .rank = rank <= 2 ? std::optional(std::max(rank, 1)) : std::nullopt},
                              text, context);
  const bool is_list = !file_in(text) && !is_generator(text) && !is_like(text);
  if (!is_list || expected.size() != actual.array.size()) return expected;
  Array shaped = Array::empty(expected.dtype(), actual.array.shape());
  shaped.copy_from(expected);
  return shaped;
}

}  // namespace

void refuse_saving_over(const Words& assignments, const CommandLine& line, std::string_view use) {
  for (const std::string& save : line.saves) {
    const std::string path = split_assignment(save, "--save NAME=PATH").second;
    for (const std::string& text : assignments) {
      const auto source = file_in(split_assignment(text, "NAME=VALUE").second);
      std::error_code absent;
      if (source && std::filesystem::equivalent(*source, path, absent)) {
        refuse("--save would overwrite {}, which {}.", path, use);
      }
    }
  }
}

Saves::Saves(const CommandLine& line, Call& call) {
  for (const std::string& text : line.saves) {
    const auto [name, path] = split_assignment(text, "--save NAME=PATH");
    const std::optional<Array> array = call.require(name, "--save");
    const OutputFile& file = files_.emplace_back(name, path).second;
    if (array) file.check_fit(*array);
    const auto is_same = [&](auto& other) {
      return other.second.destination() == file.destination();
    };
    if (std::ranges::count_if(files_, is_same) > 1) refuse("--save names {} twice.", path);
  }
  refuse_saving_over(line.expects, line, "--expect compares with");
}

void Saves::write(const Outcome& outcome) {
  for (auto& [name, file] : files_) file.stage(outcome.find(name, "--save").array);
  {
    const Uninterrupted together;
    for (auto& [name, file] : files_) file.publish();
  }
  for (const auto& [name, file] : files_) {
    const std::string note = file.note_on(outcome.find(name, "--save").array);
    if (!note.empty()) print_message(note);
  }
}

Expectations::Expectations(const CommandLine& line, Call& call) : line_(line) {
  for (const std::string& text : line.expects) {
    const auto& [name, value] = values_.emplace_back(split_assignment(text, "--expect NAME=FILE"));
    call.require(name, "--expect");
    if (const auto path = file_in(value)) InputFile(*path).left();
  }
}

Words Expectations::failures(const Outcome& outcome) const {
  Words failures;
  for (const auto& [name, text] : values_) {
    const Named& actual = outcome.find(name, "--expect");
    const Array expected = read_expected(actual, text, context_of(outcome.arrays, line_.seed));
    const double usual =
        is_integer(actual.array.dtype())
            ? 0
            : std::max(usual_error(actual.array.dtype()), usual_error(expected.dtype()));
    const Tolerance tolerance{line_.rtol.value_or(usual), line_.atol.value_or(0)};
    if (const auto found = difference(actual, expected, tolerance)) {
      failures.push_back(fmt::format("--expect {}={} failed: {}.", name, text, *found));
    }
  }
  return failures;
}

}  // namespace jitrun::cli
