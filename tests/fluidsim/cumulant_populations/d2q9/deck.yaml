solver: {collision: cumulant, subgrid: smagorinsky, smooth_start: 0.1}
units: none
fluid: {viscosity: 0.002}
domain: {min: [0, 0], max: [1, 0.6], cells: [10, 6]}
reference: {velocity: 4}
boundaries:
  x-: {type: inlet, velocity: [1, 0.3]}
  x+: outlet
  y-: wall
  y+: slip
bodies:
  - {name: ball, sphere: {center: [0.4, 0.27], radius: 0.14}}
stages:
  - {name: flow, steps: 150}
output:
  log: {every: 25 steps}
