// Where each row's largest element first occurs.
void argmax(ndarray<const float, 2> x, ndarray<int64_t> places) {
  for (int64_t i = 0; i < x.shape(0); ++i) {
    float largest = -INFINITY;
    int64_t place = 0;
    for (int64_t j = 0; j < x.shape(1); ++j) {
      if (x(i, j) > largest) {
        largest = x(i, j);
        place = j;
      }
    }
    places[i] = place;
  }
}
