// A network's convolution, with no padding. The axes are example, channel, row and column.
void conv_layer(ndarray<const float, 4> in, ndarray<const float, 4> weight,
                ndarray<const float> bias, ndarray<float, 4> out) {
  for (int64_t n = 0; n < out.shape(0); ++n)
    for (int64_t o = 0; o < out.shape(1); ++o)
      for (int64_t y = 0; y < out.shape(2); ++y)
        for (int64_t x = 0; x < out.shape(3); ++x) {
          float sum = bias[o];
          for (int64_t c = 0; c < weight.shape(1); ++c)
            for (int64_t dy = 0; dy < weight.shape(2); ++dy)
              for (int64_t dx = 0; dx < weight.shape(3); ++dx)
                sum += in(n, c, y + dy, x + dx) * weight(o, c, dy, dx);
          out(n, o, y, x) = sum;
        }
}
