#include "roil/fluidsim/program.hpp"

int main(int argc, char** argv) {
  return roil::driver::run_program(roil::fluidsim::program(), argc, argv);
}
