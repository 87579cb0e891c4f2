// `jitrun run`.
#include "cli/diverted_output.h"
#include "cli/json.h"
#include "cli/results.h"
#include "cli/status.h"
#include "cli/summary.h"
#include "cli/terminal.h"

namespace jitrun::cli {

void run(const CommandLine& line) {
  if (line.expects.empty() && (line.rtol || line.atol)) refuse("--rtol and --atol need --expect.");
  // What a kernel prints is then not lost if it crashes or is interrupted.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);

  std::optional<DivertedOutput> diverted;
  if (line.json) diverted.emplace(STDERR_FILENO);
  Call call(line);
  Saves saves(line, call);
  const Expectations expectations(line, call);
  const Outcome outcome = call.run();
  diverted.reset();

  // A result that is not as expected is still saved, to be looked at.
  const Words failures = expectations.failures(outcome);
  saves.write(outcome);
  print(line.json ? as_json(outcome) : as_text(outcome));
  if (!failures.empty()) throw Failure(Status::unexpected_result, join(failures, "\n"));
}

}  // namespace jitrun::cli
