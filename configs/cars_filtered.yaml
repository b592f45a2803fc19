# Choosing rows. Methods accounts for every one that is left out.
data: data/cars.csv
response: dist
predictor: speed
where:
  speed: {min: 7, max: 24}
exclude:
  - {row: 49, reason: left out to show how an exclusion is reported}
variables:
  dist: {label: stopping distance, unit: ft}
  speed: {unit: mph}
study: {subjects: cars}
