# The lid-driven cavity at Re 1000
units: none
fluid: {viscosity: 0.001}
domain: {min: [0, 0], max: [1, 1], cells: [128, 128]}
reference: {velocity: 1}
boundaries:
  x-: wall
  x+: wall
  y-: wall
  y+: {type: wall, velocity: [1, 0]}
stages:
  - {name: settle, duration: 300, until_steady: {tolerance: 1.0e-4}}
output:
  log: {every: 0.5}
  fields: {every: 2, write: [vorticity]}
  samples:
    vertical: {line: {from: [0.5, 0], to: [0.5, 1], count: 65}}
    horizontal: {line: {from: [0, 0.5], to: [1, 0.5], count: 65}}
