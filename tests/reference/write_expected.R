# Writes expected/NAME.json for each case in cases.yaml. The models are stated here independently
# of the configs. Usage, from the repository's root: Rscript tests/reference/write_expected.R
source("tests/reference/summaries.R")

read_data <- function(name, directory = "configs/data")
  read.csv(file.path(directory, paste0(name, ".csv")), na.strings = c("", "NA"), stringsAsFactors = TRUE)

# `tolerance` is relative. An iterative fit needs a larger one, since optimisers stop at different points.
write_case <- function(name, results, tolerance = 1e-6) jsonlite::write_json(
  list(tolerance = tolerance, results = results), sprintf("tests/reference/expected/%s.json", name),
  auto_unbox = TRUE, digits = I(12), pretty = TRUE)

for (name in c("anscombe", "cars", "chickweight", "dnase", "housing", "iris", "lake_huron", "loblolly", "mcycle", "menarche", "mtcars",
               "penguins", "puromycin", "quine", "ships", "sleepstudy", "sparrows", "stars", "toothgrowth", "trees", "warpbreaks"))
  assign(name, read_data(name))
simulated_fan <- read_data("simulated_fan", "tests/reference/data")
simulated_nests <- read_data("simulated_nests", "tests/reference/data")
lake_huron <- lake_huron[order(lake_huron$year), ]
new_tree <- data.frame(Girth = 12, Height = 75)

# ---- Simple regression
write_case("anscombe_1", summarise_lm(y1 ~ x1, anscombe))
write_case("anscombe_2", summarise_lm(y2 ~ x2, anscombe, "hc3"))
write_case("anscombe_3", summarise_lm(y3 ~ x3, anscombe, "hc3"))
write_case("anscombe_4", summarise_lm(y4 ~ x4, anscombe))
write_case("cars_excluded", summarise_lm(dist ~ speed, filter_rows(cars, cars$speed %in% 7:24 & rownames(cars) != 49)))
write_case("cars_hc3", summarise_lm(dist ~ speed, cars, "hc3", new_data = data.frame(speed = 21)))
write_case("cars_origin", summarise_lm(dist ~ 0 + speed, cars))
write_case("dnase_straight", summarise_lm(density ~ conc, dnase, "hc3"))
write_case("lake_trend", summarise_lm(level ~ year, lake_huron, "hc3", is_ordered = TRUE))
write_case("mpg_weight", summarise_lm(mpg ~ wt, mtcars))
write_case("no_relationship", summarise_lm(Sepal.Width ~ Petal.Length, filter_rows(iris, iris$Species == "setosa")))
write_case("penguins", summarise_lm(bill_length_mm ~ body_mass_g, filter_rows(penguins, penguins$species == "Adelie"), new_data = data.frame(body_mass_g = 3500)))
write_case("sparrows", summarise_lm(wing ~ age, sparrows, new_data = data.frame(age = c(7, 13))))
write_case("sparrows_99", summarise_lm(wing ~ age, sparrows, confidence = 0.99, new_data = data.frame(age = c(10, 60))))
write_case("stars", summarise_lm(log.light ~ log.Te, stars, "hc3"))
write_case("trees_classical", summarise_lm(Volume ~ Girth, trees, new_data = new_tree))
write_case("trees_girth", summarise_lm(Volume ~ Girth, trees, "hc3"))

