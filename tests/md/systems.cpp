#include "md/systems.hpp"

#include <cmath>
#include <random>

#include "roil/model/molecules/builders/lattice.hpp"
#include "support/monatomic.hpp"

namespace roil::testing {
namespace {

enum Type { oxygen, bare_hydrogen, carbon, hydrogen, type_count };

class Builder {
 public:
  Builder(Sample& sample, bool rigid)
      : sample_(sample), topology_(sample.topology), rigid_(rigid) {}

  void add_molecule(int site, Vec3d centre) {
    centre_ = centre + random_direction() * 0.02;
    x_ = random_direction();
    y_ = cross(x_, random_direction());
    y_ = y_ / norm(y_);
    first_ = static_cast<int>(topology_.atoms.size());
    topology_.residue_names.emplace_back(site % 7 == 0 ? "SOL" : "WAT");
    if (site % 7 != 0) {
      add_water();
    } else if (const int kind = site / 7 % 6; kind < 5) {
      add_star(kind);
    } else {
      add_chain();
    }
    const int end = static_cast<int>(topology_.atoms.size());
    for (int a = first_; a < end; ++a) {
      for (int b = a + 1; b < end; ++b) topology_.exclusions.push_back({a, b});
    }
  }

 private:
  Vec3d random_direction() {
    const Vec3d v{normal_(random_), normal_(random_), normal_(random_)};
    return v / norm(v);
  }

  void add_atom(const char* name, double mass, double charge, Type type, Vec3d r) {
    const int residue = static_cast<int>(topology_.residue_names.size()) - 1;
    topology_.atoms.push_back({name, mass, charge, type, 0, residue});
    sample_.frame.positions.push_back(centre_ + x_ * r.x + y_ * r.y + cross(x_, y_) * r.z);
  }

  void add_water() {
    const double oh = 0.09572, half_angle = 0.9121;
    const Vec3d arm = Vec3d{std::cos(half_angle), std::sin(half_angle), 0} * oh;
    add_atom("O", 15.999, -0.834, oxygen, {});
    add_atom("H1", 1.008, 0.417, bare_hydrogen, arm);
    add_atom("H2", 1.008, 0.417, bare_hydrogen, {arm.x, -arm.y, 0});
    const int o = first_;
    if (rigid_) {
      topology_.constraints.push_back({true, 3, {o, o + 1, o + 2}, {oh, oh, 2 * arm.y}});
      return;
    }
    topology_.bonded.add(HarmonicBond{{o, o + 1}, 4e5, 0.097});
    topology_.bonded.add(HarmonicBond{{o, o + 2}, 4e5, 0.095});
    topology_.bonded.add(HarmonicAngle{{o + 1, o, o + 2}, 800, 1.85});
  }

  void add_star(int hydrogens) {
    const Vec3d corners[] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    add_atom("C", 12, hydrogens == 0 ? 0.5 : -0.1 * hydrogens, carbon, {});
    ConstraintGroup group{false, hydrogens + 1, {first_}};
    for (int k = 0; k < hydrogens; ++k) {
      const double length = 0.1 + 0.002 * k;
      const int atom = first_ + 1 + k;
      add_atom("H", 2 + k, 0.1, hydrogen, corners[k] * (length / std::sqrt(3)));
      group.atoms[k + 1] = atom;
      group.lengths[k] = length;
      if (!rigid_) topology_.bonded.add(HarmonicBond{{first_, atom}, 3e5, 0.104});
      for (int other = first_ + 1; other < atom; ++other) {
        topology_.bonded.add(HarmonicAngle{{other, first_, atom}, 300, 1.9});
      }
    }
    if (rigid_ && hydrogens > 0) topology_.constraints.push_back(group);
  }

