# A split plot: varieties on whole plots within blocks, and nitrogen on subplots.
data: data/oats.csv
response: yield
predictor: [variety, nitrogen]
interactions: [[variety, nitrogen]]
model: {type: mixed, group: [block, variety], nested: true}
study: {subjects: subplots, design: experimental}
