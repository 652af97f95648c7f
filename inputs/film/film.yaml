# A film of TIP3P water in vacuum, for its surface tension
#
# The tension is half the box's height times the mean of (stress_xx + stress_yy) / 2 - stress_zz.
# One bar times one nm is 0.1 mN/m.
seed: 2026
system:
  topology: water.prmtop.gz
  coordinates: water.rst7.gz
  box: [3.057 nm, 2.994 nm, 9 nm]  # Three times as high as the water.
forces:
  lj_pme: true  # A plain cutoff would lose part of the tension.
  slab_correction: true
stages:
  - name: equilibrate
    duration: 100 ps
    timestep: 2 fs
    velocities: {temperature: 300 K}
    thermostat: &thermostat {type: v-rescale, temperature: 300 K, tau: 0.5 ps}
  - name: production
    duration: 2 ns
    timestep: 2 fs
    thermostat: *thermostat
output:
  log: {every: 0.1 ps}
