// What every part of the binding needs: the GIL, errors, and the package's Python half.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <jitrun/jitrun.hpp>
#include <span>

namespace jitrun::python {

namespace nb = nanobind;

using Objects = std::span<PyObject* const>;

void bind_streams(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_functions(nb::module_& module);
void bind_dispatcher(nb::module_& module);
void bind_callbacks(nb::module_& module);
void bind_runtime(nb::module_& module);

/// Lets other Python threads run for as long as it lives.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

/// The same, on any thread.
class WithoutGilIfHeld {
 public:
  WithoutGilIfHeld();

 private:
  std::optional<WithoutGil> released_;
};

/// Holds the GIL for as long as it lives, on any thread.
class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_;
};

/// For a bound function that touches no Python object.
using ReleasesGil = nb::call_guard<WithoutGil>;

template <class Work>
decltype(auto) without_gil(const Work& work) {
  const WithoutGil released;
  return work();
}

/// The Python twin of a jitrun::Error. Rethrows anything else.
nb::object to_exception(const std::exception_ptr& error);
/// Sets that as Python's current error.
void translate_error(const std::exception_ptr& error, void* unused = nullptr);
/// As `raise exception`.
[[noreturn]] void raise_object(nb::handle exception);

/// Calls are type slots. As bound methods they would cost a look-up each, and a copy of the
/// arguments into a new tuple and dict. This does for them what nanobind would have done.
template <class Work>
PyObject* as_slot(const Work& work) {
  try {
    try {
      return work().release().ptr();
    } catch (const Error&) {
      translate_error(std::current_exception());
    }
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

/// An attribute's name, made once: Python looks those up several times faster than fresh strings.
class Name {
 public:
  explicit Name(const char* text) : text_(PyUnicode_InternFromString(text)) {}

  nb::object of(nb::handle object) const { return nb::getattr(object, text_); }
  /// Null if there is no such attribute.
  nb::object find_in(nb::handle object) const { return nb::getattr(object, text_, nb::handle()); }

 private:
  nb::handle text_;  // Never released, as Python may be gone by then.
};

/// As `from module import name`.
nb::object imported(const char* module, const char* name);

/// One of the named tuples in `jitrun._types`.
template <class... Fields>
nb::object named_tuple(const char* name, const Fields&... fields) {
  return imported("jitrun._types", name)(fields...);
}

inline Objects items_of(nb::handle tuple) {
  return {&PyTuple_GET_ITEM(tuple.ptr(), 0), static_cast<std::size_t>(Py_SIZE(tuple.ptr()))};
}
nb::tuple tuple_of(Objects items);

/// For messages: "an object of type list".
std::string describe_type(nb::handle object);
std::string show(nb::handle object);

/// An int or the like, such as one of NumPy's. `what` names it in the ArgumentError.
std::int64_t to_integer(nb::handle object, const char* what);
/// An integer or a sequence of them.
Dims to_dims(nb::handle object, const char* what);
nb::tuple to_tuple(const Dims& dims);

}  // namespace jitrun::python
