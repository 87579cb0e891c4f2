// Python's `Dispatcher`: a base class whose calls go straight to the Function that served such
// arguments before. It is a plain Python type, so that subclasses have no metaclass to agree with.
#include <algorithm>

#include "python/binding/description.h"
#include "python/binding/plain_call.h"
#include "python/binding/python_half.h"
#include "python/binding/vectorcall.h"

// This needs Python.h first.
#include <structmember.h>

namespace jitrun::python {
namespace {

using namespace nb::literals;

// A program that makes a new dtype for each call must not collect routes for ever.
constexpr std::size_t most_routes = 256;

struct Destination {
  nb::object function;
  BoundFunction* callee;  // What that holds.
  nb::object extra;       // A tuple.
  nb::object finish;      // May be None.
};

struct Route {
  Description description;
  Destination destination;
};

struct Dispatcher {
  static std::vector<Route>& routes_of(nb::handle self) {
    return reinterpret_cast<Dispatcher*>(self.ptr())->routes;
  }

  PyObject head;
  vectorcallfunc vectorcall;
  std::vector<Route> routes;  // The GIL guards them.
};

bool try_to_read(Description& description, Objects args, Arguments& arguments) {
  // Tuples are common, and an exception would be a slow way to find them.
  if (std::ranges::any_of(args, [](PyObject* item) { return PyTuple_Check(item); })) return false;
  try {
    description.read(args, arguments);
    return true;
  } catch (const ArgumentError&) {
    return false;
  }
}

// Finds the route for `description`, and returns what `run` makes of its function and its extra
// arguments. Null if there is no route, or if that is.
template <class Described, class Run>
nb::object follow(nb::handle self, const Described& description, Objects args, const Run& run) {
  const std::vector<Route>& routes = Dispatcher::routes_of(self);
  const auto route = std::ranges::find_if(
      routes, [&](const Route& each) { return description == each.description; });
  if (route == routes.end()) return {};
  // A copy, as another thread may replace the route meanwhile.
  const auto [function, callee, extra, finish] = route->destination;
  nb::object value;
  try {
    value = run(callable(*callee), items_of(extra));
  } catch (const ArgumentError&) {
    value = call_as_ufunc(function, nb::tuple(tuple_of(args) + extra), {});
  }
  return !value.is_valid() || finish.is_none() ? value : finish(tuple_of(args), value);
}

nb::object call_if_plain(nb::handle self, Objects args) {
  PlainCall call;
  PlainDescription<PlainCall::most_arguments> description;
  if (!call.add(args, [&](const auto&... parts) { description.add(parts...); })) return {};
  return follow(self, description, args, [&](BoundFunction& callee, Objects extra) {
    return call.add(extra) ? call.run(callee, Warnings::withheld, args, extra) : nb::object();
  });
}

nb::object call_if_described(nb::handle self, Objects args) {
  Arguments arguments(args);
  Description description(arguments.memory());
  if (!try_to_read(description, args, arguments)) return {};
  return follow(self, description, args, [&](BoundFunction& callee, Objects extra) {
    Call call(callee, arguments, args);
    for (const nb::handle argument : extra) call.add(argument);
    return call.value_of(call.run());
  });
}

// Null if there is no route for these arguments.
nb::object call_remembered(nb::handle self, Objects args) {
  try {
    nb::object value = call_if_plain(self, args);
    return value.is_valid() ? value : call_if_described(self, args);
  } catch (const Error&) {
    raise_object(self.attr("_explain")(to_exception(std::current_exception())));
  } catch (const nb::python_error& error) {
    if (!error.matches(imported("jitrun._errors", "Error"))) throw;
    raise_object(self.attr("_explain")(error.value()));
  }
}

nb::object dispatch(nb::handle self, Objects args, nb::handle keywords) {
  if (!has_any(keywords)) {
    if (nb::object value = call_remembered(self, args); value.is_valid()) return value;
  }
  static const Name call("_call");
  const nb::object value = nb::steal(
      PyObject_VectorcallDict(call.of(self).ptr(), args.data(), args.size(), keywords.ptr()));
  if (!value.is_valid()) throw nb::python_error();
  return value;
}

// Python 3.11 neither gives vectorcall to a subclass, nor takes it away when `__call__` is
// assigned.
bool update_vectorcall(PyTypeObject* type) {
  const bool inherits_call = type->tp_call == call_slot<dispatch>;
  type->tp_flags &= ~Py_TPFLAGS_HAVE_VECTORCALL;
  if (inherits_call) type->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
  return inherits_call;
}

PyObject* vectorcall_dispatcher(PyObject* self, PyObject* const* values, std::size_t count,
                                PyObject* names) {
  const auto call =
      update_vectorcall(Py_TYPE(self)) ? vectorcall_slot<dispatch> : PyObject_Vectorcall;
  return call(self, values, count, names);
}

void remember(nb::handle self, const nb::tuple& args, nb::handle function, const nb::tuple& extra,
              nb::handle finish) {
  if (!nb::isinstance<BoundFunction>(function) || !nb::inst_ready(function)) {
    throw ArgumentError("The function is " + describe_type(function) + ". Pass a jitrun.Function.");
  }
  Route route{
      Description(std::pmr::new_delete_resource()),
      {nb::borrow(function), nb::inst_ptr<BoundFunction>(function), extra, nb::borrow(finish)}};
  if (Arguments arguments(items_of(args));
      !try_to_read(route.description, items_of(args), arguments))
    return;

  // What a route lets go of may run Python, so that happens only once the list is in order.
  std::vector<Route>& routes = Dispatcher::routes_of(self);
  const auto same = std::ranges::find(routes, route.description, &Route::description);
  if (same != routes.end()) {
    std::swap(*same, route);
  } else if (routes.size() == most_routes) {
    std::ranges::rotate(routes, routes.begin() + 1);
    std::swap(routes.back(), route);
  } else {
    routes.push_back(std::move(route));
  }
}

PyObject* new_dispatcher(PyTypeObject* type, PyObject*, PyObject*) {
  PyObject* self = type->tp_alloc(type, 0);
  if (self == nullptr) return nullptr;
  std::construct_at(&Dispatcher::routes_of(self));
  reinterpret_cast<Dispatcher*>(self)->vectorcall = vectorcall_dispatcher;
  update_vectorcall(type);
  return self;
}

int traverse_dispatcher(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  for (const Route& route : Dispatcher::routes_of(self)) {
    const auto& [function, callee, extra, finish] = route.destination;
    for (const nb::handle held : {function.ptr(), extra.ptr(), finish.ptr()}) Py_VISIT(held.ptr());
  }
  return 0;
}

int clear_dispatcher(PyObject* self) {
  const std::vector<Route> dropped = std::exchange(Dispatcher::routes_of(self), {});
  return 0;
}

void delete_dispatcher(PyObject* self) {
  const nb::object type = nb::steal(reinterpret_cast<PyObject*>(Py_TYPE(self)));
  PyObject_GC_UnTrack(self);
  std::destroy_at(&Dispatcher::routes_of(self));
  Py_TYPE(self)->tp_free(self);
}

}  // namespace

void bind_dispatcher(nb::module_& module) {
  static PyMemberDef members[] = {
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(Dispatcher, vectorcall), READONLY}, {}};
  PyType_Slot slots[] = {{Py_tp_new, reinterpret_cast<void*>(new_dispatcher)},
                         {Py_tp_call, reinterpret_cast<void*>(call_slot<dispatch>)},
                         {Py_tp_members, members},
                         {Py_tp_traverse, reinterpret_cast<void*>(traverse_dispatcher)},
                         {Py_tp_clear, reinterpret_cast<void*>(clear_dispatcher)},
                         {Py_tp_dealloc, reinterpret_cast<void*>(delete_dispatcher)},
                         {}};
  PyType_Spec spec{.name = "jitrun._core.Dispatcher",
                   .basicsize = sizeof(Dispatcher),
                   .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC,
                   .slots = slots};
  const nb::object type = nb::steal(PyType_FromSpec(&spec));
  if (!type.is_valid()) throw nb::python_error();
  module.attr("Dispatcher") = type;

  const auto checked_remember = [type = nb::handle(type)](
                                    nb::handle self, const nb::tuple& args, nb::handle function,
                                    const nb::tuple& extra, nb::handle finish) {
    if (!nb::isinstance(self, type)) throw nb::type_error("_remember() needs a Dispatcher.");
    remember(self, args, function, extra, finish);
  };
  nb::cpp_function_def(checked_remember, nb::scope(type), nb::name("_remember"), nb::is_method(),
                       "args"_a, "function"_a, "extra"_a = nb::tuple(), "finish"_a = nb::none(),
                       "Makes later calls like `args` run function(*args, *extra).");
  nb::cpp_function_def([](nb::handle, nb::object error) { return error; }, nb::scope(type),
                       nb::name("_explain"), nb::is_method(), "error"_a,
                       "What to raise in place of a remembered function's error.");
  module.def("describe", &describe,
             "The kind of each argument, and whether any arrays may overlap.");
}

}  // namespace jitrun::python
