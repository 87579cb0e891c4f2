// What stands between a C caller and compiled code, which fails by throwing. See `_callback.py`.
#include "python/binding/call.h"
#include "python/binding/printing.h"

namespace jitrun::python {
namespace {

class Guard {
 public:
  /// `function` takes one `void*`. Errors are reported as if in the function called `name`.
  Guard(const BoundFunction& function, nb::str name)
      : function_(function.function),
        code_(without_gil([&] { return function_.pointer<void(void*)>(); })),
        name_(std::move(name)),
        has_workers_(function.target == Target::parallel) {}

  /// From any thread, with the GIL or without.
  static void call(const Guard* self, void* frame) {
    try {
      // A worker thread that prints needs the GIL.
      std::optional<WithoutGilIfHeld> released;
      if (self->has_workers_) released.emplace();
      self->code_(frame);
    } catch (const KernelError& error) {
      self->report([&] { throw KernelError(self->renamed(error)); });
    } catch (...) {
      self->report([error = std::current_exception()] { std::rethrow_exception(error); });
    }
    if (has_unfinished_printing()) self->report(finish_printing);
  }

 private:
  std::string renamed(const KernelError& error) const {
    std::string text = error.what();
    if (text.starts_with(function_.entry()))
      text.replace(0, function_.entry().size(), name_.c_str());
    return text;
  }

  // There is no Python caller to raise it in, so an error goes to `sys.unraisablehook`.
  template <class Work>
  void report(const Work& work) const {
    const WithGil held;
    const nb::object done = nb::steal(as_slot([&] {
      work();
      return nb::object(nb::none());
    }));
    if (!done.is_valid()) PyErr_WriteUnraisable(name_.ptr());
  }

  Function function_;
  void (*code_)(void*);
  nb::str name_;
  bool has_workers_;
};

}  // namespace

void bind_callbacks(nb::module_& module) {
  nb::class_<Guard>(module, "Guard", "Calls a function of one void*, and catches its errors.")
      .def(nb::init<const BoundFunction&, nb::str>())
      .def(
          "addresses",
          [](const Guard& self) {
            return nb::make_tuple(reinterpret_cast<std::uintptr_t>(&Guard::call),
                                  reinterpret_cast<std::uintptr_t>(&self));
          },
          "Those of a C function void(void* guard, void* frame), and of its first argument.");
}

}  // namespace jitrun::python
