# Successes out of a number of trials: each row is an age group.
data: data/menarche.csv
response: Menarche
predictor: Age
model: {type: logistic, trials: Total, event_label: having reached menarche}
variables:
  Menarche: {label: the number who had reached menarche}
  Total: {label: the number of girls}
  Age: {label: age, unit: years}
study: {subjects: age groups}
