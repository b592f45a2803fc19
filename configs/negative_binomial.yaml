# Counts that vary far more than Poisson counts do: days absent from school.
data: data/quine.csv
response: Days
predictor: [Age, Sex]
interactions: [Age, Sex]
model: negative_binomial
variables:
  Days: {label: absence, unit: days}
  Age: {label: school form}
study: {subjects: children}
