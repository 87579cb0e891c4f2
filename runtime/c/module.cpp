// A module's entries and variables.
#include "runtime/c/boundary.h"
#include "runtime/c/handles.h"
#include "runtime/c/tensor.h"

using namespace jitrun;
using namespace jitrun::c;

void jitrun_module_free(jitrun_module* module) { delete module; }

jitrun_status jitrun_module_entries(const jitrun_module* module, char** names) {
  return output_string(names, "names",
                       [&] { return as_lines(required(module, "module")->entries()); });
}

jitrun_status jitrun_module_function(const jitrun_module* module, const char* name,
                                     jitrun_function** function) {
  return output_handle(function, "function", [&] {
    return required(module, "module")->function(name != nullptr ? name : "");
  });
}

jitrun_status jitrun_module_set(const jitrun_module* module, const char* name,
                                const DLTensor* source) {
  return attempt([&] {
    const View view = from_dl_tensor(source, "source", Use::read);
    required(module, "module")->set(required(name, "name"), view);
  });
}

jitrun_status jitrun_module_get(const jitrun_module* module, const char* name,
                                const DLTensor* destination) {
  return attempt([&] {
    const View view = from_dl_tensor(destination, "destination", Use::write);
    required(module, "module")->get(required(name, "name"), view);
  });
}
