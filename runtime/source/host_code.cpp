// A declaration stays if an entry leads to it by name. Names are all that the scanner has, so a
// host function can look used when it is not; it goes all the same if it uses host facilities.
#include "runtime/source/host_code.h"

#include <algorithm>
#include <set>

#include "runtime/support/text.h"

namespace jitrun {
namespace {

using Kind = Declaration::Kind;

constexpr std::string_view host_headers =
    "any atomic barrier bitset cctype cerrno cfenv charconv chrono clocale codecvt "
    "compare condition_variable csetjmp csignal cstdarg ctime cwchar deque exception execution "
    "filesystem format forward_list fstream future iomanip ios iosfwd iostream istream "
    "latch list locale map memory mutex optional ostream queue random ranges ratio "
    "regex semaphore set shared_mutex source_location span sstream stack stdexcept streambuf "
    "string string_view system_error thread typeindex typeinfo unordered_map unordered_set "
    "valarray variant vector "
    "conio.h ctype.h dirent.h dlfcn.h errno.h fcntl.h getopt.h malloc.h memory.h mpi.h "
    "omp.h pthread.h signal.h stdarg.h stdbool.h strings.h time.h unistd.h windows.h "
    "cublas.h cublas_v2.h cublasLt.h cuda_gl_interop.h cuda_profiler_api.h cudnn.h cufft.h "
    "cufftXt.h curand.h cusolverDn.h cusparse.h cusparse_v2.h nccl.h nvml.h nvrtc.h nvToolsExt.h";
constexpr std::string_view host_header_folders =
    "sys bits thrust nvtx3 torch ATen c10 pybind11 opencv2 GL GLFW gtest";
constexpr std::string_view device_thrust_headers = "thrust/complex.h thrust/pair.h thrust/tuple.h";

constexpr std::string_view host_words =
    "<<< cout cerr clog cin endl ostream istream ifstream ofstream stringstream ostringstream "
    "chrono stderr stdout FILE throw host_vector device_vector cudaError_t cudaEvent_t "
    "cudaStream_t mt19937";
constexpr std::string_view host_calls = "exit fopen rand srand drand48 getenv gettimeofday atoi";
constexpr std::string_view host_templates =
    "vector map set list deque unique_ptr shared_ptr unordered_map";
constexpr std::string_view device_runtime_calls =
    "cudaGridDependencySynchronize cudaTriggerProgrammaticLaunchCompletion";

constexpr std::string_view used_without_name = "operator begin end get";

// Clang refuses these even in a function that nothing calls.
constexpr std::string_view gpu_only_words =
    "asm __asm __asm__ cudaTextureObject_t cudaSurfaceObject_t wmma curandState curandState_t "
    "grid_group this_grid __cvta_generic_to_shared";

bool is_host_header(const Scan::Include& include) {
  const std::string_view name = include.name;
  const std::size_t slash = name.find('/');
  if (include.file) return false;
  if (slash == std::string_view::npos) return is_one_of(name, host_headers);
  return is_one_of(name.substr(0, slash), host_header_folders) &&
         !is_one_of(name, device_thrust_headers);
}

bool is_library_call(std::string_view name) {
  return std::ranges::any_of(split("cuda cublas cufft cudnn cusparse curand", ' '), [&](auto lib) {
    return name.size() > lib.size() && name.starts_with(lib) && name[lib.size()] >= 'A' &&
           name[lib.size()] <= 'Z' && !is_one_of(name, device_runtime_calls);
  });
}

class Separator {
 public:
  Separator(const Scan& scan, const std::vector<Declaration>& outline, Purpose purpose)
      : scan_(scan),
        outline_(outline),
        kernels_(purpose != Purpose::function),
        drops_helpers_(purpose == Purpose::cpu_kernels &&
                       scan.macros.mentions(scan.tokens, gpu_only_words)),
        kept_(outline.size()) {
    for (const Declaration& declaration : outline) {
      const bool borrows =
          declaration.tokens[0] == "using" && !scan.macros.mentions(declaration.tokens, "=");
      if (borrows) continue;
      for (const Token* name : declaration.names) declared_.insert(name->text);
      if (declaration.kind == Kind::type && !declaration.parent) types_.insert(declaration.name());
    }
  }

  bool uses_host(Tokens tokens) const {
    bool found = false;
    scan_.macros.through(tokens, [&](Tokens part) {
      for (std::size_t at = 0; at < part.size() && !found; ++at) {
        const std::string_view word = part[at].text;
        const std::string_view next = at + 1 < part.size() ? part[at + 1].text : "";
        if ((!part[at].is_word() && word != "<<<") || declared_.contains(word)) continue;
        found = is_one_of(word, host_words) ||
                (next == "(" && (is_one_of(word, host_calls) || is_library_call(word))) ||
                (next == "<" && is_one_of(word, host_templates)) ||
                (word == "string" && at > 0 && part[at - 1] == "::");
      }
    });
    return found;
  }

  std::vector<const Declaration*> run(const std::vector<std::string_view>& entries,
                                      bool has_host_program) {
    entries_ = entries;
    used_.insert(entries.begin(), entries.end());
    for (bool grew = true; grew;) {
      grew = false;
      for (std::size_t index = 0; index < outline_.size(); ++index) {
        const Declaration& declaration = outline_[index];
        if (drops_helpers_ && is_unused_helper(declaration)) continue;
        const bool exempt = !has_host_program && !is_kernel(declaration);
        if (kept_[index] || !(exempt || is_needed(declaration))) continue;
        kept_[index] = grew = true;
        note_uses(declaration);
      }
    }
    std::vector<const Declaration*> dropped;
    for (std::size_t index = 0; index < outline_.size(); ++index) {
      if (!kept_[index]) dropped.push_back(&outline_[index]);
    }
    return dropped;
  }

