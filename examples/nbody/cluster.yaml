# A ball of stars that collapses, and settles as a cluster
stars: {count: 2048, mass: 2000 Msun, radius: 1 pc, virial_ratio: 0.15}
softening: 0.03 pc
stages:
  - {name: collapse, duration: 1.5 Myr, timestep: 1000 yr}
output:
  log: {every: 0.01 Myr}
  frames: {every: 0.02 Myr}
