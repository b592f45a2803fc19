# Each summarise_* function fits a model in R and returns its results under results.json's keys.

# Keeps the rows where `is_kept` is true, and records the original row count for get_sample_sizes.
filter_rows <- function(data, is_kept) structure(data[is_kept, ], read_count = nrow(data))

get_sample_sizes <- function(data, used_count = nrow(data)) {
  read_count <- attr(data, "read_count") %||% nrow(data)
  list(read = read_count, filtered = read_count - nrow(data), missing = nrow(data) - used_count, used = used_count)
}

# Converts R's coefficient or term `labels` to keys: "speciesGentoo" to "species[Gentoo]", and
# "poly(x, 2, raw = TRUE)2" to "x^2". `factor_levels` is a named list, as in a model's xlevels.
get_keys <- function(labels, factor_levels = NULL) {
  labels <- gsub("poly\\((\\w+), \\d, raw = TRUE\\)([2-9])", "\\1^\\2", labels)
  labels <- gsub("poly\\((\\w+), \\d, raw = TRUE\\)1?", "\\1", labels)
  for (name in names(factor_levels)) {
    pattern <- sprintf("\\b%s(%s)(?=:|$)", name, paste(factor_levels[[name]], collapse = "|"))
    labels <- gsub(pattern, paste0(name, "[\\1]"), labels, perl = TRUE)
  }
  labels
}

get_factor_levels <- function(formula, data) .getXlevels(terms(formula), model.frame(formula, data))

# Returns one list per row of the columns in `...`, named by `keys`.
build_records <- function(keys, ...) {
  table <- data.frame(..., row.names = NULL)
  setNames(lapply(seq_len(nrow(table)), function(index) as.list(table[index, , drop = FALSE])), keys)
}

build_wald_records <- function(keys, estimate, se, df = Inf, confidence = 0.95) {
  margin <- se * qt((1 + confidence) / 2, df)
  table <- data.frame(estimate, se, statistic = estimate / se, p = 2 * pt(-abs(estimate / se), df),
                      low = estimate - margin, high = estimate + margin)
  if (all(is.finite(df))) table$df <- df
  build_records(keys, table)
}

get_test <- function(test) list(statistic = unname(test$statistic), p = unname(test$p.value))
get_nested_f_test <- function(smaller, larger) with(anova(smaller, larger), list(statistic = F[2], p = `Pr(>F)`[2]))

# `table` is the value of car::Anova.
get_term_tests <- function(table) {
  table <- table[!rownames(table) %in% c("(Intercept)", "Residuals"), ]
  tests <- data.frame(statistic = table[[grep("^(F|LR)", names(table))]], df = table$Df, p = table[[ncol(table)]])
  tests$ss <- table$`Sum Sq`
  build_records(get_keys(rownames(table)), tests)
}

# ---- Linear models

# Returns the assumption tests that apply to the design of `model`.
get_checks <- function(model, is_ordered) {
  predictors <- all.vars(formula(model))[-1]
  factors <- names(model$xlevels)
  y <- model.response(model$model)
  checks <- list(shapiro_wilk = get_test(shapiro.test(resid(model))))
  if (attr(terms(model), "intercept")) {
    checks$breusch_pagan <- get_test(lmtest::bptest(model))
    if (length(predictors) > length(factors) && length(unique(signif(fitted(model), 9))) > model$rank + 2)
      checks$reset <- get_test(lmtest::resettest(model))
  }
  if (model$rank == 2 && !length(factors) && attr(terms(model), "intercept")) {
    x <- model$model[[2]]
    checks$goldfeld_quandt <- get_test(lmtest::gqtest(model, order.by = x, alternative = "two.sided"))
    if (length(unique(x)) <= length(x) / 2) checks$lack_of_fit <- get_nested_f_test(lm(y ~ x), lm(y ~ factor(x)))
  }
  if (length(factors) == 1) {
    levene <- car::leveneTest(resid(model), model$model[[factors]])
    checks$levene <- list(statistic = levene[1, "F value"], p = levene[1, "Pr(>F)"])
  }
  if (is_ordered) {
    checks$durbin_watson <- get_test(lmtest::dwtest(model))["statistic"]
    checks$breusch_godfrey <- get_test(lmtest::bgtest(model))
  }
  if (length(predictors) > 1 && all(attr(terms(model), "order") == 1))
    checks$vif <- as.list(as.matrix(car::vif(model))[, 1])
  outlier <- car::outlierTest(model, cutoff = Inf, n.max = 1)
  # A larger studentised residual means that the other rows fit exactly, and is rounding error.
  if (abs(outlier$rstudent) < 100) checks$outlier <- list(
    row = as.integer(names(outlier$rstudent)), statistic = unname(outlier$rstudent),
    p = min(1, nobs(model) * outlier$p))
  checks
}