 private:
  static bool is_kernel(const Declaration& d) { return d.is_kernel && d.kind == Kind::function; }

  bool is_used(std::string_view name) const {
    return used_.contains(name) || std::ranges::any_of(pasted_, [&](std::string_view part) {
             return name.starts_with(part) || name.ends_with(part);
           });
  }

  bool is_named(const Declaration& d) const {
    return std::ranges::any_of(d.names, [&](const Token* name) { return is_used(name->text); });
  }

  bool is_unused_helper(const Declaration& d) const {
    return d.is_free_function() && d.on_device && !d.is_kernel && d.qualifier.empty() &&
           !is_macro(d) && !is_one_of(d.name(), used_without_name) && !is_named(d);
  }

  bool has_its_types(Tokens tokens) const {
    return std::ranges::all_of(
        tokens, [&](const Token& t) { return !types_.contains(t.text) || is_used(t.text); });
  }

  bool is_needed(const Declaration& d) const {
    if (d.parent && !kept_[*d.parent]) return false;
    if (d.is_free_function() && std::ranges::count(entries_, d.name()) > 0) return true;
    // A macro may make a kernel's name, which then matches no entry.
    if (d.is_kernel) return kernels_ && (d.kind != Kind::function || is_named(d) || is_macro(d));
    if (d.kind == Kind::type) return d.parent || is_named(d) || (kernels_ && has_device_code(d));
    if (d.parent && d.kind != Kind::function) return true;
    if (types_.contains(d.qualifier) && !is_used(d.qualifier)) return false;
    if (d.on_device) return kernels_ || is_named(d);
    if (d.name() == "main") return false;
    const bool used_unnamed = d.kind == Kind::other || is_one_of(d.name(), used_without_name);
    return (used_unnamed ? has_its_types(d.parent ? Tokens{} : d.tokens) : is_named(d)) &&
           !uses_host(d.tokens);
  }

  bool is_macro(const Declaration& d) const { return scan_.macros.find(d.name()) != nullptr; }

  bool has_device_code(const Declaration& type) const {
    return scan_.macros.mentions(type.body, "__device__") && !uses_host(type.tokens);
  }

  void note_uses(const Declaration& d) {
    // A class's members speak for themselves.
    const Tokens code =
        d.kind == Kind::type && !d.body.empty() ? Tokens(d.tokens.data(), d.body.data()) : d.tokens;
    std::set<std::string_view> names = outside_names(code, scan_.macros);
    if (d.parent && d.kind == Kind::variable) {
      for (const Token* field : d.names) names.erase(field->text);
    }
    used_.merge(names);
    if (d.kind == Kind::type) used_.insert(d.name());
    scan_.macros.through(code, [&](Tokens part) {
      for (std::size_t at = 1; at + 1 < part.size(); ++at) {
        if (part[at] == "##") pasted_.insert({part[at - 1].text, part[at + 1].text});
      }
    });
  }

  const Scan& scan_;
  const std::vector<Declaration>& outline_;
  bool kernels_;
  bool drops_helpers_;
  std::vector<bool> kept_;
  std::vector<std::string_view> entries_;
  std::set<std::string_view> declared_, types_, used_, pasted_;
};

std::vector<const Token*> shared_variables(const Scan& scan,
                                           const std::vector<Declaration>& outline,
                                           const std::vector<const Declaration*>& dropped) {
  std::set<std::string_view> used;
  for (const Declaration* d : dropped) {
    if (d->kind == Kind::function && !d->is_kernel && !d->on_device)
      used.merge(outside_names(d->tokens, scan.macros));
  }
  std::vector<const Token*> variables;
  for (const Declaration& d : outline) {
    if (d.kind != Kind::variable || d.parent || d.on_device || !d.qualifier.empty() ||
        scan.macros.mentions(d.specifiers, "const constexpr") ||
        std::ranges::binary_search(dropped, &d)) {
      continue;
    }
    std::ranges::copy_if(d.names, std::back_inserter(variables), [&](const Token* name) {
      return used.contains(name->text) && scan.macros.find(name->text) == nullptr;
    });
  }
  return variables;
}

}  // namespace

HostCode find_host_code(const Scan& scan, const std::vector<Declaration>& outline,
                        const std::vector<std::string_view>& entries, Purpose purpose) {
  const bool kernels = purpose != Purpose::function;
  HostCode host;
  for (const Scan::Include& include : scan.includes) {
    if (is_host_header(include)) host.includes.push_back(&include);
  }
  Separator separator(scan, outline, purpose);
  const bool has_host_program =
      std::ranges::any_of(outline,
                          [&](const Declaration& d) {
                            return (d.is_free_function() && d.name() == "main") ||
                                   (d.is_kernel && !kernels);
                          }) ||
      (kernels && (!host.includes.empty() || separator.uses_host(scan.tokens)));
  if (!has_host_program) host.includes.clear();
  if (has_host_program || kernels) host.declarations = separator.run(entries, has_host_program);
  if (has_host_program) host.variables = shared_variables(scan, outline, host.declarations);
  return host;
}

}  // namespace jitrun
