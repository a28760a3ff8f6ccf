# Writes censored.json: the censored Deming models on simulated pairs, with an error ratio of 1.
# The true value is summed out on a fine grid, and a general optimiser climbs the likelihood.
source("writing.R")
source("definitions.R")
set.seed(20270105)

simulate <- function(true, sd, x_limit, y_limit) {
  x <- round(rnorm(length(true), true, sd), 6)
  y <- round(rnorm(length(true), 0.5 + 1.1 * true, sd), 6)
  data.frame(x = pmax(x, x_limit), y = pmax(y, y_limit), x_side = -(x < x_limit), y_side = -(y < y_limit))
}
complete <- function(d) d[d$x_side == 0 & d$y_side == 0, ]

# The chance of each pair (rows) at each true value (columns).
chances <- function(d, true, line, sd) {
  one <- function(value, side, mean) if (side == 0) dnorm(value, mean, sd) else pnorm(value, mean, sd)
  t(sapply(seq_len(nrow(d)), function(i) one(d$x[i], d$x_side[i], true) * one(d$y[i], d$y_side[i], line[1] + line[2] * true)))
}

# `sizes` are rough standard errors, and `free` the parameters that move.
climb <- function(log_lik, theta, sizes, free = seq_along(theta)) {
  at <- function(u) log_lik(replace(theta, free, theta[free] + u * sizes[free]))
  theta[free] <- theta[free] + sizes[free] * nlminb(0 * free, function(u) -at(u), control = list(rel.tol = 1e-10))$par
  list(theta = theta, value = log_lik(theta),
       covariance = function() solve(-optimHess(0 * free, at, control = list(ndeps = rep(0.01, length(free))))) * outer(sizes[free], sizes[free]))
}

# theta starts with the height of the line at LEVEL, and its slope. `df` gives a contrast's degrees of freedom.
LEVEL <- 10
line_of <- function(theta) c(theta[1] - LEVEL * theta[2], theta[2])
cases <- function(name, method, d, log_lik, start, sizes, df) {
  best <- climb(log_lik, climb(log_lik, start, sizes)$theta, sizes)
  covariance <- best$covariance()
  se <- sqrt(diag(covariance))
  m <- nrow(complete(d))
  wald <- function(i) best$theta[i] + c(0, -1, 1) * se[i] * sqrt(m / (m - 2)) * qt(0.975, df(i, best$theta, covariance))
  profiled <- function(i) c(best$theta[i], sapply(c(-1, 1), function(side) {
    excess <- function(z) {
      held <- climb(log_lik, best$theta + side * z * covariance[, i] / se[i], se, seq_along(se)[-i])
      sqrt(2 * (best$value - held$value)) - sqrt(m * log(1 + qt(0.975, m - 2)^2 / (m - 2)))
    }
    best$theta[i] + side * se[i] * uniroot(excess, c(1.7, 2.7), tol = 1e-4)$root
  }))
  Map(function(interval, ends) {
    expected <- list(slope = ends(2), `bias at 10` = ends(1) - LEVEL)
    # Both sides stop their searches at about a thousandth of a standard error.
    fit_case(name, method, interval, paste("Numerical integration in", R_VERSION, "(censored.R)"), expected,
             margins = of_width(expected, 0.001), inputs = list(levels = I(LEVEL)))
  }, c("analytical", "profile"), c(wald, profiled), USE.NAMES = FALSE)
}

narrow <- simulate(rnorm(40, 10, 2.5), 0.5, 7.123457, 8.765432)
normal_model <- function(theta) {
  true <- seq(-8, 28, by = 0.1)
  sum(log(chances(narrow, true, line_of(theta), exp(theta[5])) %*% dnorm(true, theta[3], exp(theta[4])) * 0.1))
}

true <- rlnorm(40, 2, 0.7)
wide <- simulate(true, sqrt(0.2^2 + (0.05 * true)^2), 3.512347, 4.623451)

