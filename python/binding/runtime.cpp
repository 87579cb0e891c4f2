// Python's `Runtime` and `Module`, and what the library knows of options and targets.
#include <nanobind/stl/filesystem.h>
#include <algorithm>

#include "python/binding/array.h"
#include "python/binding/call.h"
#include "python/binding/elements.h"
#include "python/binding/printing.h"
#include "python/binding/python_half.h"

namespace jitrun::python {
namespace {

using namespace nb::literals;

OptionValue to_option_value(nb::handle value) {
  if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value);
  if (nb::isinstance<nb::int_>(value)) return nb::cast<std::int64_t>(value);
  if (nb::isinstance<nb::float_>(value)) return nb::cast<double>(value);
  if (nb::isinstance<nb::str>(value)) return nb::cast<std::string>(value);
  std::vector<OptionValue> items;
  for (const nb::handle item : value) items.push_back(to_option_value(item));
  return items;
}

// Checked, and as `jitrun._options` flattens them.
struct GivenOptions {
  explicit GivenOptions(const nb::kwargs& keywords) {
    for (const nb::handle pair : imported("jitrun._options", "flatten")(keywords)) {
      options.push_back({nb::cast<std::string>(pair[0]), to_option_value(pair[1])});
      flat[pair[0]] = pair[1];
    }
  }

  Options options;
  nb::dict flat;
};

struct BoundRuntime {
  template <class... Settings>
  explicit BoundRuntime(const Runtime& runtime, const Settings&... settings)
      : runtime(runtime), home(imported("jitrun._origins", "Home")(settings...)) {
    without_gil([&] { redirect_printing(runtime); });
  }

  Runtime runtime;
  nb::object home;  // What it takes to make its like in another process.
};

nb::object shared_default_runtime() {
  // Not a guarded static: importing may let in another thread, which would wait with the GIL held.
  static constinit PyObject* shared = nullptr;
  if (shared == nullptr) {
    nb::object made = nb::cast(BoundRuntime(without_gil(default_runtime)));
    if (shared == nullptr) shared = made.release().ptr();
  }
  return nb::borrow(shared);
}

using python::to_python;

nb::object to_python(const Module& module) {
  const nb::object object = nb::cast(module);
  object.attr("_set") = nb::set();
  return object;
}

std::string_view to_source(nb::handle source) {
  if (nb::isinstance<nb::str>(source)) return nb::cast<std::string_view>(source);
  throw ArgumentError("The source must be C++ in a str, but is " + describe_type(source) + ". " +
                      (PyCallable_Check(source.ptr()) != 0
                           ? "For a Python function, use jitrun.jit and its kin as decorators."
                           : "For a file, use load_file(path).function()."));
}

// Calls `Runtime::form`, whose name is `method`.
template <auto form, class... Layout>
auto registering(const char* method) {
  return [=](const BoundRuntime& self, nb::handle source, Layout... layout,
             const nb::kwargs& keywords) {
    const GivenOptions given(keywords);
    const std::string_view text = to_source(source);
    nb::object made = to_python(
        without_gil([&] { return (self.runtime.*form)(text, layout..., given.options); }));
    made.attr("_origin") =
        imported("jitrun._origins", "Origin")(self.home, method, source, given.flat, layout...);
    return made;
  };
}

nb::object load_file(const BoundRuntime& self, const std::filesystem::path& path,
                     const nb::kwargs& keywords) {
  const GivenOptions given(keywords);
  const nb::object made =
      to_python(without_gil([&] { return self.runtime.load_file(path, given.options); }));
  made.attr("_origin") = imported("jitrun._origins", "of_file")(self.home, path, given.flat);
  return made;
}

void add_header(BoundRuntime& self, std::string_view name, const std::string& text) {
  without_gil([&] { self.runtime.add_header(name, text); });
  self.home = self.home.attr("with_header")(name, text);
}

nb::object cache_info(const BoundRuntime& self) {
  const CacheInfo info = without_gil([&] { return self.runtime.cache_info(); });
  return named_tuple("CacheInfo", info.folder.empty() ? nb::none() : nb::cast(info.folder),
                     info.entries, info.bytes, info.max_bytes, info.memory_hits, info.disk_hits,
                     info.misses);
}

nb::list cache_entries(const BoundRuntime& self) {
  nb::list entries;
  for (const CacheEntry& entry : without_gil([&] { return self.runtime.cache_entries(); })) {
    const std::chrono::duration<double> last_used = entry.last_used.time_since_epoch();
    entries.append(
        named_tuple("CacheEntry", entry.id, entry.description, entry.bytes, last_used.count()));
  }
  return entries;
}

nb::object function_of(nb::pointer_and_handle<Module> self, std::string_view name) {
  const nb::object made = to_python(without_gil([&] { return self.p->function(name); }));
  made.attr("_origin") = self.h.attr("_origin");
  made.attr("_module") = self.h;
  return made;
}

Variable find_variable(const Module& module, std::string_view name) {
  const std::vector<Variable> all = without_gil([&] { return module.variables(); });
  const auto found = std::ranges::find(all, name, &Variable::name);
  // With an unknown name, the library's error lists the known ones.
  return found != all.end() ? *found : Variable{std::string(name), DType::uint8};
}

void set_variable(nb::pointer_and_handle<Module> module, std::string_view name, nb::handle value) {
  const Module& self = *module.p;
  BorrowedArrays borrowed;
  const Arg argument = [&]() -> Arg {
    try {
      std::optional<Arg> number;
      const auto keep = [&](auto... scalar) { number.emplace(scalar...); };
      if (!value.is_none() && with_scalar(value, keep)) return *number;
      View view = borrowed.borrow(value);
      if (view.dtype() == DType::record) view = fit_record(view, find_variable(self, name).element);
      if (view.rank() != 0 || view.on_device()) return view;
      return {view.data(), view.type()};
    } catch (const ArgumentError& error) {
      throw ArgumentError("The value for '" + std::string(name) + "' is " + error.what());
    }
  }();
  without_gil([&] { self.set(name, argument); });
  module.h.attr("_set").attr("add")(name);
}

nb::object get_variable(const Module& self, std::string_view name) {
  const Variable variable = find_variable(self, name);
  const Array copy = Array::empty(variable.element, variable.size == 1 ? Dims() : variable.size);
  without_gil([&] { self.get(name, copy); });
  return to_numpy(copy);
}

nb::list variables(const Module& self) {
  nb::list all;
  for (const Variable& variable : without_gil([&] { return self.variables(); })) {
    all.append(
        named_tuple("Variable", variable.name, to_numpy_dtype(variable.element), variable.size));
  }
  return all;
}

Target to_target(const std::string& text) {
  // Registering checks the name as the option's, with the same suggestions, and compiles nothing.
  return jit("void f() {}", {{"target", text}}).target();
}

void bind_module(nb::module_& module) {
  nb::class_<Module>(module, "Module", nb::dynamic_attr(), nb::is_weak_referenceable(),
                     "Several kernels of one source, and their variables.")
      .def("function", &function_of, "name"_a = "",
           "`name`, `ns::name` or `name<float, 16>`. With no name, the source's one entry.")
      .def("__reduce__", in_python("jitrun._origins", "pickle_module"))
      .def("entries", &Module::entries)
      .def("variables", &variables, "The __constant__ and __device__ variables.")
      .def("set", &set_variable, "name"_a, "value"_a,
           "Writes a variable, after the work queued on the GPU. An array may fill only its start.")
      .def("get", &get_variable, "name"_a,
           "A variable's value, after the work queued on the GPU: a scalar or a flat array.");
}

}  // namespace

