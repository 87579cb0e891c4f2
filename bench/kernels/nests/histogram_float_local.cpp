// histogram_float.cpp, as a reduction into a local array.
void histogram_float_local(ndarray<const uint8_t> bytes, ndarray<const float> weights,
                           ndarray<float> totals) {
  float bins[256] = {};
  for (auto i : prange(bytes.size())) bins[bytes[i]] += weights[i];
  for (int bin = 0; bin < 256; ++bin) totals[bin] = bins[bin];
}
