// Prices a call option by Monte Carlo, beside the closed form.
//
//   jitrun run samples/option_price.cpp paths=1000000 --target parallel
//
// The option pays what the geometric mean of the price, over `dates` evenly spaced dates, exceeds
// `strike` by. With dates=1, it is Black and Scholes's European call.
//
// Each path has a random stream of its own, so it is the same path on any target and thread.

struct Quote {
  double price;
  double standard_error;
  double closed_form;
};

// The mean of max(exp(X) - strike, 0), for a normal X.
double expected_payoff(double mean, double variance, double strike) {
  const auto below = [](double z) { return erfc(-z / sqrt(2.0)) / 2; };
  const double deviation = sqrt(variance), z = (mean - log(strike)) / deviation;
  return exp(mean + variance / 2) * below(z + deviation) - strike * below(z);
}

[[jit]]
Quote option_price(int64_t paths, int dates = 12, uint64_t seed = 0, double spot = 100,
                   double strike = 100, double rate = 0.05, double volatility = 0.2,
                   double years = 1) {
  assert(paths > 1 && dates > 0);
  // From one date to the next, the price's logarithm takes a normal step.
  const double drift = (rate - volatility * volatility / 2) * years / dates;
  const double spread = volatility * sqrt(years / dates);

  double sum = 0, sum_of_squares = 0;
  for (auto path : prange(paths)) {
    jitrun::rng random(seed, path);
    double growth = 0, total_growth = 0;
    for (int date = 0; date < dates; ++date) {
      growth += drift + spread * random.normal();
      total_growth += growth;
    }
    const double payoff = max(spot * exp(total_growth / dates) - strike, 0.0);
    sum += payoff;
    sum_of_squares += payoff * payoff;
  }

  const double discount = exp(-rate * years), mean = sum / paths;
  const double variance = (sum_of_squares - sum * mean) / (paths - 1);
  const double exact =
      expected_payoff(log(spot) + drift * (dates + 1) / 2,
                      spread * spread * (dates + 1) * (2.0 * dates + 1) / (6.0 * dates), strike);
  return {discount * mean, discount * sqrt(variance / paths), discount * exact};
}
