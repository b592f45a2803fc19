# A report that leads with prediction.
data: data/sparrows.csv
response: wing
predictor: age
variables:
  wing: {label: wing length, unit: cm}
  age: {unit: days}
study: {subjects: sparrows}
purpose: prediction
predict: [{age: 7}, {age: 13}]
