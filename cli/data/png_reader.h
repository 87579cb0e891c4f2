// PNG pictures as arrays.
#pragma once

#include "cli/data/elements.h"
#include "cli/data/input.h"

namespace jitrun::cli {

struct PictureRequest {
  /// A floating type runs from 0 for black to 1 for white, and an integer type keeps the picture's
  /// levels. With none, the type is the picture's own: uint8 or uint16.
  std::optional<DType> dtype;
  /// Whether a grey picture, too, has channels as a third dimension.
  bool has_channel_axis = false;
};

/// Rows x columns x channels. A palette gives RGB, or RGBA if it has transparency. No gamma or
/// colour profile is applied. Throws ArgumentError.
Array read_png(Input& input, const PictureRequest& request);

}  // namespace jitrun::cli
