// The extension module, which `jitrun/__init__.py` presents.
#include "python/binding/interrupt.h"
#include "python/binding/printing.h"

NB_MODULE(_core, module) {
  using namespace jitrun::python;
  // Functions in a script's globals may well outlive this module.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_error);
  bind_streams(module);
  bind_arrays(module);
  bind_functions(module);
  bind_dispatcher(module);
  bind_callbacks(module);
  bind_runtime(module);
  prepare_for_interrupts();
  prepare_for_printing();
}
