# New cases of a disease out of the animals in each herd, over four periods.
data: data/cattle_herds.csv
response: incidence
predictor: period
model: {type: logistic, trials: size, group: herd, event_label: a new case}
variables:
  period: {type: categorical}
