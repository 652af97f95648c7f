# 128 POPC lipids in salt water. CHARMM36 defaults to a cutoff of 1.2 nm with a force switch.
seed: 1
system: {topology: charmm36_popc.top, coordinates: charmm36_popc.gro.gz}
stages:
  - name: timed
    steps: 1000
    timestep: 2 fs
    velocities: {temperature: 300 K}
    thermostat: {type: v-rescale, temperature: 300 K}
    barostat: {pressure: 1 bar, tau: 5 ps, coupling: semi-isotropic}
