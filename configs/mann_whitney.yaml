# Two groups compared by ranks: the Mann–Whitney test, with the Hodges–Lehmann estimate.
data: data/warpbreaks.csv
response: breaks
predictor: wool
model: rank
variables:
  breaks: {label: number of breaks}
study: {subjects: looms}
