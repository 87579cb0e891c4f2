#include "frontend/prelude.h"

#include <algorithm>
#include <set>

#include "frontend/clang/system_headers.h"
#include "frontend/source/raw_tokens.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

// What kernels have with no #include but seldom use, so that only source with these words pays.
// `word*` stands for any that starts so, and `word(` for a call.
constexpr std::pair<std::string_view, std::string_view> headers_on_demand[] = {
    {"__half* __float2half* __double2half", "cuda_fp16.h"},
    {"__nv_bfloat16 nv_bfloat16 __float2bfloat16* __double2bfloat16", "cuda_bf16.h"},
    {"common_type* enable_if* conditional conditional_t is_same* is_floating_point* is_integral* "
     "is_arithmetic*",
     "jitrun/traits.h"},
    {"rng", "jitrun/random.h"},
    {"argmin argmax minimum maximum", "jitrun/extrema.h"},
    {"window", "jitrun/stencil.h"},
    {"__fadd* __fsub* __fmul* __fdiv* __frcp* __fsqrt* __frsqrt* __fma* __dadd* __dsub* __dmul* "
     "__ddiv* __drcp* __dsqrt*",
     "jitrun/intrinsics/arithmetic.h"},
    {"j0( j1( jn( y0( y1( yn( j0f j1f jnf y0f y1f ynf cyl_bessel_i*", "jitrun/intrinsics/bessel.h"},
    {"__float* __double* __int2* __int_as* __uint2* __uint_as* __ll2* __ull2* __longlong* "
     "__hiloint* __isnan* __isinf* __finite* __signbit*",
     "jitrun/intrinsics/conversions.h"},
    {"__sin* __cos* __tan* __exp* __log* __pow* __saturate* __fdividef fdivide*",
     "jitrun/intrinsics/fast_math.h"},
    {"__popc* __clz* __ffs* __brev* __nv_bswap* __fns __byte_perm __funnelshift* __mul* __umul* "
     "__hadd __rhadd __uhadd __urhadd __sad __usad umin( umax( llmin llmax ullmin ullmax",
     "jitrun/intrinsics/integer.h"},
    {"__v* __dp*", "jitrun/intrinsics/packed.h"},
    {"__vimin* __vimax* __viadd* __vib*", "jitrun/intrinsics/dynamic_programming.h"},
    {"sinpi* cospi* sincospi* rcbrt* erfcx* erfinv* erfcinv* normcdf* rhypot* norm3d* norm4d* "
     "norm( normf rnorm*",
     "jitrun/intrinsics/special.h"},
};

// The same, for names that are common words. They count only in source that names `jitrun`, and
// only jit functions have them.
constexpr std::pair<std::string_view, std::string_view> library_on_demand[] = {
    {"array empty", "jitrun/array.h"},
    {"assign zeros copy", "jitrun/algorithms/assign.h"},
    {"inclusive_scan exclusive_scan sort sort_by_key argsort select", "jitrun/algorithms.h"},
};

std::string_view stem(std::string_view pattern) {
  return pattern.substr(0, pattern.find_first_of("*("));
}

bool has_any_word(const std::string& text, std::string_view words) {
  // A search is far quicker than tokenising, and mostly settles it.
  std::vector<std::string_view> patterns = split(words, ' ');
  std::erase_if(patterns,
                [&](auto word) { return text.find(stem(word)) == std::string_view::npos; });
  if (patterns.empty()) return false;
  const std::vector<RawToken> tokens = raw_tokens(text);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const bool is_called = at + 1 < tokens.size() && tokens[at + 1] == "(";
    const auto matches = [&](std::string_view pattern) {
      if (pattern.ends_with('*')) return tokens[at].text.starts_with(stem(pattern));
      return tokens[at] == stem(pattern) && (is_called || !pattern.ends_with('('));
    };
    if (std::ranges::any_of(patterns, matches)) return true;
  }
  return false;
}

// NVIDIA's headers whose device side every kernel has, or that a stand-in covers with another.
constexpr std::pair<std::string_view, std::string_view> covered_headers[] = {
    {"builtin_types.h common_functions.h cuda_device_runtime_api.h device_atomic_functions.h "
     "device_double_functions.h device_functions.h device_types.h driver_functions.h "
     "driver_types.h host_defines.h math_functions.h sm_20_atomic_functions.h sm_20_intrinsics.h "
     "sm_30_intrinsics.h sm_32_atomic_functions.h sm_32_intrinsics.h sm_35_atomic_functions.h "
     "sm_35_intrinsics.h sm_60_atomic_functions.h sm_61_intrinsics.h surface_types.h "
     "texture_types.h",
     ""},
    {"cuda/atomic", "#include <cuda/std/atomic>"},
    {"cuda_pipeline.h", "#include <cuda_pipeline_primitives.h>"},
};

