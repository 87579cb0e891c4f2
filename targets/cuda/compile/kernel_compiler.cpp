#include "targets/cuda/compile/kernel_compiler.h"

#include <llvm/Demangle/Demangle.h>
#include <algorithm>
#include <set>

#include "frontend/kernels.h"
#include "frontend/prelude.h"
#include "runtime/arrays/types.h"
#include "runtime/support/limits.h"
#include "runtime/support/text.h"
#include "targets/cuda/compile/listing.h"
#include "targets/cuda/compile/ptx.h"

namespace jitrun::cuda {
namespace {

// One Facts<...> of the prelude's cuda_kernels.h.
struct Facts {
  Parameter::Kind kind;
  bool read_only;
  long count;
  ElementType element;
};

std::vector<Facts> read_facts(const std::string& symbol) {
  constexpr std::string_view marker = "Facts<";
  const std::string text = llvm::demangle(symbol);
  std::vector<Facts> all;
  for (auto at = text.find(marker); at != std::string::npos; at = text.find(marker, at)) {
    at += marker.size();
    std::vector<long> n;
    for (const auto field :
         split(std::string_view(text).substr(at, text.find('>', at) - at), ',')) {
      n.push_back(std::stol(std::string(field)));
    }
    all.push_back({static_cast<Parameter::Kind>(n.at(0)),
                   n.at(1) != 0,
                   n.at(2),
                   {static_cast<DType>(n.at(3)), static_cast<std::uint32_t>(n.at(4)),
                    static_cast<std::uint16_t>(n.at(5))}});
  }
  return all;
}

std::string address_of(const std::string& name) { return "&" + name; }

// NVRTC has functions that Clang was not shown, such as `all`, but they do not return void.
std::string address_of(const KernelSet::Kernel& kernel) {
  return fmt::format("static_cast<decltype(jitrun::detail::kernel_address({0}))>({0})",
                     kernel.address());
}

std::string parameters_of(const std::string& address) {
  return fmt::format("&jitrun::detail::ask<decltype(jitrun::detail::parameters_of({}))>", address);
}
std::string type_of(const std::string& variable) {
  return fmt::format("&jitrun::detail::ask<jitrun::detail::variable_facts<decltype({})>>",
                     variable);
}

// The layouts are NVRTC's, which also knows the toolkit's types. The rest is as Clang read it.
Signature signature_of(const Signature& declared, const std::vector<Facts>& facts) {
  Signature signature;
  for (const Facts& fact : facts) {
    const std::size_t k = signature.size();
    const bool was_seen = declared.size() == facts.size();  // Not so for a parameter pack.
    ParameterInfo& param = signature.emplace_back();
    param.name = was_seen ? declared[k].name : fmt::format("arg{}", k);
    param.kind = fact.kind;
    param.element = fact.element;
    param.read_only = fact.read_only && fact.kind != Parameter::Kind::value;
    if (fact.kind == Parameter::Kind::array) param.rank = fact.count;
    param.type = was_seen ? declared[k].type : describe(fact.element);
    if (!was_seen) continue;
    if (declared[k].element == fact.element) param.fields = declared[k].fields;
    if (!declared[k].element && fact.element.size != 0)
      param.type += fmt::format(" (of {})", describe(fact.element));
  }
  return signature;
}

std::string kernel_text(const Request& request, const KernelSet& set) {
  return start_of_prelude(request, "cuda_kernels.h") +
         frontend::header_preamble(request, frontend::types_named_in(set), true) +
         frontend::macro_preamble(request.settings) + start_of_main(request) +
         request.source.texts[0].text + "\n";
}

bool is_for_host_alone(const Request& request, const std::string& header) {
  try {
    run_nvrtc(request, {.text = fmt::format("{}#include <{}>\n",
                                            start_of_prelude(request, "cuda_kernels.h"), header),
                        .for_kernels = true});
    return false;
  } catch (const Rejection&) {
    return true;
  }
}

// Nothing marks which of the toolkit's headers are for the host, but NVRTC cannot read those.
NvrtcOutput compile_without_host_headers(const Request& request, NvrtcInput input) {
  try {
    return run_nvrtc(request, input);
  } catch (const Rejection&) {
    const auto& included = request.source.toolkit_headers;
    for (const std::string& header : std::set(included.begin(), included.end())) {
      if (is_for_host_alone(request, header)) input.empty_headers.push_back(header);
    }
    if (input.empty_headers.empty()) throw;
  }
  try {
    return run_nvrtc(request, input);
  } catch (Rejection& rejection) {
    Diagnostic& note = rejection.diagnostics.emplace_back(request.anchor);
    note.severity = Severity::note;
    note.message = fmt::format("NVRTC cannot compile these host headers, which are left out: {}",
                               join(input.empty_headers));
    throw;
  }
}

std::pair<Artifact, NvrtcOutput> build_kernels(const Request& request, const KernelSet& set,
                                               bool report_resources) {
  NvrtcInput input{
      .text = kernel_text(request, set), .for_kernels = true, .report_resources = report_resources};
  for (const KernelSet::Kernel& kernel : set.kernels)
    input.names.insert(input.names.end(), {address_of(kernel), parameters_of(address_of(kernel))});
  for (const std::string& variable : set.variables) {
    input.names.insert(input.names.end(), {address_of(variable), type_of(variable)});
  }
  NvrtcOutput output = compile_without_host_headers(request, std::move(input));
  const Ptx ptx(output.ptx);
  Artifact artifact;
  for (const KernelSet::Kernel& kernel : set.kernels) {
    const std::string address = address_of(kernel);
    EntryPoint& entry = artifact.entries.emplace_back();
    entry.name = kernel.name;
    entry.symbol = output.symbols[address];
    entry.signature =
        signature_of(kernel.declared, read_facts(output.symbols[parameters_of(address)]));
    entry.can_fault = request.settings.boundscheck || ptx.reaches(entry.symbol, abi::fault_symbol);
    // Grid-wide barriers find their workspace through these registers.
    entry.cooperative = ptx.reaches(entry.symbol, "%envreg1;");
    if (std::ranges::count(ptx.kernels(), entry.symbol) == 0)
      reject(request, fmt::format("'{}' is not a __global__ kernel", kernel.name));
    if (entry.signature.size() > limits::arguments)
      reject(request, fmt::format("a kernel may have at most {} parameters", limits::arguments));
  }
  for (const std::string& variable : set.variables) {
    const Facts facts = read_facts(output.symbols[type_of(variable)]).at(0);
    artifact.variables.push_back(
        {{variable, facts.element, facts.count}, output.symbols[address_of(variable)]});
  }
  artifact.cubin = output.cubin;
  if (output.needs_ptx) artifact.ptx = output.ptx;
  artifact.warnings = output.warnings;
  return {std::move(artifact), std::move(output)};
}

}  // namespace

Artifact compile_kernel_set(const Request& request, const KernelSet& set) {
  return build_kernels(request, set, false).first;
}

std::string inspect_kernel_set(const Request& request, const KernelSet& set, Listing listing) {
  if (listing == Listing::ir) {
    throw OptionError(
        "NVRTC compiles a __global__ kernel on target \"cuda\", and shows no LLVM IR. Ask for the "
        "PTX.");
  }
  if (listing == Listing::loops)
    return fmt::format("{} is a __global__ kernel: each thread runs its loops serially.\n",
                       set.kernels.back().name);
  if (listing == Listing::cuda) return kernel_text(request, set);
  const auto [artifact, output] = build_kernels(request, set, true);
  std::vector<ListedKernel> listed;
  listed.reserve(artifact.entries.size());
  for (const EntryPoint& entry : artifact.entries) listed.push_back({entry.name, entry.symbol});
  return list_device_code(request, listing, output, listed);
}

}  // namespace jitrun::cuda