get_influence <- function(model) {
  cooks <- cooks.distance(model)
  mean_leverage <- model$rank / nobs(model)
  list(max_cooks = max(cooks), max_cooks_row = as.integer(names(which.max(cooks))),
       over_cooks = sum(cooks > 4 / nobs(model)), over_dffits = sum(abs(dffits(model)) > 2 * sqrt(mean_leverage)),
       over_leverage = sum(hatvalues(model) > 2 * mean_leverage))
}

get_pair_keys <- function(levels) combn(as.character(levels), 2, paste, collapse = " - ")

# `grid` is the value of emmeans or emtrends.
get_grid_estimates <- function(grid) with(list(table = summary(grid)), build_wald_records(table[[1]], table[[2]], table$SE, table$df))
get_grid_contrasts <- function(grid, adjust) with(summary(pairs(grid), adjust = adjust),
  build_records(get_pair_keys(summary(grid)[[1]]), estimate, se = SE, p = p.value))

# `blocks` is a list of the term labels that enter at each step.
get_block_tests <- function(model, blocks) {
  steps <- lapply(Reduce(c, blocks, "1", accumulate = TRUE), function(labels)
    lm(reformulate(labels, formula(model)[[2]]), model$model))
  Map(function(previous, current) c(
    list(r2 = summary(current)$r.squared, r2_change = summary(current)$r.squared - summary(previous)$r.squared),
    get_nested_f_test(previous, current)), head(steps, -1), steps[-1])
}

# `means` names a factor, and `slopes` a factor and then a covariate. `back_transform` is applied to
# the predictions for `new_data`. `is_ordered` adds the tests of serial correlation.
summarise_lm <- function(formula, data, standard_errors = "classical", confidence = 0.95, sums_of_squares = 2,
                         means = NULL, slopes = NULL, blocks = NULL, null_slope = NULL,
                         new_data = NULL, back_transform = identity, is_ordered = FALSE) {
  model <- do.call(lm, list(formula, data))
  is_classical <- standard_errors == "classical"
  covariance <- if (is_classical) vcov(model) else sandwich::vcovHC(model, "HC3")
  df <- model$df.residual
  slope_names <- setdiff(names(coef(model)), "(Intercept)")
  overall <- car::linearHypothesis(model, diag(model$rank)[names(coef(model)) %in% slope_names, ], vcov. = covariance)
  results <- list(
    model = "linear", n = get_sample_sizes(data, nobs(model)), standard_errors = standard_errors,
    coefficients = build_wald_records(get_keys(names(coef(model)), model$xlevels), coef(model), sqrt(diag(covariance)), df, confidence),
    fit = list(r2 = summary(model)$r.squared, adj_r2 = summary(model)$adj.r.squared, sigma = sigma(model), f = overall$F[2],
               df_model = length(slope_names), df_resid = df, p = overall$`Pr(>F)`[2], aic = AIC(model)))
  # The remaining statistics include deletion diagnostics, which are undefined at a leverage of 1.
  if (max(hatvalues(model)) > 1 - 1e-8) return(results)

  results$fit$loo_rmse <- sqrt(mean(rstandard(model, type = "predictive")^2))
  if (attr(terms(model), "intercept") && all(attr(terms(model), "order") == 1))
    for (name in intersect(slope_names, names(data))) results$coefficients[[name]]$standardised <-
      coef(model)[[name]] * sd(model$model[[name]]) / sd(model$model[[1]])
  sum_coded <- lm(formula, data, contrasts = if (length(model$xlevels)) lapply(model$xlevels, function(levels) "contr.sum"))
  results$terms <- get_term_tests(
    if (is_classical) car::Anova(sum_coded, type = sums_of_squares)
    else suppressMessages(car::Anova(sum_coded, type = sums_of_squares, vcov. = sandwich::vcovHC(sum_coded, "HC3"))))
  results$checks <- get_checks(model, is_ordered)
  results$influence <- get_influence(model)
  if (!is.null(means)) {
    grid <- emmeans::emmeans(model, means, vcov. = covariance)
    results$means[[means]] <- get_grid_estimates(grid)
    results$mean_contrasts[[means]] <- get_grid_contrasts(grid, "tukey")
  }
  if (!is.null(slopes)) {
    grid <- emmeans::emtrends(model, slopes[1], var = slopes[2], vcov. = covariance)
    results$slopes <- get_grid_estimates(grid)
    results$slope_contrasts <- get_grid_contrasts(grid, "BH")
  }
  if (!is.null(blocks)) results$blocks <- get_block_tests(model, blocks)
  if (!is.null(null_slope)) results$null_slope <-
    build_wald_records(NULL, coef(model)[2] - null_slope, sqrt(covariance[2, 2]), df)[[1]][c("statistic", "df", "p")]
  if (!is.null(new_data)) {
    predict_interval <- function(interval) back_transform(car::Predict(model, new_data, interval = interval, level = confidence, vcov. = covariance))
    table <- setNames(data.frame(predict_interval("confidence")), c("fit", "ci_low", "ci_high"))
    if (is_classical) table[c("pi_low", "pi_high")] <- data.frame(predict_interval("prediction"))[-1]
    results$predictions <- build_records(NULL, table)
  }
  results
}

