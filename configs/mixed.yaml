# Repeated measurements: each subject has an intercept and a slope of their own.
data: data/sleepstudy.csv
response: Reaction
predictor: Days
model: {type: mixed, group: Subject, slopes: [Days]}
variables:
  Reaction: {label: reaction time, unit: ms}
  Days: {label: sleep restriction, unit: days}
predict:
  - {Days: 7}
