# A curve, described by its shape and turning point.
data: data/chickweight.csv
response: weight
predictor: Time
variables:
  weight: {label: body mass, unit: g, transform: log}
  Time: {label: age, unit: days, degree: 2}
cluster: Chick
study: {subjects: weighings}
