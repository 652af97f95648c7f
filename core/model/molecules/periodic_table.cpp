#include <array>
#include <string>

#include "roil/model/molecules/elements.hpp"
#include "roil/model/spelling.hpp"

namespace roil {
namespace {

struct Element {
  std::string_view symbol;
  double mass;
};

/// Indexed by atomic number, with masses in amu.
constexpr std::array<Element, element::last + 1> elements = {
    {{"X", 0},       {"H", 1.008},   {"He", 4.003},  {"Li", 6.941},  {"Be", 9.012},  {"B", 10.811},
     {"C", 12.011},  {"N", 14.007},  {"O", 15.999},  {"F", 18.998},  {"Ne", 20.18},  {"Na", 22.99},
     {"Mg", 24.3},   {"Al", 26.98},  {"Si", 28.09},  {"P", 30.97},   {"S", 32.06},   {"Cl", 35.45},
     {"Ar", 39.95},  {"K", 39.1},    {"Ca", 40.08},  {"Sc", 44.96},  {"Ti", 47.87},  {"V", 50.94},
     {"Cr", 52},     {"Mn", 54.94},  {"Fe", 55.84},  {"Co", 58.93},  {"Ni", 58.69},  {"Cu", 63.55},
     {"Zn", 65.41},  {"Ga", 69.72},  {"Ge", 72.64},  {"As", 74.92},  {"Se", 78.96},  {"Br", 79.9},
     {"Kr", 83.8},   {"Rb", 85.47},  {"Sr", 87.62},  {"Y", 88.91},   {"Zr", 91.22},  {"Nb", 92.91},
     {"Mo", 95.94},  {"Tc", 98},     {"Ru", 101.07}, {"Rh", 102.91}, {"Pd", 106.42}, {"Ag", 107.87},
     {"Cd", 112.41}, {"In", 114.82}, {"Sn", 118.71}, {"Sb", 121.76}, {"Te", 127.6},  {"I", 126.9},
     {"Xe", 131.29}, {"Cs", 132.91}, {"Ba", 137.33}, {"La", 138.91}, {"Ce", 140.12}, {"Pr", 140.91},
     {"Nd", 144.24}, {"Pm", 145},    {"Sm", 150.36}, {"Eu", 151.96}, {"Gd", 157.25}, {"Tb", 158.93},
     {"Dy", 162.5},  {"Ho", 164.93}, {"Er", 167.26}, {"Tm", 168.93}, {"Yb", 173.04}, {"Lu", 174.97},
     {"Hf", 178.49}, {"Ta", 180.95}, {"W", 183.84},  {"Re", 186.21}, {"Os", 190.23}, {"Ir", 192.22},
     {"Pt", 195.08}, {"Au", 196.97}, {"Hg", 200.59}, {"Tl", 204.38}, {"Pb", 207.2},  {"Bi", 208.98},
     {"Po", 209},    {"At", 210},    {"Rn", 222},    {"Fr", 223},    {"Ra", 226},    {"Ac", 227},
     {"Th", 232.04}, {"Pa", 231.04}, {"U", 238.03},  {"Np", 237},    {"Pu", 244},    {"Am", 243},
     {"Cm", 247},    {"Bk", 247},    {"Cf", 251},    {"Es", 252},    {"Fm", 257},    {"Md", 258},
     {"No", 259},    {"Lr", 262}}};

}  // namespace

std::string_view element_symbol(int atomic_number) { return elements.at(atomic_number).symbol; }

double element_mass(int atomic_number) { return elements.at(atomic_number).mass; }

int element_from_symbol(std::string_view symbol) {
  const std::string wanted = lower_case(symbol);
  for (int number = 1; number <= element::last; ++number) {
    if (lower_case(elements[number].symbol) == wanted) return number;
  }
  return element::none;
}

}  // namespace roil
