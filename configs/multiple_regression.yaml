# Several predictors, each read with the others held constant. Logs give scaling exponents.
data: data/trees.csv
response: Volume
predictor: [Girth, Height]
variables:
  Volume: {label: timber volume, unit: ft³, transform: log}
  Girth: {label: trunk diameter, unit: in, transform: log}
  Height: {unit: ft, transform: log}
predict: [{Girth: 12, Height: 75}]
study: {subjects: black cherry trees}
