# The villin headpiece from GROMACS files, heated, equilibrated and run for 10 ns: a job for a GPU
seed: 2026
system:
  topology: villin.top.gz
  coordinates: villin.gro.gz
  index: index.ndx
  defines: [POSRES]
  hydrogen_mass: 3.024 amu
forces:
  cutoff: 0.9 nm
stages:
  - name: minimize
    minimize: {max_force: 500 kJ/mol/nm}
    topology_restraints: 1
  - name: heat
    duration: 50 ps
    timestep: 2 fs
    velocities: {temperature: 100 K}
    thermostat: {type: langevin, temperature: 100 K, final_temperature: 300 K, friction: 5 /ps}
    topology_restraints: 1
  - name: equilibrate
    duration: 200 ps
    timestep: 2 fs
    thermostat: {type: langevin, temperature: 300 K}
    barostat: {type: c-rescale, pressure: 1 bar}
    topology_restraints: 0.1
  - name: production
    duration: 10 ns
    timestep: 4 fs
    thermostat: {type: v-rescale, temperature: 300 K}
    barostat: {type: c-rescale, pressure: 1 bar, tau: 5 ps}
    # With a zero force constant, this only logs the distance.
    collective_restraints:
      - name: helices
        type: distance
        groups: [group Helix_1, group Helix_3]
        k: 0 kJ/mol/nm^2
        target: 1.2 nm
output:
  log: {every: 2 ps}
  trajectory: {every: 10 ps, select: group Protein, center: group Protein, format: [hdf5, xtc]}
  gyration: {every: 10 ps, select: group Protein}
