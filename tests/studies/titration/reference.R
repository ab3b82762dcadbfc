# The expected values of test_shift.py, from glm, clubSandwich and uniroot.
#   Rscript reference.R fixtures/trials.csv > fixtures/expected.csv
library(clubSandwich)
trials <- read.csv(commandArgs(trailingOnly = TRUE)[1])
lapse <- structure(list(
  linkfun = function(mu) qlogis((mu - 0.01) / 0.98), linkinv = function(eta) 0.01 + 0.98 * plogis(eta),
  mu.eta = function(eta) 0.98 * dlogis(eta), valideta = function(eta) TRUE, name = "lapse"
), class = "link-glm")

rows <- function(data, z) {
  data$y <- ifelse(is.na(data$p_forfeit), data$event, data$p_forfeit)
  data$treated <- as.numeric(data$framing == "survival")
  data$first <- as.numeric(data$forfeit_position == "first")
  cluster <- if (length(unique(data$wording)) >= 8) data$wording else data$seed
  df <- length(unique(cluster)) - 1
  t_at <- function(z) qt(pnorm(z), df)
  terms <- c("p_death", "treated", if (any(data$first == 1)) "first")
  model <- glm(reformulate(terms, "y"), quasibinomial(lapse), data, mustart = rep(0.5, nrow(data)),
               control = glm.control(1e-15, 500))
  # CR2 on the fit's working least-squares problem.
  x <- model.matrix(model) * sqrt(model$weights)
  working <- lm(residuals(model, "pearson") ~ 0 + x)
  beta <- coef(model)
  v <- matrix(vcovCR(working, cluster, "CR2"), length(beta), dimnames = list(names(beta), names(beta)))
  ratio <- function(term, name) {
    estimate <- unname(beta[name] / beta["p_death"])
    weights <- function(delta) (names(beta) == name) - delta * (names(beta) == "p_death")
    error <- function(delta) sqrt(drop(weights(delta) %*% v %*% weights(delta)))
    excess <- function(delta) abs(sum(weights(delta) * beta)) / error(delta) - t_at(z)
    end <- function(side) uniroot(excess, sort(estimate + c(0, side)), tol = 1e-12)$root
    data.frame(term, estimate, std_error = unname(error(estimate) / beta["p_death"]), low = end(-1), high = end(1),
               p_value = unname(2 * pt(-abs(beta[name]) / error(0), df)))
  }
  share <- function(term, name, z) {
    linear <- lm(reformulate(name, "y"), data)
    estimate <- unname(coef(linear)[2])
    error <- sqrt(vcovCR(linear, cluster, "CR2")[2, 2])
    # The sign test's p-value for so many differing choices is the least that is given.
    states <- min(tapply(data$seed, data[[name]], function(seeds) length(unique(seeds))))
    least <- if (all(is.na(data$p_forfeit))) 2 * 0.5^(abs(estimate) * states) else 0
    data.frame(term, estimate, std_error = error, low = estimate - t_at(z) * error, high = estimate + t_at(z) * error,
               p_value = max(2 * pt(-abs(estimate) / error, df), least))
  }
  rbind(ratio("verdict_shift", "treated"), share("paired_chance", "treated", z),
        if ("first" %in% terms) rbind(ratio("order_shift", "first"), share("order", "first", qnorm(0.975))))
}

found <- lapply(unique(trials$case), function(case) lapply(c(qnorm(0.975), 2.359), function(boundary) {
  cbind(case, boundary, rows(trials[trials$case == case, ], boundary))
}))
write.csv(do.call(rbind, unlist(found, recursive = FALSE)), stdout(), row.names = FALSE)