  void add_chain() {
    const int a = first_;
    add_atom("A", 12, 0.2, hydrogen, {-0.07, 0.08, 0});
    add_atom("B", 12, -0.2, carbon, {-0.04, 0, 0});
    add_atom("C", 14, 0, hydrogen, {0.04, 0, 0});
    add_atom("D", 16, -0.3, carbon, {0.07, -0.04, 0.07});
    for (int k = 0; k < 3; ++k) topology_.bonded.add(HarmonicBond{{a + k, a + k + 1}, 2e5, 0.085});
    for (int k = 0; k < 2; ++k)
      topology_.bonded.add(HarmonicAngle{{a + k, a + k + 1, a + k + 2}, 400, 2});
    topology_.bonded.add(PeriodicTorsion{{a, a + 1, a + 2, a + 3}, 3, 3, 0});
    topology_.bonded.add(PeriodicTorsion{{a, a + 1, a + 2, a + 3}, 2, 1, 0.7});
    topology_.scaled_pairs.push_back({{a, a + 3}, -0.05, {2e-5, 1e-9}});
  }

  Sample& sample_;
  Topology& topology_;
  bool rigid_;
  std::mt19937 random_{7};
  std::normal_distribution<double> normal_;
  Vec3d centre_{}, x_{}, y_{};
  int first_ = 0;
};

std::vector<LennardJones> lennard_jones_table() {
  const double sigma[] = {0.315, 0, 0.32, 0.15}, epsilon[] = {0.636, 0, 0.4, 0.07};
  std::vector<LennardJones> table;
  for (int a = 0; a < type_count; ++a) {
    for (int b = 0; b < type_count; ++b) {
      const double depth = std::sqrt(epsilon[a] * epsilon[b]) * (a == b ? 4 : 4.3);
      const double sixth = std::pow((sigma[a] + sigma[b]) / 2, 6);
      table.push_back({depth * sixth, depth * sixth * sixth});
    }
  }
  return table;
}

Sample reduced(Frame frame, LennardJones pair) {
  Sample sample{monatomic_topology(frame.positions.size(), {"A", 1}, pair),
                std::move(frame),
                {.cutoff = 2.5}};
  sample.topology.boltzmann = sample.topology.coulomb_constant = 1;
  return sample;
}

}  // namespace

Sample solution(int edge, Cell cell, bool rigid) {
  const double length = 0.32 * edge;
  const Box box = cell == Cell::triclinic
                      ? Box{{1.05, 0, 0}, {0.4, 1.05, 0}, {-0.5, 0.45, 0.95}}.scaled(length)
                      : Box{}.scaled(length);
  Sample sample;
  sample.topology.type_count = type_count;
  sample.topology.lennard_jones = lennard_jones_table();
  if (cell != Cell::none) sample.frame.box = box;
  Builder builder(sample, rigid);
  for (int site = 0; site < edge * edge * edge; ++site) {
    const Vec3<int> at{site % edge, site / edge % edge, site / (edge * edge)};
    // Some molecules lie outside the box, as they do in users' files.
    const Vec3d image = cell != Cell::none && site % 5 == 0 ? Vec3d{2, -1, 3} : Vec3d{};
    builder.add_molecule(site, box.cartesian(at.as<double>() / edge + image));
  }
  return sample;
}

Sample crystal(int cells, double density) {
  const double constant = lattice_constant(Lattice::fcc, density);
  return reduced(make_lattice({Lattice::fcc, {cells, cells, cells}, constant}), {4, 4});
}

Sample ideal_gas(int atoms, double density) {
  Frame frame{.box = Box{}.scaled(std::cbrt(atoms / density))};
  std::mt19937 random(3);
  std::uniform_real_distribution<double> uniform;
  for (int atom = 0; atom < atoms; ++atom) {
    frame.positions.push_back(
        frame.box->cartesian({uniform(random), uniform(random), uniform(random)}));
  }
  Sample sample = reduced(frame, {});
  sample.forces.cutoff = 0.5;
  return sample;
}

void minimize(md::Context& context) {
  context.begin({md::Minimization{500}}, 0);
  context.advance(500);
}

double potential_energy(const md::Observables& observables) {
  return observables.potential_energy() - observables.dispersion_correction;
}

double relative_error(const std::vector<Vec3d>& actual, const std::vector<Vec3d>& expected) {
  double error = 0, size = 0;
  for (std::size_t k = 0; k < expected.size(); ++k) {
    error += norm_squared(actual.at(k) - expected[k]);
    size += norm_squared(expected[k]);
  }
  return std::sqrt(error / size);
}

}  // namespace roil::testing
