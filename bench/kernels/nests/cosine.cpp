// The cosine of the angle between two vectors.
[[guvectorize("(n),(n)->()")]]
void cosine(ndarray<const float> a, ndarray<const float> b, float& out) {
  float ab = 0, aa = 0, bb = 0;
  for (int64_t k = 0; k < a.size(); ++k) {
    ab += a[k] * b[k];
    aa += a[k] * a[k];
    bb += b[k] * b[k];
  }
  out = ab / sqrtf(aa * bb);
}
