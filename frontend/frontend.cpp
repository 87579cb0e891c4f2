#include "frontend/frontend.h"

#include <clang/Sema/Sema.h>

#include "frontend/loops/rewrite.h"
#include "frontend/mistakes.h"
#include "frontend/prelude.h"
#include "frontend/signature.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

std::vector<LoopNote> notes_on(const LoopPlan& plan, const SourceManager& sources) {
  std::vector<LoopNote> notes(plan.report.begin(), plan.report.end());
  for (const auto& [id, instances] : llvm::enumerate(plan.parallel)) {
    for (const CountedLoop& loop : instances[0].loops) {
      const Diagnostic place = locate(sources, loop.loop->getBeginLoc(), "");
      for (auto& [verdict, its_id] : notes) {
        if (verdict.file == place.file && verdict.line == place.line &&
            verdict.column == place.column)
          its_id = id;
      }
    }
  }
  return notes;
}

class Translator {
 public:
  Translator(const Request& request, const Dialect& dialect, const Specialization& specialization)
      : request_(request),
        specialization_(specialization),
        headers_(header_preamble(request, specialization.arguments, false)),
        unit_{request, dialect, headers_ + macro_preamble(request.settings),
              request.source.texts[0].text,
              bound_probe(specialization.entry, specialization.arguments)} {}

  std::vector<LoopNote> plan() const {
    std::vector<LoopNote> notes;
    parse(unit_, [&](Sema& sema) {
      const PointsTo points_to(read_callee(sema, request_), specialization_.overlapping);
      notes = notes_on(plan_loops(points_to, request_.settings.target, specialization_.unit_stride),
                       sema.getSourceManager());
    });
    return notes;
  }

  Program run() && {
    std::vector<Diagnostic> warnings = parse(unit_, [&](Sema& sema) { analyze(sema); });
    llvm::append_range(warnings, program_.warnings);

    // Two compilers will read a cuda function, and must not preprocess it differently.
    const bool has_directives = unit_.main.find('#') != std::string::npos;
    if (!rewritten_ || (unit_.dialect.pairs_with_nvrtc && has_directives)) {
      unit_.main = flatten({request_, unit_.dialect, unit_.preamble, unit_.main});
      unit_.preamble = headers_;
      parse(unit_, [&](Sema& sema) { analyze(sema); });
    }
    if (!rewritten_) reject(request_, "a parallel loop's header cannot hold a #pragma");
    program_.warnings = std::move(warnings);
    program_.preamble = std::move(unit_.preamble);
    program_.probe = std::move(unit_.appendix);
    program_.text = *std::move(rewritten_);
    return std::move(program_);
  }

 private:
  void analyze(Sema& sema) {
    const Target target = request_.settings.target;
    const FunctionDecl& function = read_callee(sema, request_);
    program_.entry =
        read_entry_point(function, specialization_.entry, specialization_.arguments.size());
    const PointsTo points_to(function, specialization_.overlapping);
    program_.warnings = find_mistakes(points_to.functions(), request_.settings);

    const LoopPlan plan = plan_loops(points_to, target, specialization_.unit_stride);
    // A second pass reads flattened text, whose columns are not the user's.
    if (program_.loops.empty()) program_.loops = notes_on(plan, sema.getSourceManager());
    if (plan.parallel.empty() && traits(target).is_device) {
      throw Rejection(explain_no_parallel_loop(plan, request_.anchor, target, Severity::error));
    }
    if (plan.parallel.empty() && traits(target).spreads_plain_loops) {
      llvm::append_range(program_.warnings, explain_no_parallel_loop(plan, request_.anchor, target,
                                                                     Severity::warning));
    }
    llvm::append_range(program_.warnings, plan.warnings);
    const bool nvrtc_reads_bools =
        unit_.dialect.pairs_with_nvrtc &&
        llvm::any_of(specialization_.arguments, [](const ParameterInfo& param) {
          return param.kind != Parameter::Kind::value && param.element == ElementType(DType::bool_);
        });
    rewritten_ = rewrite_loops(
        plan, nvrtc_reads_bools ? find_bool_reads(points_to.functions()) : std::vector<BoolRead>(),
        unit_.main);

    std::vector<bool> alone = specialization_.overlapping;
    for (auto&& argument : alone) argument = !argument && !points_to.has_foreign_pointers();
    program_.arguments_overlap = llvm::is_contained(specialization_.overlapping, true);
    program_.appendix =
        fmt::format("const bool jitrun::detail::unit_stride = {};{}", specialization_.unit_stride,
                    entry_thunk(program_.entry, alone));
  }

  const Request& request_;
  const Specialization& specialization_;
  std::string headers_;
  TranslationUnit unit_;
  Program program_;
  std::optional<std::string> rewritten_;
};

}  // namespace

std::string list_loops(std::span<const LoopNote> loops, const Files& files) {
  std::string text;
  for (const auto& [loop, id] : loops) {
    text += fmt::format("{}:{}:{}: {}\n", files.display_name(loop.file), loop.line, loop.column,
                        loop.message);
  }
  return text.empty() ? "There are no loops.\n" : text;
}

Manifest describe(const Request& request, const Dialect& dialect, const std::string& entry) {
  Manifest manifest;
  parse({request, dialect, header_preamble(request, {}, false) + macro_preamble(request.settings),
         request.source.texts[0].text, open_probe(entry)},
        [&](Sema& sema) { manifest.overloads = read_overloads(sema, request); });
  return manifest;
}

Program translate(const Request& request, const Dialect& dialect, const Specialization& function) {
  return Translator(request, dialect, function).run();
}

std::vector<LoopNote> plan(const Request& request, const Dialect& dialect,
                           const Specialization& function) {
  return Translator(request, dialect, function).plan();
}

}  // namespace jitrun::frontend
