// What a call returns: its value, and where it really ran.
#pragma once

#include <jitrun/array.hpp>
#include <jitrun/dtype.hpp>
#include <jitrun/stream.hpp>
#include <jitrun/target.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace jitrun {

/// Where the machine code came from.
enum class Cache : std::uint8_t {
  miss,    ///< Compiled now, and stored.
  disk,    ///< Read from the disk cache.
  memory,  ///< Already in this process.
  off,     ///< Compiled now, with cache=false.
  bundle,  ///< Read from a bundle.
};

JITRUN_API std::string_view name(Cache cache) noexcept;
JITRUN_API std::ostream& operator<<(std::ostream& out, Cache cache);

struct Report {
  Target target = Target::cpu;
  std::string device;  ///< The processor's or the GPU's name.
  Cache cache = Cache::memory;
  std::int64_t bytes_moved = 0;  ///< Array bytes copied to and from the GPU.
  double transfer_ms = 0;        ///< The time that copying the host's arrays took.
  std::string reason{};          ///< Why target="auto" chose that one. It is empty for any other.
};

/// A number within a struct result. Nested names are joined: "box.low[2]".
struct Field {
  std::string name;
  DType dtype = DType::record;
  std::size_t offset = 0;
};

class JITRUN_API Result {
 public:
  /// The return value. A number converts as an argument would; a struct must match in size and
  /// alignment. Throws ArgumentError otherwise.
  template <Element T>
  T value() const {
    std::array<std::byte, sizeof(T)> bytes;
    read(&bytes, ElementType::of<T>());
    return std::bit_cast<T>(bytes);
  }
  /// As value(), for a type known at run time.
  void read(void* destination, ElementType type) const;
  /// The return type, or nothing for void.
  std::optional<ElementType> type() const noexcept {
    return type_.size != 0 ? std::optional(type_) : std::nullopt;
  }

  /// The array that the function returned, or an array function's output. Throws ArgumentError if
  /// there is not exactly one. It does not own an output that the caller only lent, as a View.
  const Array& array() const&;
  Array array() const&& { return array(); }
  /// All such outputs, in the order of their parameters.
  const std::vector<Array>& arrays() const& noexcept { return arrays_; }
  std::vector<Array> arrays() const&& { return arrays_; }

  /// Blocks until an asynchronous cuda call has ended, and throws KernelError if it faulted.
  const Result& wait() const&;
  Result wait() const&& { return wait(); }

  Report report() const {
    return {target_,      device_,      cache_,
            bytes_moved_, transfer_ms_, reason_ != nullptr ? reason_ : std::string()};
  }

 private:
  friend struct Access;
  Result() noexcept {}  // NOLINT(modernize-use-equals-default): that would zero small_

  Target target_ = Target::cpu;
  Cache cache_ = Cache::memory;
  ElementType type_;
  const char* device_ = "";  // These two are never freed.
  const char* reason_ = nullptr;
  std::int64_t bytes_moved_ = 0;
  double transfer_ms_ = 0;
  std::optional<Stream> pending_;
  std::optional<Event> end_;  // In its place, for a stream that other threads cannot name.
  std::vector<Array> arrays_;
  std::vector<std::byte> large_;
  std::byte small_[128];
};

}  // namespace jitrun
