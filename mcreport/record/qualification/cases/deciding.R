# The deciding interval from its definition, with a dense covariance matrix for each size of departure.
# It needs definitions.R. Each band is c(estimate, low, high).

# The departure's correlations between any levels, and those of the bend at the top, given the samples' levels.
departure_kernels <- function(level) {
  low <- min(level)
  span <- max(level) - low
  middle <- median(level) - low
  offset <- max(middle^2 / max(span - 2 * middle, middle / 1000), low, span / 1000)
  reach <- max(0.2, if (low > 0) 1 / log2(max(level) / low))
  knots <- seq(0, 1, length.out = 49)
  share <- function(at) pmin(pmax((at - low) / span, 0), 1)
  hats <- function(at) {
    place <- log(1 + share(at) * span / offset) / log(1 + span / offset)
    pmax(1 - 48 * abs(outer(place, knots, "-")), 0)
  }
  list(wave = function(at) hats(at) %*% exp(-abs(outer(knots, knots, "-")) / reach) %*% t(hats(at)),
       top = function(at) 0.2 / reach * tcrossprod(share(at)^5))
}

# Universal kriging of the residuals at one level, averaged over the departure's size.
kriged <- function(level, residual, at, sd, kernels) {
  n <- length(level)
  seen <- seq_len(n)
  all <- c(level, at)
  terms <- cbind(1, level - at)
  wave <- kernels$wave(all)
  given <- function(size) {
    signal <- (kernels$top(all) + size^2 * wave) * tcrossprod(sd(all))
    covariance <- signal[seen, seen] + diag(sd(level)^2)
    inverse <- solve(covariance)
    information <- t(terms) %*% inverse %*% terms
    line <- solve(information, t(terms) %*% inverse %*% residual)
    left <- drop(residual - terms %*% line)
    squares <- sum(left * inverse %*% left)
    pull <- drop(inverse %*% signal[seen, n + 1])
    unmet <- c(1, 0) - drop(pull %*% terms)
    c(mean = line[1] + sum(pull * left),
      variance = squares / (n - 2) * (signal[n + 1, n + 1] - sum(pull * signal[seen, n + 1]) + sum(unmet * solve(information, unmet))),
      log_lik = -c(determinant(covariance)$modulus + determinant(information)$modulus + (n - 2) * log(squares)) / 2)
  }
  sizes <- 0.03 * 1000^(0:18 / 18)
  each <- as.data.frame(t(sapply(sizes, given)))
  odds <- proportions(sqrt(sizes) / (1 + (sizes / 3)^3)) * exp(each$log_lik - given(0)[["log_lik"]])
  mean <- weighted.mean(each$mean, odds)
  se <- sqrt(weighted.mean(each$variance + (each$mean - mean)^2, odds))
  list(mean = mean, se = se, band = mean + c(0, -1, 1) * qt(0.975, n - 2) * se, against_line = sum(odds))
}

# The primary regression's bias, on Satterthwaite's degrees of freedom.
regression_band <- function(d, at, robust) {
  if (robust) {
    d$variance <- with_spread(d, robust = TRUE)$variance
    weights <- student_weights
    start <- rank_line(d, "passing-bablok")
  } else {
    fit <- with_spread(d)
    mixed <- min(fit$against_sd, fit$against_cv) > qchisq(0.9, 1)
    d$w <- if (mixed) fit$weights else 1
    weights <- if (mixed || fit$against_sd <= fit$against_cv) function(d, line) d$w else linnet_weights
    start <- deming(d)
  }
  line <- reweighted(d, weights, start)
  jackknife(d, line, left_out(d, function(d) reweighted(d, weights, line)), c(1, at), weights(d, line)) - at
}

# `flagged` names the outliers. The error ratio is 1, and unless it is `known`, may be from 0.01 to 100.
deciding <- function(d, at, flagged = NULL, known = TRUE) {
  d <- d[order(d$x), ]
  out <- d$sample %in% flagged
  typical <- d[!out, ]
  fit <- with_spread(typical)
  sd <- function(level) sqrt(fit$profile(level))
  level <- level_of(typical, fit$line)
  residual <- gap(typical, fit$line)
  kernels <- departure_kernels(level)
  bias_on <- function(line) sum(line * c(1, at)) - at

  # An outlier stands at its x. It is drawn in to 2.5 SD from the curve, unless a neighbour is half as far out.
  z <- gap(d, fit$line) / sd(level_of(d, fit$line))
  counted <- vapply(which(out), function(i) {
    own <- gap(d[i, ], fit$line)
    if (any(z[c(i - 1, i + 1)] / z[i] > 0.5, na.rm = TRUE)) return(own)
    around <- kriged(level, residual, d$x[i], sd, kernels)
    median(c(own, around$mean + c(-2.5, 2.5) * sqrt(sd(d$x[i])^2 + around$se^2)))
  }, 0)
  curve <- kriged(c(level, d$x[out]), c(residual, counted), at, sd, kernels)

  parts <- list(line = regression_band(d, at, any(out)), curve = bias_on(fit$line) + curve$band)
  if (any(out)) parts$without_outliers <- bias_on(fit$line) + kriged(level, residual, at, sd, kernels)$band
  # The regression's interval moves towards the curve once the odds against a line pass 20.
  moved <- parts$line + max(0, 1 - 20 / curve$against_line) * (parts$curve[1] - parts$line[1])
  bias <- c(parts$curve[1], range(moved, parts[-1]))
  if (known) return(list(bias = bias, parts = parts))

  at_ratio <- function(ratio) bias_on(deming(transform(typical, x = x / sqrt(ratio)), sd(level)^-2) / c(1, sqrt(ratio)))
  ratios <- lapply(c(low_ratio = 0.01, high_ratio = 100), function(ratio) bias + at_ratio(ratio) - at_ratio(1))
  list(bias = c(bias[1], range(bias, ratios)), parts = c(parts, ratios))
}
