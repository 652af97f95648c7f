# Isotropic turbulence, forced at constant power at the largest scales
units: none
seed: 2026
solver: {type: spectral}
fluid: {viscosity: 0.01}
domain: {min: [0, 0, 0], max: [2*pi, 2*pi, 2*pi], cells: [64, 64, 64]}
initial: {spectrum: {energy: 0.5, peak: 2}}
forcing: {power: 0.1, wavenumbers: [1, 2.5]}
stages:
  - {name: develop, duration: 10}
  - {name: measure, duration: 20}
output:
  log: {every: 0.1}
  spectra: {every: 1}
  fields: {write: [q_criterion]}
