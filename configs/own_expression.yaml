# Your own formula, with a rough starting value for each parameter.
data: data/trees.csv
response: Volume
predictor: [Girth, Height]
variables:
  Volume: {label: timber volume, unit: ft³}
  Girth: {label: diameter, unit: in}
  Height: {label: height, unit: ft}
study: {subjects: cherry trees}
model:
  type: nonlinear
  expression: a * (Girth / 12)^b * (Height / 75)^c
  start: {a: 20, b: 2, c: 1}
