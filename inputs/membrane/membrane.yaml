# A CHARMM36 lipid bilayer, through six stages of weakening restraints: a job for a GPU
# Imported from em.mdp, eq1.mdp, eq2.mdp, eq3.mdp, eq4.mdp, eq5.mdp, eq6.mdp, md.mdp.
system:
  topology: membrane.top
  coordinates: membrane.gro.gz
  constraints: h-bonds
forces:
  cutoff: 1.2 nm
  lj_modifier: force-switch
  switch_from: 1 nm
  dispersion_correction: false
  # The tolerance replaces ewald-rtol, rcoulomb and the grid.
  electrostatics: {method: pme, tolerance: 5.0e-04}
stages:
  - name: em
    # FIRE replaces steep.
    minimize: {max_force: 1000 kJ/mol/nm, max_steps: 5000}
    # Position restraints hold the input coordinates, scaled with the box.
    defines: [DIHRES, DIHRES_FC=1000, POSRES, POSRES_FC_LIPID=1000]
    output:
      trajectory: {write: false}
  - name: eq1
    steps: 50000
    timestep: 0.001 ps
    velocities: {temperature: 303 K}
    thermostats:
      - {name: DLPC, select: resname DLPC, type: v-rescale, temperature: 303 K, tau: 1 ps}
      - {name: SOL, select: resname SOL, type: v-rescale, temperature: 303 K, tau: 1 ps}
    remove_com_motion: true
    defines: [DIHRES, DIHRES_FC=1000, POSRES, POSRES_FC_LIPID=1000]
    output:
      trajectory: {write: false}
  - name: eq2
    steps: 50000
    timestep: 0.001 ps
    thermostats:
      - {name: DLPC, select: resname DLPC, type: v-rescale, temperature: 303 K, tau: 1 ps}
      - {name: SOL, select: resname SOL, type: v-rescale, temperature: 303 K, tau: 1 ps}
    remove_com_motion: true
    defines: [DIHRES, DIHRES_FC=400, POSRES, POSRES_FC_LIPID=400]
    output:
      trajectory: {write: false}
  - name: eq3
    steps: 50000
    timestep: 0.001 ps
    thermostats:
      - {name: DLPC, select: resname DLPC, type: v-rescale, temperature: 303 K, tau: 1 ps}
      - {name: SOL, select: resname SOL, type: v-rescale, temperature: 303 K, tau: 1 ps}
    barostat: {pressure: 1 bar, coupling: semi-isotropic, tau: 5 ps, compressibility: 4.5e-05 /bar}
    remove_com_motion: true
    defines: [DIHRES, DIHRES_FC=200, POSRES, POSRES_FC_LIPID=400]
    output:
      trajectory: {write: false}
  - name: eq4
    steps: 50000
    timestep: 0.002 ps
    thermostats:
      - {name: DLPC, select: resname DLPC, type: v-rescale, temperature: 303 K, tau: 1 ps}
      - {name: SOL, select: resname SOL, type: v-rescale, temperature: 303 K, tau: 1 ps}
    barostat: {pressure: 1 bar, coupling: semi-isotropic, tau: 5 ps, compressibility: 4.5e-05 /bar}
    remove_com_motion: true
    defines: [DIHRES, DIHRES_FC=200, POSRES, POSRES_FC_LIPID=200]
    output:
      trajectory: {write: false}
  - name: eq5
    steps: 50000
    timestep: 0.002 ps
    thermostats:
      - {name: DLPC, select: resname DLPC, type: v-rescale, temperature: 303 K, tau: 1 ps}
      - {name: SOL, select: resname SOL, type: v-rescale, temperature: 303 K, tau: 1 ps}
    barostat: {pressure: 1 bar, coupling: semi-isotropic, tau: 5 ps, compressibility: 4.5e-05 /bar}
    remove_com_motion: true
    defines: [DIHRES, DIHRES_FC=100, POSRES, POSRES_FC_LIPID=40]
    output:
      trajectory: {write: false}
  - name: eq6
    steps: 50000
    timestep: 0.002 ps
    thermostats:
      - {name: DLPC, select: resname DLPC, type: v-rescale, temperature: 303 K, tau: 1 ps}
      - {name: SOL, select: resname SOL, type: v-rescale, temperature: 303 K, tau: 1 ps}
    barostat: {pressure: 1 bar, coupling: semi-isotropic, tau: 5 ps, compressibility: 4.5e-05 /bar}
    remove_com_motion: true
    defines: [DIHRES, DIHRES_FC=25, POSRES, POSRES_FC_LIPID=10]
    output:
      trajectory: {write: false}
  - name: md
    steps: 5000000
    timestep: 0.002 ps
    thermostats:
      - {name: DLPC, select: resname DLPC, type: v-rescale, temperature: 303 K, tau: 1 ps}
      - {name: SOL, select: resname SOL, type: v-rescale, temperature: 303 K, tau: 1 ps}
    barostat: {pressure: 1 bar, coupling: semi-isotropic, tau: 5 ps, compressibility: 4.5e-05 /bar}
    remove_com_motion: true
    output:
      trajectory: {every: 100 ps}
output:
  log: {every: 1000 steps}
  trajectory: {every: 100 ps, format: xtc}
