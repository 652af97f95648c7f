# Hot smoke that rises in a closed room, with ash that settles out of it
# These 3.5 million cells are for a GPU; on a CPU, try --set domain.cells=[40,40,80].
seed: 2026
solver: {collision: cumulant, mach: 0.15, subgrid: smagorinsky}
fluid: {density: 1.2 kg/m^3, viscosity: 15 mm^2/s}
domain: {min: [-0.3 m, -0.3 m, 0 m], max: [0.3 m, 0.3 m, 1.2 m], cells: [120, 120, 240]}
reference: {velocity: 0.8 m/s, length: 0.1 m}
temperature:
  diffusivity: 21 mm^2/s
  heat_capacity: 1005 J/kg/K
  initial: 293 K
  # The heat source, in K/s. It is slightly off-centre, to break the plume's symmetry.
  source: "150 * exp(-((x - 0.004)^2 + (y - 0.001)^2 + (z - 0.08)^2) / 0.04^2)"
  buoyancy: {gravity: [0 m/s^2, 0 m/s^2, -9.81 m/s^2], expansion: 0.0034 /K, reference: 293 K}
scalars:
  smoke:
    diffusivity: 15 mm^2/s
    source: "5 * exp(-(x^2 + y^2 + (z - 0.08)^2) / 0.04^2)"
tracers:
  ash:
    count: 2000
    region: {min: [-0.06 m, -0.06 m, 0.06 m], max: [0.06 m, 0.06 m, 0.2 m]}
    response_time: 3 ms
    gravity: [0 m/s^2, 0 m/s^2, -9.81 m/s^2]
boundaries:
  x-: wall
  x+: wall
  y-: wall
  y+: wall
  z-: wall
  z+: {type: wall, temperature: 293 K}
stages:
  - {name: rise, duration: 6 s}
output:
  log: {every: 50 ms}
  fields: {every: 0.25 s, stride: 2, write: [temperature, smoke]}
  tracers: {every: 0.25 s}
