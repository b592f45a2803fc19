# The same subjects measured twice, with a row for each measurement: a paired t test.
data: data/sleep.csv
response: extra
predictor: group
model: {type: repeated_measures, subject: ID}
variables:
  extra: {label: extra sleep, unit: h}
  group: {label: drug, levels: {1: hyoscyamine, 2: hyoscine}}
study: {subjects: patients, design: experimental}
