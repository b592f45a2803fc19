# Mediation: do larger engines use more fuel because they sit in heavier cars?
data: data/mtcars.csv
response: mpg
predictor: disp
model: {type: mediation, mediator: wt}
variables:
  mpg: {label: fuel economy, unit: mpg}
  disp: {label: displacement, unit: cubic inches}
  wt: {label: weight, unit: 1000 lb}
study: {subjects: cars}
