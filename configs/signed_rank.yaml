# The same individuals twice: the signed-rank test. With more days it is Friedman's.
data: data/sleepstudy.csv
response: Reaction
predictor: Days
model: {type: rank, subject: Subject}
where: {Days: [0, 3]}
variables:
  Reaction: {label: reaction time, unit: ms}
  Days: {label: day}
study: {subjects: participants}
