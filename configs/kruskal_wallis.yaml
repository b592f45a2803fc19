# Several groups compared by ranks: the Kruskal–Wallis test, followed by Dunn's.
data: data/chickweight.csv
response: weight
predictor: Diet
model: rank
where: {Time: 21}
variables:
  weight: {label: body mass, unit: g}
  Time: {label: age in days}
study: {subjects: chicks, design: experimental}