# ---- Multiple regression, ANOVA, ANCOVA and correlation
write_case("cars_quadratic", summarise_lm(dist ~ poly(speed, 2, raw = TRUE), cars, new_data = data.frame(speed = 21)))
write_case("iris_anova", summarise_lm(Sepal.Length ~ Species, iris, means = "Species"))
write_case("iris_anova_auto", summarise_welch_anova(Sepal.Length ~ Species, iris))
write_case("kendall", summarise_correlations(mtcars$disp, mtcars["wt"], "kendall"))
write_case("mpg_blocks", summarise_lm(mpg ~ wt + hp + qsec, mtcars, blocks = list("wt", c("hp", "qsec"))))
write_case("mpg_centred", summarise_lm(mpg ~ wt * hp, transform(mtcars, wt = wt - mean(wt), hp = hp - mean(hp)), "hc3"))
write_case("mpg_collinear", summarise_lm(mpg ~ disp + hp + wt, mtcars))
write_case("mpg_cylinders", summarise_lm(mpg ~ wt + cyl, transform(mtcars, cyl = factor(cyl, c(8, 4, 6))), means = "cyl"))
write_case("mpg_moderation", summarise_lm(mpg ~ wt * hp, mtcars))
write_case("pearson", summarise_correlations(mtcars$disp, mtcars[c("hp", "wt")], "pearson"))
write_case("penguins_ancova", summarise_lm(bill_depth_mm ~ bill_length_mm + species, penguins, means = "species"))
write_case("penguins_slopes", summarise_lm(body_mass_g ~ flipper_length_mm * species, penguins, slopes = c("species", "flipper_length_mm")))
write_case("penguins_slopes_hc3", summarise_lm(body_mass_g ~ flipper_length_mm * species + sex, penguins, "hc3", means = "sex", slopes = c("species", "flipper_length_mm")))
write_case("penguins_type_3", summarise_lm(body_mass_g ~ species * sex, penguins, sums_of_squares = 3))
write_case("penguins_unbalanced", summarise_welch_anova(bill_depth_mm ~ species, penguins))
write_case("sleep_clustered", summarise_clustered_lm(Reaction ~ Days, sleepstudy, sleepstudy$Subject))
write_case("spearman", summarise_correlations(mtcars$disp, mtcars["wt"], "spearman"))
write_case("tooth_slopes", summarise_lm(len ~ dose * supp, transform(toothgrowth, dose = log(dose)), "hc3", slopes = c("supp", "dose")))
write_case("trees", summarise_lm(Volume ~ Girth + Height, trees, new_data = new_tree))
write_case("trees_isometry", summarise_lm(Volume ~ Girth, log(trees), null_slope = 2))
write_case("trees_log", summarise_lm(Volume ~ Girth + Height, log(trees), new_data = log(new_tree), back_transform = exp))
write_case("warpbreaks_two_way", summarise_lm(log(breaks) ~ wool * tension, transform(warpbreaks, tension = factor(tension, c("L", "M", "H")))))

# ---- Generalised least squares, robust lines, axes and Box-Cox
gentoo <- filter_rows(penguins, penguins$species == "Gentoo")
write_case("gls_ar1", summarise_gls(level ~ year, lake_huron, correlation = nlme::corAR1()), 1e-3)
write_case("gls_combined", summarise_gls(body_mass_g ~ flipper_length_mm + species, penguins, list(ident = nlme::varIdent(form = ~ 1 | species), exp = nlme::varExp(form = ~bill_depth_mm))), 2e-3)
write_case("gls_const_power", summarise_gls(crop ~ size, simulated_fan, list(const_power = nlme::varConstPower(form = ~size))), 2e-3)
write_case("gls_exp", summarise_gls(dist ~ speed, cars, list(exp = nlme::varExp(form = ~speed))), 1e-3)
write_case("gls_fixed", summarise_gls(dist ~ speed, cars, list(fixed = nlme::varFixed(~speed))), 1e-3)
write_case("gls_ident", summarise_gls(Sepal.Length ~ Species, iris, list(ident = nlme::varIdent(form = ~ 1 | Species))), 1e-3)
write_case("gls_power", summarise_gls(dist ~ speed, cars, list(power = nlme::varPower(form = ~speed))), 1e-3)
write_case("huber", summarise_line("huber", dist ~ speed, cars), 1e-3)
write_case("lts", summarise_line("lts", log.light ~ log.Te, stars), 1e-4)
write_case("major_axis", summarise_line("major_axis", bill_depth_mm ~ bill_length_mm, gentoo))
write_case("siegel", summarise_line("siegel", wing ~ age, sparrows))
write_case("standardised_major_axis", summarise_line("standardised_major_axis", bill_depth_mm ~ bill_length_mm, gentoo))
write_case("theil_sen", summarise_line("theil_sen", wing ~ age, sparrows))
write_case("trees_boxcox", summarise_box_cox(Volume ~ Girth + Height, trees), 1e-3)

# ---- Ranks and counts
source("tests/reference/group_tests.R")

