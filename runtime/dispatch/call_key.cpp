#include "runtime/dispatch/call_key.h"

#include "runtime/arrays/layout.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

using ArgKind = Access::ArgKind;

// A word holds, from bit 0: the size, the alignment, the DType, the rank, and these.
constexpr std::uint64_t weak_bit = 1ULL << 58;
constexpr std::uint64_t array_bit = 1ULL << 59;
constexpr std::uint64_t read_only_bit = 1ULL << 60;
constexpr std::uint64_t strided_bit = 1ULL << 61;
constexpr std::uint64_t overlap_bit = 1ULL << 62;
constexpr std::uint64_t null_bit = 1ULL << 63;

std::uint64_t word_for(ElementType type) {
  return type.size | std::uint64_t{type.alignment} << 32 |
         std::uint64_t{static_cast<std::uint8_t>(type.dtype)} << 48;
}

}  // namespace

CallKey::CallKey(std::span<const Arg> args, const KeyRecipe& recipe) : size_(args.size()) {
  if (args.size() > limits::arguments) {
    raise<ArgumentError>("The call has {} arguments, but the limit is {}.", args.size(),
                         limits::arguments);
  }
  int arrays = 0;
  for (std::size_t k = 0; k < args.size(); ++k) {
    const Arg& arg = args[k];
    if (Access::kind(arg) != ArgKind::array) {
      words_[k] = Access::kind(arg) == ArgKind::null ? null_bit : word_for(Access::type(arg));
      if (recipe.weakness && Access::is_weak(arg)) words_[k] |= weak_bit;
      if (!recipe.specialized[k]) continue;
      words_[size_] = 0;
      std::memcpy(&words_[size_++], Access::value(arg), std::min(Access::type(arg).size, 8U));
      continue;
    }
    const View& view = Access::view(arg);
    words_[k] = word_for(view.type()) | static_cast<std::uint64_t>(view.rank()) << 52 | array_bit |
                (view.read_only() ? read_only_bit : 0);
    if (!recipe.layouts) continue;
    if (!has_unit_stride(view)) {
      words_[k] |= strided_bit;
      unit_stride_ = false;
    }
    ++arrays;
  }
  if (arrays > 1) mark_overlaps(args, recipe.writable);
}

[[gnu::noinline]] void CallKey::mark_overlaps(std::span<const Arg> args,
                                              const ArgumentSet& writable) {
  for (std::size_t k = 0; k < args.size(); ++k) {
    if ((words_[k] & array_bit) == 0) continue;
    const View& view = Access::view(args[k]);
    const ByteRange range = byte_range(view);
    for (std::size_t j = 0; j < k; ++j) {
      if ((words_[j] & array_bit) == 0 || !(writable[j] || writable[k])) continue;
      const View& other = Access::view(args[j]);
      if (range.meets(byte_range(other)) &&
          overlap(footprint(view), footprint(other)) != abi::Overlap::none) {
        words_[j] |= overlap_bit;
        words_[k] |= overlap_bit;
      }
    }
  }
}

bool CallKey::overlaps(std::size_t k) const { return (words_[k] & overlap_bit) != 0; }

}  // namespace jitrun
