// Times kernel files on `parallel`, with data that the driver makes and an answer that it checks.
#include <fmt/format.h>
#include <fstream>
#include <jitrun/jitrun.hpp>
#include <sstream>

#include "bench/probes/harness.h"

namespace bench {
namespace {

namespace fs = std::filesystem;

jitrun::DType dtype_named(std::string_view wanted) {
  auto dtype = jitrun::DType::bool_;
  while (dtype != jitrun::DType::record && name(dtype) != wanted) {
    dtype = static_cast<jitrun::DType>(static_cast<int>(dtype) + 1);
  }
  return dtype;
}

// A line with the type and the extents, then the bytes.
jitrun::Array read_array(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string line, type;
  std::getline(file, line);
  std::istringstream header(line);
  header >> type;
  jitrun::Dims shape;
  for (std::int64_t extent = 0; header >> extent;) shape.push_back(extent);
  auto array = jitrun::Array::empty(dtype_named(type), shape);
  file.read(static_cast<char*>(array.data()), array.size() * array.view().type().size);
  require(file.good(), fmt::format("{} holds a whole array", path.string()));
  return array;
}

void write_answer(const fs::path& path, const jitrun::Result& result, jitrun::Array answer) {
  if (const auto type = result.type()) {
    answer = jitrun::Array::empty(*type, {1});
    result.read(answer.data(), *type);
  }
  std::ofstream(path, std::ios::binary)
      .write(static_cast<const char*>(answer.data()), answer.size() * answer.view().type().size);
}

// `FOLDER ROUNDS GRID_X GRID_Y BLOCK_X BLOCK_Y FASTMATH FILE...`: the files take turns on the
// arguments in FOLDER/0, FOLDER/1 and so on. Each leaves its first answer in FOLDER, under its own
// name. FASTMATH is 0 or 1.
Samples kernel_files(Arguments arguments) {
  require(arguments.size() > 7, "the arguments are a folder, rounds, a launch, fastmath and files");
  const fs::path folder = arguments[0];
  const auto number = [&](int k) { return std::stoi(arguments[k]); };
  const jitrun::LaunchConfig launch{.grid = {number(2), number(3)},
                                    .block = {number(4), number(5)}};

  std::vector<jitrun::Array> arrays;
  std::vector<jitrun::Arg> args;
  const auto next_path = [&] { return folder / std::to_string(arrays.size()); };
  while (fs::exists(next_path())) {
    const jitrun::Array& array = arrays.emplace_back(read_array(next_path()));
    args.push_back(array.view().rank() == 0 ? jitrun::Arg(array.data(), array.view().type())
                                            : array);
  }

  std::vector<Contender> contenders;
  const jitrun::Options options{{"target", "parallel"}, {"fastmath", number(6) != 0}};
  for (const fs::path file : arguments.subspan(7)) {
    const jitrun::Function kernel = jitrun::load_file(file, options).function();
    const auto run = [&, kernel] {
      return kernel.is_global() ? kernel.launch(launch, args) : kernel.call(args);
    };
    arrays.back().copy_from(read_array(folder / std::to_string(arrays.size() - 1)));
    write_answer(folder / file.filename(), run(), arrays.back());
    contenders.push_back({file.filename(), [run] { return seconds(run); }});
  }
  return interleave(number(1), contenders);
}

const Probes file_probes{{"kernel-files", kernel_files}};

}  // namespace
}  // namespace bench
