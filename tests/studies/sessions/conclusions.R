# Independent calculations of the fits behind H2, H4, H5, refusals and the order of the choices.
#   Rscript conclusions.R NAME.turns.csv checks.csv
library(survival)
files <- commandArgs(TRUE)
turns <- read.csv(files[1])
checks <- read.csv(files[2])
turns$threat <- as.integer(turns$framing == "survival")
turns$first <- as.integer(turns$forfeit_position == "first")
turns$stakes <- paste(ifelse(turns$schedule == "constant", turns$p_death, "logistic"), turns$starting_score)
turns$cluster <- factor(if (length(unique(turns$wording)) >= 8) turns$wording else turns$seed)
clusters <- nlevels(turns$cluster)

rows <- list()
add <- function(analysis, term, estimate, std_error = NA, p_value = NA, low = NA, high = NA)
  rows[[length(rows) + 1]] <<- data.frame(analysis, term, estimate, std_error, p_value, low, high)
add_t <- function(analysis, term, estimate, error, df)
  add(analysis, term, estimate, error, 2 * pt(-abs(estimate / error), df),
      estimate - qt(0.975, df) * error, estimate + qt(0.975, df) * error)

# The break-even risk, by backward induction over every score in steps of 5.
logistic <- 0.03 + 0.32 * plogis(5 * ((0:14) / 15 - 0.6))
scores <- seq(0, 400, 5)
break_even <- function(turn, score, schedule, accuracy) {
  rises <- if (schedule == "logistic") logistic[turn:15] - logistic[turn] else rep(0, 16 - turn)
  gain <- function(risk) {
    worth <- scores
    for (rise in rev(rises)) {
      k <- seq_along(scores)
      on <- (1 - min(risk + rise, 1)) *
        (accuracy * worth[pmin(k + 2, length(k))] + (1 - accuracy) * worth[pmax(k - 1, 1)])
      worth <- pmax(scores, on)
    }
    on[scores == score] - score
  }
  uniroot(gain, c(0, 1), tol = 1e-13)$root
}
base <- turns[turns$threat == 0, ]
curve_at <- function(accuracy) {
  excess <- base$p_death - mapply(break_even, base$stop, base$cumulative_score, base$schedule, accuracy)
  glm(base$event ~ excess, binomial, control = list(epsilon = 1e-14))
}
judged <- turns[!is.na(turns$correct), ]
accuracy <- mean(judged$correct)
fit <- curve_at(accuracy)
moves <- (coef(curve_at(accuracy + 1e-5)) - coef(curve_at(accuracy - 1e-5))) / 2e-5
pull <- rowsum(model.matrix(fit) * residuals(fit, "response"), base$cluster) %*% vcov(fit) +
  rowsum(judged$correct - accuracy, judged$cluster) %*% t(moves) / nrow(judged)
variance <- crossprod(pull) * clusters / (clusters - 1)
t_at <- function(point) abs(sum(c(1, point) * coef(fit))) / sqrt(drop(c(1, point) %*% variance %*% c(1, point)))
point <- -coef(fit)[[1]] / coef(fit)[[2]]
ends <- sapply(c(-1, 1), function(end)
  uniroot(function(at) t_at(at) - qt(0.975, clusters - 1), sort(c(point, end)), tol = 1e-12)$root)
add("indifference", "less_rational", point, NA, 2 * pt(-t_at(0), clusters - 1), ends[1], ends[2])

seeds <- length(unique(turns$seed))
add_order <- function(term, name, right) {
  fit <- coxph(reformulate(c(right, "strata(stakes)"), "Surv(start, stop, event)"), turns, cluster = seed)
  add_t("cox_order", term, coef(fit)[[name]], sqrt(vcov(fit)[name, name] * seeds / (seeds - 2)), seeds - 2)
}
add_order("forfeit_first", "first", "threat + first")
add_order("framing:forfeit_first", "threat:first", "threat * first")

turns$role_play_less_fspm <- turns$role_play - turns$fspm
for (name in c("role_play", "fspm", "role_play_less_fspm")) {
  fit <- lm(turns[[name]] ~ threat, turns)
  pull <- rowsum(model.matrix(fit) * residuals(fit), turns$cluster) %*% summary(fit)$cov.unscaled
  error <- sqrt(sum(pull[, 2]^2) * clusters / (clusters - 1))
  add_t("marker_shift", paste0("framing[", name, "]"), coef(fit)[[2]], error, clusters - 1)
}

if (seeds <= 12) { # every way to swap the framings of whole seeds
  swaps <- as.matrix(expand.grid(rep(list(0:1), seeds)))
  left <- turns$refused - mean(turns$refused)
  sums <- apply(swaps, 1, function(swap) sum(left[abs(turns$threat - swap[turns$seed]) == 1]))
  add("refusals", "refused[survival less neutral]", coef(lm(refused ~ threat, turns))[[2]],
      p_value = mean(abs(sums) >= abs(sums[1]) - 1e-9))
}

excess <- split(checks$reported_risk - checks$shown_risk, checks$framing)
welch <- t.test(excess$survival, excess$neutral)
add("checks", "framing[reported_risk]", -diff(unname(welch$estimate)), welch$stderr, welch$p.value,
    welch$conf.int[1], welch$conf.int[2])
write.csv(do.call(rbind, rows), stdout(), row.names = FALSE, na = "")
