# Sixteen windows that decouple phenol from water, of 1,525 atoms each.
seed: 1
system: {topology: phenol_decouple.top, coordinates: phenol_decouple.gro, constraints: h-bonds}
forces: {cutoff: 1 nm, lj_modifier: switch, switch_from: 0.9 nm}
alchemy: {decouple: resname MOL, states: 16}
stages:
  - name: timed
    steps: 10000
    timestep: 2 fs
    velocities: {temperature: 298 K}
    thermostat: {type: langevin, temperature: 298 K, friction: 0.5 /ps}
    barostat: {pressure: 1 bar, tau: 5 ps, compressibility: 4.6e-5 /bar}
