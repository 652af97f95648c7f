# Toluene turns into benzene in the host cucurbit[7]uril, for their relative binding energy
seed: 2026
system:
  topology: bound.top.gz
  coordinates: bound.gro.gz
  hydrogen_mass: 3.024 amu
forces:
  cutoff: 0.9 nm
alchemy: {} # the topology's states A and B
stages:
  - name: minimize
    minimize: {max_force: 1000 kJ/mol/nm}
  - name: equilibrate
    duration: 50 ps
    timestep: 2 fs
    thermostat: {type: langevin, temperature: 298.15 K}
    barostat: {type: c-rescale, pressure: 1 bar}
  - name: production
    duration: 1 ns
    timestep: 4 fs
    thermostat: {type: langevin, temperature: 298.15 K}
    barostat: {type: c-rescale, pressure: 1 bar}
output:
  log: {every: 10 ps}
