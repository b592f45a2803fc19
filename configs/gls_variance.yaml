# Stopping distances scatter more at higher speeds, so the spread is modelled too.
data: data/cars.csv
response: dist
predictor: speed
variables:
  dist: {label: stopping distance, unit: ft}
  speed: {unit: mph}
model:
  type: gls
  variance: {power: speed}   # or fixed, exp, const_power; ident for groups; several multiply
predict: [{speed: 8}, {speed: 22}]
