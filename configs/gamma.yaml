# A positive amount whose spread grows with its mean. Unlike a log transform, this models the mean.
data: data/trees.csv
response: Volume
predictor: Girth
model: gamma
variables:
  Volume: {label: timber volume, unit: ft³}
  Girth: {label: trunk diameter, unit: in, transform: log}
study: {subjects: black cherry trees}
predict:
  - {Girth: 12}
