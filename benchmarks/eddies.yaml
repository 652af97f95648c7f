# Decaying turbulence in a periodic box
units: none
seed: 1
solver: {type: spectral}
fluid: {viscosity: 1/1600}
domain: {min: [0, 0, 0], max: [2*pi, 2*pi, 2*pi], cells: [512, 512, 512]}
initial: {spectrum: {energy: 0.5, peak: 4}}
stages:
  - {name: decay, duration: 10}
