#include "python/binding/support.h"

#include <unistd.h>

namespace jitrun::python {
namespace {

template <class... Details>
nb::object twin(const char* type, const Error& error, const Details&... details) {
  // A message may quote a file that is not UTF-8.
  const std::string_view text = error.what();
  const nb::object message = nb::steal(PyUnicode_DecodeUTF8(text.data(), text.size(), "replace"));
  return imported("jitrun._errors", type)(message, details...);
}

template <class Take>
auto take_gil(const Take& take) {
  try {
    return take();
  } catch (...) {
    // Python is exiting, and ends this daemon thread by unwinding it, which would abort.
    while (true) ::pause();
  }
}

}  // namespace

WithoutGil::~WithoutGil() {
  take_gil([&] { PyEval_RestoreThread(state_); });
}

WithoutGilIfHeld::WithoutGilIfHeld() {
  // PyGILState_Check() always says yes in a process that has had a second interpreter.
  const PyThreadState* own = PyGILState_GetThisThreadState();
  if (own != nullptr && own == _PyThreadState_UncheckedGet()) released_.emplace();
}

WithGil::WithGil() : state_(take_gil(PyGILState_Ensure)) {}

nb::object to_exception(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const OptionError& e) {
    return twin("OptionError", e);
  } catch (const ArgumentError& e) {
    return twin("ArgumentError", e);
  } catch (const CompileError& e) {
    return twin("CompileError", e, nb::steal(PyUnicode_DecodeFSDefault(e.file().c_str())), e.line(),
                e.column());
  } catch (const TargetError& e) {
    return twin("TargetError", e);
  } catch (const KernelError& e) {
    return twin("KernelError", e);
  } catch (const Cancelled& e) {
    return twin("Cancelled", e);
  } catch (const Error& e) {
    return twin("Error", e);
  }
}

void translate_error(const std::exception_ptr& error, void*) {
  const nb::object exception = to_exception(error);
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
}

void raise_object(nb::handle exception) {
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
  throw nb::python_error();
}

nb::object imported(const char* module, const char* name) {
  return nb::module_::import_(module).attr(name);
}

nb::tuple tuple_of(Objects items) {
  nb::list all;
  for (const nb::handle item : items) all.append(item);
  return nb::tuple(all);
}

std::string describe_type(nb::handle object) {
  return std::string("an object of type ") + nb::inst_name(object).c_str();
}

std::string show(nb::handle object) { return nb::repr(object).c_str(); }

std::int64_t to_integer(nb::handle object, const char* what) {
  int overflow = 0;
  const std::int64_t value = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  if (value == -1 && (overflow != 0 || PyErr_Occurred() != nullptr)) {
    PyErr_Clear();
    throw ArgumentError(std::string(what) + " takes 64-bit integers, not " + show(object) + ".");
  }
  return value;
}

Dims to_dims(nb::handle object, const char* what) {
  if (PySequence_Check(object.ptr()) == 0) return to_integer(object, what);
  Dims dims;
  for (const nb::handle item : nb::tuple(object)) dims.push_back(to_integer(item, what));
  return dims;
}

nb::tuple to_tuple(const Dims& dims) {
  nb::list items;
  for (const std::int64_t value : dims) items.append(value);
  return nb::tuple(items);
}

}  // namespace jitrun::python
