// A registered kernel, compiled on first use for each list of argument types.
#pragma once

#include <jitrun/arg.hpp>
#include <jitrun/handle.hpp>
#include <jitrun/result.hpp>

#include <array>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

namespace jitrun {

struct CallOptions {
  /// Where a vectorize, reduce or stencil function, or a guvectorize function with one output,
  /// writes: a View, a container or an Array. Without it, the result is a new array.
  std::optional<Arg> out{};
  Stream stream{};         ///< cuda only.
  std::stop_token stop{};  ///< Noticed between the pieces of a parallel loop.
};

/// The extent of a grid or a block: `256` or `{16, 16}`.
class Dim3 {
 public:
  /// Not given, until a field is set.
  Dim3() = default;
  template <std::integral X, std::integral Y = int, std::integral Z = int>
  Dim3(X x, Y y = 1, Z z = 1)
      : x(static_cast<std::int64_t>(x)),
        y(static_cast<std::int64_t>(y)),
        z(static_cast<std::int64_t>(z)) {}

  explicit operator bool() const noexcept { return x != unset || y != 1 || z != 1; }

  /// Counts as 1 beside a `y` or a `z`.
  static constexpr std::int64_t unset = INT64_MIN;
  std::int64_t x = unset, y = 1, z = 1;
};

/// Give `grid` and `block`, or `n`.
struct LaunchConfig {
  Dim3 grid{};
  Dim3 block{};
  std::optional<std::int64_t> shared{};  ///< Bytes of `extern __shared__` memory.
  Stream stream{};
  /// At least this many threads, in one dimension. Without `block`, occupancy chooses its size.
  std::optional<std::int64_t> n{};
  std::stop_token stop{};  ///< CPU targets notice it between blocks.
};

struct Parameter {
  enum class Kind : std::uint8_t {
    value,    ///< A scalar or a struct.
    array,    ///< An ndarray.
    pointer,  ///< Takes a contiguous array of any rank.
    any,      ///< `auto` or a plain template parameter: a value or an array.
  };

  std::string name;
  std::string type;  ///< As C++ spells it.
  Kind kind = Kind::value;
  std::optional<ElementType> element;  ///< Nothing if each call decides.
  std::optional<int> rank;             ///< Of an ndarray; nothing if each call decides.
  bool read_only = false;
  bool has_default = false;
};

/// What inspect() can show.
enum class Listing : std::uint8_t {
  loops,      ///< Each loop: whether it is parallel, on how many lanes, and if not, why.
  signature,  ///< The parameters and the result, with every type decided.
  ir,         ///< Optimised LLVM IR. On cuda, that of the host's half.
  assembly,   ///< Machine code, as text.
  cuda,       ///< The source that NVRTC reads.
  ptx,
  resources,  ///< Registers, spills, shared memory and occupancy.
};

/// Copies share the compiled code, which is unloaded with the last. Safe to use from any thread.
class JITRUN_API Function {
 public:
  template <class... Args>
  Result operator()(Args&&... args) const {
    return call(std::array<Arg, sizeof...(Args)>{Arg(std::forward<Args>(args))...});
  }
  Result call(std::span<const Arg> args, const CallOptions& options = {}) const;
  Result call(std::initializer_list<Arg> args, const CallOptions& options = {}) const {
    return call(std::span(args), options);
  }

  /// Runs a `__global__` kernel.
  template <class... Args>
    requires(std::constructible_from<Arg, Args> && ...)
  Result launch(const LaunchConfig& config, Args&&... args) const {
    const std::array<Arg, sizeof...(Args)> list{Arg(std::forward<Args>(args))...};
    return launch(config, std::span<const Arg>(list));
  }
  /// The same, for an argument list made at run time.
  Result launch(const LaunchConfig& config, std::span<const Arg> args) const;
  Result launch(const LaunchConfig& config, std::initializer_list<Arg> args) const {
    return launch(config, std::span(args));
  }

  /// Compiles for these arguments' types now, and runs nothing. With the `arch` option, this
  /// and inspect() need no GPU.
  Cache compile(std::span<const Arg> args) const;
  Cache compile(std::initializer_list<Arg> args) const { return compile(std::span(args)); }
  /// The same on another thread, which keeps none of the arrays. Errors come through the future,
  /// and so does Cancelled if `stop` is requested before the compile starts.
  std::future<Cache> compile_async(std::span<const Arg> args,
                                   const std::stop_token& stop = {}) const;
  std::future<Cache> compile_async(std::initializer_list<Arg> args,
                                   const std::stop_token& stop = {}) const {
    return compile_async(std::span(args), stop);
  }
  /// Whether a call with these arguments would compile nothing, because the code is loaded, bundled
  /// or in the cache. It waits for no compile.
  bool is_compiled(std::span<const Arg> args) const;
  bool is_compiled(std::initializer_list<Arg> args) const { return is_compiled(std::span(args)); }
  std::string inspect(Listing listing, std::span<const Arg> args) const;
  std::string inspect(Listing listing, std::initializer_list<Arg> args) const {
    return inspect(listing, std::span(args));
  }

  /// A plain pointer to the compiled function, as in pointer<double(const double*, int)>(). It is
  /// for the CPU targets, and is valid while this Function or a copy lives.
  template <class Type>
    requires std::is_function_v<Type>
  Type* pointer() const {
    return reinterpret_cast<Type*>(address(static_cast<Type*>(nullptr)));
  }

  const std::string& entry() const noexcept;
  Target target() const noexcept;
  /// Whether this is a `__global__` kernel, to be launched and not called.
  bool is_global() const noexcept;
  /// Whether the entry is declared as a template, and its name gives no arguments.
  bool is_template() const noexcept;
  /// The name of what it runs on, or for "auto" the processor's. Throws TargetError if there is no
  /// such thing here.
  std::string device() const;
  /// The parameters of each overload of the entry, as the compiler saw them.
  std::vector<std::vector<Parameter>> signatures() const;
  /// The numbers in the struct that a parameter of signatures() takes, or takes an array of. Where
  /// a member is a `char` or an enum, it is listed as both signed and unsigned.
  std::vector<Field> parameter_fields(std::size_t overload, std::size_t position) const;
  /// The numbers in the struct that a call with these arguments returns: about 4,096 at most, and
  /// no bit-fields. An array function lists its outputs first.
  std::vector<Field> result_fields(std::span<const Arg> args) const;
  std::vector<Field> result_fields(std::initializer_list<Arg> args) const {
    return result_fields(std::span(args));
  }
  /// The compiler's warnings for everything compiled, or found in the cache, so far.
  std::vector<std::string> warnings() const;

 private:
  friend struct Access;
  class JITRUN_HIDDEN Impl;
  explicit Function(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

  // An argument that stands for any of type T.
  template <class T>
  static Arg sample() {
    using Pointee = std::remove_pointer_t<T>;
    if constexpr (!std::is_pointer_v<T>) {
      const std::array<std::byte, sizeof(T)> zero{};
      return {zero.data(), ElementType::of<T>()};
    } else if constexpr (std::is_void_v<Pointee>) {
      return nullptr;
    } else {
      return View(T{}, {0});
    }
  }
  template <class R, class... P>
  void* address(R (*)(P...)) const {
    ElementType result;
    if constexpr (!std::is_void_v<R>) result = ElementType::of<R>();
    return address(std::array<Arg, sizeof...(P)>{sample<P>()...}, result);
  }
  void* address(std::span<const Arg> samples, ElementType result) const;

  detail::Handle<Impl> impl_;
};

}  // namespace jitrun
