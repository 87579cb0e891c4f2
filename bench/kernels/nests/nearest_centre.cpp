// The assignment step of k-means. Of centres that are equally near, the first wins.
float squared_distance(ndarray<const float> a, ndarray<const float> b) {
  float sum = 0;
  for (int64_t k = 0; k < a.size(); ++k) sum += (a[k] - b[k]) * (a[k] - b[k]);
  return sum;
}

void nearest_centre(ndarray<const float, 2> points, ndarray<const float, 2> centres,
                    ndarray<int64_t> labels) {
  for (int64_t i = 0; i < points.shape(0); ++i) {
    float least = INFINITY;
    int64_t nearest = 0;
    for (int64_t c = 0; c < centres.shape(0); ++c) {
      const float distance = squared_distance(points[i], centres[c]);
      if (distance < least) {
        least = distance;
        nearest = c;
      }
    }
    labels[i] = nearest;
  }
}
