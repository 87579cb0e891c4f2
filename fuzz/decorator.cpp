// Any source is scanned, and its decorators are read and validated, or it gets one of our errors.
#include <jitrun/error.hpp>

#include "fuzz/fuzzer.h"
#include "runtime/source/source.h"

void test_input(std::string_view input) {
  using namespace jitrun;
  // An #include would have the fuzzer read whatever file it came to name.
  if (input.find("include") != std::string_view::npos) return;
  try {
    const auto files = std::make_shared<const Files>("k.cpp", std::string(input), Files::Texts{});
    const auto source = scan_source(files, {});
    for (const Decorator& decorator : source->decorators()) validate(decorator.options);
    for (const std::string& name : source->candidates()) {
      const Entry entry = source->entry(name);
      source->prepare({entry}, resolve(entry.decorator, {}, files->folder()), {});
    }
  } catch (const Error& error) {
    require(*error.what() != '\0', "an error has no message");
  }
}
