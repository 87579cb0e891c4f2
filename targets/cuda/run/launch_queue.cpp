#include "targets/cuda/run/launch_queue.h"

#include <algorithm>
#include <utility>

namespace jitrun::cuda {
namespace {

// These keep the GPU busy while the first batch is collected.
constexpr long unbatched_launches = 8;
// Most periods divide it, so that a loop of loops gives the same batch again and again.
constexpr std::size_t largest_batch = 120;
constexpr std::size_t smallest_graph = 8;
constexpr std::size_t most_graphs = 64, most_in_family = 16, most_families = 256;
// A call that may be stopped runs no further ahead of the GPU than this.
constexpr long most_unawaited = 16 * largest_batch;

}  // namespace

class Graphs::Graph {
 public:
  Graph(Device& device, const std::vector<Launch>& batch)
      : device_(device),
        api_(device.api),
        launches_(batch),
        plan_(nullptr, api_.cuGraphDestroy),
        executable_(nullptr, api_.cuGraphExecDestroy) {
    GraphHandle plan = nullptr;
    check(api_.cuGraphCreate(&plan, 0));
    plan_.reset(plan);
    nodes_.resize(batch.size());
    const bool has_early_starts =
        api_.cuGraphAddDependencies != nullptr && device.facts.capability >= 90;
    for (std::size_t k = 0; k < batch.size(); ++k) {
      const bool starts_early = k > 0 && batch[k].may_start_early() && has_early_starts;
      const std::size_t edges = k > 0 && !starts_early ? 1 : 0;
      check(batch[k].with_node([&](const KernelNode& node) {
        return api_.cuGraphAddKernelNode(&nodes_[k], plan, &nodes_[k - edges], edges, &node);
      }));
      if (starts_early)
        check(api_.cuGraphAddDependencies(plan, &nodes_[k - 1], &nodes_[k], &programmatic_edge, 1));
    }
    ExecutableHandle executable = nullptr;
    check(api_.cuGraphInstantiateWithFlags(&executable, plan, 0));
    executable_.reset(executable);
  }

  bool fits(const std::vector<Launch>& batch) const { return batch == launches_; }

  // A change leaves the launches that are under way as they were.
  void launch(const std::vector<Launch>& batch, StreamHandle stream) {
    for (std::size_t k = 0; k < batch.size(); ++k) {
      if (batch[k] == launches_[k]) continue;
      check(batch[k].with_node([&](const KernelNode& node) {
        return api_.cuGraphExecKernelNodeSetParams(executable_.get(), nodes_[k], &node);
      }));
      launches_[k] = batch[k];
    }
    check(api_.cuGraphLaunch(executable_.get(), stream));
  }

 private:
  void check(Status status) const { device_.check(status, "launching loops as a graph"); }

  Device& device_;
  const Driver& api_;
  std::vector<Launch> launches_;
  std::vector<NodeHandle> nodes_;
  std::unique_ptr<GraphTag, Status (*)(GraphHandle)> plan_;
  std::unique_ptr<ExecutableTag, Status (*)(ExecutableHandle)> executable_;
};

Graphs::Graphs(Device& device) : device_(device) {}

Graphs::~Graphs() {
  if (count_ == 0) return;
  device_.quietly([&] { families_.clear(); });
  // The context is beyond use, so the driver must not be called.
  for (auto& [kernels, family] : families_) {
    for (auto& graph : family.graphs) std::ignore = graph.release();
  }
}

bool Graphs::launch(const std::vector<Launch>& batch, StreamHandle stream) {
  Sequence kernels;
  kernels.reserve(batch.size());
  for (const Launch& launch : batch)
    kernels.emplace_back(launch.kernel(), launch.may_start_early());
  const std::scoped_lock lock(mutex_);
  const auto known = families_.find(kernels);
  if (known == families_.end()) {
    if (families_.size() < most_families) families_.try_emplace(std::move(kernels));
    return false;
  }
  auto& [graphs, next] = known->second;
  auto chosen = std::ranges::find_if(graphs, [&](auto& graph) { return graph->fits(batch); });
  if (chosen == graphs.end() && graphs.size() < most_in_family && count_ < most_graphs) {
    chosen = graphs.insert(chosen, std::make_unique<Graph>(device_, batch));
    ++count_;
  }
  if (graphs.empty()) return false;
  (chosen != graphs.end() ? *chosen : graphs[next++ % graphs.size()])->launch(batch, stream);
  return true;
}

LaunchQueue::~LaunchQueue() {
  if (!batch_.empty()) device_.quietly([&] { flush(); });
}

void LaunchQueue::push(Launch launch) {
  if (++pushed_ <= unbatched_launches) return launch_now(device_, launch, stream_);
  batch_.push_back(std::move(launch));
  if (batch_.size() < largest_batch) return;
  if (stop_.stop_possible() && (pushed_ - unbatched_launches) % most_unawaited == 0)
    device_.synchronize(stream_);
  send(std::exchange(batch_, {}));
}

StreamHandle LaunchQueue::flush() {
  pushed_ = 0;
  if (!batch_.empty()) send(std::exchange(batch_, {}));
  return stream_;
}

void LaunchQueue::send(const std::vector<Launch>& batch) {
  // A stream that the host is capturing takes no graph.
  if (batch.size() >= smallest_graph && !device_.is_capturing(stream_) &&
      graphs_.launch(batch, stream_))
    return;
  for (const Launch& launch : batch) launch_now(device_, launch, stream_);
}

void launch_now(Device& device, const Launch& launch, StreamHandle stream) {
  const Status status = launch.with_node([&](const KernelNode& node) {
    auto [kernel, grid, block, shared_bytes, parameters, extra] = node;
    if (grid[1] > 1) {
      return device.api.cuLaunchCooperativeKernel(kernel, grid[0], grid[1], grid[2], block[0],
                                                  block[1], block[2], shared_bytes, stream,
                                                  parameters);
    }
    return device.api.cuLaunchKernel(kernel, grid[0], grid[1], grid[2], block[0], block[1],
                                     block[2], shared_bytes, stream, parameters, extra);
  });
  device.check(status, "launching a loop");
}

}  // namespace jitrun::cuda
