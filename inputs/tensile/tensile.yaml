# A copper-nickel crystal, relaxed, warmed and pulled until it yields
units: metal
seed: 2026
system:
  lattice: {type: fcc, cells: [8, 8, 16], constant: 3.59 A}
  types:
    Cu: {fraction: 0.7}
    Ni: {fraction: 0.3}
forces:
  manybody: {type: eam, file: CuNi.eam.alloy.gz}
stages:
  - name: relax
    minimize:
      max_force: 0.001 eV/A
      box: {pressure: 0 bar, coupling: per-axis, tolerance: 10 bar}
  - name: warm
    duration: 10 ps
    timestep: 4 fs
    velocities: {temperature: 600 K}
    thermostat: &thermostat {type: v-rescale, temperature: 300 K, tau: 0.5 ps}
    barostat: &zero_stress
      {type: c-rescale, pressure: 0 bar, coupling: per-axis, tau: 0.2 ps, compressibility: 1e-6 /bar}
  - name: pull
    duration: 40 ps
    timestep: 4 fs
    strain: {axis: z, rate: 5e9 /s}
    thermostat: *thermostat
    barostat: *zero_stress
output:
  log: {every: 0.2 ps}
  trajectory: {every: 2 ps, format: [hdf5, xyz], per_atom: [energy, stress, centrosymmetry]}
