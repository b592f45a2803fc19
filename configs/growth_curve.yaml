# Growth towards an asymptote. Try gompertz or logistic in its place.
data: data/loblolly.csv
response: height
predictor: age
variables:
  height: {unit: ft}
  age: {unit: years}
study: {subjects: measurements of loblolly pines}
model: {type: nonlinear, curve: von_bertalanffy}
