// The library's way into the private parts of its public classes.
#pragma once

#include <jitrun/jitrun.hpp>

namespace jitrun {

struct Access {
  using RuntimeImpl = Runtime::Impl;
  using ModuleImpl = Module::Impl;
  using FunctionImpl = Function::Impl;
  using ArgKind = Arg::Kind;

  static Function function(std::shared_ptr<FunctionImpl> impl) { return Function(std::move(impl)); }
  static Module module(std::shared_ptr<ModuleImpl> impl) { return Module(std::move(impl)); }
  static Runtime runtime(std::shared_ptr<RuntimeImpl> impl) {
    return {Runtime::Adopt(), std::move(impl)};
  }
  static FunctionImpl& impl(const Function& function) { return *function.impl_; }

  static ArgKind kind(const Arg& arg) { return arg.kind_; }
  static const View& view(const Arg& arg) { return arg.view_; }
  static ElementType type(const Arg& arg) { return arg.type_; }
  static const std::vector<Arg>& members(const Arg& record) {
    return *static_cast<const std::vector<Arg>*>(record.owner_.get());
  }
  /// Whether a scalar gives way to the arrays' type, as Python's own numbers do in NumPy.
  static bool is_weak(const Arg& arg) { return arg.is_weak_; }
  static Arg with_weakness(Arg arg, bool is_weak) {
    arg.is_weak_ = is_weak;
    return arg;
  }
  static const void* value(const Arg& arg) { return arg.owner_ ? arg.owner_.get() : arg.small_; }

  /// The GPU that holds a device view, or a negative number if only the driver knows.
  static int device(const View& view) { return view.device_; }
  static View on_device(const View& view, int device) { return view.on(device); }
  static int device(const Stream& stream) { return stream.device_; }
  static Stream on_device(Stream stream, int device) {
    stream.device_ = device;
    return stream;
  }

  static Result result(Target target, const char* device, Cache cache, ElementType type) {
    Result result;
    result.target_ = target;
    result.device_ = device;
    result.cache_ = cache;
    result.type_ = type;
    if (type.size > sizeof result.small_) result.large_.resize(type.size);
    return result;
  }
  static void* storage(Result& result) {
    return result.large_.empty() ? result.small_ : result.large_.data();
  }
  static void add_array(Result& result, Array array) { result.arrays_.push_back(std::move(array)); }
  /// An Array over memory that `owner`, if there is one, keeps alive.
  static Array array(const View& view, Place place, std::shared_ptr<void> owner) {
    return {view, place, std::move(owner)};
  }
  /// The array that `arg` is, with a share in it if `arg` has one.
  static Array array(const Arg& arg) {
    return {arg.view_, arg.view_.on_device() ? Place::device : Place::host,
            std::const_pointer_cast<void>(arg.owner_)};
  }
  static void set_pending(Result& result, Stream stream) {
    constexpr std::uintptr_t per_thread_default = 2;
    if (reinterpret_cast<std::uintptr_t>(stream.handle()) == per_thread_default &&
        !stream.is_capturing()) {
      result.end_ = stream.record();
    } else {
      result.pending_ = std::move(stream);
    }
  }
  /// `from` is where a rehearsal got the code.
  static void explain(Result& result, const char* reason, Cache from) {
    result.reason_ = reason;
    if (from != Cache::memory) result.cache_ = from;
  }
  static void add_traffic(Result& result, std::int64_t bytes, double milliseconds) {
    result.bytes_moved_ += bytes;
    result.transfer_ms_ += milliseconds;
  }
};

}  // namespace jitrun
