# One window of a ligand that changes inside the kinase TYK2: 43,590 particles.
seed: 1
system: {topology: tyk2_complex.top.gz, coordinates: tyk2_complex.gro.gz, constraints: h-bonds}
forces: {cutoff: 1.1 nm, lj_modifier: switch, switch_from: 1 nm}
alchemy:
  soft_core: {alpha: 0.3, sigma: 0.25 nm, coulomb: true}
  states:
    coulomb: &path [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
    vdw: *path
    bonded: *path
  state: 5
  every: 100 steps
stages:
  - name: timed
    steps: 10000
    timestep: 2 fs
    velocities: {temperature: 298 K}
    thermostat: {type: langevin, temperature: 298 K, friction: 0.5 /ps}
    barostat: {pressure: 1 bar, tau: 5 ps, compressibility: 4.6e-5 /bar}
