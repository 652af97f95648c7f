# A 2D double shear layer that rolls up, with dye in the central stream
units: none
solver: {type: spectral}
fluid: {viscosity: 1e-4}
domain: {min: [0, 0], max: [1, 1], cells: [256, 256]}
initial: {velocity: [tanh(30*(0.25 - abs(y - 0.5))), 0.05*sin(2*pi*x)]}
scalars:
  dye: {diffusivity: 1e-4, initial: (1 + tanh(30*(0.25 - abs(y - 0.5)))) / 2}
stages:
  - {name: roll, duration: 1.5}
output:
  log: {every: 0.05}
  fields: {every: 0.1, write: [vorticity, dye]}
