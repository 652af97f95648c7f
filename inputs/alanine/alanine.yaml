# The free-energy surface of alanine dipeptide in vacuum, by OPES on its two backbone dihedrals
system: {topology: alanine.prmtop.gz, coordinates: alanine.rst7.gz, box: none}
variables:
  phi: {type: dihedral, groups: [index 4, index 6, index 8, index 14]}
  psi: {type: dihedral, groups: [index 6, index 8, index 14, index 16]}
stages:
  - name: minimize
    minimize: {}
  - name: production
    duration: 5 ns
    timestep: 2 fs
    velocities: {temperature: 300 K}
    thermostat: {type: langevin, temperature: 300 K, friction: 1 /ps}
    bias: {type: opes, variables: [phi, psi], barrier: 50 kJ/mol}
output:
  log: {every: 1 ps}
  trajectory: {every: 10 ps}
