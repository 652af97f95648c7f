#stages.b.steps=[1, {a: 2}]
units: molecular
cutoff: 9 A
modifier: switch
from: 0.5 nm
strength: 1 kJ/mol/deg^2
angle: 90 deg
axes: [yes, no, true]
names: &names ["a b", 'c']
walls: {low: "sin(x) * t", high: {speed: 2 m/s}}
tail: false
input: /etc
every: 15 min
cells: [2, 1e3]
stages:
  - &first {name: a, duration: 1 ps}
  - <<: *first
    name: b
