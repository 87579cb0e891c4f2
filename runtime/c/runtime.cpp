// Runtimes, and registering source with one.
#include "runtime/c/boundary.h"
#include "runtime/c/handles.h"
#include "runtime/c/options.h"

using namespace jitrun;
using namespace jitrun::c;

namespace {

Target target_named(std::string_view text) {
  for (const Target target : {Target::cpu, Target::parallel, Target::cuda, Target::automatic}) {
    if (name(target) == text) return target;
  }
  raise<UsageError>("'{}' is not a target. They are: cpu, parallel, cuda, auto.", text);
}

using RegisterFunction = Function (Runtime::*)(std::string_view, const Options&) const;

jitrun_status register_as(RegisterFunction form, const jitrun_runtime* runtime, const char* source,
                          const char* options, jitrun_function** function,
                          const char* caller = __builtin_FUNCTION()) {
  const auto make = [&] {
    return (required(runtime, "runtime")->*form)(required(source, "source"),
                                                 parse_options(options));
  };
  return output_handle(function, "function", make, caller);
}

}  // namespace

const char* jitrun_version() { return version().data(); }

jitrun_status jitrun_available(const char* target, int* is_available) {
  return attempt([&] {
    *required(is_available, "is_available") = available(target_named(required(target, "target")));
  });
}

jitrun_status jitrun_runtime_create(const char* options, jitrun_runtime** runtime) {
  return output_handle(runtime, "runtime", [&] { return Runtime(parse_runtime_options(options)); });
}

void jitrun_runtime_free(jitrun_runtime* runtime) { delete runtime; }

jitrun_status jitrun_runtime_add_header(const jitrun_runtime* runtime, const char* name,
                                        const char* text) {
  return attempt([&] {
    required(runtime, "runtime")->add_header(required(name, "name"), required(text, "text"));
  });
}

jitrun_status jitrun_jit(const jitrun_runtime* runtime, const char* source, const char* options,
                         jitrun_function** function) {
  return register_as(&Runtime::jit, runtime, source, options, function);
}

jitrun_status jitrun_vectorize(const jitrun_runtime* runtime, const char* source,
                               const char* options, jitrun_function** function) {
  return register_as(&Runtime::vectorize, runtime, source, options, function);
}

jitrun_status jitrun_guvectorize(const jitrun_runtime* runtime, const char* source,
                                 const char* layout, const char* options,
                                 jitrun_function** function) {
  return output_handle(function, "function", [&] {
    return required(runtime, "runtime")
        ->guvectorize(required(source, "source"), required(layout, "layout"),
                      parse_options(options));
  });
}

jitrun_status jitrun_reduce(const jitrun_runtime* runtime, const char* source, const char* options,
                            jitrun_function** function) {
  return register_as(&Runtime::reduce, runtime, source, options, function);
}

jitrun_status jitrun_stencil(const jitrun_runtime* runtime, const char* source, const char* options,
                             jitrun_function** function) {
  return register_as(&Runtime::stencil, runtime, source, options, function);
}

jitrun_status jitrun_load(const jitrun_runtime* runtime, const char* source, const char* options,
                          jitrun_module** module) {
  return output_handle(module, "module", [&] {
    return required(runtime, "runtime")->load(required(source, "source"), parse_options(options));
  });
}

jitrun_status jitrun_load_file(const jitrun_runtime* runtime, const char* path, const char* options,
                               jitrun_module** module) {
  return output_handle(module, "module", [&] {
    return required(runtime, "runtime")->load_file(required(path, "path"), parse_options(options));
  });
}

jitrun_status jitrun_release_device_memory() { return attempt(release_device_memory); }
