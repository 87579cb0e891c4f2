#include "targets/host/bad_index.h"

#include "runtime/access.h"
#include "runtime/support/text.h"
#include "targets/host/call_scope.h"

namespace jitrun::host {
namespace {

std::string name_array(const Invocation& call, const void* data, int axis, int rank, long extent) {
  const auto address = reinterpret_cast<std::uintptr_t>(data);
  std::string name;
  for (std::size_t k = 0; k < call.args.size(); ++k) {
    const auto range = array_range(call.args[k], call.slots[k]);
    if (!range || call.entry.signature[k].kind != Parameter::Kind::array) continue;
    // A row has the last axes of its array.
    const int whole_rank = Access::view(call.args[k]).rank();
    const int whole_axis = whole_rank - rank + axis;
    if (whole_rank < rank || call.slots[k].shape[whole_axis] != extent) continue;
    const bool starts = call.slots[k].data == data;
    if (!starts && (address < range->begin || address >= range->end)) continue;
    name = fmt::format("'{}'", call.entry.signature[k].name);
    if (whole_rank > 1) name = fmt::format("axis {} of {}", whole_axis, name);
    if (starts) break;
  }
  return name;
}

}  // namespace

std::string out_of_bounds(long index, std::string_view array, long extent) {
  return fmt::format("index {} is out of bounds for {}, whose extent is {}", index, array, extent);
}

std::string describe_bad_index(const Invocation* call, const void* data, int axis, int rank,
                               long index, long extent) {
  std::string name = call != nullptr ? name_array(*call, data, axis, rank, extent) : "";
  if (name.empty()) name = rank > 1 ? fmt::format("axis {} of an ndarray", axis) : "an ndarray";
  return out_of_bounds(index, name, extent);
}

void bad_index(const void* data, int axis, int rank, long index, long extent, const char* file,
               int line) {
  const Invocation* call = CallScope::current().invocation;
  fail(describe_bad_index(call, data, axis, rank, index, extent).c_str(), file, line);
}

}  // namespace jitrun::host
