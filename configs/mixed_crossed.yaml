# Participants crossed with words. The effect of priming varies between participants.
data: data/simulated_priming.csv
response: latency_ms
predictor: priming
model: {type: mixed, group: [subject, item], slopes: {subject: [priming]}}
variables:
  subject: {label: participant}
  item: {label: word}
study: {subjects: participants, design: experimental}
