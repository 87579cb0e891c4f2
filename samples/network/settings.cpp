#include "settings.h"

#include <jitrun/error.hpp>

#include <getopt.h>
#include <charconv>

using jitrun::ArgumentError;
using jitrun::Target;

const char* const usage = R"(usage: sample-network [FOLDER] [OPTION]...

Trains a convolutional network on the IDX or CIFAR-10 files in FOLDER. By default, those are
Fashion-MNIST's, from Debian's dataset-fashion-mnist.

  --target T     cpu, parallel or cuda; may be repeated. By default, each that can run here
  --epochs N     passes over the training examples (2)
  --batch N      examples in one step (128)
  --examples N   train on the first N alone
  --check        train nothing, but check the loss and its gradient
  --json         print each target's accuracy, and each epoch's examples a second, as JSON)";

namespace {

int count_of(const std::string& option, std::string_view text) {
  int count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error == std::errc() && end == text.end() && count > 0) return count;
  throw ArgumentError("--" + option + " takes a positive count, not '" + std::string(text) + "'");
}

Target target_of(const std::string& text) {
  for (const Target target : {Target::cpu, Target::parallel, Target::cuda}) {
    if (text == name(target)) return target;
  }
  throw ArgumentError("--target takes cpu, parallel or cuda, not '" + text + "'");
}

}  // namespace

Settings read_settings(int argc, char** argv) {
  constexpr option options[] = {
      {"target", required_argument, nullptr, 't'}, {"epochs", required_argument, nullptr, 'e'},
      {"batch", required_argument, nullptr, 'b'},  {"examples", required_argument, nullptr, 'n'},
      {"check", no_argument, nullptr, 'c'},        {"json", no_argument, nullptr, 'j'},
      {"help", no_argument, nullptr, 'h'},         {}};
  Settings settings;
  for (int key = 0; (key = getopt_long(argc, argv, "h", options, nullptr)) != -1;) {
    switch (key) {
      case 't': settings.targets.push_back(target_of(optarg)); break;
      case 'e': settings.epochs = count_of("epochs", optarg); break;
      case 'b': settings.batch = count_of("batch", optarg); break;
      case 'n': settings.examples = count_of("examples", optarg); break;
      case 'c': settings.check = true; break;
      case 'j': settings.json = true; break;
      case 'h': settings.help = true; break;
      default: throw ArgumentError(usage);
    }
  }
  if (optind < argc) settings.folder = argv[optind++];
  if (optind < argc) throw ArgumentError(usage);
  if (settings.check && (settings.json || !settings.folder.empty())) {
    throw ArgumentError("--check makes its own examples, and prints no JSON");
  }
  return settings;
}
