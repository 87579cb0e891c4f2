// Python's two ways of passing a call's arguments to C.
#pragma once

#include "python/binding/support.h"

namespace jitrun::python {

/// Returns the value of `self(*args, **keywords)`. `keywords` is a dict or null.
using CallHandler = nb::object(nb::handle self, Objects args, nb::handle keywords);

/// For `tp_call`.
template <CallHandler handle>
PyObject* call_slot(PyObject* self, PyObject* args, PyObject* keywords) {
  return as_slot([&] { return handle(self, items_of(args), keywords); });
}

/// For `vectorcall`, which spares Python a tuple.
template <CallHandler handle>
PyObject* vectorcall_slot(PyObject* self, PyObject* const* values, std::size_t count,
                          PyObject* names) {
  return as_slot([&] {
    const Objects args(values, PyVectorcall_NARGS(count));
    if (names == nullptr) return handle(self, args, {});
    const nb::dict keywords;
    for (std::size_t k = args.size(); const nb::handle name : items_of(names)) {
      keywords[name] = nb::handle(values[k++]);
    }
    return handle(self, args, keywords);
  });
}

inline bool has_any(nb::handle keywords) {
  return keywords.is_valid() && PyDict_GET_SIZE(keywords.ptr()) != 0;
}

}  // namespace jitrun::python
