#include "python/binding/dlpack.h"

namespace jitrun::python {
namespace {

// DLManagedTensor and DLManagedTensorVersioned. Distributions' headers may lack the second.
struct Managed {
  nb::dlpack::dltensor tensor;
  void* context;
  void (*deleter)(Managed*);
};

struct Versioned {
  std::uint32_t major, minor;
  void* context;
  void (*deleter)(Versioned*);
  std::uint64_t flags;
  nb::dlpack::dltensor tensor;
};

constexpr std::uint64_t read_only_flag = 1, copied_flag = 2;
constexpr const char* versioned_name = "dltensor_versioned";

template <class Framework>
nb::object share(const Array& array, int device) {
  const View& view = array.view();
  const nb::dlpack::dtype type = to_dlpack_type(view.type());
  std::size_t shape[max_rank];
  std::int64_t strides[max_rank];
  for (int k = 0; k < view.rank(); ++k) {
    shape[k] = view.shape()[k];
    strides[k] = view.strides()[k] / view.type().size;
  }
  const nb::capsule owner(new Array(array),
                          [](void* kept) noexcept { delete static_cast<Array*>(kept); });
  return nb::cast(
      nb::ndarray<Framework>(view.data(), view.rank(), shape, owner, strides, type,
                             view.on_device() ? nb::device::cuda::value : nb::device::cpu::value,
                             view.on_device() ? device : 0));
}

}  // namespace

LentTensor open_capsule(nb::handle capsule) {
  const auto pointer = [&](const char* name) {
    return PyCapsule_IsValid(capsule.ptr(), name) != 0 ? PyCapsule_GetPointer(capsule.ptr(), name)
                                                       : nullptr;
  };
  if (const auto* managed = static_cast<Managed*>(pointer("dltensor"))) {
    return {managed->tensor, false};
  }
  const auto* versioned = static_cast<Versioned*>(pointer(versioned_name));
  if (versioned == nullptr || versioned->major != 1) {
    throw ArgumentError("an array whose __dlpack__ gives no capsule of DLPack 0 or 1.");
  }
  return {versioned->tensor, (versioned->flags & (read_only_flag | copied_flag)) != 0};
}

void mark_as_copy(nb::handle capsule) {
  if (PyCapsule_IsValid(capsule.ptr(), versioned_name) == 0) return;
  static_cast<Versioned*>(PyCapsule_GetPointer(capsule.ptr(), versioned_name))->flags |=
      copied_flag;
}

nb::object dlpack_exporter(const Array& array, int device) {
  return share<nb::array_api>(array, device);
}

nb::object numpy_over(const Array& array) { return share<nb::numpy>(array, 0); }

int settle(const Array& array) {
  if (array.place() != Place::device) return 0;
  const WithoutGil released;
  auto* managed = reinterpret_cast<Managed*>(array.to_dlpack());
  const int device = managed->tensor.device.device_id;
  managed->deleter(managed);
  return device;
}

}  // namespace jitrun::python
