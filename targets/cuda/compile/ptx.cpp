#include "targets/cuda/compile/ptx.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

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

struct Instruction {
  std::string_view opcode;
  std::vector<std::string_view> registers;  // Those of 64 bits, in order.
  std::string_view address;                 // The one in brackets.
};

std::vector<Instruction> instructions_in(std::string_view routine) {
  std::vector<Instruction> all;
  for (std::string_view line : split(routine, '\n')) {
    line = trim(line);
    if (line.starts_with('@')) line = trim(line.substr(line.find_first_of(" \t")));
    Instruction instruction{line.substr(0, line.find_first_of(" \t"))};
    for (auto at = line.find("%rd"); at != std::string_view::npos; at = line.find("%rd", at + 1)) {
      const std::string_view name =
          line.substr(at, line.find_first_not_of("0123456789", at + 3) - at);
      instruction.registers.push_back(name);
      if (line.substr(0, at).ends_with('[')) instruction.address = name;
    }
    if (!instruction.registers.empty()) all.push_back(std::move(instruction));
  }
  return all;
}

// For each register, the kernel's pointers that it may have been made from.
using Origins = std::map<std::string_view, std::set<std::string_view>>;

Origins trace_pointers(const std::vector<Instruction>& code) {
  Origins origins;
  for (bool grew = true; std::exchange(grew, false);) {
    for (const auto& [opcode, registers, address] : code) {
      std::set<std::string_view>& result = origins[registers[0]];
      const std::size_t before = result.size();
      if (opcode.starts_with("cvta.to.global")) result.insert(registers.back());
      if (is_one_of(opcode.substr(0, opcode.find('.')), "add sub mad mov selp")) {
        for (const std::string_view operand : std::span(registers).subspan(1))
          result.insert(origins[operand].begin(), origins[operand].end());
      }
      grew |= result.size() != before;
    }
  }
  return origins;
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

bool Ptx::caches_written_memory() const {
  return std::ranges::any_of(routines_, [](const Routine& routine) {
    if (!has(routine.text, "ld.global.nc")) return false;
    const std::vector<Instruction> code = instructions_in(routine.text);
    Origins origins = trace_pointers(code);
    std::set<std::string_view> written;
    for (const auto& [opcode, registers, address] : code) {
      if (is_one_of(opcode.substr(0, opcode.find('.')), "st atom red"))
        written.insert(origins[address].begin(), origins[address].end());
    }
    return std::ranges::any_of(code, [&](const Instruction& load) {
      const std::set<std::string_view>& arrays = origins[load.address];
      return load.opcode.starts_with("ld.global.nc") && arrays.size() > 1 &&
             std::ranges::any_of(arrays, [&](auto array) { return written.contains(array); });
    });
  });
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
