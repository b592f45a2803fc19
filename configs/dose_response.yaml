# A four-parameter curve whose upper plateau lies beyond the data, with unequal variance allowed for.
data: data/dnase.csv
response: density
predictor: conc
variables:
  density: {label: optical density}
  conc: {label: DNase concentration, unit: ng/ml}
study: {subjects: wells}
model: {type: nonlinear, curve: dose_response}
standard_errors: hc3
