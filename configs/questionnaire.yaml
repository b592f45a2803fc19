# Scale scores from questionnaire items, with Cronbach's alpha, and names for coded groups.
data: data/personality.csv
scales:
  agreeableness: {items: [A1, A2, A3, A4, A5], reverse: [A1], range: [1, 6], min_items: 4}
  neuroticism: {items: [N1, N2, N3, N4, N5], range: [1, 6], min_items: 4}
response: agreeableness
predictor: [gender, neuroticism]
covariates: age
variables:
  gender: {levels: {1: male, 2: female}}
  age: {unit: years}
study: {subjects: participants}
