# Rows in time order: `order` turns on the tests of serial correlation.
data: data/lake_huron.csv
response: level
predictor: year
order: year
variables:
  level: {label: lake level, unit: ft}
  year: {per: 10}
study: {subjects: annual readings}
