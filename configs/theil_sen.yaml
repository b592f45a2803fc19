# The median of all pairwise slopes, with Sen's interval and Kendall's test.
data: data/sparrows.csv
response: wing
predictor: age
variables:
  wing: {label: wing length, unit: cm}
  age: {unit: days}
study: {subjects: sparrows}
model: theil_sen
