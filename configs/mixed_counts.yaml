# Overdispersed counts on chicks, in broods that are nested in locations.
data: data/grouse_ticks.csv
response: ticks
predictor: [altitude, year]
model: {type: negative_binomial, group: [location, brood], nested: true}
variables:
  altitude: {unit: m}
  year: {levels: {95: 1995, 96: 1996, 97: 1997}}
study: {subjects: chicks}
