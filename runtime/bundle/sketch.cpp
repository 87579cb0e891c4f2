#include "runtime/bundle/sketch.h"

#include <bit>
#include <set>

#include "runtime/access.h"
#include "runtime/arrays/layout.h"
#include "runtime/support/text.h"

namespace jitrun::bundle {
namespace {

// Between arrays that do not overlap. It leaves room for other_shapes().
constexpr std::uint64_t spacing = std::uint64_t{1} << 52;
constexpr std::uint32_t largest_struct = 1 << 24;

Sketch of_type(const char* kind, ElementType type) {
  Sketch sketch{kind, std::string(name(type.dtype))};
  if (type.dtype == DType::record)
    std::tie(sketch.size, sketch.alignment) = std::pair(type.size, type.alignment);
  return sketch;
}

ElementType type_in(const Sketch& sketch) {
  if (sketch.dtype == name(DType::record) && sketch.size <= largest_struct &&
      std::has_single_bit(sketch.alignment)) {
    return {DType::record, sketch.size, sketch.alignment};
  }
  for (int k = 0; k <= static_cast<int>(DType::bfloat16); ++k) {
    if (sketch.dtype == name(static_cast<DType>(k))) return static_cast<DType>(k);
  }
  raise<ArgumentError>("there is no type '{}'", sketch.dtype);
}

// Arrays whose ranges meet, directly or through others, keep their distances from one another.
void place_arrays(std::span<const Arg> args, std::vector<Sketch>& sketches) {
  const auto range = [&](std::size_t k) { return byte_range(Access::view(args[k])); };
  std::vector<std::size_t> arrays;
  for (std::size_t k = 0; k < args.size(); ++k) {
    if (sketches[k].kind == "array") arrays.push_back(k);
  }
  std::ranges::sort(arrays, {}, [&](std::size_t k) { return range(k).begin; });
  for (auto next = arrays.begin(); next != arrays.end();) {
    const auto first = next;
    ByteRange whole = range(*first);
    for (++next; next != arrays.end() && whole.meets(range(*next)); ++next)
      whole.end = std::max(whole.end, range(*next).end);
    const std::span group(first, next);

    std::uintptr_t origin = whole.begin;
    for (const std::size_t k : group)
      origin &= ~std::uintptr_t{Access::view(args[k]).type().alignment - 1U};
    for (const std::size_t k : group) {
      const auto address = reinterpret_cast<std::uintptr_t>(Access::view(args[k]).data());
      sketches[k].address =
          ((std::ranges::min(group) + 1) * spacing) + (whole.size() != 0 ? address - origin : 0);
    }
  }
}

}  // namespace

std::vector<Sketch> sketch(std::span<const Arg> args, bool keeps_values) {
  std::vector<Sketch> sketches;
  for (const Arg& arg : args) {
    if (Access::kind(arg) == Access::ArgKind::value) {
      Sketch& value = sketches.emplace_back(of_type("value", Access::type(arg)));
      value.weak = Access::is_weak(arg);
      const auto* bytes = static_cast<const std::uint8_t*>(Access::value(arg));
      if (keeps_values) value.bytes.assign(bytes, bytes + Access::type(arg).size);
    } else if (Access::kind(arg) == Access::ArgKind::array) {
      const View& view = Access::view(arg);
      Sketch& array = sketches.emplace_back(of_type("array", view.type()));
      array.read_only = view.read_only();
      array.shape.assign(view.shape().begin(), view.shape().end());
      if (!is_contiguous(view)) array.strides.assign(view.strides().begin(), view.strides().end());
    } else {
      sketches.push_back({"null"});
    }
  }
  place_arrays(args, sketches);
  return sketches;
}

Arg stand_in(const Sketch& sketch) {
  if (sketch.kind == "null") return nullptr;
  const ElementType type = type_in(sketch);
  if (sketch.kind == "value") {
    std::vector<std::uint8_t> bytes = sketch.bytes;
    bytes.resize(std::max(type.size, 1U));
    return Access::with_weakness(Arg(bytes.data(), type), sketch.weak);
  }
  if (sketch.kind != "array") raise<ArgumentError>("there is no kind '{}'", sketch.kind);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): nothing reads it
  void* const data = reinterpret_cast<void*>(sketch.address);
  return sketch.read_only ? View(static_cast<const void*>(data), type, sketch.shape, sketch.strides)
                          : View(data, type, sketch.shape, sketch.strides);
}

// Extents that are equal stay so, since they may have to be.
std::vector<std::vector<Sketch>> other_shapes(const std::vector<Sketch>& sketches) {
  std::set<std::int64_t> extents;
  std::size_t rank = 1;
  for (const Sketch& array : sketches) {
    if (!array.strides.empty()) return {};
    extents.insert(array.shape.begin(), array.shape.end());
    rank = std::max(rank, array.shape.size());
  }
  std::vector<std::vector<Sketch>> all;
  const auto add = [&](const auto& change) {
    for (Sketch& array : all.emplace_back(sketches))
      std::ranges::transform(array.shape, array.shape.begin(), change);
  };
  constexpr int bits_of_a_large_array = 40;
  const std::int64_t large = std::int64_t{1}
                             << std::min<std::size_t>(bits_of_a_large_array / rank, 24);
  for (const std::int64_t base : {std::min<std::int64_t>(8, large), large}) {
    add([&](std::int64_t extent) { return base + (extent % base); });
    add([&](std::int64_t extent) { return extent == 1 ? 1 : base + (extent % base); });
  }
  for (const std::int64_t one : extents) {
    for (const std::int64_t other : {std::int64_t{0}, std::int64_t{1}, large})
      add([&](std::int64_t extent) { return extent == one ? other : extent; });
  }
  return all;
}

}  // namespace jitrun::bundle
