# One categorical predictor: means, and which pairs differ.
data: data/iris.csv
response: Sepal.Width
predictor: Species
variables:
  Sepal.Width: {unit: cm}
study: {subjects: flowers}
