# A straight line against two curves. Each entry gives only the keys that differ.
data: data/cars.csv
response: dist
predictor: speed
variables:
  dist: {label: stopping distance, unit: ft}
  speed: {unit: mph}
compare:
  Quadratic:
    variables: {speed: {degree: 2}}
  Power law:
    model: {type: nonlinear, curve: power}
