# A short peptide in water: about half a minute on two cores
seed: 2026
system:
  topology: peptide.prmtop.gz
  coordinates: peptide.rst7.gz
  hydrogen_mass: 3.024 amu
stages:
  - name: relax
    minimize: {max_force: 1000 kJ/mol/nm}
  - name: equilibrate
    duration: 10 ps
    timestep: 2 fs
    velocities: {temperature: 300 K}
    thermostat: {type: langevin, temperature: 300 K, friction: 5 /ps}
    barostat: {type: c-rescale, pressure: 1 bar, tau: 2 ps}
  - name: production
    duration: 60 ps
    timestep: 4 fs
    thermostat: {type: v-rescale, temperature: 300 K, tau: 1 ps}
output:
  log: {every: 0.5 ps}
  trajectory: {every: 1 ps}
