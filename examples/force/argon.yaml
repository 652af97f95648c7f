# Liquid argon around a cavity
system:
  lattice: {type: fcc, cells: [6, 6, 6], density: 1.4 g/cm^3}
  elements: [Ar]
forces:
  pair:
    - {type: lennard-jones, epsilon: 0.996 kJ/mol, sigma: 0.34 nm, cutoff: 1 nm}
  cavity: {radius: 0.6 nm, k: 500 kJ/mol/nm^2}
stages:
  - name: liquid
    duration: 20 ps
    timestep: 10 fs
    thermostat: {type: langevin, temperature: 90 K}
    barostat: {type: c-rescale, pressure: 1 bar}
output:
  log: {every: 0.1 ps}
  trajectory: {every: 1 ps}