# CR2 standard errors, with the degrees of freedom of Bell and McCaffrey (2002).
summarise_clustered_lm <- function(formula, data, cluster) {
  model <- lm(formula, data)
  design <- model.matrix(model)
  projection <- design %*% solve(crossprod(design))
  annihilator <- diag(nrow(design)) - tcrossprod(projection, design)
  adjusted <- lapply(split(seq_len(nrow(design)), cluster), function(rows) with(eigen(annihilator[rows, rows]),
    annihilator[, rows] %*% vectors %*% (t(vectors) / sqrt(values)) %*% projection[rows, ]))
  df <- sapply(seq_len(ncol(design)), function(column) {
    eigenvalues <- svd(sapply(adjusted, function(block) block[, column]))$d^2
    sum(eigenvalues)^2 / sum(eigenvalues^2)
  })
  se <- sqrt(diag(sandwich::vcovCL(model, cluster, type = "HC2")))
  list(model = "linear", n = get_sample_sizes(data), standard_errors = "cluster",
       coefficients = build_wald_records(names(coef(model)), coef(model), se, df))
}

# Welch's analysis of variance, with Games-Howell comparisons.
summarise_welch_anova <- function(formula, data) {
  frame <- model.frame(formula, data)
  groups <- split(frame[[1]], frame[[2]])
  overall <- oneway.test(formula, data)
  contrasts <- combn(groups, 2, simplify = FALSE, function(pair) with(t.test(pair[[1]], pair[[2]]), list(
    estimate = estimate[[1]] - estimate[[2]], se = stderr,
    p = ptukey(sqrt(2) * abs(statistic[[1]]), length(groups), parameter[[1]], lower.tail = FALSE))))
  key_by_factor <- function(value) setNames(list(value), names(frame)[2])
  list(model = "linear", n = get_sample_sizes(data, nrow(frame)), standard_errors = "welch",
       terms = key_by_factor(get_test(overall)), fit = list(df_resid = overall$parameter[[2]]),
       means = key_by_factor(build_wald_records(names(groups), sapply(groups, mean),
                                                sqrt(sapply(groups, var) / lengths(groups)), lengths(groups) - 1)),
       mean_contrasts = key_by_factor(setNames(contrasts, get_pair_keys(names(groups)))))
}

summarise_box_cox <- function(formula, data) list(
  model = "linear", n = get_sample_sizes(data),
  boxcox = list(lambda = car::powerTransform(do.call(lm, list(formula, data)))$lambda[[1]]))

summarise_correlations <- function(response, predictors, method) list(
  model = "correlation", correlations = lapply(predictors, function(predictor) {
    test <- cor.test(response, predictor, method = method, exact = FALSE)
    c(list(estimate = test$estimate[[1]], p = test$p.value), if (method == "pearson")
      list(statistic = test$statistic[[1]], df = test$parameter[[1]], low = test$conf.int[1], high = test$conf.int[2]))
  }))

# ---- Generalised least squares, lines and curves

