// Python's `Dispatcher`: a base class whose calls go straight to the Function that served such
// arguments before. It is a plain Python type, so that subclasses have no metaclass to agree with.
#include <algorithm>

#include "python/binding/call.h"
#include "python/binding/description.h"

namespace jitrun::python {
namespace {

using namespace nb::literals;

// A program that makes a new dtype for each call must not collect routes for ever.
constexpr std::size_t most_routes = 256;

struct Destination {
  nb::object function;
  nb::object extra;   // A tuple.
  nb::object finish;  // May be None.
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
  std::vector<Route> routes;  // The GIL guards them.
};

bool try_to_read(Description& description, nb::handle args, Arguments& arguments) {
  // Tuples are common, and an exception would be a slow way to find them.
  if (std::ranges::any_of(items_of(args), [](PyObject* item) { return PyTuple_Check(item); })) {
    return false;
  }
  try {
    description.read(args, arguments);
    return true;
  } catch (const ArgumentError&) {
    return false;
  }
}

// `destination` is a copy, as another thread may replace the route meanwhile.
nb::object follow(const Destination destination, nb::handle args, Arguments& arguments) {
  Call call(callable(*nb::inst_ptr<BoundFunction>(destination.function)), arguments, args);
  for (const nb::handle argument : items_of(destination.extra)) call.add(argument);
  nb::object value = call.value_of(call.run());
  return destination.finish.is_none() ? value : destination.finish(args, value);
}

// Null if there is no route for these arguments.
nb::object call_remembered(nb::handle self, nb::handle args) {
  Arguments arguments(args);
  Description description(arguments.memory());
  if (!try_to_read(description, args, arguments)) return {};
  const std::vector<Route>& routes = Dispatcher::routes_of(self);
  const auto route = std::ranges::find(routes, description, &Route::description);
  if (route == routes.end()) return {};
  try {
    return follow(route->destination, args, arguments);
  } catch (const Error&) {
    raise_object(self.attr("_explain")(to_exception(std::current_exception())));
  } catch (const nb::python_error& error) {
    if (!error.matches(imported("jitrun._errors", "Error"))) throw;
    raise_object(self.attr("_explain")(error.value()));
  }
}

PyObject* dispatch(PyObject* self, PyObject* args, PyObject* keywords) {
  return as_slot([&] {
    if (keywords == nullptr || PyDict_GET_SIZE(keywords) == 0) {
      if (nb::object value = call_remembered(self, args); value.is_valid()) return value;
    }
    static const Name call("_call");
    return nb::steal(PyObject_Call(call.of(self).ptr(), args, keywords));
  });
}

void remember(nb::handle self, const nb::tuple& args, nb::handle function, const nb::tuple& extra,
              nb::handle finish) {
  if (!nb::isinstance<BoundFunction>(function) || !nb::inst_ready(function)) {
    throw ArgumentError("The function is " + describe_type(function) + ". Pass a jitrun.Function.");
  }
  Route route{Description(std::pmr::new_delete_resource()),
              {nb::borrow(function), extra, nb::borrow(finish)}};
  if (Arguments arguments(args); !try_to_read(route.description, args, arguments)) return;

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
  if (self != nullptr) std::construct_at(&Dispatcher::routes_of(self));
  return self;
}

int traverse_dispatcher(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  for (const Route& route : Dispatcher::routes_of(self)) {
    const auto& [function, extra, finish] = route.destination;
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
  PyType_Slot slots[] = {{Py_tp_new, reinterpret_cast<void*>(new_dispatcher)},
                         {Py_tp_call, reinterpret_cast<void*>(dispatch)},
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
