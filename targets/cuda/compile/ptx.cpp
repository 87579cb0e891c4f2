#include "targets/cuda/compile/ptx.h"

#include <algorithm>

#include "runtime/support/text.h"

namespace jitrun::cuda {
namespace {

bool has(std::string_view text, std::string_view word) {
  return text.find(word) != std::string_view::npos;
}

// Of ".visible .entry name(" or ".func (.param .b32 result) name(".
std::string_view name_in(std::string_view header) {
  header = trim(header);
  if (header.ends_with("()")) header.remove_suffix(1);
  if (header.ends_with('(')) header.remove_suffix(1);
  return header.substr(header.find_last_of(" \t)") + 1);
}

}  // namespace

// A routine runs from its directive, in the first column, to the next routine, variable or
// section of debug information.
Ptx::Ptx(std::string_view text) {
  std::string_view header;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with('.') && (has(line, ".entry ") || has(line, ".func "))) {
      header = line;
      routines_.push_back({name_in(header), header, has(header, ".entry ")});
    } else if (line == ";" && !header.empty()) {  // It was only a declaration.
      routines_.pop_back();
      header = {};
    } else if (line.starts_with(".global") || line.starts_with(".const") ||
               line.starts_with("\t.section")) {
      header = {};
    } else if (!header.empty()) {
      routines_.back().text = {header.data(), line.data() + line.size()};
    }
  }
}

std::vector<std::string_view> Ptx::kernels() const {
  std::vector<std::string_view> names;
  for (const Routine& routine : routines_) {
    if (routine.is_kernel) names.push_back(routine.name);
  }
  return names;
}

std::optional<int> Ptx::launch_bound(std::string_view kernel) const {
  constexpr std::string_view directive = "\n.maxntid ";
  const auto routine = std::ranges::find(routines_, kernel, &Routine::name);
  if (routine == routines_.end() || !has(routine->text, directive)) return std::nullopt;
  return std::stoi(
      std::string(routine->text.substr(routine->text.find(directive) + directive.size(), 16)));
}

long Ptx::largest_frame() const {
  long largest = 0;
  for (const Routine& routine : routines_) {
    const std::size_t size = routine.text.find('[', routine.text.find("__local_depot"));
    if (size != std::string_view::npos)
      largest = std::max(largest, std::stol(std::string(routine.text.substr(size + 1, 20))));
  }
  return largest;
}

bool Ptx::reaches(std::string_view kernel, std::string_view word) const {
  std::vector<const Routine*> reached;
  for (const Routine& routine : routines_) {
    if (routine.name == kernel) reached.push_back(&routine);
  }
  for (std::size_t k = 0; k < reached.size(); ++k) {
    const std::string_view text = reached[k]->text;
    if (has(text, word)) return true;
    const bool calls_anything = has(text, ".callprototype");
    for (const Routine& callee : routines_) {
      if (!callee.is_kernel && (calls_anything || has(text, callee.name)) &&
          std::ranges::count(reached, &callee) == 0) {
        reached.push_back(&callee);
      }
    }
  }
  return false;
}

}  // namespace jitrun::cuda