# `variance` is a list of nlme variance functions, named as under the config's `variance` key.
summarise_gls <- function(formula, data, variance = list(), correlation = NULL) {
  is_combined <- length(variance) > 1
  weights <- if (is_combined) do.call(nlme::varComb, variance) else if (length(variance)) variance[[1]]
  model <- do.call(nlme::gls, list(formula, data, correlation, weights, na.action = na.omit,
    control = nlme::glsControl(maxIter = 500, msMaxIter = 500, tolerance = 1e-10, msTol = 1e-12)))
  keys <- get_keys(names(coef(model)), get_factor_levels(formula, data))
  results <- list(model = "gls", n = get_sample_sizes(data, model$dims$N), fit = list(aic = AIC(model)),
                  coefficients = build_wald_records(keys, coef(model), sqrt(diag(vcov(model))), model$dims$N - model$dims$p))
  for (name in setdiff(names(variance), "fixed")) {
    fitted_function <- if (is_combined) model$modelStruct$varStruct[[name]] else model$modelStruct$varStruct
    parameters <- coef(fitted_function, unconstrained = FALSE, allCoef = TRUE)
    results$variance[[name]] <- switch(name, ident = as.list(parameters / parameters[min(names(parameters))]),
                                       const_power = as.list(parameters), parameters[[1]])
  }
  if (!is.null(correlation)) results$ar1 <- coef(model$modelStruct$corStruct, unconstrained = FALSE)[[1]]
  results
}

# `formula` has one predictor. R gives point estimates, and for the two axes the slope's interval.
summarise_line <- function(type, formula, data) {
  frame <- model.frame(formula, data)
  y <- frame[[1]]
  x <- frame[[2]]
  pair_slopes <- outer(y, y, "-") / outer(x, x, "-")
  pair_slopes[!is.finite(pair_slopes)] <- NA
  compute_repeated_median <- function(values) median(apply(values, 1, median, na.rm = TRUE))
  axis_index <- match(type, c("major_axis", "standardised_major_axis")) + 1
  if (!is.na(axis_index)) axes <- suppressMessages(lmodel2::lmodel2(y ~ x))
  estimate <- switch(type,
    theil_sen = with(list(slope = median(pair_slopes, na.rm = TRUE)), c(median(y - slope * x), slope)),
    siegel = c(compute_repeated_median(y - x * pair_slopes), compute_repeated_median(pair_slopes)),
    huber = coef(MASS::rlm(y ~ x, maxit = 500, acc = 1e-12)),
    lts = robustbase::ltsReg(y ~ x, nsamp = "exact")$raw.coefficients,
    major_axis = , standardised_major_axis = unlist(axes$regression.results[axis_index, c("Intercept", "Slope")]))
  coefficients <- build_records(c("(Intercept)", names(frame)[2]), estimate)
  if (!is.na(axis_index)) coefficients[[2]][c("low", "high")] <- axes$confidence.intervals[axis_index, c("2.5%-Slope", "97.5%-Slope")]
  list(model = type, n = get_sample_sizes(data, nrow(frame)), coefficients = coefficients)
}

# `...` holds the starting values of the parameters.
summarise_nls <- function(formula, data, ...) {
  model <- nls(formula, data, list(...), nls.control(maxiter = 500, tol = 1e-7, nDcentral = TRUE))
  list(model = "nonlinear", n = get_sample_sizes(data, nobs(model)),
       coefficients = build_wald_records(names(coef(model)), coef(model), sqrt(diag(vcov(model))), df.residual(model)),
       fit = list(sigma = sigma(model), df_resid = df.residual(model), aic = AIC(model)),
       checks = list(shapiro_wilk = get_test(shapiro.test(resid(model)))))
}

# ---- Generalised, mixed and additive models

