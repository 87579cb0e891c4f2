// Python's `Function`, the `Launch` that a grid makes of one, and their `Result`.
#include <algorithm>

#include "python/binding/elements.h"
#include "python/binding/plain_call.h"
#include "python/binding/python_half.h"
#include "python/binding/vectorcall.h"

namespace jitrun::python {
namespace {

using namespace nb::literals;

struct Launch {
  nb::object kernel;
  Grid grid;
};

struct BoundResult {
  Result result;
  nb::object value;
  nb::list lenders;
};

struct Callee {
  Callee(BoundFunction& bound) : function(callable(bound)) {}
  Callee(Launch& launch)
      : function(*nb::inst_ptr<BoundFunction>(launch.kernel)), grid(&launch.grid) {}

  BoundFunction& function;
  const Grid* grid = nullptr;
};

// An object that `__new__` alone has made holds nothing.
template <class Self>
Self& self_of(nb::handle self) {
  if (!nb::inst_ready(self)) throw ArgumentError("Make functions with jitrun.jit().");
  return *nb::inst_ptr<Self>(self);
}

template <class Self>
nb::object call_fully(nb::handle self, Objects args, nb::handle keywords) {
  const Callee callee(self_of<Self>(self));
  Arguments arguments(args);
  Call call(callee.function, arguments, args, keywords);
  const Result result = call.run(callee.grid);
  callee.function.show_warnings(result);
  return call.value_of(result);
}

nb::object call_function(nb::handle self, Objects args, nb::handle keywords) {
  BoundFunction& callee = callable(self_of<BoundFunction>(self));
  try {
    if (callee.out_position == args.size() - 1 && !has_any(keywords) &&
        NumpyArray::of(args.back())) {
      const nb::dict out;
      out["out"] = nb::handle(args.back());
      return call_fully<BoundFunction>(self, args.first(args.size() - 1), out);
    }
    if (PlainCall plain; !has_any(keywords) && plain.add(args)) {
      if (nb::object value = plain.run(callee, Warnings::issued, args); value.is_valid())
        return value;
    }
    return call_fully<BoundFunction>(self, args, keywords);
  } catch (const ArgumentError&) {
    return call_as_ufunc(self, tuple_of(args), keywords);
  }
}

template <class Self, CallHandler handler, class... Extra>
nb::class_<Self> callable_class(nb::module_& module, const char* name, const char* doc,
                                PyType_Slot another = {}, const Extra&... extra) {
  const PyType_Slot slots[] = {
      {Py_tp_call, reinterpret_cast<void*>(call_slot<handler>)}, another, {}};
  const auto call_for_result = [](Self& self, const nb::args& args, const nb::kwargs& keywords) {
    const Callee callee(self);
    Arguments arguments(items_of(args));
    Call call(callee.function, arguments, items_of(args), keywords);
    const Result result = call.run(callee.grid);
    callee.function.show_warnings(result);
    return BoundResult{result, call.value_of(result), call.lenders()};
  };
  return nb::class_<Self>(module, name, nb::type_slots(slots), nb::is_final(), doc, extra...)
      .def("call", call_for_result, "As a plain call, but returns a Result, with its report.");
}

Dim3 to_dim3(nb::handle object, const char* what) {
  Dims dims = to_dims(object, what);
  if (dims.size() < 1 || dims.size() > 3) {
    throw ArgumentError(std::string(what) + " has 1 to 3 dimensions, but is " + show(object) + ".");
  }
  while (dims.size() < 3) dims.push_back(1);
  return {dims[0], dims[1], dims[2]};
}

// Numba's users write 0 to get past a block or a stream to what follows it.
bool is_left_out(nb::handle object) {
  return object.is_none() ||
         (PyLong_CheckExact(object.ptr()) && !static_cast<bool>(nb::bool_(object)));
}

Launch make_launch(nb::handle self, LaunchConfig config, nb::handle stream, nb::handle shared) {
  const Function& kernel = self_of<BoundFunction>(self).function;
  if (!kernel.is_global()) {
    throw ArgumentError(kernel.entry() +
                        " is not a __global__ kernel, so it takes no grid. Call it instead.");
  }
  if (!shared.is_none()) config.shared = to_integer(shared, "The size of shared memory");
  return {nb::borrow(self),
          {std::move(config), is_left_out(stream) ? nb::none() : nb::borrow(stream)}};
}

Launch over_grid(nb::handle self, nb::handle index) {
  const Py_ssize_t count = PyTuple_Check(index.ptr()) ? PyTuple_GET_SIZE(index.ptr()) : 0;
  if (count < 2 || count > 4) {
    throw ArgumentError(
        "A launch is kernel[grid, block, stream, shared_bytes], of which the last "
        "two may be left out, and not kernel[" +
        show(index) + "].");
  }
  const auto item = [&](int k) { return k < count ? PyTuple_GET_ITEM(index.ptr(), k) : Py_None; };
  return make_launch(self,
                     {.grid = to_dim3(item(0), "A grid"), .block = to_dim3(item(1), "A block")},
                     item(2), item(3));
}

PyObject* subscript_slot(PyObject* self, PyObject* index) {
  return as_slot([&] { return nb::cast(over_grid(self, index)); });
}

Launch over_count(nb::handle self, nb::handle n, nb::handle block, nb::handle stream,
                  nb::handle shared) {
  return make_launch(self,
                     {.block = is_left_out(block) ? Dim3() : to_dim3(block, "A block"),
                      .n = to_integer(n, "forall")},
                     stream, shared);
}

// As the command spells them, in the order of Listing.
constexpr std::string_view listings[] = {"loops", "signature", "ir",       "asm",
                                         "cuda",  "ptx",       "resources"};

std::string inspect(BoundFunction& self, const nb::args& args, const nb::kwargs& keywords) {
  const std::string show = args.empty() ? "" : nb::str(nb::handle(args[0])).c_str();
  const auto* found = std::ranges::find(listings, show);
  if (found == std::end(listings)) {
    std::string names;
    for (const std::string_view name : listings) names.append(names.empty() ? "" : ", ") += name;
    throw ArgumentError("The first argument of inspect() says what to show: " + names + ".");
  }
  const Objects rest = items_of(args).subspan(1);
  Arguments arguments(rest);
  return Call(self, arguments, rest, keywords).inspect(static_cast<Listing>(found - listings));
}

// Matching arguments to a kernel's parameters would compile it, so first it is asked with none.
bool is_compiled(BoundFunction& self, const nb::args& args, const nb::kwargs& keywords) {
  try {
    if (self.is_global && !without_gil([&] { return self.function.is_compiled({}); })) return false;
  } catch (const ArgumentError&) {  // NOLINT(bugprone-empty-catch): it got as far as matching
  }
  Arguments arguments(items_of(args));
  return Call(self, arguments, items_of(args), keywords).is_compiled();
}

nb::list signatures(BoundFunction& self) {
  constexpr const char* kinds[] = {"value", "array", "pointer", "any"};
  nb::list overloads;
  for (const Signature& signature : self.signatures()) {
    nb::list parameters;
    for (const Parameter& p : signature) {
      const bool is_typed = p.element && p.element->size != 0;
      parameters.append(named_tuple("Parameter", p.name, p.type, kinds[static_cast<int>(p.kind)],
                                    is_typed ? to_numpy_dtype(*p.element) : nb::none(), p.rank,
                                    p.read_only, p.has_default));
    }
    overloads.append(parameters);
  }
  return overloads;
}

nb::object report_of(const BoundResult& self) {
  const Report report = self.result.report();
  const nb::object tuple = named_tuple("Report", name(report.target), report.device,
                                       name(report.cache), report.bytes_moved, report.transfer_ms);
  if (!report.reason.empty()) tuple.attr("reason") = report.reason;
  return tuple;
}

}  // namespace

nb::object to_python(const Function& function) {
  const nb::object object = nb::cast(BoundFunction(function, vectorcall_slot<call_function>));
  // Only an object can show where nanobind puts the member.
  PyTypeObject* type = Py_TYPE(object.ptr());
  type->tp_vectorcall_offset =
      reinterpret_cast<const char*>(&nb::inst_ptr<BoundFunction>(object)->vectorcall) -
      reinterpret_cast<const char*>(object.ptr());
  type->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;

  const std::string_view entry = function.entry();
  const std::string_view qualified = entry.substr(0, entry.find('<'));
  object.attr("__name__") = qualified.substr(qualified.rfind(':') + 1);
  object.attr("__qualname__") = entry;
  return object;
}

void bind_functions(nb::module_& module) {
  nb::class_<BoundResult>(module, "Result", "What a call returned, and where it really ran.")
      .def_ro("value", &BoundResult::value)
      .def_prop_ro("report", &report_of)
      .def(
          "wait", [](const BoundResult& self) { self.result.wait(); }, ReleasesGil(),
          "Blocks until an asynchronous cuda call has ended.");

  callable_class<Launch, call_fully<Launch>>(
      module, "Launch", "A __global__ kernel and its grid. Call it to run it.");

  using Self = BoundFunction;
  auto function = callable_class<Self, call_function>(
      module, "Function",
      "C++ that is compiled on first use for each list of types. Launch a "
      "__global__ kernel as kernel[grid, block, stream, shared_bytes](...).",
      {Py_mp_subscript, reinterpret_cast<void*>(subscript_slot)}, nb::dynamic_attr(),
      nb::is_weak_referenceable());
  function
      .def("forall", &over_count, "n"_a, "block"_a = nb::none(), "stream"_a = nb::none(),
           "shared"_a = nb::none(), "A launch of at least `n` threads in one dimension.")
      .def(
          "compile",
          [](Self& self, const nb::args& args, const nb::kwargs& keywords) {
            Arguments arguments(items_of(args));
            return name(Call(self, arguments, items_of(args), keywords).compile());
          },
          "Compiles for these arguments, runs nothing, and says where the code came from.")
      .def("compile_async", in_python("jitrun._background", "compile_async"),
           "As compile(), on another thread. It takes `stop=`, and gives a Future.")
      .def("is_compiled", &is_compiled,
           "Whether a call with these arguments would compile nothing.")
      .def("inspect", &inspect,
           "inspect(show, *args): the loops, signature, ir, asm, cuda, ptx or resources.")
      .def("signatures", &signatures, "The parameters of each overload, as the compiler saw them.")
      .def(
          "warnings", [](const Self& self) { return self.function.warnings(); }, ReleasesGil(),
          "The compiler's warnings so far.")
      .def(
          "_quiet", [](Self& self) { self.is_quiet = true; },
          "Keeps it from issuing CompileWarnings.")
      .def("_take_out_at", [](Self& self, std::size_t position) { self.out_position = position; })
      .def_prop_ro("entry", [](const Self& self) { return self.function.entry(); })
      .def_prop_ro("target", [](const Self& self) { return name(self.function.target()); })
      .def_prop_ro("is_global", [](const Self& self) { return self.function.is_global(); })
      .def_prop_ro(
          "device",
          [](const Self& self) { return without_gil([&] { return self.function.device(); }); },
          "The name of the processor or GPU that it runs on.")
      .def("reduce", in_python("jitrun._folds", "reduce"),
           "reduce(array, axis=0, dtype=None, out=None, keepdims=False, initial=None), as a "
           "ufunc's.")
      .def("accumulate", in_python("jitrun._folds", "accumulate"),
           "accumulate(array, axis=0, dtype=None, out=None), as a ufunc's.")
      .def("outer", in_python("jitrun._folds", "outer"), "outer(a, b, out=None), as a ufunc's.")
      .def("__reduce__", in_python("jitrun._origins", "pickle_function"))
      .def("__repr__", [](const Self& self) {
        return nb::str("<jitrun.Function {} on {}>")
            .format(self.function.entry(), name(self.function.target()));
      });

  ComputedAttribute::bind(module);
  function.attr("__doc__") =
      ComputedAttribute{"jitrun._introspection", "docstring", function.attr("__doc__")};
  function.attr("__signature__") = ComputedAttribute{"jitrun._introspection", "signature"};
  function.attr("ctypes") = ComputedAttribute{"jitrun._callback", "pointer_to"};
  function.attr("address") = ComputedAttribute{"jitrun._callback", "address_of"};
  function.attr("_module") = nb::none();
}

}  // namespace jitrun::python
