# Each year's level carries over into the next, so the errors are taken to be AR(1).
data: data/lake_huron.csv
response: level
predictor: year
order: year
variables:
  level: {label: lake level, unit: ft}
model: {type: gls, correlation: ar1}
