#include "runtime/bundle/replay.h"

#include "runtime/dispatch/module_impl.h"

namespace jitrun::bundle {
namespace {

std::vector<Arg> stand_ins(const std::vector<Sketch>& sketches) {
  std::vector<Arg> args;
  std::ranges::transform(sketches, std::back_inserter(args), stand_in);
  return args;
}

// `args` ends with the output if `has_out`.
void rehearse(Access::FunctionImpl& function, const std::vector<Arg>& args, bool has_out) {
  try {
    function.rehearse(std::span(args).first(args.size() - (has_out ? 1 : 0)),
                      has_out ? std::optional(args.back()) : std::nullopt);
  } catch (const ArgumentError& error) {  // The program met this too, or the shapes are made up.
    function.self.runtime->log.write(LogLevel::debug, "not bundled: {}", error.what());
  }
}

// An array form's loops follow its arguments' shapes: axes of extent 1 vanish, and a long reduction
// takes more passes. Examples and tests have small arrays, so larger ones are tried too.
void compile_call(Access::FunctionImpl& function, const RecordedCall& call) {
  std::vector<Sketch> sketches = call.arguments;
  if (call.out) sketches.push_back(*call.out);
  rehearse(function, stand_ins(sketches), call.out.has_value());
  if (function.self.settings.form.decoration == Decoration::jit) return;

  std::size_t rank = 1;
  for (const Sketch& sketch : sketches) rank = std::max(rank, sketch.shape.size());
  constexpr int bits_of_a_large_array = 30;
  const std::int64_t large = std::int64_t{1} << (bits_of_a_large_array / rank);
  for (const std::int64_t extent : {std::min<std::int64_t>(8, large), large}) {
    for (const bool keeps_ones : {false, true}) {
      if (const auto larger = enlarged(sketches, extent, keeps_ones))
        rehearse(function, stand_ins(*larger), call.out.has_value());
    }
  }
}

}  // namespace

void replay(const RecordedSource& source, const std::shared_ptr<Access::RuntimeImpl>& runtime,
            const std::function<bool(Target)>& is_wanted) {
  const auto whole = std::make_shared<Access::ModuleImpl>(
      runtime,
      std::make_shared<const Files>(source.working_folder, source.path, source.text, source.headers,
                                    source.files),
      source.options);
  const Module module = Access::module(whole);
  for (const RecordedCall& call : source.calls) {
    if (call.step == Step::variables) {
      if (is_wanted(whole->library().target())) module.variables();
      continue;
    }
    const Function handle = module.function(call.entry);
    Access::FunctionImpl& function = Access::impl(handle);
    if (!is_wanted(handle.target())) continue;
    if (call.step == Step::signatures) function.signatures();
    if (call.step == Step::compile) compile_call(function, call);
    if (call.step == Step::pointer) {
      function.address(stand_ins(call.arguments),
                       call.out ? Access::type(stand_in(*call.out)) : ElementType());
    }
  }
}

}  // namespace jitrun::bundle
