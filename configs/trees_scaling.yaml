# Logarithms on both sides: the slope is a scaling exponent.
data: data/trees.csv
response: Volume
predictor: Girth
variables:
  Volume: {label: timber volume, unit: ft³, transform: log}
  Girth: {label: trunk diameter, unit: in, transform: log}
study: {subjects: black cherry trees}
