#include "roil/mdsim/mdsim.hpp"

int main(int argc, char** argv) { return roil::mdsim::run(argc, argv); }
