# Four giant stars reverse the least-squares slope. Least trimmed squares follows the other 43.
data: data/stars.csv
response: log.light
predictor: log.Te
variables:
  log.light: {label: log light intensity}
  log.Te: {label: log surface temperature, per: 0.1}
study: {subjects: stars}
model: lts
