# Each species has its own variance, as well as its own mean.
data: data/iris.csv
response: Sepal.Length
predictor: Species
variables:
  Sepal.Length: {unit: cm}
model: {type: gls, variance: {ident: Species}}
