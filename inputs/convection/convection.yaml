# Natural convection of air between a warm and a cool wall, at a Rayleigh number of 100,000
# de Vahl Davis, Int. J. Numer. Methods Fluids 3, 249 (1983), gives a Nusselt number of 4.519.
fluid: {density: 1.2 kg/m^3, viscosity: 15 mm^2/s}
domain: {min: [0 mm, 0 mm], max: [40 mm, 40 mm], cells: [96, 96]}
reference: {velocity: 36 mm/s}
temperature:
  diffusivity: 21.13 mm^2/s
  heat_capacity: 1005 J/kg/K
  initial: 293 K
  buoyancy: {gravity: [0 m/s^2, -9.81 m/s^2], expansion: 0.003413 /K, reference: 293 K}
boundaries:
  x-: {type: wall, temperature: 300.4 K}
  x+: {type: wall, temperature: 285.6 K}
  y-: wall
  y+: wall
stages:
  - {name: settle, duration: 60 s, until_steady: {tolerance: 1.0e-4}}
output:
  log: {every: 0.2 s}
  fields: {every: 0.5 s, write: [temperature]}
