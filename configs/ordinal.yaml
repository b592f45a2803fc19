# An ordered response. Its levels go from lowest to highest.
data: data/housing.csv
response: Sat
predictor: [Infl, Type, Cont]
model: ordinal
variables:
  Sat: {label: satisfaction, levels: [Low, Medium, High]}
  Infl: {label: influence on management, levels: [Low, Medium, High]}
  Type: {label: type of housing}
  Cont: {label: contact with neighbours, reference: Low}
study: {subjects: tenants}
predict:
  - {Infl: High, Type: Tower, Cont: High}
