// Methods and attributes that the package writes in Python, and imports on first use.
#pragma once

#include "python/binding/support.h"

namespace jitrun::python {

/// A method that calls `module.name(self, ...)`.
inline auto in_python(const char* module, const char* name) {
  return [=](nb::handle self, const nb::args& args, const nb::kwargs& keywords) {
    return imported(module, name)(self, *args, **keywords);
  };
}

/// An attribute whose value is `module.name(object)`. Unlike a property it can be assigned, as
/// functools.wraps does, and the class has a value of its own.
struct ComputedAttribute {
  static void bind(nb::module_& scope) {
    nb::class_<ComputedAttribute>(scope, "_ComputedAttribute")
        .def(
            "__get__",
            [](const ComputedAttribute& self, nb::handle object, nb::handle) {
              return object.is_none() ? self.of_class : imported(self.module, self.name)(object);
            },
            nb::arg("object").none(), nb::arg("type") = nb::none());
  }

  const char* module;
  const char* name;
  nb::object of_class = nb::none();
};

/// Leaves to `jitrun._ufunc` a call that the library has just refused. It is raised again, unless
/// `function` is an array function and a ufunc would take these arguments.
inline nb::object call_as_ufunc(nb::handle function, const nb::tuple& args, nb::handle keywords) {
  return imported("jitrun._ufunc", "call")(function, args,
                                           keywords.is_valid() ? nb::borrow(keywords) : nb::dict(),
                                           to_exception(std::current_exception()));
}

}  // namespace jitrun::python
