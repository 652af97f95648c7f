# Liquid argon, with a repulsion that is steeper than that of Lennard-Jones
system:
  lattice: {type: fcc, cells: [8, 8, 8], density: 1.4 g/cm^3}
  elements: [Ar]
forces:
  pair:
    - {type: mie, epsilon: 1.02 kJ/mol, r0: 0.38 nm, n: 13, m: 6, cutoff: 1 nm}
stages:
  - name: melt
    duration: 10 ps
    timestep: 10 fs
    velocities: {temperature: 300 K}
  - name: liquid
    duration: 20 ps
    timestep: 10 fs
    thermostat: {type: v-rescale, temperature: 90 K}
output:
  log: {every: 0.1 ps}
  trajectory: {every: 1 ps}
  rdf: {every: 1 ps, max_distance: 1.2 nm}
