// The prices of European call options.
double normal_cdf(double x) { return 0.5 * erfc(-x * M_SQRT1_2); }

void black_scholes(ndarray<const double> spot, ndarray<const double> strike,
                   ndarray<const double> years, double rate, double volatility,
                   ndarray<double> price) {
  for (auto i : prange(price.size())) {
    const double spread = volatility * sqrt(years[i]);
    const double d1 = (log(spot[i] / strike[i]) + rate * years[i]) / spread + 0.5 * spread;
    const double discounted = strike[i] * exp(-rate * years[i]);
    price[i] = spot[i] * normal_cdf(d1) - discounted * normal_cdf(d1 - spread);
  }
}
