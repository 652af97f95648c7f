# The vortex street behind a cylinder in open flow at Re 100, on a refined grid
# The cylinder has 40 cells across, and the far field 5. With the finest cells everywhere, the run
# would take 200 times as many updates.
fluid: {density: 1000 kg/m^3, viscosity: 1 mm^2/s}
solver: {collision: cumulant}
domain: {min: [-150 mm, -200 mm], max: [300 mm, 200 mm], cell_size: 2 mm}
reference: {velocity: 10 mm/s, length: 10 mm}
boundaries:
  x-: {type: inlet, velocity: [10 mm/s, 0 mm/s]}
  x+: outlet
  y-: slip
  y+: slip
bodies:
  - {name: cylinder, sphere: {center: [0 mm, 0.1 mm], radius: 5 mm}}
refine:
  - {around: cylinder, cell_size: 0.25 mm}
  - {box: {min: [0 mm, -15 mm], max: [40 mm, 15 mm]}, cell_size: 0.5 mm}
  - {box: {min: [0 mm, -30 mm], max: [150 mm, 30 mm]}, cell_size: 1 mm}
initial: {velocity: [10 mm/s, 0 mm/s]}
stages:
  - {name: start, duration: 160 s}
  - {name: shed, duration: 60 s}
output:
  log: {every: 0.1 s}
  fields: {every: 5 s, write: [vorticity]}
