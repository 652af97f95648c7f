# The Taylor-Green vortex at Re 1600, which breaks down into turbulence
# This grid is for a GPU; on a CPU, try --set domain.cells=[64,64,64]. For lattice Boltzmann, add
# --set solver.type=lbm --set solver.collision=cumulant --set output.spectra=null.
units: none
solver: {type: spectral}
fluid: {viscosity: 1/1600}
domain: {min: [0, 0, 0], max: [2*pi, 2*pi, 2*pi], cells: [256, 256, 256]}
reference: {velocity: 1, length: 1}
initial: {velocity: [sin(x)*cos(y)*cos(z), -cos(x)*sin(y)*cos(z), 0]}
stages:
  - {name: decay, duration: 12}
output:
  log: {every: 0.1}
  spectra: {every: 1}
  fields: {every: 3, write: [q_criterion]}