void bind_runtime(nb::module_& module) {
  bind_module(module);

  nb::class_<BoundRuntime>(module, "Runtime", "A cache, bundles, and in-memory headers.")
      .def(
          "__init__",
          [](BoundRuntime* self, const std::optional<std::filesystem::path>& folder,
             std::optional<std::int64_t> cap, const std::vector<std::filesystem::path>& bundles,
             std::optional<bool> compile) {
            const Runtime runtime({.cache_dir = folder.value_or(""),
                                   .cache_max_bytes = cap,
                                   .bundles = bundles,
                                   .compile = compile});
            new (self) BoundRuntime(runtime, folder, cap, nb::tuple(nb::cast(bundles)), compile);
          },
          nb::kw_only(), "cache_dir"_a = nb::none(), "cache_max_bytes"_a = nb::none(),
          "bundles"_a = nb::tuple(), "compile"_a = nb::none())
      .def("jit", registering<&Runtime::jit>("jit"))
      .def("vectorize", registering<&Runtime::vectorize>("vectorize"))
      .def("guvectorize", registering<&Runtime::guvectorize, std::string_view>("guvectorize"))
      .def("reduce", registering<&Runtime::reduce>("reduce"))
      .def("stencil", registering<&Runtime::stencil>("stencil"))
      .def("load", registering<&Runtime::load>("load"))
      .def("load_file", &load_file)
      .def("add_header", &add_header, "name"_a, "text"_a,
           "Lets source registered from now on #include this text under `name`.")
      .def("cache_info", &cache_info)
      .def("cache_entries", &cache_entries, "The most recently used first.")
      .def(
          "prune_cache",
          [](const BoundRuntime& self, std::optional<std::int64_t> cap) {
            self.runtime.prune_cache(cap);
          },
          "max_bytes"_a = nb::none(), ReleasesGil(),
          "Trims the disk cache to `max_bytes`, by default its cap.")
      .def(
          "clear_cache", [](const BoundRuntime& self) { self.runtime.clear_cache(); },
          ReleasesGil(), "Empties the memory and disk caches. Loaded functions keep working.");

  module.def("default_runtime", &shared_default_runtime,
             "The runtime that jit() and the like use.");
  module.def(
      "available", [](const std::string& target) { return available(to_target(target)); },
      "target"_a, ReleasesGil(), "Whether kernels can run on `target` here.");
  module.def(
      "known_options",
      [] {
        nb::list rows;
        for (const OptionInfo& row : known_options()) {
          rows.append(named_tuple("OptionInfo", row.name, row.values, row.targets, row.help));
        }
        return rows;
      },
      "The table of options.");
  module.def("version", &version);
}

}  // namespace jitrun::python
