// Slides a filter over an image, with no padding.
void conv2d(ndarray<const float, 2> image, ndarray<const float, 2> filter, ndarray<float, 2> out) {
  for (int y = 0; y < out.shape(0); ++y) {
    for (int x = 0; x < out.shape(1); ++x) {
      float sum = 0;
      for (int dy = 0; dy < filter.shape(0); ++dy)
        for (int dx = 0; dx < filter.shape(1); ++dx) sum += image(y + dy, x + dx) * filter(dy, dx);
      out(y, x) = sum;
    }
  }
}
