# Huber regression takes any predictors that a linear model does.
data: data/mtcars.csv
response: mpg
predictor: [wt, cyl]
variables:
  mpg: {label: fuel economy, unit: mpg}
  wt: {label: weight, unit: thousand lb}
  cyl: {label: cylinders, type: categorical}
study: {subjects: cars}
model: huber