# `family` is NULL for the negative binomial model.
summarise_glm <- function(type, formula, data, family = NULL, new_data = NULL) {
  model <- if (is.null(family)) MASS::glm.nb(formula, data, control = glm.control(1e-10, 200))
           else do.call(glm, list(formula, family, data, control = glm.control(1e-12, 200)))
  is_quasi <- startsWith(model$family$family, "quasi")
  is_dispersion_estimated <- is_quasi || type == "gamma"
  df <- if (is_dispersion_estimated) model$df.residual else Inf
  results <- list(
    model = type, n = get_sample_sizes(data, nobs(model)), standard_errors = if (is_quasi) "quasi" else "classical",
    coefficients = build_wald_records(get_keys(names(coef(model)), model$xlevels), coef(model), sqrt(diag(vcov(model))), df),
    fit = list(deviance = deviance(model)))
  if (type != "logistic") results$fit$dispersion <- sum(resid(model, "pearson")^2) / model$df.residual
  if (!is_dispersion_estimated) results$fit$aic <- AIC(model)
  results$fit$theta <- model$theta
  if (!is_dispersion_estimated && !is.null(family)) results$terms <- get_term_tests(car::Anova(model))
  if (!is.null(new_data)) {
    link <- predict(model, new_data, se.fit = TRUE)
    margin <- qt(0.975, df) * link$se.fit
    inverse_link <- model$family$linkinv
    results$predictions <- build_records(NULL, fit = inverse_link(link$fit),
      ci_low = inverse_link(link$fit - margin), ci_high = inverse_link(link$fit + margin))
  }
  results
}

summarise_polr <- function(formula, data) {
  model <- MASS::polr(formula, data, Hess = TRUE, control = list(reltol = 1e-14))
  labels <- names(coef(model))
  list(model = "ordinal", n = get_sample_sizes(data, nobs(model)), fit = list(aic = AIC(model)),
       coefficients = build_wald_records(get_keys(labels, model$xlevels), coef(model), sqrt(diag(vcov(model)))[labels]),
       thresholds = build_records(names(model$zeta), estimate = model$zeta))
}

summarise_lmer <- function(formula, data) {
  model <- do.call(lmerTest::lmer, list(formula, data, control = lme4::lmerControl("bobyqa")))
  table <- coef(summary(model))
  keys <- get_keys(rownames(table), lapply(Filter(is.factor, model.frame(model)), levels))
  list(model = "mixed", n = get_sample_sizes(data, nobs(model)),
       coefficients = build_wald_records(keys, table[, "Estimate"], table[, "Std. Error"], table[, "df"]),
       random = as.list(c(attr(lme4::VarCorr(model)[[1]], "stddev"), residual = sigma(model))))
}

# `keys` names the groupings in the order of `blocks`, which is the result of VarCorr.
get_random_effects <- function(blocks, keys, factor_levels) setNames(lapply(blocks, function(block)
  setNames(as.list(round(attr(block, "stddev"), 6)), get_keys(rownames(block), factor_levels))), keys)

summarise_grouped_lmer <- function(formula, data, keys) {
  model <- do.call(lmerTest::lmer, list(formula, data, control = lme4::lmerControl("bobyqa", optCtrl = list(rhoend = 1e-9))))
  table <- coef(summary(model))
  tests <- anova(model, type = 2)
  factor_levels <- get_factor_levels(lme4::nobars(formula), data)
  list(coefficients = build_wald_records(get_keys(rownames(table), factor_levels), table[, 1], table[, 2], table[, "df"]),
       terms = build_records(rownames(tests), statistic = tests$`F value`, df_error = tests$DenDF, p = tests$`Pr(>F)`),
       random_effects = c(get_random_effects(lme4::VarCorr(model), keys, factor_levels), residual = sigma(model)),
       singular = lme4::isSingular(model), fit = list(aic = AIC(model)))
}

summarise_glmm <- function(formula, data, family, keys) {
  model <- do.call(glmmTMB::glmmTMB, list(formula, data, family))
  table <- coef(summary(model))$cond
  tests <- car::Anova(model)
  factor_levels <- get_factor_levels(lme4::nobars(formula), data)
  list(coefficients = build_wald_records(get_keys(rownames(table), factor_levels), table[, 1], table[, 2]),
       terms = build_records(rownames(tests), statistic = tests$Chisq, p = tests$`Pr(>Chisq)`),
       random_effects = get_random_effects(glmmTMB::VarCorr(model)$cond, keys, factor_levels),
       fit = c(list(aic = AIC(model)), if (family$family == "nbinom2") list(theta = sigma(model))))
}

summarise_gam <- function(formula, data, new_data) {
  model <- mgcv::gam(formula, data = data, method = "REML")
  list(model = "gam", n = get_sample_sizes(data, nobs(model)), fit = list(edf = sum(model$edf)),
       predictions = build_records(NULL, fit = as.vector(predict(model, new_data))))
}