// Our standard header that does for one of libcu++'s: <array> for <cuda/std/array>.
std::optional<std::string_view> behind_libcudacxx(std::string_view name) {
  constexpr std::string_view folder = "cuda/std/";
  if (!name.starts_with(folder)) return std::nullopt;
  name.remove_prefix(folder.size());
  return find_header(name) != nullptr ? std::optional(name) : std::nullopt;
}

// For `__global__` source on the CPU, the stand-ins for those of NVIDIA's headers that it includes.
std::string toolkit_preamble(const Request& request) {
  std::string text;
  for (const std::string& name : request.source.library_headers) {
    if (!find_stand_in(name)) continue;
    if (const auto standard = behind_libcudacxx(name))
      text += fmt::format("#include <{}>\n", *standard);
    text += fmt::format("#include <{}>\n", name);
  }
  return text.empty() ? ""
                      : "#if defined(__JITRUN_CPU__) && defined(__CUDACC__)\n" + text + "#endif\n";
}

}  // namespace

const EmbeddedHeader* find_header(std::string_view name) {
  const auto headers = embedded_headers();
  const auto found = std::ranges::find(headers, name, &EmbeddedHeader::name);
  return found != headers.end() ? &*found : nullptr;
}

std::optional<std::string_view> find_builtin_header(std::string_view name) {
  const auto headers = builtin_headers();
  const auto found = std::ranges::find(headers, name, &EmbeddedHeader::name);
  return found != headers.end() ? std::optional<std::string_view>(found->text) : std::nullopt;
}

std::optional<std::string_view> find_stand_in(std::string_view name) {
  if (const EmbeddedHeader* own = find_header(fmt::format("jitrun/toolkit/{}", name)))
    return own->text;
  for (const auto& [names, text] : covered_headers) {
    if (is_one_of(name, names)) return text;
  }
  if (name.starts_with("cub/") && name.ends_with(".cuh")) return "#include <cub/cub.cuh>";
  if (behind_libcudacxx(name)) return "namespace cuda::std { using namespace ::std; }";
  return std::nullopt;
}

std::string header_preamble(const Request& request, const Signature& arguments, bool for_kernels) {
  std::set<std::string_view> wanted;
  for (const std::string& name : request.source.library_headers) {
    const bool is_nvidias =
        name.find('/') != std::string_view::npos && !name.starts_with("jitrun/");
    const bool is_systems = request.settings.system_headers && is_standard_subset(name);
    if (!is_nvidias && !is_systems && find_header(name) != nullptr) wanted.insert(name);
  }
  const std::string defines = join(request.settings.defines);
  const auto mentions = [&](std::string_view words) {
    const auto has_them = [&](const SourceFile& file) { return has_any_word(file.text, words); };
    return std::ranges::any_of(request.source.texts, has_them) || has_any_word(defines, words);
  };
  for (const auto& [words, header] : headers_on_demand) {
    if (mentions(words)) wanted.insert(header);
  }
  if (mentions("ndarray")) wanted.insert("jitrun/views.h");
  for (const ParameterInfo& argument : arguments) {
    const DType dtype = argument.element.value_or(ElementType{}).dtype;
    if (dtype == DType::float16) wanted.insert("cuda_fp16.h");
    if (dtype == DType::bfloat16) wanted.insert("cuda_bf16.h");
    if (dtype == DType::complex64 || dtype == DType::complex128) wanted.insert("complex");
  }
  // NVIDIA's header reads macros that the user may define before including it.
  for (const std::string_view header : {"cuda_fp16.h", "cuda_bf16.h"}) {
    if (for_kernels && std::ranges::count(request.source.library_headers, header) > 0)
      wanted.erase(header);
  }
  std::string text = mentions("jitrun") && mentions("all") ? "#include <jitrun/all.h>\n" : "";
  for (const std::string_view name : wanted) text += fmt::format("#include <{}>\n", name);
  for (const auto& [words, header] : library_on_demand) {
    if (mentions("jitrun") && mentions(words))
      text += fmt::format("#ifdef JITRUN_PARALLEL_FOR\n#include <{}>\n#endif\n", header);
  }
  return text + toolkit_preamble(request);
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
