// Trains a small convolutional network on each target, and compares their speeds.
//
//   sample-network --help
//
// All the arithmetic is in kernels.cpp. On a GPU, the examples cross once and stay there.
#include <unistd.h>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>

#include "check.h"
#include "network.h"
#include "settings.h"

using jitrun::Target;

namespace {

constexpr double peak_rate = 0.05, momentum = 0.9;

// The rate rises over the first tenth of the run, and then falls to 0.
double rate_at(double done) { return peak_rate * std::min(done / 0.1, (1 - done) / 0.9); }

struct Outcome {
  Target target;
  std::vector<double> speeds;  // Examples a second, in each epoch.
  double accuracy = 0;

  double speed() const {
    double seconds = 0;
    for (const double each : speeds) seconds += 1 / each;
    return static_cast<double>(speeds.size()) / seconds;
  }
};

// An epoch's line on standard error. On a terminal, it is redrawn as the epoch goes.
class Progress {
 public:
  Progress(const Network& network, int epoch, std::int64_t examples)
      : network_(network), epoch_(epoch), examples_(static_cast<double>(examples)) {}

  void update(std::int64_t done) {
    if (on_terminal_ && seconds() > drawn_ + 0.2) draw(static_cast<double>(done));
  }
  /// Waits for the epoch's end, and returns its examples a second.
  double finish() {
    draw(examples_);
    std::fputc('\n', stderr);
    return examples_ / drawn_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  void draw(double done) {
    const Tally more = network_.take_tally();
    tally_ = {tally_.loss + more.loss, tally_.right + more.right};
    drawn_ = seconds();
    std::fprintf(stderr, "%s  epoch %d: %3.0f%%, loss %.3f, %.1f%% right, %.0f examples a second",
                 on_terminal_ ? "\r\33[K" : "", epoch_, 100 * done / examples_, tally_.loss / done,
                 100 * tally_.right / done, done / drawn_);
  }

  const Network& network_;
  int epoch_;
  double examples_;
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  Clock::time_point start_ = Clock::now();
  double drawn_ = 0;
  Tally tally_;
};

Outcome train(Target target, const Dataset& data, const Settings& settings) {
  const std::int64_t count = data.train.count(), batch = std::min<long>(settings.batch, count);
  const Network network(target, jitrun::DType::float32, data.train.shape, data.classes, batch);
  Resident examples(target, data.train);
  std::fprintf(stderr, "%s (%s)\n", name(target).data(), network.device().c_str());

  // A step that changes no weight compiles the kernels, so that the epochs time training alone.
  network.forward(examples, 0);
  network.backward(0, 0);
  network.take_tally();

  Outcome outcome{target};
  std::mt19937 random;
  for (int epoch = 0; epoch < settings.epochs; ++epoch) {
    Progress progress(network, epoch + 1, count);
    examples.shuffle(random);
    for (std::int64_t first = 0; first < count; first += batch) {
      const std::int64_t last = std::min(first + batch, count);
      const double middle = epoch + std::midpoint<double>(first, last) / count;
      network.forward(examples, first);
      network.backward(rate_at(middle / settings.epochs), momentum);
      progress.update(last);
    }
    outcome.speeds.push_back(progress.finish());
  }

  const Resident unseen(target, data.test);
  for (std::int64_t first = 0; first < data.test.count(); first += batch) {
    network.forward(unseen, first);
  }
  outcome.accuracy = network.take_tally().right / data.test.count();
  return outcome;
}

void print_table(const std::vector<Outcome>& outcomes) {
  std::puts("target    test accuracy  examples a second  speed-up");
  for (const Outcome& outcome : outcomes) {
    std::printf("%-8s  %12.2f%%  %17.0f  %8.1f\n", name(outcome.target).data(),
                100 * outcome.accuracy, outcome.speed(), outcome.speed() / outcomes[0].speed());
  }
}

void print_json(const std::vector<Outcome>& outcomes) {
  for (const Outcome& outcome : outcomes) {
    std::printf(R"(%s"%s": {"accuracy": %g, "examples_per_second": )",
                &outcome == outcomes.data() ? "{" : ", ", name(outcome.target).data(),
                outcome.accuracy);
    for (const double& speed : outcome.speeds) {
      std::printf("%s%.1f", &speed == outcome.speeds.data() ? "[" : ", ", speed);
    }
    std::printf("]}");
  }
  std::puts("}");
}

Dataset read_examples(const Settings& settings) {
  const char* fashion_mnist = "/usr/share/datasets/fashion-mnist";
  if (settings.folder.empty() && !std::filesystem::exists(fashion_mnist)) {
    throw jitrun::ArgumentError("Name a folder, or install Debian's dataset-fashion-mnist.");
  }
  Dataset data = read_dataset(settings.folder.empty() ? fashion_mnist : settings.folder);
  data.train.keep(settings.examples);
  const Shape shape = data.train.shape;
  std::fprintf(stderr, "%ld training and %ld test images of %ld x %ld x %ld, in %d classes\n",
               data.train.count(), data.test.count(), shape.height, shape.width, shape.channels,
               data.classes);
  return data;
}

int run(Settings settings) {
  if (settings.help) {
    std::puts(usage);
    return 0;
  }
  if (settings.targets.empty()) {
    settings.targets = {Target::cpu, Target::parallel};
    if (available(Target::cuda)) {
      settings.targets.push_back(Target::cuda);
    } else {
      std::fputs("cuda cannot run here. `jitrun doctor` says why.\n", stderr);
    }
  }
  if (settings.check) {
    return std::ranges::count(settings.targets, false, check_gradient) == 0 ? 0 : 1;
  }

  const Dataset data = read_examples(settings);
  std::vector<Outcome> outcomes;
  outcomes.reserve(settings.targets.size());
  for (const Target target : settings.targets) outcomes.push_back(train(target, data, settings));
  (settings.json ? print_json : print_table)(outcomes);
  return 0;
}

int fail(const std::exception& error, int status) {
  std::fprintf(stderr, "%s\n", error.what());
  return status;
}

}  // namespace

// The statuses are those of the jitrun command.
int main(int argc, char** argv) try {
  return run(read_settings(argc, argv));
} catch (const jitrun::ArgumentError& error) {
  return fail(error, 2);
} catch (const jitrun::TargetError& error) {
  return fail(error, 4);
} catch (const std::exception& error) {
  return fail(error, 1);
}