# ---- Curves
write_case("dnase_dose_response", summarise_nls(density ~ bottom + (top - bottom) / (1 + (EC50 / conc)^hill), dnase, bottom = 0, top = 2.4, EC50 = 4, hill = 1), 1e-4)
write_case("dnase_logistic", summarise_nls(density ~ Asym / (1 + exp((xmid - log(conc)) / scal)), dnase, Asym = 3, xmid = 0, scal = 1), 1e-4)
write_case("dnase_saturation", summarise_nls(density ~ Vmax * conc / (Km + conc), dnase, Vmax = 2, Km = 1), 1e-4)
write_case("loblolly_gompertz", summarise_nls(height ~ Asym * exp(-exp(-k * (age - xmid))), loblolly, Asym = 65, k = 0.15, xmid = 9), 1e-4)
write_case("loblolly_von_bertalanffy", summarise_nls(height ~ Linf * (1 - exp(-K * (age - t0))), loblolly, Linf = 100, K = 0.04, t0 = 2), 1e-4)
write_case("mpg_exponential", summarise_nls(mpg ~ a * exp(b * wt), mtcars, a = 50, b = -0.3), 1e-4)
write_case("custom_expression", summarise_nls(density ~ max * conc / (K + conc), dnase, max = 2, K = 1), 1e-4)
write_case("puromycin_asymptotic", summarise_nls(rate ~ Asym + (R0 - Asym) * exp(-k * conc), filter_rows(puromycin, puromycin$state == "treated"), Asym = 200, R0 = 40, k = 6), 1e-4)
write_case("trees_power", summarise_nls(Volume ~ a * Girth^b, trees, a = 0.1, b = 2.2), 1e-4)

# ---- Generalised, mixed and additive models
ratings <- c("Low", "Medium", "High")
write_case("gam", summarise_gam(accel ~ s(times), mcycle, data.frame(times = c(10, 20, 30, 45))), 5e-3)
write_case("gamma", summarise_glm("gamma", Volume ~ Girth + Height, transform(trees, Girth = log(Girth), Height = log(Height)), Gamma("log"), log(new_tree)), 1e-4)
write_case("logistic", summarise_glm("logistic", am ~ wt, mtcars, binomial(), data.frame(wt = 3)), 1e-4)
write_case("logistic_overdispersed", summarise_glm("logistic", cbind(hatched, eggs - hatched) ~ light, simulated_nests, quasibinomial()), 1e-4)
write_case("logistic_text", summarise_glm("logistic", sex ~ body_mass_g + species, penguins, binomial()), 1e-4)
write_case("logistic_trials", summarise_glm("logistic", cbind(Menarche, Total - Menarche) ~ Age, menarche, binomial()), 1e-4)
write_case("mixed_intercept", summarise_lmer(Reaction ~ Days + (1 | Subject), sleepstudy), 2e-3)
groups <- read_data("simulated_groups", "tests/reference/data")
write_case("mixed_split_plot", summarise_grouped_lmer(yield ~ variety * nitrogen + (1 | block / variety), read_data("oats"), c("block:variety", "block")), 1e-3)
write_case("mixed_crossed", summarise_grouped_lmer(latency_ms ~ priming + (priming | subject) + (1 | item), read_data("simulated_priming"), c("subject", "item")), 1e-3)
write_case("mixed_three_levels", summarise_grouped_lmer(y ~ x + f + (1 | site / plot / tree), groups, c("site:plot:tree", "site:plot", "site")), 1e-3)
write_case("mixed_singular", summarise_grouped_lmer(y ~ x + f + (1 | site) + (x | observer), groups, c("site", "observer")), 1e-3)
write_case("mixed_binomial", summarise_glmm(cbind(events, size - events) ~ x * f + (1 | site) + (1 | observer), groups, binomial(), c("site", "observer")), 1e-3)
write_case("mixed_poisson", summarise_glmm(count ~ x + f + offset(log(size)) + (x | site) + (1 | site:plot), groups, poisson(), c("site", "site:plot")), 5e-3)
write_case("mixed_negative_binomial", summarise_glmm(ticks ~ altitude + year + (1 | location / brood), transform(read_data("grouse_ticks"), year = factor(year)), glmmTMB::nbinom2(), c("location:brood", "location")), 1e-3)
write_case("mixed_slope", summarise_lmer(Reaction ~ Days + (Days | Subject), sleepstudy), 2e-3)
write_case("mixed_unbalanced", summarise_lmer(weight ~ Time + Diet + (Time | Chick), transform(chickweight, Diet = factor(Diet))), 2e-3)
write_case("negative_binomial", summarise_glm("negative_binomial", Days ~ Eth + Age, quine), 1e-4)
write_case("ordinal", summarise_polr(Sat ~ Infl + Cont, transform(housing, Sat = factor(Sat, ratings), Infl = factor(Infl, ratings))), 1e-3)
write_case("poisson_exposure", summarise_glm("poisson", incidents ~ type + year + period + offset(log(service)), transform(ships, year = factor(year), period = factor(period)), poisson()), 1e-4)
write_case("poisson_overdispersed", summarise_glm("poisson", breaks ~ wool + tension, warpbreaks, quasipoisson()), 1e-4)

