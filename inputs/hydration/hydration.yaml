# The hydration free energy of ethanol, which is decoupled from water: a job for a GPU
seed: 2026
system:
  topology: ethanol.prmtop.gz
  coordinates: ethanol.rst7.gz
  hydrogen_mass: 3.024 amu
forces:
  cutoff: 0.9 nm
alchemy:
  decouple: resname ETH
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
