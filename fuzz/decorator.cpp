// Any source is read, and its decorators are validated, or it gets one of our errors.
#include <jitrun/jitrun.hpp>

#include "fuzz/fuzzer.h"

void test_input(std::string_view input) {
  // An #include would have the fuzzer read whatever file it came to name.
  if (input.find("include") != std::string_view::npos ||
      input.find("embed") != std::string_view::npos)
    return;
  try {
    const jitrun::Module module = jitrun::load(input, {{"cache", false}});
    for (const std::string& entry : module.entries()) module.function(entry);
  } catch (const jitrun::Error& error) {
    require(*error.what() != '\0', "an error has no message");
  }
}
