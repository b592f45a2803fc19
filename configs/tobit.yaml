# A response that piles up at a floor: most households bought no durable goods.
data: data/tobin.csv
response: durable
predictor: [age, quant]
model: {type: tobit, lower: 0}
variables:
  durable: {label: spending on durable goods}
  age: {unit: years}
  quant: {label: liquidity}
study: {subjects: households}
