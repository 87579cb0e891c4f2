// Registering source, and the cache, log and headers that registered source shares.
#pragma once

#include <jitrun/cache.hpp>
#include <jitrun/module.hpp>
#include <jitrun/options.hpp>

#include <filesystem>
#include <functional>
#include <typeinfo>

namespace jitrun {

enum class LogLevel : std::uint8_t { debug, info, warning, error };

struct RuntimeOptions {
  /// By default JITRUN_CACHE_DIR, or `jitrun` under the XDG cache folder.
  std::filesystem::path cache_dir{};
  /// By default JITRUN_CACHE_MAX_MB, or 1024 MiB.
  std::optional<std::int64_t> cache_max_bytes{};
  /// Takes every message, the compiler's warnings among them, one at a time and from any thread.
  /// Without it, messages go to standard error if JITRUN_LOG is set, and otherwise nowhere.
  std::function<void(LogLevel, std::string_view)> log{};
  /// Files of compiled code, which are tried before the cache. By default those that JITRUN_BUNDLES
  /// lists, between colons.
  std::vector<std::filesystem::path> bundles{};
  /// If false, what no bundle holds is a TargetError. By default JITRUN_COMPILE, or true.
  std::optional<bool> compile{};
};

/// Copies refer to one runtime, which lives as long as anything registered with it.
class JITRUN_API Runtime {
 public:
  explicit Runtime(const RuntimeOptions& options = {});

  /// Checks the options and finds the entry. Compiles nothing yet.
  Function jit(std::string_view source, const Options& options = {}) const;
  /// As jit(), for source that is to have one of these forms and has no decorator.
  Function vectorize(std::string_view source, const Options& options = {}) const;
  Function guvectorize(std::string_view source, std::string_view layout,
                       const Options& options = {}) const;
  Function reduce(std::string_view source, const Options& options = {}) const;
  Function stencil(std::string_view source, const Options& options = {}) const;

  Module load(std::string_view source, const Options& options = {}) const;
  Module load_file(const std::filesystem::path& path, const Options& options = {}) const;

  /// Lets source registered from now on `#include` this text under `name`.
  void add_header(std::string_view name, std::string text) const;

  /// Defines a function that jit functions declare with the same type and no body, for those that
  /// are first called from now on. Give a name in a namespace in full, as "rates::daily".
  template <class R, class... P>
  void add_function(std::string_view name, R (*function)(P...)) const {
    add_function(name, reinterpret_cast<void*>(function), typeid(R(P...)).name(),
                 {struct_size<R>(), struct_size<P>()...});
  }
  /// The same for a variadic one. A "printf", "puts" or "putchar" takes the place of the C
  /// library's, in `__global__` kernels on the CPU too. It must not throw.
  template <class R, class... P>
  void add_function(std::string_view name, R (*function)(P..., ...)) const {
    add_function(name, reinterpret_cast<void*>(function), typeid(R(P..., ...)).name(),
                 {struct_size<R>(), struct_size<P>()...});
  }

  CacheInfo cache_info() const;
  /// The most recently used first.
  std::vector<CacheEntry> cache_entries() const;
  /// Removes the least recently used entries until the disk cache fits in `max_bytes`, by default
  /// its cap.
  void prune_cache(std::optional<std::int64_t> max_bytes = {}) const;
  /// Empties the memory and disk caches. Loaded functions keep working.
  void clear_cache() const;

 private:
  friend struct Access;
  class JITRUN_HIDDEN Impl;
  struct Adopt {};
  Runtime(Adopt, std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

  // Of the struct that T is, or that it points or refers to. It is 0 for any other type.
  template <class T, class Behind = std::remove_pointer_t<std::remove_reference_t<T>>>
  static constexpr std::size_t struct_size() {
    if constexpr (std::is_class_v<Behind> && requires { sizeof(Behind); }) return sizeof(Behind);
    return 0;
  }
  void add_function(std::string_view name, void* address, const char* mangled_type,
                    std::initializer_list<std::size_t> struct_sizes) const;

  detail::Handle<Impl> impl_;
};

/// The library's version, such as "1.2.0".
JITRUN_API std::string_view version() noexcept;

/// The runtime that the functions below use.
JITRUN_API const Runtime& default_runtime();

inline Function jit(std::string_view source, const Options& options = {}) {
  return default_runtime().jit(source, options);
}
inline Function vectorize(std::string_view source, const Options& options = {}) {
  return default_runtime().vectorize(source, options);
}
inline Function guvectorize(std::string_view source, std::string_view layout,
                            const Options& options = {}) {
  return default_runtime().guvectorize(source, layout, options);
}
inline Function reduce(std::string_view source, const Options& options = {}) {
  return default_runtime().reduce(source, options);
}
inline Function stencil(std::string_view source, const Options& options = {}) {
  return default_runtime().stencil(source, options);
}
inline Module load(std::string_view source, const Options& options = {}) {
  return default_runtime().load(source, options);
}
inline Module load_file(const std::filesystem::path& path, const Options& options = {}) {
  return default_runtime().load_file(path, options);
}

}  // namespace jitrun
