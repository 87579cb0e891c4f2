#include "frontend/prelude.h"

#include <algorithm>
#include <set>

#include "runtime/source/lexer.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

// What kernels have with no #include but seldom use, so that only source with these words pays.
constexpr std::pair<std::string_view, std::string_view> headers_on_demand[] = {
    {"__half", "cuda_fp16.h"},
    {"rng", "jitrun/random.h"},
};

}  // namespace

const EmbeddedHeader* find_header(std::string_view name) {
  const auto headers = embedded_headers();
  const auto found = std::ranges::find(headers, name, &EmbeddedHeader::name);
  return found != headers.end() ? &*found : nullptr;
}

std::string header_preamble(const Request& request, const Signature& arguments, bool for_kernels) {
  std::set<std::string_view> wanted;
  std::set<std::string_view> words;
  for (const SourceFile& file : request.texts) {
    for (const Token& token : tokenize(file.text)) words.insert(token.text);
  }
  for (const std::string_view name : request.library_headers) {
    if (name.find('/') == std::string_view::npos && find_header(name) != nullptr)
      wanted.insert(name);
  }
  for (const auto& [word, header] : headers_on_demand) {
    if (words.contains(word)) wanted.insert(header);
  }
  for (const Formal& argument : arguments) {
    const DType dtype = argument.element.value_or(ElementType{}).dtype;
    if (dtype == DType::float16) wanted.insert("cuda_fp16.h");
    if (dtype == DType::complex64 || dtype == DType::complex128) wanted.insert("complex");
  }
  // NVIDIA's header reads macros that the user may define before including it.
  if (for_kernels && std::ranges::count(request.library_headers, "cuda_fp16.h") > 0) {
    wanted.erase("cuda_fp16.h");
  }
  std::string text;
  for (const std::string_view name : wanted) text += fmt::format("#include <{}>\n", name);
  return text;
}

std::string macro_preamble(const Settings& settings) {
  std::string text;
  for (const std::string& define : settings.defines) {
    const std::size_t equals = define.find('=');
    text += fmt::format("#define {} {}\n", define.substr(0, equals),
                        equals == std::string::npos ? "1" : define.substr(equals + 1));
  }
  return text + "#include <jitrun/fault.h>\n";
}

}  // namespace jitrun::frontend
