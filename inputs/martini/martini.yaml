# A coarse-grained lipid bilayer with Martini 3, for 100 ns
# Imported from em.mdp, eq1.mdp, eq2.mdp, md.mdp.
system:
  topology: martini.top
  coordinates: martini.gro.gz
  constraints: from-file
forces:
  cutoff: 1.1 nm
  lj_modifier: shift
  dispersion_correction: false
  electrostatics: {permittivity: 15, method: reaction-field}
stages:
  - name: em
    # FIRE replaces steep.
    minimize: {max_force: 200 kJ/mol/nm, max_steps: 5000}
    output:
      trajectory: {write: false}
  - name: eq1
    steps: 20000
    timestep: 0.005 ps
    velocities: {temperature: 310 K}
    thermostats:
      - {name: POPC, select: resname POPC, type: v-rescale, temperature: 310 K, tau: 1 ps}
      - {name: W, select: resname W, type: v-rescale, temperature: 310 K, tau: 1 ps}
    barostat: {pressure: 1 bar, coupling: semi-isotropic, tau: 4 ps, compressibility: 0.0003 /bar}
    remove_com_motion: true
    # Position restraints hold the input coordinates, scaled with the box.
    defines: [LIPIDHEAD_FC=200]
    output:
      trajectory: {write: false}
  - name: eq2
    steps: 20000
    timestep: 0.02 ps
    thermostats:
      - {name: POPC, select: resname POPC, type: v-rescale, temperature: 310 K, tau: 1 ps}
      - {name: W, select: resname W, type: v-rescale, temperature: 310 K, tau: 1 ps}
    barostat: {pressure: 1 bar, coupling: semi-isotropic, tau: 4 ps, compressibility: 0.0003 /bar}
    remove_com_motion: true
    defines: [LIPIDHEAD_FC=20]
    output:
      trajectory: {write: false}
  - name: md
    steps: 5000000
    timestep: 0.02 ps
    thermostats:
      - {name: POPC, select: resname POPC, type: v-rescale, temperature: 310 K, tau: 1 ps}
      - {name: W, select: resname W, type: v-rescale, temperature: 310 K, tau: 1 ps}
    barostat: {pressure: 1 bar, coupling: semi-isotropic, tau: 4 ps, compressibility: 0.0003 /bar}
    remove_com_motion: true
    output:
      trajectory: {every: 1000 ps}
output:
  log: {every: 1000 steps}
  trajectory: {every: 1000 ps, format: xtc}
