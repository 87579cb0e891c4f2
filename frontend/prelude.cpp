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
    {"argmin argmax minimum maximum", "jitrun/extrema.h"},
    {"window", "jitrun/stencil.h"},
};

bool has_any_word(std::string_view text, std::string_view words) {
  // A search is far quicker than tokenising, and mostly settles it.
  const auto occurs = [&](std::string_view word) {
    return text.find(word) != std::string_view::npos;
  };
  const auto is_wanted = [&](const Token& token) { return is_one_of(token.text, words); };
  return std::ranges::any_of(split(words, ' '), occurs) &&
         std::ranges::any_of(tokenize(text), is_wanted);
}

}  // namespace

const EmbeddedHeader* find_header(std::string_view name) {
  const auto headers = embedded_headers();
  const auto found = std::ranges::find(headers, name, &EmbeddedHeader::name);
  return found != headers.end() ? &*found : nullptr;
}

std::string header_preamble(const Request& request, const Signature& arguments, bool for_kernels) {
  std::set<std::string_view> wanted;
  for (const std::string_view name : request.library_headers) {
    const bool is_nvidias =
        name.find('/') != std::string_view::npos && !name.starts_with("jitrun/");
    if (!is_nvidias && find_header(name) != nullptr) wanted.insert(name);
  }
  for (const auto& [words, header] : headers_on_demand) {
    const auto needs_it = [&](const SourceFile& file) { return has_any_word(file.text, words); };
    if (std::ranges::any_of(request.texts, needs_it)) wanted.insert(header);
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