# ---- Default standard errors, and weights
list_rows <- function(keys, ...) setNames(lapply(seq_along(keys), function(i) lapply(list(...), function(column) unname(column[i]))), keys)
summarise_firth <- function(formula, keys) {
  model <- logistf::logistf(formula, mtcars, control = logistf::logistf.control(maxit = 1000), plcontrol = logistf::logistpl.control(maxit = 1000))
  list(standard_errors = "firth", coefficients = list_rows(keys, estimate = coef(model), low = model$ci.lower, high = model$ci.upper, p = model$prob))
}
summarise_weighted <- function(model, covariance = vcov(model), ...)
  list(coefficients = list_rows(names(coef(model)), estimate = coef(model), se = sqrt(diag(covariance))), ...)
write_case("firth_rare", summarise_firth(vs ~ wt + disp, c("(Intercept)", "wt", "disp")), 1e-4)
write_case("firth_separated", summarise_firth(vs ~ drat + factor(cyl), c("(Intercept)", "drat", "cyl[6]", "cyl[8]")), 1e-4)
model <- lm(mpg ~ wt + hp, mtcars, weights = carb)
write_case("precision_weights_linear", summarise_weighted(model, fit = list(r2 = summary(model)$r.squared, sigma = sigma(model), aic = AIC(model))))
model <- glm(mpg ~ wt + hp, Gamma("log"), mtcars, weights = carb)
write_case("precision_weights_gamma", summarise_weighted(model, fit = list(deviance = deviance(model), null_deviance = model$null.deviance, aic = AIC(model))), 1e-4)
model <- MASS::glm.nb(hp ~ wt, mtcars, weights = carb)
write_case("precision_weights_negative_binomial", summarise_weighted(model, fit = list(theta = model$theta, aic = AIC(model))), 1e-4)
model <- lm(mpg ~ wt + hp, mtcars, weights = qsec)
write_case("sampling_weights_linear", summarise_weighted(model, sandwich::vcovHC(model, "HC3")))
model <- glm(am ~ wt, quasibinomial, mtcars, weights = qsec, control = list(epsilon = 1e-12))
write_case("sampling_weights_logistic", summarise_weighted(model, sandwich::vcovHC(model, "HC3")), 1e-4)
# ---- Censored regression
tobit <- survival::survreg(survival::Surv(durable, durable > 0, type = "left") ~ age + quant, read_data("tobin"), dist = "gaussian")
write_case("tobit", list(coefficients = build_wald_records(names(coef(tobit)), coef(tobit), sqrt(diag(vcov(tobit)))[1:3]),
                         fit = list(sigma = tobit$scale, log_likelihood = tobit$loglik[2], aic = AIC(tobit))), 1e-5)

source("tests/reference/means.R")

# ---- Prepared data
personality <- read_data("personality")
summarise_scale <- function(items) {
  complete <- na.omit(items)
  reliability <- psych::alpha(complete, warnings = FALSE)
  list(alpha = reliability$total$raw_alpha, n = nrow(complete), item_rest_correlations = as.list(setNames(reliability$item.stats$r.drop, names(items))))
}
agreeableness <- transform(personality[paste0("A", 1:5)], A1 = 7 - A1)
neuroticism <- personality[paste0("N", 1:5)]
scores <- data.frame(agreeableness = ifelse(rowSums(!is.na(agreeableness)) >= 4, 5 * rowMeans(agreeableness, na.rm = TRUE), NA), neuroticism = rowMeans(neuroticism))
is_used <- complete.cases(scores)
write_case("scales", summarise_weighted(lm(agreeableness ~ neuroticism, scores), scales = list(
  agreeableness = summarise_scale(agreeableness[is_used, ]), neuroticism = summarise_scale(neuroticism[is_used, ]))))
model <- glm(Admit == "Rejected" ~ Gender, binomial, read_data("admissions"), weights = Freq, control = list(epsilon = 1e-12))
write_case("frequency_weights", list(coefficients = list_rows(c("(Intercept)", "Gender[Male]"), estimate = coef(model), se = sqrt(diag(vcov(model))))), 1e-4)
source("tests/reference/clinical.R")
