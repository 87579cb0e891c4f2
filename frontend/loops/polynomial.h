// Integer polynomials over named symbols: the form in which subscripts are compared.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace jitrun::frontend {

/// A default-constructed one is unknown, and so is the result of any arithmetic on that.
class Polynomial {
 public:
  using Monomial = std::vector<std::string>;  ///< Sorted symbols; empty for the constant term.
  using Terms = std::map<Monomial, std::int64_t>;

  Polynomial() = default;
  Polynomial(std::int64_t constant);

  /// A value that is the same in every iteration.
  static Polynomial invariant(const std::string& name);
  /// An invariant that cannot be negative.
  static Polynomial extent(const std::string& name);
  /// A loop's index.
  static Polynomial index(int number);
  /// The polynomial that is just `symbol`, which one of those three made.
  static Polynomial of(const std::string& symbol) { return term({symbol}, 1); }
  static bool is_extent(const std::string& symbol) { return symbol.starts_with('#'); }
  static bool is_index(const std::string& symbol) { return symbol.starts_with('@'); }

  bool known() const { return known_; }
  const Terms& terms() const { return terms_; }
  std::optional<std::int64_t> constant() const;
  /// Known, and free of every loop index.
  bool is_invariant() const;
  bool mentions(const std::string& symbol) const;
  /// The name of a polynomial that is one symbol.
  const std::string& symbol() const { return terms_.begin()->first[0]; }
  /// Equal for equal polynomials.
  std::string text() const;

  /// The `c` of `c * symbol + rest`. Unknown if `symbol` appears to a higher power.
  Polynomial coefficient(const std::string& symbol) const;
  Polynomial with(const std::string& symbol, const Polynomial& value) const;

  friend Polynomial operator+(const Polynomial& a, const Polynomial& b);
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + (b * -1); }
  friend bool operator==(const Polynomial&, const Polynomial&) = default;

 private:
  static Polynomial term(Monomial monomial, std::int64_t factor);
  void add(const Monomial& monomial, std::int64_t factor);

  bool known_ = false;
  Terms terms_;
};

}  // namespace jitrun::frontend
