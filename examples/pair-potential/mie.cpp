// mdsim with one more pair potential.

#include <roil/mdsim/mdsim.hpp>

using roil::pair::Parameter;

/// E = epsilon (m x^n - n x^m) / (n - m), with x = r0 / r.
struct Mie {
  static constexpr std::string_view name = "mie";
  static constexpr std::array parameters = {
      Parameter{"epsilon", "kJ/mol", "the depth of the well"},
      Parameter{"r0", "nm", "the distance of the minimum"},
      Parameter{"n", "", "the power of the repulsion"},
      Parameter{"m", "", "the power of the attraction, which is less"}};

  double epsilon, r0, n, m;

  roil::pair::Point at(double r, double /*cutoff*/) const {
    const double repulsion = std::pow(r0 / r, n), attraction = std::pow(r0 / r, m);
    const double scale = epsilon / (n - m);
    return {.energy = scale * (m * repulsion - n * attraction),
            .force = scale * n * m * (repulsion - attraction) / r};
  }
};

int main(int argc, char** argv) { return roil::mdsim::run_with<Mie>(argc, argv); }
