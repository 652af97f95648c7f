# A melt of bead-spring chains, from random walks to its structure and diffusion
units: lj
seed: 2026
system:
  chains: {count: 80, length: 50, density: 0.85}
  types: {A: {mass: 1}}
forces:
  pair: [{type: wca, epsilon: 1, sigma: 1}]
  bond: {type: fene, k: 30, max_length: 1.5}
stages:
  - name: push_off
    steps: 5000
    timestep: 0.005
    velocities: {temperature: 1}
    thermostat: &thermostat {type: langevin, temperature: 1, friction: 0.5}
    pair: [{type: soft, a: 100, cutoff: 1.122}]
    pair_scale: [0.01, 1]
    max_move: 0.05
  - name: equilibrate
    steps: 20000
    timestep: 0.005
    thermostat: *thermostat
    max_move: 0.05
  - name: production
    steps: 100000
    timestep: 0.01
    thermostat: *thermostat
output:
  log: {every: 500 steps}
  trajectory: {every: 10 steps, per_decade: 5, wrap: false}
  rdf: {every: 1000 steps, max_distance: 4}
  msd: {every: 100 steps}
  gyration: {every: 1000 steps}
  final: lammps
