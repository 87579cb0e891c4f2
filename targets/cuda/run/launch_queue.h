// The launches of one call. A launch costs the host more than a small loop costs the GPU, so a long
// run of them is collected in batches, and each batch that has been seen before goes as one graph.
//
// Everything here needs a Device::Scope.
#pragma once

#include <map>
#include <stop_token>

#include "targets/cuda/run/device.h"
#include "targets/cuda/run/launch.h"

namespace jitrun::cuda {

/// A function's graphs, which all its calls share.
class Graphs {
 public:
  explicit Graphs(Device& device);
  Graphs(const Graphs&) = delete;
  Graphs& operator=(const Graphs&) = delete;
  ~Graphs();

  /// Returns false, having queued nothing, for a sequence of kernels that it has not met before.
  bool launch(const std::vector<Launch>& batch, StreamHandle stream);

 private:
  class Graph;
  using Sequence = std::vector<std::pair<KernelHandle, bool>>;  // With Launch::may_start_early().
  // The graphs of one sequence of kernels. They differ in their parameters.
  struct Family {
    std::vector<std::unique_ptr<Graph>> graphs;
    std::size_t next = 0;  // The one to change, when none fits.
  };

  Device& device_;
  std::mutex mutex_;
  std::map<Sequence, Family> families_;
  std::size_t count_ = 0;
};

class LaunchQueue {
 public:
  LaunchQueue(Device& device, Graphs& graphs, StreamHandle stream, const std::stop_token& stop)
      : device_(device), graphs_(graphs), stream_(stream), stop_(stop) {}
  LaunchQueue(const LaunchQueue&) = delete;
  LaunchQueue& operator=(const LaunchQueue&) = delete;
  /// A call that fails has still run its earlier loops.
  ~LaunchQueue();

  StreamHandle stream() const { return stream_; }
  void push(Launch launch);
  /// Sends off what it holds, and returns the stream, for work that must come after all that.
  StreamHandle flush();

 private:
  void send(const std::vector<Launch>& batch);

  Device& device_;
  Graphs& graphs_;
  StreamHandle stream_;
  const std::stop_token& stop_;
  std::vector<Launch> batch_;
  long pushed_ = 0;  // Since the last flush.
};

/// Past any queue. One whose grid has more than one row is cooperative: its blocks all run at once.
void launch_now(Device& device, const Launch& launch, StreamHandle stream);

}  // namespace jitrun::cuda
