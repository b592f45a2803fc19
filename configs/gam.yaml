# A curve with no formula: the acceleration of a dummy's head in a simulated motorcycle crash.
data: data/mcycle.csv
response: accel
predictor: times
model: {type: gam, k: 15}  # k limits how much the curve can wiggle; the default is 10
variables:
  accel: {label: head acceleration, unit: g}
  times: {label: time after impact, unit: ms}