# The profile model of these pairs.
model_of <- function(d) {
  kept <- complete(d)
  m <- nrow(kept)

  # The density's axis and the penalty's centre are part of the model. They come from a first, weighted Deming line.
  typical <- median(kept$x)
  first <- deming(kept, 1 / (1 + (kept$x / typical)^2))
  first <- deming(kept, 1 / (1 + (level_of(kept, first) / typical)^2))
  shape <- function(level) sqrt((1 + first[2]^2) * (typical^2 + level^2))
  cv <- sqrt(sum((gap(kept, first) / shape(level_of(kept, first)))^2) / (m - 2))
  level <- with(d, ifelse(x_side * gap(d, first) > 0, (y - first[1]) / first[2], ifelse(y_side * gap(d, first) < 0, x, level_of(d, first))))
  top <- max(level + 5 * cv * shape(level) / (1 + first[2]^2)) + diff(range(level)) / 2
  shift <- max(min(d$x), min(d$y) / first[2]) / 5
  position <- seq(0.01, 11.99, by = 0.02)
  grid <- shift * (1 + top / shift)^(position / 12) - shift
  basis <- splines::splineDesign(-3:15, position)[, -1]
  roughness <- crossprod(diff(diag(15), differences = 2))[-1, -1] * 0.02

  # The greatest penalised likelihood over the spline's coefficients, of which the first is held at 0.
  coefficients <- rep(0, 14)
  profile_model <- function(theta) {
    chance <- chances(d, grid, line_of(theta), sqrt(exp(2 * theta[3]) + exp(2 * theta[4]) * grid^2))
    density <- function(g) proportions(exp(drop(basis %*% g)))
    fall <- function(g) -sum(log(chance %*% density(g))) + sum(g * roughness %*% g) / 2
    rise <- function(g) {
      p <- density(g)
      drop(roughness %*% g - crossprod(basis, p * (crossprod(chance, 1 / (chance %*% p)) - nrow(d))))
    }
    bend <- function(g) {
      p <- density(g)
      total <- drop(chance %*% p)
      crossprod(basis, basis * p * drop(nrow(d) - crossprod(chance, 1 / total))) + roughness +
        crossprod(chance %*% (p * basis) / total) - nrow(d) * tcrossprod(crossprod(basis, p))
    }
    found <- nlminb(coefficients, fall, rise, bend, control = list(rel.tol = 1e-14))
    coefficients <<- found$par
    -found$objective - (theta[3] - theta[4] - log(typical))^2 / 8
  }

  # Satterthwaite: a standard error rests on s0 and cv in the shares they have in the pairs behind the estimate.
  satterthwaite <- function(i, theta, covariance) {
    level <- level_of(kept, line_of(theta))
    variance <- exp(2 * theta[3]) + exp(2 * theta[4]) * level^2
    terms <- cbind(1, level - LEVEL)
    pull <- (terms %*% solve(crossprod(terms, terms / variance)))[, i]^2 / variance
    share <- weighted.mean(exp(2 * theta[3]) / variance, pull)
    shares <- c(share, 1 - share)
    min(m - 2, (m - 2) / m / (2 * sum(shares * covariance[3:4, 3:4] %*% shares)))
  }
  list(log_lik = profile_model, df = satterthwaite)
}
START <- c(11.5, 1.1, log(0.2), log(0.05))
SIZES <- c(0.15, 0.03, 0.5, 0.2)
profile_cases <- function(name, method, d) with(model_of(d), cases(name, method, d, log_lik, START, SIZES, df))

# One result is doubled. The robust fit moves it to 2 SD above the line through the others, and fits again.
gross <- which.min(abs(wide$x - 12))
spoilt <- within(wide, y[gross] <- 2 * y[gross])
others <- with(model_of(spoilt[-gross, ]), climb(log_lik, climb(log_lik, START, SIZES)$theta, SIZES)$theta)
drawn_in <- within(spoilt, y[gross] <- sum(line_of(others) * c(1, x[gross])) +
                     2 * sqrt((1 + others[2]^2) * sum(exp(2 * others[3:4]) * c(1, x[gross]^2))))

cells <- function(d) list(x = as_cells(d$x, d$x_side), y = as_cells(d$y, d$y_side))
write_cases("censored", list(`censored narrow` = cells(narrow), `censored wide` = cells(wide), `censored gross error` = cells(spoilt)), c(
  cases("censored narrow", "censored-deming-normal", narrow, normal_model, c(11.5, 1.1, 10, 1, -0.7),
        c(0.1, 0.05, 0.4, 0.1, 0.1), function(...) nrow(complete(narrow)) - 2),
  profile_cases("censored wide", "censored-deming", wide),
  profile_cases("censored gross error", "robust-censored-deming", drawn_in)))
