# Cases for generalised blocks and the other tables of clinical papers. write_expected.R sources this.
complete_penguins <- na.omit(read_data("penguins")[c("sex", "species", "body_mass_g", "bill_depth_mm")])
summarise_steps <- function(models, test = "Chisq") list(blocks = lapply(seq_along(models)[-1], function(i) {
  change <- anova(models[[i - 1]], models[[i]], test = test)[2, ]
  statistic <- change[[ncol(change) - 1]]
  # polr's p is 1 - pchisq(), which underflows to 0.
  list(statistic = statistic, p = if (inherits(models[[i]], "polr")) pchisq(statistic, change[[5]], lower.tail = FALSE) else change[[ncol(change)]])
}))
fit_models <- function(formulas, fit, ...) lapply(formulas, function(formula) fit(formula, ...))
write_case("blocks_logistic", summarise_steps(fit_models(
  c(sex ~ 1, sex ~ species, sex ~ species + body_mass_g + bill_depth_mm, sex ~ species * body_mass_g + bill_depth_mm),
  glm, data = complete_penguins, family = binomial)), 1e-5)
write_case("blocks_quasi", summarise_steps(fit_models(
  c(breaks ~ 1, breaks ~ wool, breaks ~ wool + tension), glm, data = read_data("warpbreaks"), family = quasipoisson), "F"), 1e-4)
rated_housing <- transform(read_data("housing"), Sat = factor(Sat, c("Low", "Medium", "High")))
write_case("blocks_ordinal", summarise_steps(fit_models(
  c(Sat ~ 1, Sat ~ Type, Sat ~ Type + Infl + Cont), function(formula) MASS::polr(formula, rated_housing))), 1e-4)

summarise_unadjusted <- function(response, keys, fit, compute_limits) {
  tables <- lapply(names(keys), function(predictor) {
    model <- fit(reformulate(predictor, response))
    cbind(coef(summary(model)), compute_limits(model))[-1, , drop = FALSE]
  })
  table <- do.call(rbind, tables)
  list(unadjusted = list_rows(unlist(keys), estimate = table[, 1], se = table[, 2], p = table[, 4], low = table[, 5], high = table[, 6]))
}
write_case("unadjusted_logistic", summarise_unadjusted(
  "sex", list(species = c("species[Chinstrap]", "species[Gentoo]"), body_mass_g = "body_mass_g", bill_depth_mm = "bill_depth_mm"),
  function(formula) glm(formula, binomial, complete_penguins, control = list(epsilon = 1e-12)), confint.default), 1e-5)
write_case("unadjusted_linear", summarise_unadjusted(
  "mpg", list(wt = "wt", drat = "drat"), function(formula) lm(formula, read_data("mtcars")), confint))

# The roots of (b1 + b3 m)^2 = t^2 Var(b1 + b3 m).
solve_bounds <- function(model, keys, critical) {
  b <- coef(model)[keys]
  form <- outer(b, b) - critical^2 * vcov(model)[keys, keys]
  sort(Re(polyroot(c(form[1, 1], 2 * form[1, 2], form[2, 2]))))
}
model <- lm(mpg ~ hp * wt, read_data("mtcars"))
write_case("johnson_neyman", list(johnson_neyman = list(wt = solve_bounds(model, c("hp", "hp:wt"), qt(0.975, model$df.residual)))))
model <- glm(sex ~ species * body_mass_g, binomial, droplevels(subset(complete_penguins, species != "Gentoo")), control = list(epsilon = 1e-12))
write_case("johnson_neyman_logistic", list(johnson_neyman = list(
  body_mass_g = solve_bounds(model, c("speciesChinstrap", "speciesChinstrap:body_mass_g"), qnorm(0.975)))), 1e-5)

describe_numbers <- function(x) c(list(missing = sum(is.na(x)), mean = mean(x, na.rm = TRUE), sd = sd(x, na.rm = TRUE)),
  setNames(as.list(quantile(x, 1:3 / 4, na.rm = TRUE)), c("lower_quartile", "median", "upper_quartile")))
describe_levels <- function(x) list(missing = sum(is.na(x)), counts = as.list(table(x)))
measured_penguins <- subset(read_data("penguins"), !is.na(body_mass_g))
describe_column <- function(name, describe) with(measured_penguins, list(all = describe(get(name)), groups = lapply(split(get(name), species), describe)))
write_case("baseline_table", list(baseline_table = list(n = nrow(measured_penguins), groups = as.list(table(measured_penguins$species)), columns = list(
  sex = describe_column("sex", describe_levels), bill_length_mm = describe_column("bill_length_mm", describe_numbers)))))

summarise_path <- function(formula, key) {
  model <- lm(formula, read_data("mtcars"))
  setNames(as.list(c(coef(summary(model))[key, ], confint(model)[key, ])), c("estimate", "se", "statistic", "p", "low", "high"))
}
summarise_mediator <- function(name) {
  paths <- list(a = summarise_path(reformulate(c("disp", "am"), name), "disp"), b = summarise_path(mpg ~ disp + wt + hp + am, name))
  c(paths, list(indirect = list(estimate = paths$a$estimate * paths$b$estimate)))
}
write_case("mediation", list(mediation = list(
  direct = summarise_path(mpg ~ disp + wt + hp + am, "disp"), total = summarise_path(mpg ~ disp + am, "disp"),
  mediators = list(wt = summarise_mediator("wt"), hp = summarise_mediator("hp")))))
