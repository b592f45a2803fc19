# Two numeric predictors that interact: the first one's slope at three values of the second.
data: data/mtcars.csv
response: mpg
predictor: [wt, hp]
interactions: [[wt, hp]]
variables:
  mpg: {label: fuel economy, unit: mpg}
  wt: {label: weight, unit: klb, centre: true}
  hp: {label: engine power, unit: hp, centre: true}
study: {subjects: cars}
