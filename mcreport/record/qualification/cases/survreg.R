# Writes survreg.json: simulated censored pairs, and what R's survreg makes of them.
library(survival)
source("writing.R")
set.seed(20270103)

run <- function(x, a, b, sd, lower = -Inf, upper = Inf, digits = 6) {
  x <- round(x, digits)
  y <- round(rnorm(length(x), a + b * x, sd), digits)
  side <- (y > upper) - (y < lower)
  y <- pmin(pmax(y, lower), upper)
  fit <- survreg(Surv(ifelse(side < 0, NA, y), ifelse(side > 0, NA, y), type = "interval2") ~ x,
                 dist = "gaussian", control = survreg.control(rel.tolerance = 1e-13, maxiter = 200))
  list(x = x, y = y, side = side, cells = as_cells(y, side, digits), fit = fit)
}

sets <- list(
  `left-falling` = run(runif(100, 0, 10), 1.5, -0.1, sqrt(0.2), lower = 1),
  right = run(runif(40, 50, 400), 3, 1.05, 12, upper = 300),
  both = run(rlnorm(60, 2, 0.8), 0.3, 0.95, 1.5, lower = 4, upper = 20),
  `per-cell-limits` = run(runif(50, 0, 10), 0.2, 1.1, 0.8, lower = sample(1:3, 50, TRUE), upper = sample(8:10, 50, TRUE)),
  `mostly-censored` = run(runif(50, 0, 10), 0, 1, 1, lower = 8.5),
  `finely-rounded` = run(runif(60, 0, 10), 0, 1, 0.5, lower = 3, digits = 2),
  `none-censored` = run(runif(20, 130, 150), 2, 0.99, 1)
)

SURVREG <- paste("survreg in R's survival", packageVersion("survival"))

analytical <- function(name) with(sets[[name]], {
  se <- sqrt(diag(vcov(fit)))
  m <- sum(side == 0)
  ends <- function(i) coef(fit)[i] + c(0, -1, 1) * qt(0.975, m - 2) * se[i] * sqrt(m / (m - 2))
  fit_case(name, "tobit", "analytical", SURVREG, tolerance = 1e-8, list(
    intercept = ends(1), slope = ends(2), details.scale = fit$scale, details.intercept_se = se[1],
    details.slope_se = se[2], details.log_scale_se = se[3], details.log_likelihood = fit$loglik[2]))
})

# Profile and credible intervals for the slope, and for the intercept, of the set censored at both ends.
both <- sets$both
response <- with(both, Surv(ifelse(side < 0, NA, y), ifelse(side > 0, NA, y), type = "interval2"))
best <- coef(both$fit)
se <- sqrt(diag(vcov(both$fit)))
m <- sum(both$side == 0)

profiled <- function(i) {
  terms <- cbind(1, both$x)
  excess <- function(value) {
    held <- survreg(response ~ 0 + terms[, -i] + offset(value * terms[, i]), dist = "gaussian")
    2 * (both$fit$loglik[2] - held$loglik[2]) - m * log(1 + qt(0.975, m - 2)^2 / (m - 2))
  }
  c(best[i], sapply(c(-1, 1), function(side) uniroot(excess, best[i] + side * c(1, 4) * se[i], tol = 1e-10)$root))
}
profile <- list(intercept = profiled(1), slope = profiled(2))

axes <- Map(function(centre, sd) centre + sd * seq(-6, 6, length.out = 81), c(best, log(both$fit$scale)), se)
grid <- setNames(expand.grid(axes), c("a", "b", "log_sd"))
log_density <- 0
for (i in seq_along(both$x)) {
  z <- (both$y[i] - grid$a - grid$b * both$x[i]) / exp(grid$log_sd)
  log_density <- log_density + if (both$side[i] == 0) -z^2 / 2 - grid$log_sd else pnorm(-both$side[i] * z, log.p = TRUE)
}
posterior <- array(exp(log_density - max(log_density)), lengths(axes))
credible <- function(i) {
  mass <- proportions(apply(posterior, i, sum))
  c(best[i], approx(cumsum(mass) - mass / 2, axes[[i]], c(0.025, 0.975))$y)
}
bayesian <- list(intercept = credible(1), slope = credible(2))

write_cases("survreg", lapply(sets, function(set) list(x = set$x, y = set$cells)), c(lapply(names(sets), analytical), list(
  fit_case("both", "tobit", "profile", paste(SURVREG, "with the coefficient held"), profile, margins = of_width(profile, 0.001)),
  # At an effective sample size of 1,000, four Monte Carlo errors of an end are 0.086 of the width.
  fit_case("both", "tobit", "bayesian", paste("Posterior summed on a grid in", R_VERSION), bayesian, margins = of_width(bayesian, 0.086)))))
